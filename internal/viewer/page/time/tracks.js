/** @import { Branch } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make, onScrub } from "../dom.js";
import { formatBrief, formatInput, formatNumber } from "../format.js";
import { setIcon } from "../icons.js";
import { timeMoves } from "./transport.js";

/** Marks that are closer than this share of the axis become one. */
const MARK_SPACING = 1 / 200;

/**
 * Makes an element scrub along the time axis.
 * @param {HTMLElement} element
 * @param {View} view
 * @param {Driver} driver
 */
export function scrubWith(element, view, driver) {
  const { jump } = timeMoves(view, driver);
  onScrub(element, (fraction) => {
    const { from, to } = view.span;
    jump(Math.min(Math.round(from + fraction * (to - from)), view.last));
  });
}

/**
 * Returns where a step lies on the time axis, as a CSS length.
 * @param {View} view
 * @param {number} step
 */
export function along(view, step) {
  const { from, to } = view.span;
  return `${(100 * (step - from)) / (to - from)}%`;
}

/**
 * The time axis, with a lane for each branch and a mark for each input.
 * @param {View} view
 * @param {Driver} driver
 */
export function mountTracks(view, driver) {
  const scrubber = byId("scrubber");
  const [rulerChanged, namesChanged, lanesChanged] = [changeDetector(), changeDetector(), changeDetector()];
  /** @type {HTMLElement[]} */
  let bars = [];
  scrubWith(scrubber, view, driver);

  view.watch(() => {
    const { from, to } = view.span;
    const { branches, branch, compare, shownDifference: difference } = view;
    if (rulerChanged(from, to)) byId("ruler").replaceChildren(...ticks(view));
    if (namesChanged(branches.length, branch, compare)) drawNames(view, driver);
    if (lanesChanged(branches, from, to, branch, compare)) {
      bars = branches.map(() => make("i", { className: "bar" }));
      byId("lanes").replaceChildren(...branches.map((each, i) => lane(view, each, bars[i])));
    }
    branches.forEach(({ fork, last }, i) => {
      bars[i].style.left = along(view, Math.max(fork, from));
      bars[i].style.right = `calc(100% - ${along(view, last)})`;
    });
    byId("step-mark").style.left = along(view, view.step);
    byId("target-mark").style.left = along(view, view.target);
    byId("target-mark").hidden = view.direction !== 0 || view.following || view.target === view.step;
    byId("difference-mark").hidden = !difference || difference.equal;
    byId("difference-mark").style.left = along(view, difference?.step ?? 0);
    scrubber.ariaValueMin = String(view.first);
    scrubber.ariaValueMax = String(view.last);
    scrubber.ariaValueNow = String(view.step);
  });
}

/** @param {View} view */
function ticks(view) {
  const { from, to, unit } = view.span;
  const labels = [];
  for (let step = Math.ceil(from / unit) * unit; step <= to; step += unit) {
    const label = make(
      "span",
      { className: step === to ? "end" : "" },
      unit < 1e5 ? formatNumber(step) : formatBrief(step),
    );
    label.style.left = along(view, step);
    labels.push(label);
  }
  return labels;
}

/**
 * @param {View} view
 * @param {Driver} driver
 */
function drawNames(view, driver) {
  const list = byId("branches");
  const focused = [...list.querySelectorAll("button")].findIndex((button) => button === document.activeElement);
  const rows = view.branches.map(({ name }) => {
    const choose = make("button", { className: "name", title: name }, make("span", {}, name));
    choose.ariaPressed = String(name === view.branch);
    choose.onclick = () => driver.show({ branch: name });
    const label = `Show ${name} side by side`;
    const compare = make("button", { className: "compare", title: label, ariaLabel: label });
    compare.ariaPressed = String(name === view.compare);
    compare.disabled = name === view.branch;
    compare.onclick = () => driver.show({ compare: name === view.compare ? "" : name });
    const row = make("li", {}, choose, setIcon(compare, "compare"));
    row.style.setProperty("--branch", view.colorOf(name));
    return row;
  });
  list.replaceChildren(...rows);
  list.querySelectorAll("button")[focused]?.focus();
  rows[view.branches.findIndex(({ name }) => name === view.branch)]?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {View} view
 * @param {Branch} branch
 * @param {HTMLElement} bar
 */
function lane(view, branch, bar) {
  const element = make("div", { className: view.shown.includes(branch.name) ? "lane shown" : "lane" }, bar);
  element.style.setProperty("--branch", view.colorOf(branch.name));
  const parent = view.find(branch.parent);
  if (parent) {
    const stem = make("i", { className: "stem" });
    stem.style.left = along(view, branch.fork);
    stem.style.setProperty("--lanes", String(view.branches.indexOf(branch) - view.branches.indexOf(parent)));
    element.append(stem);
  }
  const { from, to } = view.span;
  const places = Map.groupBy(branch.marks, ({ step }) => Math.round((step - from) / (to - from) / MARK_SPACING));
  for (const marks of places.values()) {
    const lines = marks.slice(0, 8).map(({ step, input }) => `Step ${formatNumber(step)}: ${formatInput(input)}`);
    if (marks.length > lines.length) lines.push(`and ${marks.length - lines.length} more`);
    const className = marks.some(({ input }) => input.kind === "set") ? "mark set" : "mark";
    const mark = make("i", { className, title: lines.join("\n") });
    mark.style.left = along(view, marks[0].step);
    element.append(mark);
  }
  return element;
}
