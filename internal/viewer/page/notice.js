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

/**
 * Reports whether an error has ended the page, which then says why in its own way.
 * @param {unknown} error
 */
export const isFinal = (error) => error instanceof Error && "final" in error;

/** @param {unknown} error An Error may have an `offer` of a way on. */
export function report(error) {
  if (isFinal(error)) return;
  if (!(error instanceof Error)) return notify(String(error), { error: true });
  notify(error.message, { error: true, offer: Reflect.get(error, "offer") });
}

export function dismiss() {
  byId("notice").replaceChildren();
}
