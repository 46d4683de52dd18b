// What the page works out about a model's keys. It touches no document.

/** @import { About, Param } from "../link/types.js" */

const OFF = ["", "0", "false", "none"];
const WHOLE = /^-?\d+$/;

/**
 * Reports whether two values are the same, however their numbers are written.
 * @param {string} a
 * @param {string} b
 */
export function sameValue(a, b) {
  const [x, y] = [a.trim(), b.trim()];
  if (x === y || x === "" || y === "") return x === y;
  // A seed may be too long for a float to tell it from the next.
  return WHOLE.test(x) && WHOLE.test(y) ? BigInt(x) === BigInt(y) : Number(x) === Number(y);
}

/**
 * Reports whether a key does anything, as Go's Description.Applies does.
 * @param {Param} param
 * @param {Record<string, string>} values Of every key that is set or has a default.
 */
export function applies({ needs = [] }, values) {
  /** @param {string} condition */
  const holds = (condition) => {
    const [key, wanted] = condition.split("=");
    const value = values[key] ?? "";
    return wanted === undefined ? !OFF.some((off) => sameValue(off, value)) : value === wanted;
  };
  return needs.every((need) => need.split("|").some(holds));
}

/**
 * Returns the config of a run that starts with what a form shows. A key that was derived and not
 * touched stays unset, so that it follows from the new values.
 * @param {About} about
 * @param {{param: Param, value: string, start: string}[]} form
 */
export function configOf({ config, given }, form) {
  const wanted = Object.fromEntries(given.map((key) => [key, config[key] ?? ""]));
  for (const { param, value, start } of form) {
    if (sameValue(value, start)) continue;
    if (value.trim() === "") delete wanted[param.key];
    else wanted[param.key] = value;
  }
  return wanted;
}
