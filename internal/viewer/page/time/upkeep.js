/** @import { Difference, History } from "../link/types.js" */
/** @import { View } from "../view.js" */
/** @import { Player } from "./player.js" */
import { changeDetector } from "../dom.js";
import { ask } from "../link/ask.js";
import { dismiss, isFinal, report } from "../notice.js";

const BEAT_MS = 30;
const STATUS_MS = 1000;
/** While frames are wanted, the charts and the difference wait this long between questions. */
const YIELD_MS = 400;

/**
 * Keeps up, in the background, what changes slowly: the branches, the charts and the first difference.
 * @param {View} view
 * @param {Player} player
 */
export async function keepUp(view, player) {
  const comparisonChanged = changeDetector();
  /** @type {Map<string, number>} Each branch's last step when its history was last complete. */
  const charted = new Map();
  let statusAt = performance.now();
  let slowAt = -Infinity;
  let comparedUpTo = -1;
  let failed = false;

  async function readCharts() {
    for (const name of view.shown) {
      const last = view.find(name)?.last ?? 0;
      if (charted.get(name) === last) continue;
      /** @type {History} */
      const history = await ask(view.link, "history", { branch: name });
      view.histories.set(name, history);
      view.changed();
      if (!history.done) return;
      charted.set(name, last);
    }
  }

  async function readDifference() {
    const { branch, compare, difference } = view;
    const upTo = Math.min(view.last, view.find(compare)?.last ?? 0);
    const moving = view.direction || view.following;
    if (comparisonChanged(branch, compare)) {
      [view.difference, comparedUpTo] = [null, -1];
      view.changed();
    } else if (comparedUpTo === upTo || (difference?.equal === false && moving)) {
      return;
    }
    if (!compare) return;
    /** @type {Difference} */
    const answer = await ask(view.link, "diff", { a: branch, b: compare });
    if (answer.pending || branch !== view.branch || compare !== view.compare) return;
    [view.difference, comparedUpTo] = [{ ...answer, of: [branch, compare] }, upTo];
    view.changed();
  }

  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, failed ? STATUS_MS : BEAT_MS));
    if (document.hidden) continue;
    const now = performance.now();
    try {
      if (now - statusAt > STATUS_MS || view.following) {
        statusAt = now;
        await player.refresh();
      }
      if (now - slowAt > YIELD_MS || !(view.busy || view.direction || view.following)) {
        await readDifference();
        await readCharts();
        slowAt = performance.now();
      }
      if (failed) dismiss();
      failed = false;
    } catch (error) {
      if (isFinal(error)) return;
      if (!failed) report(error);
      failed = true;
    }
  }
}
