import { make } from "../dom.js";
import { call, read } from "../link/http.js";
import { report } from "../notice.js";

/** Offers to log out, if this browser has logged in. */
export async function mountLogout() {
  const { tenant, logged_in: loggedIn } = await read("v1/login");
  if (!loggedIn) return;
  const onclick = () => call("logout", "").then(() => location.assign("login"), report);
  const button = make("button", { id: "logout", title: `Logged in as ${tenant}`, onclick }, "Log out");
  document.querySelector("#bar nav")?.append(button);
}
