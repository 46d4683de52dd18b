/** @import { Link, Live, News } from "./types.js" */
/** @import { Report } from "../shared/engine.js" */
import { make } from "../dom.js";
import { dismiss, notify } from "../notice.js";
import { Engine } from "../shared/engine.js";
import { ThinClient } from "../shared/thin.js";
import { imageFrame, messages, newSecret } from "../shared/wire.js";
import { decodeFrame } from "./frame.js";
import { connect as connectHTTP, simulationRoute } from "./http.js";

/** @typedef {Pick<Live, "frame" | "send">} Client */

const MODES = ["thin", "hybrid", "fat"];
/** The protocol allows a name 64 bytes, and a character takes up to four. */
const NAME_LENGTH = 16;
const CHECK_MS = 1000;

/**
 * Joins the shared world that the page's URL names, in the mode that it asks for.
 * @returns {Promise<Link>}
 */
export async function connect() {
  const query = new URLSearchParams(location.search);
  const mode = query.get("mode")?.toLowerCase() ?? "";
  if (!MODES.includes(mode)) throw new Error(`There is no mode "${mode}"; the modes are ${MODES.join(", ")}.`);
  const name = [...(query.get("name") ?? "")].slice(0, NAME_LENGTH).join("");
  const link = await connectHTTP();
  const route = simulationRoute();
  const url = new URL(`${route}/live`, location.href).href.replace(/^http/, "ws");
  // A socket does not tell why it was refused, but a request does.
  const feed = new Feed(mode, () => link.check?.().catch(() => {}));

  const thin = () => new ThinClient(url, name, feed.report);
  /** @type {Client} */
  const client =
    mode === "thin"
      ? thin()
      : await joinWithEngine(`${route}/engine/`, { url, name, mode, secret: newSecret() }, feed).catch((error) => {
          feed.report({ mode: "thin", notice: `Switched to thin mode, since ${error.message}.` });
          return thin();
        });
  /** @type {Live} */
  const live = {
    subscribe: (listener) => feed.subscribe(listener),
    frame: (agent) => client.frame(agent),
    send: (inputs) => client.send(inputs),
  };
  return { ...link, live };
}

/**
 * @param {string} folder
 * @param {object} request
 * @param {Feed} feed
 * @returns {Promise<Client>}
 */
async function joinWithEngine(folder, request, feed) {
  notify("Loading the engine. The first time, the server may take a minute to build it.", { stay: true });
  const engine = await Engine.start(folder).finally(dismiss);
  /** @type {(op: string, value: unknown) => Promise<ArrayBuffer>} */
  const ask = (op, value) => engine.ask(op, new TextEncoder().encode(JSON.stringify(value)));
  await ask("live.join", request).catch((error) => {
    engine.stop();
    throw error;
  });
  engine.onreport = feed.report;
  await ask("live.report", null);
  return {
    send: async (inputs) => void (await ask("live.send", inputs)),
    async frame(agent) {
      const buffer = await ask("live.frame", agent);
      const bytes = new Uint8Array(buffer);
      if (bytes.at(-1) === 0) return decodeFrame(buffer);
      const [{ fields, payload }] = messages(bytes.subarray(0, -1));
      return imageFrame(fields, payload);
    },
  };
}

/** Turns a client's reports into the page's news, and keeps what is said before the page listens. */
class Feed {
  /** @type {Report} */
  #state;
  /** @type {((news: News) => void) | null} */
  #listener = null;
  #checkedAt = -Infinity;

  /**
   * @param {string} mode
   * @param {() => void} check Called now and then while there is no connection.
   */
  constructor(mode, check) {
    this.#state = { mode, online: true };
    this.check = check;
  }

  /** @param {(news: News) => void} listener */
  subscribe(listener) {
    this.#listener = listener;
    queueMicrotask(() => this.report({}));
  }

  /** @param {Report} report */
  report = (report) => {
    const { mode = "", online, ended, pace = 0, waiting = [], notice, spoiled } = Object.assign(this.#state, report);
    if (report.ended || (!online && performance.now() - this.#checkedAt > CHECK_MS)) {
      this.#checkedAt = performance.now();
      this.check();
    }
    if (!this.#listener) return;
    this.#state.notice = this.#state.spoiled = undefined;
    const offer = spoiled?.length ? { label: "Save its state", run: () => save(spoiled) } : undefined;
    const trouble = ended ? "disconnected" : online ? "" : "reconnecting";
    this.#listener({ mode, trouble, pace: ended ? 0 : pace, queued: waiting, notice, offer });
  };
}

/** @param {Uint8Array<ArrayBuffer>} checkpoint */
function save(checkpoint) {
  make("a", { href: URL.createObjectURL(new Blob([checkpoint])), download: "spoiled.retick" }).click();
}
