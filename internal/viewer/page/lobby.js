import { mountLogout } from "./access/logout.js";
import { askUser, formatDate } from "./access/question.js";
import { byId, make } from "./dom.js";
import { mountOpen } from "./files.js";
import { formatNumber } from "./format.js";
import { call, openRecording, read, simulationRoute, startSimulation } from "./link/http.js";
import { report } from "./notice.js";

/** @typedef {{id: string, name?: string, model: string, step: number, created: string, ended?: string}} Summary */

/** Lists a server's simulations, and the models from which to start one. */
export async function showLobby() {
  /** @type {[{models: {name: string, summary: string}[]}, void, void]} */
  const [{ models }] = await Promise.all([read("v1/models"), listSimulations(), mountLogout()]);
  const offered = models.map(({ name, summary }) =>
    make("button", { name, onclick: () => startSimulation(name, {}).catch(report) }, ...card(name, summary)),
  );
  byId("models").append(...offered.map((button) => make("li", {}, button)));
  mountOpen(openRecording);
  byId("lobby").hidden = false;
  // The Back button may bring the page back as it was left.
  addEventListener("pageshow", ({ persisted }) => persisted && listSimulations().catch(report));
}

async function listSimulations() {
  /** @type {{simulations: Summary[]}} */
  const { simulations } = await read("v1/simulations");
  byId("simulations").replaceChildren(...simulations.toReversed().map(entry));
  if (!simulations.length) byId("simulations").append(make("li", { className: "hint" }, "There are none yet."));
}

/** @param {Summary} simulation */
function entry({ id, name = "", model, step, created, ended }) {
  const title = name || `${model} ${id.slice(0, 4)}`;
  const rename = async () => {
    const field = make("input", { id: "new-name", value: name, placeholder: title, maxLength: 100, ariaLabel: "Name" });
    if (await askUser({ title: "Rename this simulation", action: "Rename", field })) {
      await call(simulationRoute(id), JSON.stringify({ name: field.value }), "PATCH");
    }
  };
  const remove = async () => {
    const text = `“${title}” goes for good, with its recording and its links.`;
    if (await askUser({ title: "Delete this simulation?", text, action: "Delete" })) {
      await call(simulationRoute(id), undefined, "DELETE");
    }
  };
  const buttons = Object.entries({ Rename: rename, Delete: remove }).map(([label, change]) => {
    const onclick = () => change().finally(listSimulations).catch(report);
    return make("button", { name: label.toLowerCase(), ariaLabel: `${label} ${title}`, onclick }, label);
  });
  const link = make(
    "a",
    { href: `?${new URLSearchParams({ sim: id })}` },
    ...card(title, `${ended ? "Ended at step" : "Step"} ${formatNumber(step)} · ${model}`),
    make("time", { className: "hint", dateTime: created }, formatDate(created)),
  );
  return make("li", {}, link, make("menu", {}, ...buttons));
}

/**
 * @param {string} title
 * @param {string} text
 */
const card = (title, text) => [make("strong", {}, title), make("span", {}, text)];
