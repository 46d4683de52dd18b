import { byId, make } from "./dom.js";
import { mountOpen } from "./files.js";
import { formatNumber } from "./format.js";
import { call, openRecording, startSimulation } from "./link/http.js";
import { report } from "./notice.js";

/** Lists a server's simulations, and the models from which to start one. */
export async function showLobby() {
  /** @type {[{simulations: {id: string, model: string, step: number}[]}, {models: {name: string, summary: string}[]}]} */
  const [{ simulations }, { models }] = await Promise.all([get("v1/simulations"), get("v1/models")]);
  const running = simulations.map(({ id, model, step }) =>
    make("a", { href: `?${new URLSearchParams({ sim: id })}` }, ...card(model, `Step ${formatNumber(step)} · ${id}`)),
  );
  const offered = models.map(({ name, summary }) =>
    make("button", { name, onclick: () => startSimulation(name, {}).catch(report) }, ...card(name, summary)),
  );
  if (!running.length) byId("simulations").append(make("li", { className: "hint" }, "There are none yet."));
  byId("simulations").append(...running.map((link) => make("li", {}, link)));
  byId("models").append(...offered.map((button) => make("li", {}, button)));
  mountOpen(openRecording);
  byId("lobby").hidden = false;
}

/** @param {string} url */
const get = async (url) => (await call(url)).json();

/**
 * @param {string} title
 * @param {string} text
 */
const card = (title, text) => [make("strong", {}, title), make("span", {}, text)];
