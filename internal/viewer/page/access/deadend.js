// What the page shows in place of a simulation that it cannot reach, and what to do about it.

import { make } from "../dom.js";
import { dismiss } from "../notice.js";

/** @typedef {"revoked" | "stranger" | "missing" | "changed" | "ended"} Cause */

/**
 * @param {Cause} cause
 * @param {string} recording
 * @returns {{title: string, text: string, way: string, href: string}}
 */
function explain(cause, recording) {
  const sim = new URLSearchParams(location.search).get("sim");
  const login = sim ? `login?${new URLSearchParams({ sim })}` : "login";
  return {
    revoked: {
      title: "This link no longer works",
      text: "It was revoked, or its simulation was deleted. Ask whoever sent it for a new one.",
      way: "If the simulation is yours, open your list",
      href: "./",
    },
    stranger: {
      title: "You are not logged in",
      text: "If you were sent a link to this simulation, open that link again: this address works only in a browser that has opened it.",
      way: "Log in with your token",
      href: login,
    },
    missing: {
      title: "This simulation is not here",
      text: "It was deleted, it is someone else's, or the viewer has restarted. A restarted viewer prints a new address, and has what it opened in its list.",
      way: "See the list of simulations",
      href: "./",
    },
    changed: {
      title: "Your access has changed",
      text: "The link or login that this tab was using has ended, but this browser has another link to the simulation.",
      way: "Open it with that link",
      href: location.search,
    },
    ended: {
      title: "This simulation has ended",
      text: "Its model failed. The steps up to there are kept.",
      way: "Download its recording",
      href: recording,
    },
  }[cause];
}

/**
 * Replaces the page for good, and returns the error on which whatever was running stops quietly.
 * @param {Cause} cause
 * @param {string} detail The server's own words.
 * @param {string} recording Its URL.
 */
export function showDeadEnd(cause, detail = "", recording = "") {
  const { title, text, way, href } = explain(cause, recording);
  if (!document.getElementById("dead-end")) {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    dismiss();
    document.title = `${title} · Retick`;
    const parts = [make("h1", {}, title), make("p", {}, text), make("p", { className: "hint" }, detail)];
    document.body.append(make("main", { id: "dead-end", role: "alert" }, ...parts, make("a", { href }, way)));
  }
  return Object.assign(new Error(title), { final: true });
}
