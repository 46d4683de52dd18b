/** @import { Frame, Input, Live } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { formatNumber } from "../format.js";
import { notify, report } from "../notice.js";

const CHART_MS = 200;
const CHART_POINTS = 600;

/**
 * Keeps a view on the present of a shared world.
 * @implements {Driver}
 */
export class Follower {
  #fetching = false;
  #stale = false;
  #chartedAt = -Infinity;

  /**
   * @param {View} view
   * @param {Live} live
   */
  constructor(view, live) {
    this.view = view;
    this.live = live;
    live.subscribe(({ mode, trouble, pace, queued, notice, offer }) => {
      Object.assign(view, { mode, trouble, queued, direction: Math.sign(pace), speed: pace || view.speed });
      if (notice) notify(notice, { offer, stay: Boolean(offer) });
      view.changed();
      this.#fetch();
    });
  }

  /** A shared world has only its present. */
  goTo() {}

  stepBy() {}

  /** @param {number} direction */
  play(direction) {
    const { about, frames, link, speed } = this.view;
    if (direction > 0 && frames[0]?.done) notify("The world has come to its end. Go back in it on the Timeline page.");
    else if (direction >= 0 && about.can_steer) link.setPace?.(direction * speed).catch(report);
  }

  /** @param {number} stepsPerSecond */
  setSpeed(stepsPerSecond) {
    this.view.speed = stepsPerSecond;
    this.view.changed();
    if (this.view.direction) this.play(1);
  }

  /** @type {Driver["show"]} */
  show({ agent = this.view.agent }) {
    this.view.agent = agent;
    this.#fetch();
  }

  /** @param {Input} input */
  send(input) {
    return this.live.send([input]).catch(report);
  }

  async #fetch() {
    const { view } = this;
    this.#stale = true;
    if (this.#fetching) return;
    this.#fetching = true;
    while (this.#stale) {
      this.#stale = false;
      await this.live.frame(view.agent).then((frame) => this.#take(frame), report);
      view.changed();
      await new Promise(requestAnimationFrame);
    }
    this.#fetching = false;
  }

  /** @param {Frame} frame */
  #take(frame) {
    const { view } = this;
    const { step } = frame;
    if (frame.done && view.frames[0]?.done === false)
      notify(`The world came to its end at step ${formatNumber(step)}.`);
    Object.assign(view, { frames: [frame], step, target: step, busy: false });
    if (performance.now() - this.#chartedAt > CHART_MS || !view.direction) this.#chart(frame);
    const first = Math.min(view.histories.get(view.branch)?.steps[0] ?? step, step);
    view.branches = [{ name: view.branch, parent: "", fork: first, first, last: step, marks: [] }];
  }

  /**
   * Charts the recent frames, without any that a rollback has undone.
   * @param {Frame} frame
   */
  #chart({ step, metrics }) {
    const { histories, branch } = this.view;
    const old = histories.get(branch) ?? { steps: [], series: [] };
    const to = old.steps.filter((earlier) => earlier < step).length;
    const from = to > CHART_POINTS ? to >> 1 : 0;
    const steps = [...old.steps.slice(from, to), step];
    const series = metrics.map(({ name, value }, i) => {
      const values = old.series[i]?.values.slice(from, to) ?? Array(to - from).fill(null);
      return { name, values: [...values, value] };
    });
    histories.set(branch, { steps, series, done: true });
    this.#chartedAt = performance.now();
  }
}
