/** @import { History } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make, makeSVG, setText } from "../dom.js";
import { formatBrief, formatNumber } from "../format.js";
import { along, scrubWith } from "../time/tracks.js";
import { isCounter, isRare, rateOf } from "./rates.js";

/** The side of the square in which a chart is drawn, before it is stretched to fit. */
const SIDE = 1000;

/**
 * A chart for each metric, on the axis of the timeline. One that never changes shows only its value, and
 * one that only grows is charted as a rate.
 * @param {View} view
 * @param {Driver} driver
 */
export function mountCharts(view, driver) {
  const [namesChanged, curvesChanged, warningsChanged] = [changeDetector(), changeDetector(), changeDetector()];
  /** @type {Chart[]} */
  let charts = [];
  view.watch(() => {
    const metrics = view.frames.at(0)?.metrics ?? [];
    const warnings = [...view.warnings, ...(view.frames.at(0)?.warnings ?? [])];
    if (warningsChanged(...warnings)) byId("warnings").replaceChildren(...warnings.map((text) => make("li", {}, text)));
    if (namesChanged(...metrics.map(({ name }) => name))) {
      charts = metrics.map(({ name }, i) => new Chart(name, i, view, driver));
      const none = make("p", { className: "hint" }, "There are no metrics to show.");
      byId("charts").replaceChildren(...(charts.length ? charts.map((chart) => chart.element) : [none]));
    }
    const [, other] = view.frames;
    const apart = other && view.comparable.length < 2;
    setText(
      byId("metrics-hint"),
      apart ? `${other.branch} is at step ${formatNumber(other.step)}, so its values are left out.` : "",
    );
    const { from, to } = view.span;
    const redraw = curvesChanged(charts, from, to, ...view.shown.map((name) => view.histories.get(name)));
    charts.forEach((chart) => {
      if (redraw) chart.drawCurves();
      chart.drawValues();
    });
  });
}

class Chart {
  #values = [make("span"), make("span")];
  #curves = makeSVG("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: "none", "aria-hidden": "true" });
  #cursor = make("i", { className: "cursor" });
  #high = make("small", { className: "high" });
  #low = make("small", { className: "low" });
  #plot = make("div", { className: "plot", hidden: true }, this.#curves, this.#high, this.#low, this.#cursor);
  #switch = make("button", { className: "rate", hidden: true, title: "Chart the total, or its growth in each step" });
  #asRate = false;
  /** @type {boolean | undefined} What the user chose for it. */
  #wantsRate;

  /**
   * @param {string} name
   * @param {number} metric Its place among the metrics.
   * @param {View} view
   * @param {Driver} driver
   */
  constructor(name, metric, view, driver) {
    this.metric = metric;
    this.#switch.onclick = () => {
      this.#wantsRate = !this.#asRate;
      this.drawCurves();
    };
    this.view = view;
    const caption = make("figcaption", {}, make("span", { title: name }, name), ...this.#values);
    this.element = make("figure", {}, caption, this.#plot, this.#switch);
    scrubWith(this.#plot, view, driver);
  }

  drawValues() {
    const { view, metric } = this;
    this.#values.forEach((element, i) => {
      const frame = view.frames.at(i);
      element.hidden = !frame;
      element.style.color = frame && view.frames.length > 1 ? view.colorOf(frame.branch) : "";
      const value = view.comparable.at(i)?.metrics[metric]?.value;
      element.title = String(value ?? "");
      setText(element, view.compare && value && Math.abs(value) >= 1e6 ? formatBrief(value) : formatNumber(value));
    });
    this.#cursor.style.left = along(view, view.step);
  }

  drawCurves() {
    const { view, metric } = this;
    const totals = view.shown.map((name) => curveOf(view.histories.get(name), metric));
    const counts = totals.every((curve) => !curve.steps.length || isCounter(curve));
    const asRate = (this.#asRate = counts && (this.#wantsRate ?? !totals.every(isRare)));
    const curves = totals.map((curve, i) => ({ name: view.shown[i], ...(asRate ? rateOf(curve) : curve) }));
    const known = curves.flatMap(({ values }) => values.filter((value) => value !== null));
    const [low, high] = [asRate ? 0 : Math.min(...known), Math.max(...known)];
    this.#plot.hidden = !(low < high);
    this.#switch.hidden = this.#plot.hidden || !counts;
    setText(this.#switch, asRate ? "per step" : "total");
    if (this.#plot.hidden) return;
    setText(this.#high, formatBrief(high));
    setText(this.#low, formatBrief(low));
    const { from, to } = view.span;
    const paths = curves.map(({ name, steps, values }) => {
      const pieces = values.map((value, i) => {
        if (value === null) return "";
        const [x, y] = [(steps[i] - from) / (to - from), (high - value) / (high - low)];
        return `${typeof values[i - 1] === "number" ? "L" : "M"}${(SIDE * x).toFixed(1)} ${(SIDE * y).toFixed()}`;
      });
      return makeSVG("path", { d: pieces.join(""), stroke: view.colorOf(name) });
    });
    this.#curves.replaceChildren(...paths.reverse());
  }
}

/**
 * @param {History | undefined} history
 * @param {number} metric
 */
const curveOf = (history, metric) => ({ steps: history?.steps ?? [], values: history?.series[metric]?.values ?? [] });
