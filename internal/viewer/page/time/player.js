/** @import { Input, Place, Status } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { formatNumber } from "../format.js";
import { ask, askBytes } from "../link/ask.js";
import { decodeFrame } from "../link/frame.js";
import { notify, report } from "../notice.js";

/** How far play may set the target ahead of a world that cannot keep up. */
const LEAD_SECONDS = 0.1;
const FOLLOW_MS = 1000;
/** As the step of an input: the last of the branch, wherever others have run it to. */
const AT_END = -1;

/**
 * Moves a view along a timeline. Every control only sets the target, and frames are fetched until
 * the step has reached it.
 * @implements {Driver}
 */
export class Player {
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #waiting = 0;
  #fetchQueued = false;
  #animation = 0;
  /** Whether play runs on past a branch's end. In a recording it first stops there. */
  #growing = false;
  /** @type {Status | null} */
  #status = null;
  /** Whether to stay if the next status has moved: this page moved it, or was paused. */
  #stayPut = false;
  #followedAt = -Infinity;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
  }

  /** @param {number} step */
  goTo(step) {
    const { view } = this;
    view.target = Math.max(view.first, view.about.can_steer ? step : Math.min(step, view.last));
    this.#fetch();
  }

  /** @param {number} direction */
  play(direction) {
    const { view } = this;
    cancelAnimationFrame(this.#animation);
    if (view.following) this.#stopFollowing();
    let from = direction && !view.direction ? view.target : view.step;
    view.direction = direction;
    if (direction > 0 && from >= view.last) {
      if (view.about.can_steer) this.#growing = true;
      else from = view.first;
    }
    this.goTo(from);
    if (direction) this.#tick(performance.now(), 1);
  }

  /** @param {number} stepsPerSecond */
  setSpeed(stepsPerSecond) {
    this.view.speed = stepsPerSecond;
    this.view.changed();
  }

  /** @type {Driver["show"]} */
  show(change) {
    const { view } = this;
    if (change.branch && change.branch === view.compare) view.compare = view.branch;
    Object.assign(view, change);
    if (view.compare === view.branch) view.compare = "";
    this.goTo(change.branch ? Math.min(view.target, view.last) : view.target);
  }

  /** @param {Input[]} inputs */
  send(inputs) {
    const { view } = this;
    return this.#inTurn(async () => {
      const from = { branch: view.branch, step: view.following ? AT_END : view.step };
      /** @type {Place} */
      const to = await ask(view.link, "input", { ...from, inputs });
      await this.#readStatus();
      this.#growing = true;
      Object.assign(view, { branch: to.branch, step: to.step, target: to.step });
      await this.#readFrames();
      if (to.branch === from.branch) return;
      const offer = { label: `Compare with ${from.branch}`, run: () => this.show({ compare: from.branch }) };
      const actions = view.find(from.branch)?.actions ? " It replays actions that answered the old states." : "";
      notify(`Started ${to.branch} at step ${formatNumber(from.step)}.${actions}`, { offer });
    });
  }

  /** Learns of new steps and branches. A view that stood where the timeline did goes along with it. */
  refresh() {
    const { view } = this;
    const refreshed = this.#queue.then(async () => {
      const before = this.#status?.now;
      const stayPut = this.#stayPut;
      const now = await this.#readStatus();
      const stood = !before || (before.branch === view.branch && before.step === view.target && !view.direction);
      const goes = stood && !stayPut && (before?.branch !== now.branch || before.step !== now.step);
      if (goes && before) this.#followedAt = performance.now();
      const following = stood && performance.now() - this.#followedAt < FOLLOW_MS;
      if (following !== view.following) view.changed();
      view.following = following;
      if (!goes) return;
      view.target = now.step;
      this.show({ branch: now.branch });
    });
    this.#queue = refreshed.catch(() => {});
    return refreshed;
  }

  async #readStatus() {
    const { view } = this;
    /** @type {Status} */
    const status = await ask(view.link, "status");
    if (this.#status && !continues(this.#status, status)) location.replace(location.pathname + location.search);
    this.#status = status;
    this.#stayPut = false;
    view.warnings = status.warnings ?? [];
    if (JSON.stringify(status.branches) !== JSON.stringify(view.branches)) {
      view.branches = status.branches;
      view.changed();
    }
    return status.now;
  }

  /**
   * @param {number} then The time of the last tick.
   * @param {number} owed The steps that were due then and not taken.
   */
  #tick(then, owed) {
    this.#animation = requestAnimationFrame((now) => {
      const { view } = this;
      const lead = Math.ceil(view.speed * LEAD_SECONDS);
      const due = Math.min(owed + (view.speed * Math.max(now - then, 0)) / 1000, lead + 1);
      const steps = Math.min(Math.floor(due), lead - Math.abs(view.target - view.step));
      const end = view.direction < 0 ? view.first : this.#growing ? Infinity : view.last;
      const room = (end - view.target) * view.direction;
      if (room <= 0 && view.step === view.target) return this.#stopAtEnd();
      if (steps > 0 && room > 0) this.goTo(view.target + view.direction * Math.min(steps, room));
      this.#tick(now, due % 1);
    });
  }

  #stopFollowing() {
    this.view.following = false;
    this.#followedAt = -Infinity;
    this.#stayPut = true;
  }

  #stopAtEnd() {
    const { view } = this;
    if (view.direction > 0 && view.about.can_steer) notify("This is the last step so far. Play again to run on.");
    this.play(0);
  }

  #fetch() {
    this.view.changed();
    if (this.#fetchQueued) return;
    this.#fetchQueued = true;
    this.#inTurn(() => {
      this.#fetchQueued = false;
      return this.#readFrames();
    });
  }

  async #readFrames() {
    const { view } = this;
    const { target, agent, shown } = view;
    const mayRun = view.about.can_steer && (this.#growing || target > view.last);
    const frames = [];
    let arrived = true;
    for (const name of shown) {
      const branch = view.find(name);
      if (!branch) throw new Error(`There is no branch named ${name}.`);
      /** @type {number} The second pane keeps to the step that the first has reached. */
      const wanted = frames[0]?.step ?? target;
      const op = mayRun && wanted > branch.last ? "advance" : "frame";
      const step = op === "advance" ? wanted : Math.min(wanted, branch.last);
      const frame = decodeFrame(await askBytes(view.link, op, { branch: name, step, agent }));
      branch.last = Math.max(branch.last, frame.step);
      if (op === "advance") this.#stayPut = true;
      arrived &&= frame.step === step;
      frames.push(frame);
    }
    // On its way back the world passes through earlier steps, which would flicker.
    if (frames[0].step === target || frames[0].step >= view.step || !view.frames.length) {
      view.frames = frames;
      view.step = frames[0].step;
    }
    view.lagging = !arrived;
    if (!arrived) this.#fetch();
  }

  /**
   * Runs a task after those before it, so that each sees what they changed.
   * @param {() => Promise<void>} task
   */
  #inTurn(task) {
    const { view } = this;
    this.#waiting++;
    view.busy = true;
    view.changed();
    const done = this.#queue
      .then(task)
      .catch((error) => {
        cancelAnimationFrame(this.#animation);
        Object.assign(view, { direction: 0, target: view.step, lagging: false });
        report(error);
      })
      .finally(() => {
        view.busy = --this.#waiting > 0;
        view.changed();
      });
    this.#queue = done;
    return done;
  }
}

/**
 * Reports whether a status is of the same timeline as an earlier one, and not of one restored in its place.
 * @param {Status} before
 * @param {Status} after
 */
function continues(before, after) {
  const kept = before.branches.every(
    ({ name, last }, i) => after.branches[i]?.name === name && after.branches[i].last >= last,
  );
  return kept && before.origin === after.origin;
}
