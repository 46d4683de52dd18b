/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make, onSubmit, release, setText, setValue, typedById } from "../dom.js";
import { formatNumber, parseCount } from "../format.js";
import { setIcon } from "../icons.js";
import { notify } from "../notice.js";

const SPEEDS = [1, 3, 10, 30, 60, 120, 300, 1000, 10000];

/**
 * Returns the moves in time that buttons and keys share.
 * @param {View} view
 * @param {Driver} driver
 */
export function timeMoves(view, driver) {
  /** @param {number} step */
  const jump = (step) => {
    if (view.link.live) return;
    if (view.direction) driver.play(0);
    driver.goTo(step);
  };
  return {
    jump,
    first: () => jump(view.first),
    last: () => jump(view.last),
    /** @param {number} steps */
    by: (steps) => driver.stepBy(steps),
    togglePlay: () => driver.play(view.direction || view.following || view.lagging ? 0 : 1),
    toggleReverse: () => driver.play(view.direction < 0 ? 0 : -1),
    faster: () => driver.setSpeed(SPEEDS.find((speed) => speed > view.speed) ?? view.speed),
    slower: () => driver.setSpeed(SPEEDS.findLast((speed) => speed < view.speed) ?? view.speed),
  };
}

/**
 * The playback buttons, the speed, and the current and target step.
 * @param {View} view
 * @param {Driver} driver
 */
export function mountTransport(view, driver) {
  const moves = timeMoves(view, driver);
  const [play, reverse] = [typedById("play", HTMLButtonElement), byId("reverse")];
  const speed = typedById("speed", HTMLSelectElement);
  const step = typedById("step", HTMLInputElement);
  const speedChanged = changeDetector();

  // Notices stand just above this bar.
  new ResizeObserver(() => document.body.style.setProperty("--time", `${byId("time").offsetHeight}px`)).observe(
    byId("time"),
  );
  byId("first").onclick = moves.first;
  byId("back").onclick = () => moves.by(-1);
  reverse.onclick = moves.toggleReverse;
  play.onclick = moves.togglePlay;
  byId("forward").onclick = () => moves.by(1);
  byId("last").onclick = moves.last;
  speed.onchange = () => driver.setSpeed(Number(speed.value));
  play.disabled = speed.disabled = Boolean(view.link.live) && !view.about.can_steer;
  step.readOnly = Boolean(view.link.live);
  step.onfocus = () => {
    if (view.direction && !view.link.live) driver.play(0);
    step.select();
  };
  step.onblur = () => view.changed();
  onSubmit("go", () => {
    const wanted = parseCount(step.value);
    if (wanted === null)
      return notify(`“${step.value}” is not a step. Type a whole number.`, { error: true, stay: false });
    release(step);
    byId("scrubber").focus();
    moves.jump(wanted);
  });

  view.watch(() => {
    const seeking = !view.direction && !view.following && view.step !== view.target;
    const moving = view.direction > 0 || view.following || (seeking && view.lagging);
    setIcon(play, moving ? "pause" : "play").ariaLabel = moving ? "Pause" : "Play";
    setIcon(reverse, view.direction < 0 ? "pause" : "reverse").ariaPressed = String(view.direction < 0);
    if (speedChanged(view.speed)) {
      const choices = [...new Set([...SPEEDS, view.speed])].sort((a, b) => a - b);
      speed.replaceChildren(...choices.map((n) => make("option", { value: String(n) }, `${formatNumber(n)} / s`)));
      speed.value = String(view.speed);
    }
    setValue(step, String(view.step));
    const end = view.link.live ? "" : `of ${formatNumber(view.last)}`;
    const ended = view.frames.at(0)?.done;
    setText(byId("target"), seeking ? `→ ${formatNumber(view.target)}` : end);
    byId("ended").hidden = !ended;
    byId("target").className = seeking ? "seeking" : "";
    const frame = view.frames.at(0);
    setText(byId("seconds"), frame?.seconds ? `t = ${formatNumber(frame.seconds)} s` : "");
    setText(byId("hash"), frame?.hash ?? "");
  });
}
