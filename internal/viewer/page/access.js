/** @import { Link } from "./link/types.js" */
import { mountLogout } from "./access/logout.js";
import { mountShare } from "./access/share.js";
import { byId, setText } from "./dom.js";
import { simulationID } from "./link/http.js";
import { notify, report } from "./notice.js";

/** The server sets this for a minute when a share link is opened, to the link's role and simulation. */
const OPENED = "retick_opened";

/**
 * The controls of a page that a server hosts.
 * @param {Link} link
 */
export function mountAccess({ sharing }) {
  if (!sharing) return;
  const { role, name } = sharing;
  if (name) {
    document.title = `${name} · Retick`;
    setText(byId("summary"), name);
  }
  tellOfMoreAccess(role);
  if (role !== "owner") return;
  byId("home").setAttribute("href", "./");
  mountShare();
  mountLogout().catch(report);
}

/**
 * Someone who tries out a link should not take what they see for what others will.
 * @param {string} role
 */
function tellOfMoreAccess(role) {
  const cookie = document.cookie.split("; ").find((pair) => pair.startsWith(`${OPENED}=`));
  const [opened, id] = cookie?.slice(OPENED.length + 1).split(".") ?? [];
  if (id !== simulationID()) return;
  document.cookie = `${OPENED}=; path=/; max-age=0`;
  if (opened === role) return;
  const why = role === "owner" ? "you own this simulation" : "this browser has also opened a link to steer";
  const text = `This is a link to ${opened}, but ${why}, so you can do more here. To see what others will, open it in a private window.`;
  notify(text, { stay: true });
}
