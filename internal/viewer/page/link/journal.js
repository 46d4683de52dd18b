/** @import { Link, Status } from "./types.js" */
import { ask, runTo } from "./ask.js";

/**
 * An input as it was logged: the request, and how far each branch had run by then.
 * @typedef {{origin: string, ends: [string, number][], request: object}} Entry
 */

/**
 * Notes the inputs given to a timeline that lives only in this page, so that a reload can give them
 * again. Steps are a function of inputs, so that brings back every branch as it was.
 */
export class Journal {
  /** Whether there were inputs that could not be given again. */
  lost = false;
  /** @type {Entry[]} */
  #entries = [];

  /**
   * @param {Link} link
   * @param {Pick<Storage, "getItem" | "setItem" | "removeItem">} storage
   * @param {string} key
   * @param {boolean} resume False starts afresh.
   */
  static async open(link, storage, key, resume) {
    const journal = new Journal(link, storage, `retick ${key}`);
    if (!resume) storage.removeItem(journal.key);
    await journal.#replay().catch(() => (journal.lost = true));
    return journal;
  }

  /**
   * @param {Link} link
   * @param {Pick<Storage, "getItem" | "setItem" | "removeItem">} storage
   * @param {string} key
   */
  constructor(link, storage, key) {
    this.link = link;
    this.storage = storage;
    this.key = key;
  }

  /** @type {Link["ask"]} */
  ask = async (op, body) => {
    if (op !== "input") return this.link.ask(op, body);
    /** @type {Status} */
    const { origin, branches } = await ask(this.link, "status");
    const request = JSON.parse(new TextDecoder().decode(body));
    const answer = await this.link.ask(op, body);
    this.#entries.push({ origin, ends: branches.map(({ name, last }) => [name, last]), request });
    try {
      this.storage.setItem(this.key, JSON.stringify(this.#entries));
    } catch {
      // The store is full. What is no journal makes the next load say that the inputs are gone.
      this.storage.setItem(this.key, "");
    }
    return answer;
  };

  async #replay() {
    /** @type {Entry[]} */
    const entries = JSON.parse(this.storage.getItem(this.key) ?? "[]");
    /** @type {Status} */
    const { origin } = await ask(this.link, "status");
    for (const entry of entries) {
      if (entry.origin !== origin) throw new Error("the site has another world now");
      for (const [branch, step] of entry.ends) await runTo(this.link, { branch, step });
      await ask(this.link, "input", entry.request);
      this.#entries.push(entry);
    }
  }
}
