/** @import { View } from "./view.js" */
import { changeDetector, typedById } from "./dom.js";

/**
 * Switches between a served simulation's timeline and the modes of its shared world.
 * @param {View} view
 */
export function mountModes(view) {
  const select = typedById("mode", HTMLSelectElement);
  const query = new URLSearchParams(location.search);
  select.hidden = false;
  const modeChanged = changeDetector();
  // A page that has fallen back is in another mode than its address asked for.
  view.watch(() => modeChanged(view.mode) && (select.value = view.mode));
  select.onchange = () => {
    if (select.value) query.set("mode", select.value);
    else query.delete("mode");
    location.assign(`?${query}`);
  };
}
