/** @import { Param } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { byId, make, onSubmit, release, setText, setValue, typedById } from "../dom.js";
import { formatNumber, roundUp } from "../format.js";
import { report } from "../notice.js";

/** From this many keys on, the panel has a search field and folds the fixed ones away. */
const MANY_KEYS = 16;

/**
 * A control for each of the model's keys. A live one logs an input; the fixed ones can start a new run.
 * @param {View} view
 * @param {Driver} driver
 */
export function mountParameters(view, driver) {
  const { model, config, can_steer: canSteer } = view.about;
  /** @param {Param} param */
  const initial = (param) => config[param.key] ?? param.default;
  const live = model.params.filter((param) => param.live).map((param) => new Control(param, initial(param), canSteer));
  // The keys that someone has set are those that matter to this run.
  const changes = view.branches.flatMap(({ marks }) => marks.map(({ input }) => input.key));
  const isSet = (/** @type {Control} */ { param, start }) =>
    changes.includes(param.key) || (param.default !== "" && !sameValue(start, param.default));
  live.sort((a, b) => Number(isSet(b)) - Number(isSet(a)));
  for (const control of live) {
    control.onChange(async (value) => {
      await driver.send([{ kind: "set", key: control.param.key, value }]);
      view.changed();
    });
  }
  byId("live-keys").replaceChildren(...live.map((control) => control.element));

  const { start } = view.link;
  const hasFiles = model.params.some((param) => param.type.endsWith("_file") && initial(param));
  const canRestart = Boolean(start) && canSteer && !hasFiles;
  const fixed = model.params
    .filter((param) => !param.live && (initial(param) || !param.type.endsWith("_file")))
    .map((param) => new Control(param, initial(param), canRestart));
  byId("fixed-keys").replaceChildren(...fixed.map((control) => control.element));
  byId("fixed").hidden = !fixed.length;
  byId("fixed").toggleAttribute("open", model.params.length < MANY_KEYS);
  byId("restart-button").hidden = !canRestart;
  onSubmit("restart", () => {
    // A key that was derived and not touched stays unset, so that it follows from the new values.
    const wanted = [...live, ...fixed].filter(
      ({ param, value, start }) => value !== param.default && (param.default || value !== start),
    );
    start?.(model.name, Object.fromEntries(wanted.map(({ param, value }) => [param.key, value]))).catch(report);
  });

  const filter = typedById("filter", HTMLInputElement);
  filter.hidden = model.params.length < MANY_KEYS;
  filter.oninput = () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const { param, element } of [...live, ...fixed]) {
      element.hidden = !`${param.key} ${param.help}`.toLowerCase().includes(wanted);
    }
    if (wanted) byId("fixed").toggleAttribute("open", true);
  };

  view.watch(() => {
    const [own, other] = view.frames.map((frame) => frame.live);
    for (const control of live) control.show(own?.[control.param.key], other?.[control.param.key], view);
    const effect = view.step < view.last ? "A change here starts a branch." : "A change takes effect from here.";
    const hint = view.link.live ? "A change reaches everyone." : effect;
    setText(byId("fork-hint"), canSteer ? hint : "You are watching, so these cannot be changed.");
  });
}

/** A key's field, and a slider for a number that has a range. */
class Control {
  #other = make("span", { className: "other" });
  /** Whether a change is being made or is on its way, so that the old value must not be shown. */
  #held = false;

  /**
   * @param {Param} param
   * @param {string} start
   * @param {boolean} enabled
   */
  constructor(param, start, enabled) {
    this.param = param;
    this.start = start;
    this.field = fieldOf(param);
    this.slider = param.live ? sliderOf(param, Number(start)) : null;
    const unit = param.unit ? [make("small", {}, param.unit)] : [];
    const label = make("label", {}, make("span", {}, param.key, ...unit), this.#other, this.field);
    this.element = make("div", { className: "key", title: param.help }, label, ...(this.slider ? [this.slider] : []));
    for (const input of [this.field, this.slider]) input?.toggleAttribute("disabled", !enabled);
    this.#write(start);
  }

  get value() {
    const { field } = this;
    return field instanceof HTMLInputElement && field.type === "checkbox" ? String(field.checked) : field.value;
  }

  /** @param {(value: string) => Promise<void>} send */
  onChange(send) {
    const { field, slider } = this;
    const commit = async () => {
      this.#held = true;
      release(field);
      await send(this.value);
      this.#held = false;
    };
    field.onchange = commit;
    if (!slider) return;
    slider.oninput = () => {
      this.#held = true;
      field.value = slider.value;
    };
    slider.onchange = commit;
    slider.onblur = () => (this.#held = false);
  }

  /**
   * @param {string | undefined} value
   * @param {string | undefined} other The compared branch's.
   * @param {View} view
   */
  show(value = this.start, other = value, view) {
    if (!this.#held) this.#write(value);
    this.element.classList.toggle("changed", this.start !== "" && !sameValue(value, this.start));
    this.#other.style.color = view.colorOf(view.compare);
    setText(this.#other, other === value ? "" : Number.isNaN(Number(other)) ? other : formatNumber(Number(other)));
  }

  /** @param {string} value */
  #write(value) {
    const { field, slider } = this;
    if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = value === "true";
    else setValue(field, value);
    if (!slider) return;
    if (Number(value) > Number(slider.max)) slider.max = String(roundUp(Number(value)));
    slider.value = value;
  }
}

/**
 * @param {string} a
 * @param {string} b
 */
const sameValue = (a, b) => a === b || Number(a) === Number(b);

/** @param {Param} param */
function fieldOf({ key, type, choices, unset }) {
  if (type === "bool") return make("input", { name: key, type: "checkbox" });
  if (choices?.length)
    return make("select", { name: key }, ...choices.map((value) => make("option", { value }, value)));
  const inputMode = type === "int" || type === "float" ? "decimal" : "text";
  return make("input", { name: key, inputMode, placeholder: unset ?? "", autocomplete: "off", spellcheck: false });
}

/**
 * A slider spans the key's range or, where that is far wider than its value, a few times that value.
 * @param {Param} param
 * @param {number} start
 */
function sliderOf({ key, type, seed, min, max = Infinity, above }, start) {
  const low = min ?? above;
  if (seed || low === undefined || (type !== "int" && type !== "float")) return null;
  const scale = Math.abs(start) || 1;
  const reach = roundUp(3 * scale);
  const from = Math.max(low, -reach);
  const to = max <= Math.max(10 * reach, 1) ? max : reach;
  if (!(from < to)) return null;
  const fine = roundUp((to - from) / 200);
  const step = type === "int" ? Math.max(1, fine) : fine;
  // The slider's stops count from its least value, so that one has to be round.
  const least = Number(
    (step * (from === above ? Math.floor(from / step) + 1 : Math.ceil(from / step))).toPrecision(12),
  );
  return make("input", { type: "range", min: String(least), max: String(to), step: String(step), ariaLabel: key });
}
