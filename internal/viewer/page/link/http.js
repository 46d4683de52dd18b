/** @import { Link } from "./types.js" */
import { showDeadEnd } from "../access/deadend.js";

/**
 * @typedef {{id: string, role: string, name?: string, created: string}} Share
 *
 * @typedef {object} Sharing
 * @property {string} role What this browser may do: "watch", "steer" or "owner".
 * @property {string} name The simulation's, if it has one.
 */

/**
 * Links the page to the simulation that its URL names, on the server that sent it.
 * @returns {Promise<Link>}
 */
export async function connect() {
  const route = simulationRoute();
  const { role, name = "" } = await read(route);
  /** @type {Link} */
  const link = {
    ask: async (op, body) => (await call(`${route}/view/${op}`, body)).arrayBuffer(),
    async check() {
      const now = await read(route);
      if (now.role !== role && now.role !== "owner") throw showDeadEnd("changed");
    },
    setPace: (pace) => call(`${route}/play`, JSON.stringify({ steps_per_second: pace })),
    remote: true,
    sharing: { role, name },
  };
  if (role !== "owner") return link;
  return { ...link, open: openRecording, start: (model, config) => startSimulation(model, config, simulationID()) };
}

/** The simulation that the page's URL names. */
export const simulationID = () => new URLSearchParams(location.search).get("sim") ?? "";

/** The relative URL of a simulation. */
export const simulationRoute = (id = simulationID()) => `v1/simulations/${encodeURIComponent(id)}`;

/**
 * Uploads a recording and goes to the simulation that it becomes.
 * @param {File} recording
 */
export function openRecording(recording) {
  const name = [...recording.name.replace(/\.retick$/i, "")].slice(0, 100).join("");
  const what = [recording.name, recording.size, recording.lastModified].join();
  return create(`v1/recordings?${new URLSearchParams({ name })}`, recording, what);
}

/**
 * @param {string} model
 * @param {Record<string, string>} config
 * @param {string} [like] A simulation that has the files which the config names.
 */
export function startSimulation(model, config, like) {
  const body = JSON.stringify({ model, config, like });
  return create("v1/simulations", body, body);
}

/** @type {Map<string, string>} What has been asked for since the page was shown, and its idempotency key. */
const asked = new Map();
addEventListener("pageshow", () => asked.clear());

/**
 * Makes a simulation and goes to it. Asking for the same again, as a double click does, makes no second one.
 * @param {string} url
 * @param {File | string} body
 * @param {string} what
 */
async function create(url, body, what) {
  const key = asked.get(what) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  asked.set(what, key);
  const { id } = await (await call(url, body, "POST", { "Idempotency-Key": key })).json();
  location.assign(`?${new URLSearchParams({ sim: id })}`);
}

/** @param {string} url */
export const read = async (url) => (await call(url)).json();

/**
 * Posts a body, or else gets a URL, and turns a problem document into an Error. If the page can
 * do nothing more, it says so in the page's place, and the error is marked `final`.
 * @param {string} url
 * @param {File | Uint8Array<ArrayBuffer> | string} [body]
 * @param {string} method
 * @param {Record<string, string>} headers
 */
export async function call(url, body, method = body === undefined ? "GET" : "POST", headers = {}) {
  const type = body instanceof File ? "application/octet-stream" : "application/json";
  const response = await fetch(url, { method, headers: { "Content-Type": type, ...headers }, body }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const { detail = `The server answered ${response.status} ${response.statusText}` } = await response
    .json()
    .catch(() => ({}));
  const route = simulationRoute();
  const ofThisPage = url === route || url === `${route}/play` || url.startsWith(`${route}/view/`);
  if (response.status === 401) {
    throw showDeadEnd(response.headers.get("WWW-Authenticate")?.includes("invalid_token") ? "revoked" : "stranger");
  }
  if (ofThisPage && response.status === 404) throw showDeadEnd("missing");
  if (ofThisPage && response.status === 410) throw showDeadEnd("ended", detail, `${route}/recording`);
  throw new Error(detail);
}
