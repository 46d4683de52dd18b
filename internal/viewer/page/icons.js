import { makeSVG } from "./dom.js";

/** @type {Record<string, string>} */
const PATHS = {
  play: "M5.5 3.5v9l7.5-4.5z",
  reverse: "M10.5 3.5v9L3 8z",
  pause: "M4.5 3.5h1.5v9H4.5zM10 3.5h1.5v9H10z",
  forward: "M6 4l4 4-4 4",
  back: "M10 4L6 8l4 4",
  first: "M12 4L8 8l4 4M4.5 4v8",
  last: "M4 4l4 4-4 4M11.5 4v8",
  open: "M2 12.5v-9h4l1.5 2H14v7z",
  save: "M8 2.5v7M5 7l3 3 3-3M3 13h10",
  film: "M2.5 3.5h11v9h-11zM5 3.5v9M11 3.5v9M2.5 8H5M11 8h2.5",
  share: "M9.5 3H13v3.5M13 3L7.5 8.5M11.5 9.5V13H3V4.5h3.5",
  panels: "M2 3.5h12v9H2zM10 3.5v9",
  help: "M5.7 6a2.3 2.3 0 1 1 3.5 2c-.8.5-1.2.9-1.2 1.8M8 12.5v.1",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  fit: "M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  compare: "M2 3.5h12v9H2zM8 3.5v9",
  track: "M8 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M8 1.5v3M8 11.5v3M1.5 8h3M11.5 8h3",
  pointer: "M4 2.5v10l3-2.8 2 4 1.5-.8-2-3.9h4z",
};

/**
 * Puts an icon at the start of an element, in place of any other.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {string} name
 */
export function setIcon(element, name) {
  const old = element.querySelector("svg");
  if (old?.classList.contains(name)) return element;
  old?.remove();
  const attributes = { class: `icon ${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" };
  element.prepend(makeSVG("svg", attributes, makeSVG("path", { d: PATHS[name] })));
  return element;
}

/** Draws the icons that index.html asks for. */
export function drawIcons() {
  for (const button of document.querySelectorAll("button")) {
    if (button.dataset.icon) setIcon(button, button.dataset.icon);
  }
}
