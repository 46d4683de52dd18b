/** @import { Frame, Input, Live } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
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
    live.subscribe(({ mode, pace, notice, offer }) => {
      Object.assign(view, { mode, direction: Math.sign(pace), speed: pace || view.speed });
      if (notice) notify(notice, { offer, stay: Boolean(offer) });
      view.changed();
      this.#fetch();
    });
  }

  /** A shared world has only its present. */
  goTo() {}

  /** @param {number} direction */
  play(direction) {
    if (direction >= 0 && this.view.about.can_steer) this.live.setPace(direction * this.view.speed).catch(report);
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

  /** @param {Input[]} inputs */
  send(inputs) {
    return this.live.send(inputs).catch(report);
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
    Object.assign(view, { frames: [frame], step, target: step, busy: false });
    if (performance.now() - this.#chartedAt > CHART_MS) this.#chart(frame);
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
