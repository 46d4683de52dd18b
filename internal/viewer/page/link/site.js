/** @import { Link } from "./types.js" */
import { dismiss, notify } from "../notice.js";
import { Engine } from "../shared/engine.js";
import { Journal } from "./journal.js";

/**
 * Links the page to a timeline of its own, in the engine. That is the site's recording, or with
 * ?opened the one that the user chose last, or with ?keys a new run of the same model.
 * @returns {Promise<Link>}
 */
export async function connect() {
  const query = new URLSearchParams(location.search);
  notify("Loading…", { stay: true });
  const [engine, recording] = await Promise.all([Engine.start("engine/"), readRecording(query.has("opened"))]);
  /** @param {Blob} file */
  const open = async (file) => engine.ask("site.open", new Uint8Array(await file.arrayBuffer()));
  /** @param {string} op */
  const withKeys = (op) => engine.ask(op, new TextEncoder().encode(query.get("keys") ?? ""));
  await open(recording);
  if (query.has("keys")) await withKeys("site.start");
  dismiss();
  const { ask } = await keepInputs(engine).catch(() => engine);

  const branch = document.querySelector('meta[name="retick-link"]')?.getAttribute("data-branch") ?? "main";
  if (branch !== "main" && !location.hash && !query.has("opened") && !query.has("keys")) {
    history.replaceState(null, "", `#${new URLSearchParams({ branch })}`);
  }
  // The page is built for one timeline, so another needs a new page. It is tried first, for its errors,
  // but not shown: this page would notice, and reload itself in place of going there.
  return {
    ask,
    async open(file) {
      await engine.ask("site.check", new Uint8Array(await file.arrayBuffer()));
      await shelf((store) => store.put(file, location.pathname));
      location.assign(`?${new URLSearchParams({ opened: file.name })}`);
    },
    async start(_, config) {
      query.set("keys", JSON.stringify(config));
      await withKeys("site.try");
      location.assign(`?${query}`);
    },
  };
}

/**
 * Makes a tab's inputs outlast a reload. It fails where the page may store nothing, as inside another site's.
 * @param {Engine} engine
 */
async function keepInputs(engine) {
  const journal = await Journal.open(engine, sessionStorage, location.pathname + location.search, location.hash !== "");
  if (journal.lost) notify("The inputs from before the reload could not be restored, and are gone.", { error: true });
  return journal;
}

/**
 * @param {boolean} opened
 * @returns {Promise<Blob>}
 */
async function readRecording(opened) {
  const kept = opened && (await shelf((store) => store.get(location.pathname)));
  if (kept) return kept;
  const response = await fetch("world.retick");
  if (!response.ok) throw new Error(`world.retick could not be loaded: ${response.status} ${response.statusText}`);
  return response.blob();
}

/**
 * Makes one request of the browser's store, which carries a chosen file across a page load.
 * @param {(store: IDBObjectStore) => IDBRequest} use
 * @returns {Promise<Blob | undefined>}
 */
function shelf(use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("retick");
    opening.onerror = () => reject(opening.error);
    opening.onupgradeneeded = () => opening.result.createObjectStore("recordings");
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("recordings", "readwrite");
      const request = use(transaction.objectStore("recordings"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    };
  });
}
