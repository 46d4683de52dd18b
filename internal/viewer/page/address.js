// The URL's fragment holds the view: #step=40&branch=b1&compare=main&agent=7&fork=25&set=25:loss=0.5

/** @import { Place } from "./link/types.js" */
/** @import { Player } from "./time/player.js" */
/** @import { Driver, View } from "./view.js" */
import { parseCount } from "./format.js";
import { ask, askBytes } from "./link/ask.js";
import { decodeFrame } from "./link/frame.js";
import { notify, report } from "./notice.js";

/** Browsers limit how often a page may change its URL. */
const WRITE_MS = 400;
const MAX_CHANGES = 200;

/**
 * Returns the changes of keys on the way to the shown branch's end, each as STEP:KEY=VALUE.
 * @param {View} view
 * @param {string} branch
 */
const changesOf = (view, branch) =>
  view
    .marksOf(branch)
    .flatMap(({ step, input }) => (input.kind === "set" ? [`${step}:${input.key}=${input.value}`] : []));

/** @param {View} view */
function fragmentOf(view) {
  const { parent, fork } = view.find(view.branch) ?? {};
  const params = new URLSearchParams(view.link.live ? {} : { step: String(view.target), branch: view.branch });
  if (view.compare) params.set("compare", view.compare);
  if (view.agent !== null) params.set("agent", String(view.agent));
  if (parent) params.set("fork", String(fork));
  for (const change of changesOf(view, view.branch).slice(0, MAX_CHANGES)) params.append("set", change);
  return `#${String(params).replaceAll("%3A", ":").replaceAll("%3D", "=")}`;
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
 * Goes to the view that the URL holds. A timeline that lacks it, as after a static site's reload,
 * is run there with the URL's changes. On a server, where others would see that, the user is asked first.
 * @param {View} view
 * @param {Player} player
 * @param {string} fragment
 */
export async function readAddress(view, player, fragment) {
  const params = new URLSearchParams(fragment.slice(1));
  let branch = params.get("branch") ?? view.branch;
  const step = parseCount(params.get("step")) ?? view.target;
  const missing = params.getAll("set").filter((change) => !changesOf(view, branch).includes(change));
  /** @param {number} target */
  const go = (target) => {
    const compare = view.find(params.get("compare") ?? "")?.name ?? "";
    Object.assign(view, { branch: view.find(branch)?.name ?? view.branch, compare });
    player.goTo(Math.min(target, step));
    readSelection(player, fragment);
  };
  const rebuild = async () => {
    branch = await replay(view, branch, parseCount(params.get("fork")), missing);
    const compare = view.find(params.get("compare") ?? "");
    if (compare && compare.last < step) await runTo(view, { branch: compare.name, step });
    await player.refresh();
    go(step);
  };

  const known = view.find(branch);
  if (known && !missing.length && step <= known.last) return go(step);
  if (view.about.can_steer && !view.link.remote) return rebuild().catch(report);
  go((known ?? view).last);
  const offer = view.about.can_steer ? { label: "Run them", run: () => void rebuild().catch(report) } : undefined;
  notify("The address names steps that this simulation has not run.", { offer, stay: true });
}

/**
 * Logs changes of keys: those before the fork on the present branch, and the others on the named one.
 * @param {View} view
 * @param {string} name
 * @param {number | null} fork
 * @param {string[]} changes
 * @returns {Promise<string>} The branch that has them all.
 */
async function replay(view, name, fork, changes) {
  const parsed = changes.map((change) => /^(\d+):([^=]+)=(.*)$/s.exec(change)).filter((match) => match !== null);
  const byStep = Map.groupBy(parsed, ([, step]) => Number(step));
  const forkAt = view.find(name) ? null : fork;
  if (forkAt !== null && !byStep.has(forkAt)) byStep.set(forkAt, []);
  let branch = view.find(name)?.name ?? view.branch;
  for (const [step, matches] of [...byStep].sort(([a], [b]) => a - b)) {
    const inputs = matches.map(([, , key, value]) => ({ kind: "set", key, value }));
    await runTo(view, { branch, step });
    /** @type {Place} */
    const reached = await ask(view.link, "input", { branch, step, inputs, fork: step === forkAt ? name : "" });
    branch = reached.branch;
  }
  return branch;
}

/**
 * @param {View} view
 * @param {Place} place
 */
async function runTo(view, place) {
  while (decodeFrame(await askBytes(view.link, "advance", place)).step !== place.step);
}
