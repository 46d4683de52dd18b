/** @import { Frame, Input, Place, Status } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { formatNumber } from "../format.js";
import { ask, askBytes } from "../link/ask.js";
import { decodeFrame } from "../link/frame.js";

/** How far play may set the target ahead of a world that cannot keep up. */
const LEAD_SECONDS = 0.1;
const FOLLOW_MS = 1000;
/** As the step of an input: the last of the branch, wherever others have run it to. */
const AT_END = -1;
/** The words by which a refusal says that it can be overruled. */
const CAN_REPLAY = "replay its actions";

/**
 * Moves a view along a timeline. Every control only sets the target, and frames are fetched until
 * the step has reached it. The end of a shared world is played by the server, and the view follows.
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
  /** Whether to stop wherever the frame that is on its way turns out to be. */
  #halting = false;
  /** @type {Status | null} */
  #status = null;
  /** Whether to stay if the next status has moved: this page moved it, or was paused. */
  #stayPut = false;
  #followedAt = -Infinity;

  /**
   * @param {View} view
   * @param {Pick<typeof import("../notice.js"), "notify" | "report">} user
   */
  constructor(view, user) {
    this.view = view;
    this.user = user;
  }

  /** @param {number} step */
  goTo(step) {
    if (step !== this.view.target) this.#leave();
    this.#halting = false;
    this.#aim(step);
  }

  /** @param {number} steps */
  stepBy(steps) {
    const { view } = this;
    const from = view.direction ? view.step : view.target;
    this.#stopPlaying();
    if (steps <= 0 || !view.held.length) return this.goTo(from + steps);
    this.#inTurn(async () => {
      await this.#logHeld();
      if (steps > 1) this.goTo(view.target + steps - 1);
    });
  }

  /** @param {number} direction */
  play(direction) {
    const { view } = this;
    if (direction === 0) return this.#pause();
    if (direction > 0 && view.held.length) return void this.#inTurn(() => this.#logHeld().then(() => this.play(1)));
    let from = view.direction ? view.step : view.target;
    this.#stopPlaying();
    this.#leave();
    this.#halting = false;
    view.direction = direction;
    if (direction > 0 && from >= view.last) {
      if (view.about.can_steer || this.#isShared()) this.#growing = true;
      else from = view.first;
    }
    this.#aim(from);
    this.#tick(performance.now(), 1);
  }

  /** @param {number} stepsPerSecond */
  setSpeed(stepsPerSecond) {
    const { view } = this;
    view.speed = stepsPerSecond;
    view.changed();
    if (this.#conducts()) this.#setPace(stepsPerSecond);
  }

  /** @type {Driver["show"]} */
  show(change) {
    const { view } = this;
    if (change.branch && change.branch === view.compare) view.compare = view.branch;
    Object.assign(view, change);
    if (view.compare === view.branch) view.compare = "";
    this.#aim(change.branch ? Math.min(view.target, view.last) : view.target);
  }

  /**
   * Logs an input at the step on show. While paused, it is held for the next step, so that several can
   * share it. A changed key is held only along with others.
   * @param {Input} input
   */
  async send(input) {
    const { view } = this;
    const moving = view.direction || view.following;
    if (moving || (input.kind === "set" && !view.held.length)) return this.#inTurn(() => this.#log([input]));
    view.held = [...view.held.filter(({ key }) => !key || key !== input.key), input];
    view.changed();
  }

  /** Learns of new steps and branches. A view that stood where the timeline did goes along with it. */
  refresh() {
    const refreshed = this.#queue.then(() => this.#follow());
    this.#queue = refreshed.catch(() => {});
    return refreshed;
  }

  async #follow() {
    const { view } = this;
    const before = this.#status?.now;
    const stayPut = this.#stayPut;
    const { now } = await this.#readStatus();
    const stood = !before || (before.branch === view.branch && before.step === view.target && !view.direction);
    const goes = stood && !stayPut && !this.#stayPut && (before?.branch !== now.branch || before.step !== now.step);
    if (goes && before && !view.pace) this.#followedAt = performance.now();
    const following =
      stood && (view.pace ? !stayPut && !this.#stayPut : performance.now() - this.#followedAt < FOLLOW_MS);
    if (following !== view.following) view.changed();
    view.following = following;
    if (following && view.pace) view.speed = view.pace;
    if (!goes) return;
    view.target = now.step;
    this.show({ branch: now.branch });
  }

  async #readStatus() {
    const { view } = this;
    this.#stayPut = false;
    /** @type {Status} */
    const status = await ask(view.link, "status");
    if (this.#status && !continues(this.#status, status)) location.replace(location.pathname + location.search);
    // The steps that a server made before it paused are no sign of a program that goes on stepping.
    if (view.pace) this.#followedAt = -Infinity;
    this.#status = status;
    const { branches, warnings = [], pace = 0, waiting: queued = [] } = status;
    const told = [view.branches, view.warnings, view.pace, view.queued];
    if (JSON.stringify([branches, warnings, pace, queued]) !== JSON.stringify(told)) {
      Object.assign(view, { branches, warnings, pace, queued });
      view.changed();
    }
    return status;
  }

  /** Whether the end of the branch on show is a shared world, which only the server may play. */
  #isShared() {
    const { view } = this;
    const { now, pace, clients } = this.#status ?? {};
    const atEnd = now?.branch === view.branch && (pace || now.step === view.last || this.#stayPut);
    return Boolean(view.link.setPace && (pace || clients) && atEnd);
  }

  /** Whether this page's pause and speed are those of a world that the server plays. */
  #conducts() {
    const { following, pace, about } = this.view;
    return following && pace > 0 && about.can_steer;
  }

  /**
   * Has the server play or pause, and goes to where it is.
   * @param {number | null} pace Null leaves it as it is.
   */
  #setPace(pace) {
    const { view } = this;
    return this.#inTurn(async () => {
      if (pace !== null) await view.link.setPace?.(pace);
      const { now } = await this.#readStatus();
      Object.assign(view, { target: now.step, following: view.pace > 0 });
      this.#stayPut = false;
      this.show({ branch: now.branch });
    });
  }

  #pause() {
    const { view } = this;
    if (this.#conducts()) return void this.#setPace(0);
    this.#stopPlaying();
    if (view.following) this.#stayPut = true;
    this.#leave();
    // A frame that is on its way has moved the timeline already, and the view must not stay behind it.
    this.#halting = this.#waiting > 0;
    this.#aim(view.step);
  }

  #stopPlaying() {
    cancelAnimationFrame(this.#animation);
    this.view.direction = 0;
  }

  #leave() {
    this.view.following = false;
    this.#followedAt = -Infinity;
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
      const runsOn = this.#growing && view.about.can_steer && !this.#isShared();
      const end = view.direction < 0 ? view.first : runsOn ? Infinity : view.last;
      const room = (end - view.target) * view.direction;
      if (room <= 0 && view.step === view.target) return this.#reachEnd();
      if (steps > 0 && room > 0) this.#aim(view.target + view.direction * Math.min(steps, room));
      this.#tick(now, due % 1);
    });
  }

  #reachEnd() {
    const { view } = this;
    const forwards = view.direction > 0;
    this.#stopPlaying();
    view.changed();
    if (!forwards) return;
    if (view.frames[0]?.done) this.#sayEnded();
    else if (this.#isShared() && view.pace) this.#setPace(null);
    else if (this.#isShared() && this.#growing && view.about.can_steer) this.#setPace(view.speed);
    else if (view.about.can_steer) this.user.notify("This is the last step so far. Play again to run on.");
  }

  #sayEnded() {
    this.user.notify(`The world came to its end at step ${formatNumber(this.view.step)}.`);
  }

  /** Logs what is held. If that is refused, it stays held. */
  async #logHeld() {
    const { held } = this.view;
    if (held.length) await this.#log(held);
  }

  /**
   * @param {Input[]} inputs
   * @param {boolean} replayActions
   */
  async #log(inputs, replayActions = false) {
    const { view, user } = this;
    const from = { branch: view.branch, step: view.following ? AT_END : view.step };
    /** @type {Place} */
    const to = await ask(view.link, "input", { ...from, inputs, replay_actions: replayActions }).catch((error) =>
      this.#offerReplay(error, inputs),
    );
    view.held = view.held.filter((input) => !inputs.includes(input));
    const { now } = await this.#readStatus();
    this.#growing = true;
    const step = view.following && now.branch === to.branch ? now.step : to.step;
    Object.assign(view, { branch: to.branch, step, target: step });
    await this.#readFrames();
    if (to.branch === from.branch) return;
    const offer = { label: `Compare with ${from.branch}`, run: () => this.show({ compare: from.branch }) };
    user.notify(`Started ${to.branch} at step ${formatNumber(to.step - 1)}.`, { offer });
  }

  /**
   * Passes on a refusal, with a button if a branch that replays an outside controller's actions would get past it.
   * @param {Error} error
   * @param {Input[]} inputs
   * @returns {never}
   */
  #offerReplay(error, inputs) {
    const run = () => void this.#inTurn(() => this.#log(inputs, true));
    throw Object.assign(error, error.message.includes(CAN_REPLAY) && { offer: { label: "Replay its actions", run } });
  }

  /** @param {number} step */
  #aim(step) {
    const { view } = this;
    view.target = Math.max(view.first, view.about.can_steer ? step : Math.min(step, view.last));
    view.changed();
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
    /** @type {Frame[]} */
    const frames = [];
    let arrived = true;
    for (const name of shown) {
      const branch = view.find(name);
      if (!branch) throw new Error(`There is no branch named ${name}.`);
      /** The second pane keeps to the step that the first has reached. */
      const wanted = frames[0]?.step ?? target;
      const op = mayRun && wanted > branch.last && (!frames.length || this.#mayRunBeside(name)) ? "advance" : "frame";
      const step = op === "advance" ? wanted : Math.min(wanted, branch.last);
      const answer = askBytes(view.link, op, { branch: name, step, agent });
      const frame = decodeFrame(await (frames.length ? answer : answer.catch((error) => this.#offerReplay(error, []))));
      branch.last = Math.max(branch.last, frame.step);
      if (op === "advance") this.#stayPut = true;
      arrived &&= frame.step === step || (frame.done && frame.step === branch.last);
      frames.push(frame);
    }
    const [{ step, done }] = frames;
    // On its way back the world passes through earlier steps, which would flicker.
    if (step === target || step >= view.step || !view.frames.length || (arrived && done)) {
      Object.assign(view, { frames, step });
    }
    if (this.#halting) view.target = view.step;
    this.#halting = false;
    if (done && step === view.last && view.target > step) {
      view.target = step;
      this.#stopPlaying();
      this.#sayEnded();
    }
    view.lagging = !arrived;
    if (!arrived) this.#aim(view.target);
  }

  /**
   * Looking at a branch side by side must not run a world that is a program's, or other people's.
   * @param {string} name
   */
  #mayRunBeside(name) {
    const { now, pace, clients } = this.#status ?? {};
    return !this.view.find(name)?.actions && !(now?.branch === name && (pace || clients));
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
        this.#stopPlaying();
        Object.assign(view, { target: view.step, lagging: false });
        this.user.report(error);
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
