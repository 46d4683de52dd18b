// The dialog in which an owner makes, lists and revokes links.

/** @import { Share } from "../link/http.js" */
import { byId, make, setText } from "../dom.js";
import { call, read, simulationRoute } from "../link/http.js";
import { askUser, formatDate } from "./question.js";

/** Makes the button Share open the dialog. */
export function mountShare() {
  const route = `${simulationRoute()}/share`;
  const name = make("input", {
    id: "share-name",
    maxLength: 100,
    autocomplete: "off",
    placeholder: "Whom it is for (optional)",
    ariaLabel: "Whom the link is for",
  });
  const address = make("input", { id: "share-url", readOnly: true, hidden: true, ariaLabel: "The new link" });
  const outcome = make("p", { id: "share-outcome", className: "hint", role: "status" });
  const list = make("ul", { id: "shares", ariaLabel: "Links" });
  /** @type {Share[]} */
  let shares = [];
  let shownID = "";
  let busy = false;

  /**
   * Makes a click's handler that says how the change went, and then lists the links afresh.
   * @param {() => Promise<string>} change
   */
  const changing = (change) => async () => {
    if (busy) return;
    busy = true;
    try {
      const done = await change();
      ({ shares } = await read(route));
      setText(outcome, done);
    } catch (error) {
      setText(outcome, error instanceof Error ? error.message : String(error));
    }
    busy = false;
    draw();
  };

  /** @param {Share[]} doomed */
  async function revoke(doomed) {
    for (const { id } of doomed) await call(`${route}/${encodeURIComponent(id)}`, undefined, "DELETE");
    return `Revoked ${count(doomed)}.`;
  }

  /** @param {string} role */
  function linkButton(role) {
    const create = changing(async () => {
      const { id, url } = await (await call(route, JSON.stringify({ role, name: name.value }))).json();
      const mode = new URLSearchParams(location.search).get("mode");
      Object.assign(address, { hidden: false, value: mode ? `${url}?${new URLSearchParams({ mode })}` : url });
      [shownID, name.value] = [id, ""];
      address.select();
      return `Copy this link to ${role} now: it is shown only this once.`;
    });
    /** @param {MouseEvent} event */
    const onclick = (event) => event.detail < 2 && create();
    return make("button", { id: `share-${role}`, type: "button", className: "outlined", onclick }, `Link to ${role}`);
  }

  const onclick = changing(async () => {
    const text = `Everyone who uses the ${count(shares)} loses access at once. This cannot be undone.`;
    return (await askUser({ title: "Revoke all links?", text, action: "Revoke all" })) ? revoke(shares) : "";
  });
  const revokeAll = make("button", { id: "revoke", type: "button", onclick }, "Revoke all");

  /** @param {Share} share */
  function row(share) {
    const revokeOne = changing(() => revoke([share]));
    /** @param {MouseEvent} event The second of a double click would land on the next row. */
    const onclick = (event) => event.detail < 2 && revokeOne();
    return make(
      "li",
      {},
      make("span", { className: `badge ${share.role}` }, share.role),
      make("span", {}, share.name ?? `link ${share.id.slice(0, 4)}`),
      make("time", { className: "hint", dateTime: share.created }, formatDate(share.created)),
      make("button", { type: "button", onclick }, "Revoke"),
    );
  }

  function draw() {
    if (!shares.some(({ id }) => id === shownID)) Object.assign(address, { hidden: true, value: "" });
    list.replaceChildren(...shares.map(row));
    if (!shares.length) list.append(make("li", { className: "hint" }, "There are no links."));
    revokeAll.disabled = !shares.length;
  }

  // Enter in the field would otherwise close the dialog.
  name.onkeydown = (event) => void (event.key === "Enter" && event.preventDefault());
  const form = make(
    "form",
    { method: "dialog" },
    make("h2", {}, "Share this simulation"),
    make("p", { className: "hint" }, "Whoever has a link can open this one simulation, until you revoke it."),
    make("div", { id: "share-new" }, name, linkButton("watch"), linkButton("steer")),
    address,
    outcome,
    list,
    make("menu", {}, revokeAll, make("button", { className: "outlined" }, "Close")),
  );
  const dialog = make("dialog", { id: "share-dialog", ariaLabel: "Share this simulation" }, form);
  document.body.append(dialog);
  const refresh = changing(async () => "");
  Object.assign(byId("share"), { hidden: false, onclick: () => refresh().then(() => dialog.showModal()) });
}

/** @param {Share[]} shares */
const count = ({ length }) => `${length} ${length === 1 ? "link" : "links"}`;
