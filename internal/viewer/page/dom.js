// Every element is made here, and text is only ever set as text, so nothing that a user or a model
// names can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<NoInfer<HTMLElementTagNameMap[K]>>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} attributes
 * @param {...Node} children
 */
export function makeSVG(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * Returns an element of index.html.
 * @param {string} id
 */
export const byId = (id) => typedById(id, HTMLElement);

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typedById(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${type.name} #${id}`);
}

/**
 * Sets text only if it differs, which spares a layout and keeps a selection.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Sets a field's value, unless the user has typed in it and is still there.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @param {string} value
 */
export function setValue(field, value) {
  const typing = field === document.activeElement && field.value !== field.dataset.shown;
  if (typing) return;
  if (field.value !== value) field.value = value;
  field.dataset.shown = field.value;
}

/**
 * Lets `setValue` write to a field again, once what was typed has been taken.
 * @param {HTMLInputElement | HTMLSelectElement} field
 */
export function release(field) {
  field.dataset.shown = field.value;
}

/**
 * Takes back what was typed in a field, and leaves it.
 * @param {HTMLElement} field
 */
export function abandon(field) {
  if (field instanceof HTMLInputElement) field.value = field.dataset.shown ?? field.value;
  field.blur();
}

/**
 * @param {string} id
 * @param {() => void} action
 */
export function onSubmit(id, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

/**
 * Calls `move` with the fraction of an element's width at which it is pressed or dragged.
 * @param {HTMLElement} element
 * @param {(fraction: number) => void} move
 */
export function onScrub(element, move) {
  /** @param {PointerEvent} event */
  const report = (event) => {
    const { left, width } = element.getBoundingClientRect();
    move(Math.min(Math.max((event.clientX - left) / width, 0), 1));
  };
  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    report(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && report(event);
}

/** Returns a function that tells whether its arguments differ from those of its last call. */
export function changeDetector() {
  /** @type {unknown[] | null} */
  let last = null;
  return (/** @type {unknown[]} */ ...values) => {
    const changed = last?.length !== values.length || values.some((value, i) => value !== last?.[i]);
    last = values;
    return changed;
  };
}
