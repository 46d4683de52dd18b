/** @import { About, Branch, Difference, Frame, History, Input, Link, Mark } from "./link/types.js" */
import { roundUp } from "./format.js";

/**
 * What moves a view: a Player on a timeline, or a Follower of a shared world.
 * @typedef {object} Driver
 * @property {(step: number) => void} goTo
 * @property {(steps: number) => void} stepBy Moves back or on. A move on takes the inputs that are held.
 * @property {(direction: number) => void} play Plays forwards (1) or backwards (-1), or pauses (0).
 * @property {(stepsPerSecond: number) => void} setSpeed
 * @property {(change: Partial<Pick<View, "branch" | "compare" | "agent">>) => void} show
 * @property {(input: Input) => Promise<void>} send Reports its own errors.
 */

export const DEFAULT_SPEED = 30;
const BRANCH_COLORS = ["#5cc8ff", "#ffb454", "#b69cff", "#6fdc9c", "#ff8fb3", "#e3dd6b"];

/** All that the page shows. A driver writes it, and each part of the page draws from it. */
export class View {
  /** @type {Branch[]} */
  branches = [];
  branch = "main";
  /** The branch that is shown beside it, if any. */
  compare = "";
  /** @type {number | null} */
  agent = null;
  /** Whether the camera keeps the selected agent in the middle. */
  tracking = false;
  step = 0;
  target = 0;
  direction = 0;
  speed = DEFAULT_SPEED;
  /** Whether something has been asked for that is not shown yet. */
  busy = true;
  /** Whether the last answer fell short of its target, so that a seek is long enough to be stopped. */
  lagging = false;
  /** Whether the view is going along with a timeline that someone else runs. */
  following = false;
  /** The steps a second at which a server plays the timeline, wherever this view is. */
  pace = 0;
  /** How a page in a shared world gets it: thin, hybrid or fat. */
  mode = "";
  /** Empty while that page is connected. */
  trouble = "";
  /** @type {Input[]} What the user has given while paused. They go into the next step together. */
  held = [];
  /** @type {Input[]} Everyone's inputs that wait on the server for a shared world's next step. */
  queued = [];
  /** @type {Frame[]} The branch's, and then the compared one's. */
  frames = [];
  /** @type {Map<string, History>} */
  histories = new Map();
  /** @type {Difference | null} */
  difference = null;
  /** @type {string[]} The timeline's own. */
  warnings = [];

  /** @type {(() => void)[]} */
  #parts = [];
  #scheduled = false;

  /**
   * @param {Link} link
   * @param {About} about
   */
  constructor(link, about) {
    this.link = link;
    this.about = about;
  }

  /**
   * Adds a part of the page, to be drawn after every change.
   * @param {() => void} draw
   */
  watch(draw) {
    this.#parts.push(draw);
  }

  /** Has the page drawn again, once, before the screen's next refresh. */
  changed() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      for (const draw of this.#parts) {
        try {
          draw();
        } catch (error) {
          // The other parts must not be left showing an older step.
          console.error(error);
        }
      }
    });
  }

  /** The names of the branches on show. */
  get shown() {
    return this.compare ? [this.branch, this.compare] : [this.branch];
  }

  /** The frames whose numbers may stand side by side. A compared branch that is at another step is left out. */
  get comparable() {
    return this.frames.filter(({ step }) => step === this.frames[0].step);
  }

  /** The difference, unless it is still that of other branches than those on show. */
  get shownDifference() {
    return this.difference?.of.every((name, i) => name === this.shown[i]) ? this.difference : null;
  }

  /** The inputs to show as waiting. While a world plays, each waits too briefly to be worth it. */
  get waiting() {
    return this.direction > 0 || this.pace ? this.held : [...this.queued, ...this.held];
  }

  /** @param {string} name */
  find(name) {
    return this.branches.find((branch) => branch.name === name);
  }

  get first() {
    return this.find(this.branch)?.first ?? 0;
  }

  get last() {
    return this.find(this.branch)?.last ?? 0;
  }

  /** The steps at the ends of the time axis. It grows in jumps, so that it holds still during play. */
  get span() {
    const from = this.first;
    const length = Math.max(100, this.target - from, ...this.branches.map((branch) => branch.last - from));
    const unit = roundUp(length / 10);
    return { from, to: from + Math.ceil(length / unit) * unit, unit };
  }

  /** @param {string} name */
  colorOf(name) {
    const index = this.branches.findIndex((branch) => branch.name === name);
    return BRANCH_COLORS[Math.max(index, 0) % BRANCH_COLORS.length];
  }

  /**
   * Returns the inputs that led to a branch's states, its ancestors' included.
   * @param {string} name
   * @returns {Mark[]}
   */
  marksOf(name) {
    const branch = this.find(name);
    if (!branch) return [];
    return [...this.marksOf(branch.parent).filter((mark) => mark.step < branch.fork), ...branch.marks];
  }
}
