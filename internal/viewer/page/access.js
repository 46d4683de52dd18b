/** @import { Link } from "./link/types.js" */
/** @import { Sharing } from "./link/http.js" */
import { byId, make } from "./dom.js";
import { notify, report } from "./notice.js";

/**
 * The controls of a page that a server hosts.
 * @param {Link} link
 */
export function mountAccess({ sharing }) {
  if (!sharing) return;
  byId("home").setAttribute("href", "./");
  mountShare(sharing);
}

/**
 * Makes links for other people.
 * @param {Sharing} sharing
 */
function mountShare({ share, revoke }) {
  const field = make("input", { id: "share-url", readOnly: true, ariaLabel: "Link" });
  /** @param {string} role */
  const linkTo = (role) => {
    const onclick = async () => {
      try {
        field.value = await share(role);
        field.select();
      } catch (error) {
        dialog.close();
        report(error);
      }
    };
    return make("button", { id: `share-${role}`, type: "button", className: "outlined", onclick }, `Link to ${role}`);
  };
  const revokeAll = () => {
    field.value = "";
    dialog.close();
    revoke().then((count) => notify(`Revoked ${count} ${count === 1 ? "link" : "links"}.`), report);
  };
  const buttons = [
    make("button", { id: "revoke", type: "button", onclick: revokeAll }, "Revoke all"),
    linkTo("watch"),
    linkTo("steer"),
    make("button", { className: "outlined" }, "Close"),
  ];
  const form = make(
    "form",
    { method: "dialog" },
    make("h2", {}, "Share this simulation"),
    make("p", { className: "hint" }, "Whoever has the link can open this one simulation, until you revoke it."),
    field,
    make("menu", {}, ...buttons),
  );
  const dialog = make("dialog", { id: "share-dialog", ariaLabel: "Share this simulation" }, form);
  document.body.append(dialog);
  Object.assign(byId("share"), { hidden: false, onclick: () => dialog.showModal() });
}
