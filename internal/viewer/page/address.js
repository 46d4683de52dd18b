// The URL's fragment holds the view: #step=40&branch=b1&compare=main&agent=7&fork=25&set=25:loss=0.5&input=30:food:4,9

/** @import { Input, Mark, Place } from "./link/types.js" */
/** @import { Player } from "./time/player.js" */
/** @import { Driver, View } from "./view.js" */
import { parseCount } from "./format.js";
import { ask, runTo } from "./link/ask.js";
import { notify, report } from "./notice.js";
import { DEFAULT_SPEED } from "./view.js";

/** Browsers limit how often a page may change its URL. */
const WRITE_MS = 400;
const MAX_MARKS = 200;
const MAX_SPEED = 10_000;

/**
 * Writes a logged input as a name and a value of the fragment.
 * @param {Mark} mark
 * @returns {[string, string]}
 */
export const writeMark = ({ step, input: { kind, key, value = "", args = [] } }) =>
  kind === "set" ? ["set", `${step}:${key}=${value}`] : ["input", `${step}:${kind}:${args.join(",")}`];

/**
 * @param {[string, string]} entry
 * @returns {Mark[]} None if it is no logged input.
 */
export function readMark([name, text]) {
  const [, step, first, rest] = (name === "set" ? /^(\d+):([^=]+)=(.*)$/s : /^(\d+):(.+):([^:]*)$/s).exec(text) ?? [];
  if (!step || (name !== "set" && name !== "input")) return [];
  /** @type {Input} */
  const input =
    name === "set"
      ? { kind: "set", key: first, value: rest }
      : { kind: first, args: rest ? rest.split(",").map(Number) : [] };
  return [{ step: Number(step), input }];
}

/** @param {View} view */
function fragmentOf(view) {
  const { parent, fork } = view.find(view.branch) ?? {};
  const step = view.direction ? view.step : view.target;
  const params = new URLSearchParams(view.link.live ? {} : { step: String(step), branch: view.branch });
  if (view.compare) params.set("compare", view.compare);
  if (view.agent !== null) params.set("agent", String(view.agent));
  if (view.speed !== DEFAULT_SPEED) params.set("speed", String(view.speed));
  if (parent) params.set("fork", String(fork));
  const marks = view.marksOf(view.branch);
  for (const mark of marks.slice(0, MAX_MARKS)) params.append(...writeMark(mark));
  // Whoever rebuilds this view from the address can then tell whether it came out the same.
  const simple = view.link.remote && marks.length <= MAX_MARKS && !view.find(parent ?? "")?.parent;
  const shown = view.frames.filter((frame, i) => frame.step === step && frame.branch === view.shown[i]);
  if (!simple && !view.link.live && shown[0] === view.frames[0]) {
    for (const { hash } of shown) params.append("hash", hash);
  }
  return `#${String(params).replaceAll("%3A", ":").replaceAll("%3D", "=").replaceAll("%2C", ",")}`;
}

/**
 * Keeps the URL up with the view.
 * @param {View} view
 */
export function writeAddress(view) {
  let timer = 0;
  const write = () => {
    timer = 0;
    const fragment = fragmentOf(view);
    if (fragment !== (location.hash || "#")) history.replaceState(null, "", fragment);
  };
  view.watch(() => (timer ||= setTimeout(write, WRITE_MS)));
}

/**
 * Selects the agent that the URL names.
 * @param {Driver} driver
 * @param {string} fragment
 */
export function readSelection(driver, fragment) {
  driver.show({ agent: parseCount(new URLSearchParams(fragment.slice(1)).get("agent")) });
}

/**
 * Takes the speed that the URL names. It is only the page's own, so a shared world keeps its pace.
 * @param {View} view
 * @param {string} fragment
 */
export function readSpeed(view, fragment) {
  const speed = Number(new URLSearchParams(fragment.slice(1)).get("speed"));
  if (speed > 0 && speed <= MAX_SPEED) view.speed = speed;
}

/**
 * Returns the wanted marks that are not among those logged. Two equal clicks count as two.
 * @param {Mark[]} wanted
 * @param {Mark[]} logged
 */
export function missingFrom(wanted, logged) {
  const left = logged.map((mark) => String(writeMark(mark)));
  return wanted.filter((mark) => {
    const at = left.indexOf(String(writeMark(mark)));
    return at < 0 || !left.splice(at, 1);
  });
}

/**
 * Goes to the view that the URL holds. A timeline that lacks it, as a static site does for a new visitor,
 * is run there with the URL's inputs. On a server, where others would see that, the user is asked first.
 * @param {View} view
 * @param {Player} player
 * @param {string} fragment
 */
export async function readAddress(view, player, fragment) {
  const params = new URLSearchParams(fragment.slice(1));
  let branch = params.get("branch") ?? view.branch;
  let compare = params.get("compare") ?? "";
  const step = parseCount(params.get("step")) ?? view.target;
  const known = view.find(branch);
  const missing = missingFrom([...params].flatMap(readMark), view.marksOf(known?.name ?? view.branch));
  /** @param {number} target */
  const go = (target) => {
    Object.assign(view, { branch: view.find(branch)?.name ?? view.branch, compare: view.find(compare)?.name ?? "" });
    player.goTo(Math.min(target, step));
    readSelection(player, fragment);
  };
  const rebuild = async () => {
    branch = await replay(view, branch, parseCount(params.get("fork")), missing);
    await player.refresh();
    const shown = compare ? [branch, compare] : [branch];
    const hashes = params.getAll("hash");
    for (const [i, name] of shown.entries()) {
      if (!hashes[i] && view.find(name) && (i === 0 || view.find(name)?.actions)) continue;
      const hash = view.find(name) && (await runTo(view.link, { branch: name, step })).hash;
      if (hash && hash === (hashes[i] ?? hash)) continue;
      compare = "";
      const text = `This is not the run that the address was copied from: inputs of ${name} are gone.`;
      notify(`${text} To pass on every branch, use Save.`, { error: true });
    }
    await player.refresh();
    go(step);
  };

  // A page's own timeline may be a new one with the same names, so there the hashes are always checked.
  if (view.about.can_steer && !view.link.remote) return rebuild().catch(report);
  if (known && !missing.length && step <= known.last) return go(step);
  go((known ?? view).last);
  const offer = view.about.can_steer ? { label: "Run them", run: () => void rebuild().catch(report) } : undefined;
  notify("The address names steps that this simulation has not run.", { offer, stay: true });
}

/**
 * Logs inputs: those before the fork on the present branch, and the others on the named one.
 * @param {View} view
 * @param {string} name
 * @param {number | null} fork
 * @param {Mark[]} marks
 * @returns {Promise<string>} The branch that has them all.
 */
async function replay(view, name, fork, marks) {
  const byStep = Map.groupBy(marks, ({ step }) => step);
  const forkAt = view.find(name) ? null : fork;
  if (forkAt !== null && !byStep.has(forkAt)) byStep.set(forkAt, []);
  let branch = view.find(name)?.name ?? view.branch;
  for (const [step, ofStep] of [...byStep].sort(([a], [b]) => a - b)) {
    const inputs = ofStep.map(({ input }) => input);
    await runTo(view.link, { branch, step });
    /** @type {Place} */
    const reached = await ask(view.link, "input", { branch, step, inputs, fork: step === forkAt ? name : "" });
    branch = reached.branch;
  }
  return branch;
}
