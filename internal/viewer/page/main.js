/** @import { About, Link } from "./link/types.js" */
/** @import { Driver } from "./view.js" */
import { mountAccess } from "./access.js";
import { readAddress, readSelection, readSpeed, writeAddress } from "./address.js";
import { byId, setText } from "./dom.js";
import { mountOpen, mountSave } from "./files.js";
import { drawIcons } from "./icons.js";
import { mountKeys } from "./keys.js";
import { ask } from "./link/ask.js";
import { chooseLink } from "./link/choose.js";
import { showLobby } from "./lobby.js";
import { mountModes } from "./modes.js";
import { notify, report } from "./notice.js";
import { mountCharts } from "./panels/charts.js";
import { mountInspector } from "./panels/inspector.js";
import { mountParameters } from "./panels/parameters.js";
import { mountTabs } from "./panels/tabs.js";
import { Follower } from "./time/follower.js";
import { Player } from "./time/player.js";
import { mountTracks } from "./time/tracks.js";
import { mountTransport } from "./time/transport.js";
import { keepUp } from "./time/upkeep.js";
import { View } from "./view.js";
import { Stage } from "./world/stage.js";

drawIcons();
chooseLink()
  .then((link) => (link ? showViewer(link) : showLobby()))
  .catch(report);

/** @param {Link} link */
async function showViewer(link) {
  const fragment = location.hash;
  /** @type {About} */
  const about = await ask(link, "describe");
  const view = new View(link, about);
  readSpeed(view, fragment);
  if (link.live) {
    const follower = new Follower(view, link.live);
    mount(view, follower);
    readSelection(follower, fragment);
  } else {
    const player = new Player(view, { notify, report });
    await player.refresh();
    mount(view, player);
    mountSave(view);
    await readAddress(view, player, fragment);
    onhashchange = () => readAddress(view, player, location.hash);
    keepUp(view, player);
  }
  writeAddress(view);
  view.watch(() => {
    // Going to the address would have undone an earlier click.
    byId("viewer").inert = false;
    publish(view);
  });
  view.changed();
}

/**
 * @param {View} view
 * @param {Driver} driver
 */
function mount(view, driver) {
  const { link, about } = view;
  document.title = `${about.model.name} · Retick`;
  document.body.classList.toggle("live", Boolean(link.live));
  setText(byId("model"), about.model.name);
  setText(byId("summary"), about.model.summary);
  byId("viewer").hidden = false;
  if (link.open) mountOpen(link.open.bind(link));
  if (link.remote) mountAccess(link);
  if (link.remote || link.live) mountModes(view);
  mountKeys(view, driver, new Stage(view, driver));
  for (const part of [mountTransport, mountTracks, mountCharts, mountInspector, mountParameters]) part(view, driver);
  mountTabs(view);
  view.watch(() => {
    const badge = [
      view.trouble === "disconnected" ? "" : view.mode,
      view.trouble,
      about.can_steer ? "" : "watching",
      view.pace && !view.following ? "the shared world is running" : "",
    ]
      .filter(Boolean)
      .join(" · ");
    setText(byId("badge"), badge);
    byId("badge").hidden = !badge;
  });
}

/**
 * Says on the body what is on the screen, for styles and for scripts that drive the page.
 * @param {View} view
 */
function publish({ frames: [frame], busy, direction }) {
  if (!frame) return;
  const { step, hash, branch } = frame;
  Object.assign(document.body.dataset, { step, hash, branch, settled: !busy && !direction });
}
