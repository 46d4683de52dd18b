/** @import { Change } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make, setText } from "../dom.js";
import { formatInput, formatNumber } from "../format.js";
import { timeMoves } from "../time/transport.js";

/**
 * What is said over the world: the inputs that wait for a step, and where two branches part.
 * @param {View} view
 * @param {Driver} driver
 */
export function mountBanners(view, driver) {
  byId("apply").onclick = () => driver.stepBy(1);
  byId("undo").onclick = () => takeBack(view, 1);
  byId("discard").onclick = () => takeBack(view, view.held.length);
  const differenceChanged = changeDetector();
  view.watch(() => {
    drawWaiting(view);
    if (differenceChanged(view.shownDifference)) drawDifference(view, driver);
  });
}

/**
 * Drops the last inputs that are held.
 * @param {View} view
 * @param {number} count
 */
export function takeBack(view, count) {
  view.held = view.held.slice(0, Math.max(view.held.length - count, 0));
  view.changed();
}

/** @param {View} view */
function drawWaiting({ waiting, held }) {
  byId("waiting").hidden = !waiting.length;
  for (const id of ["apply", "undo", "discard"]) byId(id).hidden = !held.length;
  const what = waiting.length === 1 ? "1 input waits" : `${waiting.length} inputs wait`;
  setText(byId("waiting-text"), `${what} for ${held.length ? "the next step" : "the world to go on"}`);
  byId("waiting-text").title = waiting.map(formatInput).join("\n");
}

/**
 * @param {View} view
 * @param {Driver} driver
 */
function drawDifference(view, driver) {
  const difference = view.shownDifference;
  const banner = byId("difference");
  banner.hidden = !difference;
  if (!difference || difference.equal) return banner.replaceChildren("No difference in the steps that both have run.");
  /**
   * @param {string} title
   * @param {Change} change
   */
  const row = (title, change) => {
    const onclick = () => {
      if (change.agent >= 0) driver.show({ agent: change.agent });
      timeMoves(view, driver).jump(change.step);
    };
    const go = make("button", { className: "outlined", onclick }, `${title}: step ${formatNumber(change.step)}`);
    return make("p", {}, go, make("span", {}, change.text || (difference.warnings ?? []).join("; ")));
  };
  const { effect } = difference;
  banner.replaceChildren(row("First difference", difference), ...(effect ? [row("First effect", effect)] : []));
}
