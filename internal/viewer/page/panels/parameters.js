/** @import { Param } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make, onSubmit, setText, typedById } from "../dom.js";
import { report } from "../notice.js";
import { applies, configOf, sameValue } from "./config.js";
import { Control } from "./control.js";

/** From this many keys on, the panel has a search field and folds away what nobody has set. */
const MANY_KEYS = 16;

/**
 * A control for each of the model's keys. A live one logs an input; the fixed ones can start a new run.
 * @param {View} view
 * @param {Driver} driver
 */
export function mountParameters(view, driver) {
  const { about, link } = view;
  const params = [...about.model.params, ...about.cells];
  const many = params.length >= MANY_KEYS;
  const canRestart = Boolean(link.start) && about.can_steer;
  const isFile = (/** @type {Param} */ { type }) => type.endsWith("_file");
  const controls = params
    .map((param) => ({ param, start: about.config[param.key] ?? param.default }))
    .filter(({ param, start }) => start || !isFile(param))
    .map(({ param, start }) => new Control(param, start, param.live ? about.can_steer : canRestart && !isFile(param)));
  const [live, fixed] = [true, false].map((wanted) => controls.filter(({ param }) => Boolean(param.live) === wanted));
  for (const control of live) {
    control.onChange((value) => driver.send({ kind: "set", key: control.param.key, value }).then(() => view.changed()));
  }

  // The keys that someone has set are those that matter to this run.
  const changes = view.branches.flatMap(({ marks }) => marks.map(({ input }) => input.key));
  const isSet = (/** @type {Control} */ { param }) => [...about.given, ...changes].includes(param.key);
  const groups = [...arrange(byId("live-keys"), live, isSet, many), ...arrange(byId("fixed-keys"), fixed, isSet, many)];
  byId("fixed").hidden = !fixed.length;
  byId("fixed").toggleAttribute("open", !many);
  byId("restart-button").hidden = !canRestart;
  onSubmit("restart", () => void link.start?.(about.model.name, configOf(about, controls)).catch(report));

  const [filter, showIdle] = [typedById("filter", HTMLInputElement), typedById("show-idle", HTMLInputElement)];
  filter.hidden = !many;
  filter.oninput = showIdle.onchange = byId("restart").oninput = () => view.changed();
  const choiceChanged = changeDetector();
  /** Hides the keys that do nothing, or that the search does not find. */
  function choose() {
    const wanted = filter.value.trim().toLowerCase();
    const inForm = Object.fromEntries(controls.map(({ param, value }) => [param.key, value]));
    const inRun = { ...inForm, ...Object.fromEntries(fixed.map(({ param, start }) => [param.key, start])) };
    // A key that the next run would use has to be there to be set.
    const idle = controls.filter(({ param }) => !applies(param, inRun) && !applies(param, inForm));
    if (!choiceChanged(wanted, showIdle.checked, ...idle)) return;
    for (const control of controls) {
      const { key, help, needs = [] } = control.param;
      const isIdle = idle.includes(control);
      control.element.hidden = wanted ? !`${key} ${help}`.toLowerCase().includes(wanted) : isIdle && !showIdle.checked;
      control.element.classList.toggle("idle", isIdle);
      control.element.title = isIdle
        ? `${help}\nIt does nothing without ${needs.join(" and ").replaceAll("|", " or ")}.`
        : help;
    }
    for (const { element, members } of groups) {
      element.hidden = members.every((control) => control.element.hidden);
      if (wanted) element.toggleAttribute("open", true);
    }
    if (wanted) byId("fixed").toggleAttribute("open", true);
    byId("idle").hidden = !idle.length;
    setText(
      byId("idle-text"),
      `Show ${idle.length} more that ${idle.length === 1 ? "does" : "do"} nothing in this run`,
    );
  }

  view.watch(() => {
    const [own, other] = view.comparable.map((frame) => frame.live);
    const waiting = new Map(view.waiting.map(({ key, value }) => [key, value]));
    for (const control of live) {
      const { key } = control.param;
      const [value = control.start, next = value] = [own?.[key], waiting.get(key)];
      control.show(next, other ? (other[key] ?? control.start) : next, view.colorOf(view.compare));
      control.element.classList.toggle("waiting", !sameValue(next, value));
    }
    choose();
    const effect = view.step < view.last ? "A change here starts a branch." : "A change takes effect from here.";
    const hint = link.live ? "A change reaches everyone." : effect;
    setText(byId("fork-hint"), about.can_steer ? hint : "You are watching, so these cannot be changed.");
  });
}

/**
 * Lists controls under the headings of their groups, with those that are set first.
 * @param {HTMLElement} list
 * @param {Control[]} controls
 * @param {(control: Control) => boolean} isSet
 * @param {boolean} fold Whether a group in which nothing is set starts closed.
 */
function arrange(list, controls, isSet, fold) {
  return [...Map.groupBy(controls, ({ param }) => param.group ?? "")].map(([name, members], i) => {
    const elements = members.toSorted((a, b) => Number(isSet(b)) - Number(isSet(a))).map(({ element }) => element);
    const open = !fold || members.some(isSet) || (i === 0 && !controls.some(isSet));
    const element = name
      ? make("details", { className: "keys", open }, make("summary", {}, name), ...elements)
      : make("div", {}, ...elements);
    list[name ? "append" : "prepend"](element);
    return { element, members };
  });
}
