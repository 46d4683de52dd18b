/** @import { View } from "../view.js" */
import { byId } from "../dom.js";

/** Hides or shows the panels, to give the world the whole window. */
export function togglePanels() {
  byId("panels").ariaPressed = String(!document.body.classList.toggle("bare"));
}

/**
 * The tabs by which a narrow window shows one panel at a time.
 * @param {View} view
 */
export function mountTabs(view) {
  const tabs = byId("tabs").querySelectorAll("button");
  for (const tab of tabs) {
    tab.onclick = () => {
      document.body.dataset.tab = tab.value;
      view.changed();
    };
  }
  Object.assign(byId("panels"), { hidden: false, onclick: togglePanels });
  view.watch(() => {
    for (const tab of tabs) tab.ariaPressed = String(tab.value === document.body.dataset.tab);
  });
}
