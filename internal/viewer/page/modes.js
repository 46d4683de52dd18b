import { typedById } from "./dom.js";

/** Switches between a served simulation's timeline and the modes of its shared world. */
export function mountModes() {
  const select = typedById("mode", HTMLSelectElement);
  const query = new URLSearchParams(location.search);
  select.hidden = false;
  select.value = query.get("mode") ?? "";
  select.onchange = () => {
    if (select.value) query.set("mode", select.value);
    else query.delete("mode");
    location.assign(`?${query}`);
  };
}
