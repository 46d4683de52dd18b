/** @import { Driver, View } from "./view.js" */
/** @import { Stage } from "./world/stage.js" */
import { abandon, byId, make, typedById } from "./dom.js";
import { dismiss } from "./notice.js";
import { togglePanels } from "./panels/tabs.js";
import { timeMoves } from "./time/transport.js";
import { takeBack } from "./world/banners.js";

/**
 * Keys that belong together. `run` gets the place of the pressed one among them.
 * @typedef {{keys: string[], shown?: string[], help: string, run: (n: number, event: KeyboardEvent) => void}} Binding
 */

/**
 * @param {View} view
 * @param {Driver} driver
 * @param {Stage} stage
 * @returns {Binding[]}
 */
function bindings(view, driver, stage) {
  const moves = timeMoves(view, driver);
  const nextBranch = () =>
    view.branches[(view.branches.findIndex(({ name }) => name === view.branch) + 1) % view.branches.length];
  const escape = () => {
    dismiss();
    if (!view.direction && view.step !== view.target) driver.play(0);
    else if (stage.palette.armed) stage.palette.arm(null);
    else driver.show({ agent: null });
  };
  return [
    { keys: [" "], shown: ["Space"], help: "Play or pause", run: moves.togglePlay },
    { keys: ["R"], help: "Play backwards", run: moves.toggleReverse },
    {
      keys: ["ARROWLEFT", "ARROWRIGHT"],
      shown: ["←", "→"],
      help: "One step back or on; ten with Shift",
      run: (n, event) => moves.by((2 * n - 1) * (event.shiftKey ? 10 : 1)),
    },
    {
      keys: ["HOME", "END"],
      shown: ["Home", "End"],
      help: "First or last step",
      run: (n) => (n ? moves.last() : moves.first()),
    },
    { keys: ["G"], help: "Go to a step", run: () => byId("step").focus() },
    { keys: ["[", "]"], help: "Slower or faster", run: (n) => (n ? moves.faster() : moves.slower()) },
    { keys: ["B"], help: "Next branch", run: () => driver.show({ branch: nextBranch().name }) },
    {
      keys: ["C"],
      help: "Compare with the parent branch",
      run: () => driver.show({ compare: view.compare ? "" : view.find(view.branch)?.parent || nextBranch().name }),
    },
    { keys: ["P", "N"], help: "Select the previous or next agent", run: (n) => stage.selectNext(2 * n - 1) },
    {
      keys: [..."123456789"],
      shown: ["1–9"],
      help: "Give an input under the pointer, or pick it",
      run: (n) => stage.useInput(n),
    },
    {
      keys: ["BACKSPACE"],
      shown: ["⌫"],
      help: "Take back the last input that waits",
      run: () => takeBack(view, 1),
    },
    { keys: [..."WASD"], help: "Pan, or orbit in 3D", run: (n) => stage.nudge([0, 1, 0, -1][n], [1, 0, -1, 0][n]) },
    {
      keys: ["-", "+", "="],
      shown: ["−", "+"],
      help: "Zoom, on the selected agent",
      run: (n) => stage.zoom(n ? 1 : -1),
    },
    { keys: ["L"], help: "Let the camera follow the selected agent", run: () => stage.track(!view.tracking) },
    { keys: ["F"], help: "Show the whole world", run: () => stage.fit() },
    { keys: ["H"], help: "Hide or show the panels", run: togglePanels },
    { keys: ["ESCAPE"], shown: ["Esc"], help: "Stop a seek, put a tool down, or deselect", run: escape },
    { keys: ["?"], help: "Show these keys", run: () => byId("help").click() },
  ];
}

/**
 * Reports whether the control that has the focus takes this key itself. One that was only clicked does
 * not, unless it is for typing: the user's next arrow is meant for time, and must not change a key.
 * @param {KeyboardEvent} event
 * @param {boolean} tabbed Whether the focus got there by the keyboard.
 */
function belongsToControl({ target, key }, tabbed) {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog") || target.matches("input:not([type=range], [type=checkbox])")) return true;
  if (!tabbed) return false;
  if (target.matches("select")) return true;
  if (key === " ") return target.matches("input[type=checkbox], button, summary");
  return /^(Arrow|Home|End)/.test(key) && target.matches("input, .scroll");
}

/**
 * The keyboard, and the dialog that lists its keys.
 * @param {View} view
 * @param {Driver} driver
 * @param {Stage} stage
 */
export function mountKeys(view, driver, stage) {
  const all = bindings(view, driver, stage);
  for (const { keys, shown = keys, help } of all) {
    byId("keys").append(make("dt", {}, ...shown.map((key) => make("kbd", {}, key))), make("dd", {}, help));
  }
  Object.assign(byId("help"), {
    hidden: false,
    onclick: () => typedById("keys-dialog", HTMLDialogElement).showModal(),
  });

  // A button that was clicked gives up the focus, so that Space goes on meaning play.
  addEventListener("click", ({ detail, target }) => {
    if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
  });
  let tabbed = true;
  addEventListener("pointerdown", () => (tabbed = false));
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    const inField = target instanceof HTMLElement && target.matches("#viewer :is(input, select)");
    tabbed ||= key === "Tab";
    if (key === "Escape" && inField) return abandon(target);
    const chord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    const binding = all.find(({ keys }) => keys.includes(key.toUpperCase()));
    if (!binding || chord || byId("viewer").inert || belongsToControl(event, tabbed)) return;
    event.preventDefault();
    if (inField) target.blur();
    binding.run(binding.keys.indexOf(key.toUpperCase()), event);
  });
}
