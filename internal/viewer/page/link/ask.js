/** @import { Link, Place } from "./types.js" */
import { decodeFrame } from "./frame.js";

/**
 * @param {Link} link
 * @param {string} op
 * @param {object} request
 */
export const askBytes = (link, op, request = {}) => link.ask(op, new TextEncoder().encode(JSON.stringify(request)));

/**
 * @template T
 * @param {Link} link
 * @param {string} op
 * @param {object} request
 * @returns {Promise<T>}
 */
export async function ask(link, op, request = {}) {
  return JSON.parse(new TextDecoder().decode(await askBytes(link, op, request)));
}

/**
 * Runs a branch to a step, or to the end of its world, and returns the frame there.
 * @param {Link} link
 * @param {Place} place
 */
export async function runTo(link, place) {
  for (;;) {
    const frame = decodeFrame(await askBytes(link, "advance", place));
    if (frame.step === place.step || frame.done) return frame;
  }
}
