/**
 * What the engine says unasked about a shared world. Each field comes only when it is known.
 * @typedef {object} Report
 * @property {string} [mode]
 * @property {boolean} [online]
 * @property {boolean} [ended]
 * @property {number} [pace]
 * @property {import("../link/types.js").Input[]} [waiting] The inputs that wait on the server for their step.
 * @property {string} [notice]
 * @property {Uint8Array<ArrayBuffer>} [spoiled] A checkpoint of a state whose hash was wrong.
 */

/** The WebAssembly engine, in a worker. Go's package worker is the other side. */
export class Engine {
  /** @type {(report: Report) => void} */
  onreport = () => {};

  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {Map<number, {resolve: (body: ArrayBuffer) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #last = 0;
  /** @type {Error | null} */
  #dead = null;

  /** @param {string} folder The URL of the engine's files, relative to the page. */
  static async start(folder) {
    const engine = new Engine();
    await engine.#request({ folder: new URL(folder, location.href).href });
    return engine;
  }

  constructor() {
    this.#worker.onerror = ({ message }) => this.#die(message ?? "the engine's worker could not be loaded");
    this.#worker.onmessage = ({ data: { id, body, error, fatal, report } }) => {
      if (fatal) this.#die(fatal);
      else if (report) this.onreport(report);
      else if (error) this.#waiting.get(id)?.reject(new Error(error));
      else this.#waiting.get(id)?.resolve(body);
      this.#waiting.delete(id);
    };
  }

  /**
   * @param {string} op
   * @param {Uint8Array<ArrayBuffer>} body
   */
  ask = (op, body) => this.#request({ op, body });

  stop() {
    this.#worker.terminate();
  }

  /**
   * The first request, which starts the engine, has the ID 0.
   * @param {object} message
   * @returns {Promise<ArrayBuffer>}
   */
  #request(message) {
    if (this.#dead) return Promise.reject(this.#dead);
    const id = this.#last++;
    this.#worker.postMessage({ id, ...message });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** @param {string} cause */
  #die(cause) {
    this.#dead = new Error(cause);
    this.stop();
    for (const { reject } of this.#waiting.values()) reject(this.#dead);
    this.onreport({ ended: true, notice: cause });
  }
}
