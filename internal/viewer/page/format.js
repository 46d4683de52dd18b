/** @import { Input } from "./link/types.js" */

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * Writes a number for reading: whole ones in full, others to four digits.
 * @param {number | null | undefined} value
 */
export function formatNumber(value) {
  if (value === null || value === undefined) return "–";
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return Number.isInteger(value) || size >= 1e4 ? grouped.format(value) : String(Number(value.toPrecision(4)));
}

/**
 * Writes a number in about six characters, for an axis.
 * @param {number} value
 */
export function formatBrief(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-3)) return value.toExponential(0);
  return size >= 1e5 ? compact.format(value) : formatNumber(size < 1 ? Number(value.toFixed(4)) : value);
}

/**
 * Shortens a table's cell if it holds a fraction.
 * @param {string} cell
 */
export const formatCell = (cell) => (/^-?\d+(\.\d+|(\.\d+)?e[-+]\d+)$/.test(cell) ? formatNumber(Number(cell)) : cell);

/** @param {Input} input */
export function formatInput({ kind, key, value, args, sender }) {
  const what = kind === "set" ? `${key} = ${value}` : `${kind} ${(args ?? []).map(formatNumber).join(", ")}`;
  return sender ? `${what} (${sender})` : what;
}

/**
 * Reads a whole number that is not negative, as in 1200, 1,200 or 1e3. Anything else gives null.
 * @param {string | null} text
 */
export function parseCount(text) {
  const plain = (text ?? "").trim().replace(/[ ,_](?=\d{3}(\D|$))/g, "");
  const value = /^\d+(\.\d+)?(e\+?\d+)?$/i.test(plain) ? Number(plain) : NaN;
  return Number.isSafeInteger(value) ? value : null;
}

/**
 * Returns the least of 1, 2 or 5 times a power of ten that is at least `value`.
 * @param {number} value
 */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}
