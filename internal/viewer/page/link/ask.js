/** @import { Link } from "./types.js" */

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
