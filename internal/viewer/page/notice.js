import { byId, make } from "./dom.js";
import { setIcon } from "./icons.js";

const SHOWN_MS = 8000;
let timer = 0;

/**
 * Tells the user something, in place of what was said before.
 * @param {string | Node} text
 * @param {{offer?: {label: string, run: () => void}, error?: boolean, stay?: boolean}} options
 */
export function notify(text, { offer, error = false, stay = error } = {}) {
  const notice = byId("notice");
  notice.className = error ? "error" : "";
  notice.replaceChildren(make("span", {}, text));
  if (offer) {
    const accept = () => {
      dismiss();
      offer.run();
    };
    notice.append(make("button", { id: "offer", className: "outlined", onclick: accept }, offer.label));
  }
  notice.append(setIcon(make("button", { ariaLabel: "Dismiss", onclick: dismiss }), "close"));
  clearTimeout(timer);
  if (!stay) timer = setTimeout(dismiss, SHOWN_MS);
}

/** @param {unknown} error */
export function report(error) {
  notify(error instanceof Error ? error.message : String(error), { error: true });
}

export function dismiss() {
  byId("notice").replaceChildren();
}
