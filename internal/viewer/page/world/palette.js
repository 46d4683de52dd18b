/** @import { InputKind } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make } from "../dom.js";
import { setIcon } from "../icons.js";

const AXES = ["x", "y", "z"];

/**
 * @typedef {object} Tool
 * @property {InputKind} kind
 * @property {boolean} placed Whether a click in the world gives some of its arguments.
 * @property {HTMLButtonElement} button
 * @property {Map<string, HTMLInputElement>} fields For its other arguments. One named "agent" takes the selected agent.
 */

/** The model's inputs, as tools to click with and as buttons. */
export class Palette {
  /** @type {Tool | null} */
  armed = null;
  #select = setIcon(
    make("button", { title: "Click to select an agent (Esc)", ariaPressed: "true" }, "Select"),
    "pointer",
  );

  /**
   * @param {View} view
   * @param {Driver} driver
   */
  constructor(view, driver) {
    this.driver = driver;
    const kinds = view.about.can_steer ? (view.about.model.inputs ?? []).filter((kind) => !kind.per_agent) : [];
    this.tools = kinds.map((kind, i) => this.#makeTool(kind, i));
    this.#select.hidden = !this.tools.some((tool) => tool.placed);
    this.#select.onclick = () => this.arm(null);
    const labelled = (/** @type {[string, HTMLInputElement]} */ [name, field]) => make("label", {}, name, field);
    const rows = this.tools.map((tool) => make("span", {}, tool.button, ...[...tool.fields].map(labelled)));
    byId("palette").replaceChildren(this.#select, ...rows);
    byId("palette").hidden = !rows.length;
    const selectionChanged = changeDetector();
    view.watch(() => {
      if (!selectionChanged(view.agent)) return;
      for (const { fields } of this.tools) {
        const field = fields.get("agent");
        if (field) Object.assign(field, { value: String(view.agent ?? ""), placeholder: "ID" });
      }
    });
  }

  /** @param {Tool | null} tool */
  arm(tool) {
    this.armed = tool;
    this.#select.ariaPressed = String(!tool);
    for (const each of this.tools) each.button.ariaPressed = each.placed ? String(each === tool) : null;
  }

  /**
   * Sends the nth input, or arms it if it needs a position and there is none.
   * @param {number} n
   * @param {number[] | null} position
   */
  use(n, position) {
    const tool = this.tools.at(n);
    if (tool?.placed && !position) this.arm(tool === this.armed ? null : tool);
    else if (tool) this.#send(tool, position ?? []);
  }

  /**
   * Sends the armed input.
   * @param {number[] | null} position
   */
  place(position) {
    if (this.armed && position) this.#send(this.armed, position);
  }

  /**
   * @param {Tool} tool
   * @param {number[]} position
   */
  #send({ kind, fields }, position) {
    if (![...fields.values()].every((field) => field.reportValidity())) return;
    const args = (kind.args ?? []).map((name) => fields.get(name)?.valueAsNumber ?? position[AXES.indexOf(name)]);
    this.driver.send({ kind: kind.name, args });
  }

  /**
   * @param {InputKind} kind
   * @param {number} n
   * @returns {Tool}
   */
  #makeTool(kind, n) {
    const args = kind.args ?? [];
    const placed = args.includes("x") && args.includes("y");
    const typed = args.filter((name) => !placed || !AXES.includes(name));
    const field = () => make("input", { type: "number", step: "any", value: "1", required: true, onkeydown });
    /** @param {KeyboardEvent} event */
    function onkeydown({ key, target }) {
      if (key === "Enter" && target instanceof HTMLElement) target.blur();
    }
    const key = n < 9 ? [make("kbd", {}, String(n + 1))] : [];
    const button = make(
      "button",
      { title: kind.help, name: kind.name, onclick: () => this.use(n, null) },
      ...key,
      kind.name,
    );
    return { kind, placed, button, fields: new Map(typed.map((name) => [name, field()])) };
  }
}
