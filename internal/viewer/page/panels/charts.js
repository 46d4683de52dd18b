/** @import { History } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make, makeSVG, setText } from "../dom.js";
import { formatBrief, formatNumber } from "../format.js";
import { along, scrubWith } from "../time/tracks.js";

/** The side of the square in which a chart is drawn, before it is stretched to fit. */
const SIDE = 1000;

/**
 * A chart for each metric, on the axis of the timeline. One that never changes shows only its value.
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
      charts = metrics.map(({ name }) => new Chart(name, view, driver));
      const none = make("p", { className: "hint" }, "There are no metrics to show.");
      byId("charts").replaceChildren(...(charts.length ? charts.map((chart) => chart.element) : [none]));
    }
    const { from, to } = view.span;
    const redraw = curvesChanged(charts, from, to, ...view.shown.map((name) => view.histories.get(name)));
    charts.forEach((chart, i) => {
      if (redraw) chart.drawCurves(i);
      chart.drawValues(i);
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

  /**
   * @param {string} name
   * @param {View} view
   * @param {Driver} driver
   */
  constructor(name, view, driver) {
    this.view = view;
    const caption = make("figcaption", {}, make("span", { title: name }, name), ...this.#values);
    this.element = make("figure", {}, caption, this.#plot);
    scrubWith(this.#plot, view, driver);
  }

  /** @param {number} metric */
  drawValues(metric) {
    const { view } = this;
    this.#values.forEach((element, i) => {
      const frame = view.frames.at(i);
      element.hidden = !frame;
      element.style.color = frame && view.frames.length > 1 ? view.colorOf(frame.branch) : "";
      const value = frame?.metrics[metric]?.value;
      element.title = String(value);
      setText(element, view.compare && value && Math.abs(value) >= 1e6 ? formatBrief(value) : formatNumber(value));
    });
    this.#cursor.style.left = along(view, view.step);
  }

  /** @param {number} metric */
  drawCurves(metric) {
    const { view } = this;
    const curves = view.shown.map((name) => ({ name, ...curveOf(view.histories.get(name), metric) }));
    const known = curves.flatMap(({ values }) => values.filter((value) => value !== null));
    const [low, high] = [Math.min(...known), Math.max(...known)];
    this.#plot.hidden = !(low < high);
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
