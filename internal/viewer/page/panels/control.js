/** @import { Param } from "../link/types.js" */
import { make, release, setText, setValue } from "../dom.js";
import { formatNumber, roundUp } from "../format.js";
import { sameValue } from "./config.js";

/** A key's field, and a slider for a number that has a range. */
export class Control {
  #other = make("span", { className: "other" });
  /** Whether a change is being made or is on its way, so that the old value must not be shown. */
  #held = false;
  /** The value that the world has, or was last sent. */
  #shown = "";

  /**
   * @param {Param} param
   * @param {string} start
   * @param {boolean} enabled
   */
  constructor(param, start, enabled) {
    this.param = param;
    this.start = start;
    this.field = fieldOf(param);
    this.slider = param.live && start !== "" ? sliderOf(param, Number(start)) : null;
    const unit = param.unit ? [make("small", {}, param.unit)] : [];
    const label = make("label", {}, make("span", {}, param.key, ...unit), this.#other, this.field);
    this.element = make("div", { className: "key", title: param.help }, label, ...(this.slider ? [this.slider] : []));
    for (const input of [this.field, this.slider]) input?.toggleAttribute("disabled", !enabled);
    this.#write(start);
  }

  get value() {
    const { field } = this;
    if (!(field instanceof HTMLInputElement && field.type === "checkbox")) return field.value;
    return field.indeterminate ? "" : String(field.checked);
  }

  /** @param {(value: string) => Promise<void>} send */
  onChange(send) {
    const { field, slider } = this;
    const commit = async () => {
      release(field);
      if (sameValue(this.value, this.#shown)) return;
      [this.#held, this.#shown] = [true, this.value];
      await send(this.value);
      this.#held = false;
    };
    field.onchange = commit;
    // Enter ends the typing, so that the next key is the page's again.
    field.onkeydown = ({ key }) => {
      if (key !== "Enter" || !(field instanceof HTMLInputElement)) return;
      commit();
      field.blur();
    };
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
   * @param {string} otherColor
   */
  show(value = this.start, other = value, otherColor = "") {
    if (!this.#held) this.#write(value);
    this.element.classList.toggle("changed", this.start !== "" && !sameValue(value, this.start));
    this.#other.style.color = otherColor;
    setText(this.#other, other === value ? "" : Number.isNaN(Number(other)) ? other : formatNumber(Number(other)));
  }

  /** @param {string} value */
  #write(value) {
    const { field, slider } = this;
    this.#shown = value;
    if (field instanceof HTMLInputElement && field.type === "checkbox") {
      Object.assign(field, { checked: value === "true", indeterminate: value === "" });
    } else {
      setValue(field, value);
    }
    if (!slider) return;
    if (Number(value) > Number(slider.max)) slider.max = String(roundUp(Number(value)));
    slider.value = value;
  }
}

/** @param {Param} param */
function fieldOf({ key, type, choices, unset, default: usual }) {
  if (type === "bool") return make("input", { name: key, type: "checkbox" });
  if (choices?.length) {
    const options = (usual ? choices : ["", ...choices]).map((value) =>
      make("option", { value }, value || (unset ?? "")),
    );
    return make("select", { name: key }, ...options);
  }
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
