/** @import { Link } from "./types.js" */

/**
 * Links the page to the server that sent it.
 * @returns {Promise<Link>}
 */
export async function connect() {
  return { ask };
}

/** @type {Link["ask"]} */
async function ask(op, body) {
  const type = op === "open" ? "application/octet-stream" : "application/json";
  const request = { method: "POST", headers: { "Content-Type": type }, body };
  const response = await fetch(`ask/${op}`, request).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response.arrayBuffer();
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server answered ${response.status} ${response.statusText}`);
}
