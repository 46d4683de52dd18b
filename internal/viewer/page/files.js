/** @import { View } from "./view.js" */
import { byId, make, typedById } from "./dom.js";
import { formatNumber } from "./format.js";
import { askBytes } from "./link/ask.js";
import { dismiss, notify, report } from "./notice.js";

/** A browser may start to read a download's bytes well after the click. */
const DOWNLOAD_MS = 60_000;

/**
 * Opens recordings that are chosen, or dropped on the page.
 * @param {(recording: File) => Promise<void>} open
 */
export function mountOpen(open) {
  const chooser = typedById("file", HTMLInputElement);
  /** @param {File | undefined} file */
  const take = (file) => {
    if (!file) return;
    notify(`Opening ${file.name}…`);
    open(file).catch((error) => report(`${file.name}: ${error.message}`));
  };
  Object.assign(byId("open"), { hidden: false, onclick: () => chooser.click() });
  chooser.onchange = () => {
    take(chooser.files?.[0]);
    chooser.value = "";
  };
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    take(event.dataTransfer?.files[0]);
  };
}

/**
 * Saves the recording, and exports GIFs.
 * @param {View} view
 */
export function mountSave(view) {
  const { name } = view.about.model;
  const [from, to] = [typedById("gif-from", HTMLInputElement), typedById("gif-to", HTMLInputElement)];
  byId("save").hidden = byId("gif").hidden = false;
  byId("save").onclick = () => download(`${name}.retick`, askBytes(view.link, "save"));
  byId("gif").onclick = () => {
    for (const field of [from, to]) Object.assign(field, { min: view.first, max: view.last });
    from.valueAsNumber = view.first;
    to.valueAsNumber = view.last;
    typedById("gif-dialog", HTMLDialogElement).showModal();
  };
  byId("gif-form").onsubmit = ({ submitter }) => {
    if (submitter?.id !== "gif-export") return;
    const request = { branch: view.branch, from: from.valueAsNumber, to: to.valueAsNumber };
    download(`${name}.gif`, film(view, request));
  };
}

/**
 * Asks until the answer is no longer a report of progress.
 * @param {View} view
 * @param {{branch: string, from: number, to: number}} request
 */
async function film(view, request) {
  let cancelled = false;
  const label = make("span");
  while (!cancelled) {
    const answer = await askBytes(view.link, "gif", request);
    const text = new TextDecoder();
    if (text.decode(answer.slice(0, 3)) === "GIF") return answer;
    const { step } = JSON.parse(text.decode(answer));
    label.textContent = `Making the GIF: step ${formatNumber(step)} of ${formatNumber(request.to)}`;
    if (!label.isConnected) notify(label, { stay: true, offer: { label: "Cancel", run: () => (cancelled = true) } });
  }
  return null;
}

/**
 * @param {string} name
 * @param {Promise<ArrayBuffer | null>} making Null if it was cancelled.
 */
async function download(name, making) {
  notify(`Making ${name}…`, { stay: true });
  try {
    const bytes = await making;
    if (!bytes) return dismiss();
    const href = URL.createObjectURL(new Blob([bytes]));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
    notify(`Made ${name}.`);
  } catch (error) {
    report(error);
  }
}
