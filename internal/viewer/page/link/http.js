/** @import { Link } from "./types.js" */

/**
 * @typedef {object} Sharing
 * @property {(role: string) => Promise<string>} share Makes a URL by which others "watch" or "steer".
 * @property {() => Promise<number>} revoke Ends every such URL, and says how many there were.
 */

/**
 * Links the page to the simulation that its URL names, on the server that sent it.
 * @returns {Promise<Link>}
 */
export async function connect() {
  const route = simulationRoute();
  /** @type {Link} */
  const link = {
    ask: async (op, body) => (await call(`${route}/view/${op}`, body)).arrayBuffer(),
    check: () => call(route),
    setPace: (pace) => call(`${route}/play`, JSON.stringify({ steps_per_second: pace })),
    remote: true,
  };
  if ((await (await call(route)).json()).role !== "owner") return link;
  return { ...link, open: openRecording, start: startSimulation, sharing: sharingAt(`${route}/share`) };
}

/**
 * @param {string} route
 * @returns {Sharing}
 */
const sharingAt = (route) => ({
  async share(role) {
    const { url } = await (await call(route, JSON.stringify({ role }))).json();
    const mode = new URLSearchParams(location.search).get("mode");
    return mode ? `${url}?${new URLSearchParams({ mode })}` : url;
  },
  async revoke() {
    const { shares } = await (await call(route)).json();
    for (const { id } of shares) await call(`${route}/${encodeURIComponent(id)}`, undefined, "DELETE");
    return shares.length;
  },
});

/** The relative URL of the simulation that the page's URL names. */
export function simulationRoute() {
  return `v1/simulations/${encodeURIComponent(new URLSearchParams(location.search).get("sim") ?? "")}`;
}

/**
 * Uploads a recording and goes to the simulation that it becomes.
 * @param {File} recording
 */
export async function openRecording(recording) {
  await goToSimulation(await call("v1/recordings", recording));
}

/**
 * @param {string} model
 * @param {Record<string, string>} config
 */
export async function startSimulation(model, config) {
  await goToSimulation(await call("v1/simulations", JSON.stringify({ model, config })));
}

/** @param {Response} created */
async function goToSimulation(created) {
  const { id } = await created.json();
  location.assign(`?${new URLSearchParams({ sim: id })}`);
}

/**
 * Posts a body, or else gets a URL, and turns a problem document into an Error.
 * @param {string} url
 * @param {File | Uint8Array<ArrayBuffer> | string} [body]
 * @param {string} method
 */
export async function call(url, body, method = body === undefined ? "GET" : "POST") {
  const type = body instanceof File ? "application/octet-stream" : "application/json";
  const request = { method, headers: { "Content-Type": type }, body };
  const response = await fetch(url, request).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server answered ${response.status} ${response.statusText}`);
}
