import { make } from "../dom.js";

/**
 * Asks before something is done.
 * @param {{title: string, text?: string, action: string, field?: HTMLInputElement}} question With a field, it asks for text.
 * @returns {Promise<boolean>} Whether the user went ahead.
 */
export function askUser({ title, text = "", action, field }) {
  const buttons = [
    make("button", { id: "confirm", className: field ? "primary" : "outlined danger", value: "yes" }, action),
    make("button", { id: "cancel", className: "outlined", autofocus: !field }, "Cancel"),
  ];
  const parts = [make("h2", {}, title), field ?? make("p", {}, text), make("menu", {}, ...buttons)];
  const dialog = make("dialog", { id: "question", ariaLabel: title }, make("form", { method: "dialog" }, ...parts));
  document.body.append(dialog);
  dialog.showModal();
  field?.select();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** @param {string} time */
export const formatDate = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
