/** @import { Frame } from "../link/types.js" */
/** @import { View } from "../view.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Scene } from "./scene.js" */
import { changeDetector, make, setText } from "../dom.js";
import { formatNumber } from "../format.js";
import { Projection } from "./camera.js";
import { CanvasRenderer } from "./canvas.js";
import { Overlay, waitingSpots } from "./overlay.js";
import { ballOf, circleOf, sceneOf } from "./scene.js";
import { ShapePicture } from "./shapes.js";
import { WebGLRenderer } from "./webgl.js";

/** One branch's picture, with rings on the selected agent and on the first that differs. */
export class Pane {
  /** @type {Frame | undefined} */
  frame;
  /** @type {Projection | undefined} */
  projection;
  /** @type {Scene | undefined} */
  #scene;
  /** @type {WebGLRenderer | CanvasRenderer | undefined} */
  #renderer;
  #canvas = make("canvas");
  #shapes = new ShapePicture();
  #overlay = new Overlay();
  /** @type {number[] | null} Where the camera last found the agent that it follows. */
  #focus = null;
  #overlayChanged = changeDetector();
  #label = make("span", { className: "label" });
  #empty = make("p", { className: "empty", hidden: true }, "Nothing is drawn at this step.");
  #selected = make("i", { className: "ring" });
  #differing = make("i", { className: "ring differing" });
  #pictureChanged = changeDetector();
  #size = [0, 0];

  /**
   * @param {View} view
   * @param {Camera} camera
   */
  constructor(view, camera) {
    this.view = view;
    this.camera = camera;
    const parts = [this.#canvas, this.#overlay.canvas, this.#empty, this.#differing, this.#selected, this.#label];
    this.element = make("div", { className: "pane", role: "img", tabIndex: 0 }, ...parts);
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = [contentRect.width, contentRect.height];
      view.changed();
    }).observe(this.element);
  }

  /** @param {Frame | undefined} frame */
  show(frame) {
    const { view, camera } = this;
    this.frame = frame;
    this.element.hidden = !frame;
    // The observer tells of a pane that has just appeared only after the next refresh.
    if (frame && !this.#size[0]) this.#size = [this.element.clientWidth, this.element.clientHeight];
    const [width, height] = this.#size;
    if (!frame || !width || !height) return;
    const selected = ballOf(frame, view.agent);
    this.#focus = view.tracking ? (selected ?? this.#focus) : null;
    const projection = (this.projection = new Projection(camera, frame, width, height, this.#focus));
    const seen = [frame, width, height, devicePixelRatio, ...projection.rows.flat()];
    if (this.#pictureChanged(...seen)) {
      if (this.#scene?.frame !== frame) this.#scene = sceneOf(frame);
      const renderer = this.#rendererFor(frame);
      const [across, down] = this.#size.map((length) => Math.round(length * devicePixelRatio));
      if (this.#canvas.width !== across || this.#canvas.height !== down) {
        Object.assign(this.#canvas, { width: across, height: down });
      }
      if (frame.shapes) this.#shapes.update(frame, projection, devicePixelRatio);
      renderer.draw(this.#scene, projection, frame.shapes ? this.#shapes : null);
    }
    const spots = frame === view.frames[0] ? waitingSpots(view) : [];
    if (this.#overlayChanged(...seen, ...spots.flat())) this.#overlay.draw(frame, projection, spots);
    place(this.#selected, circleOf(projection, selected));
    place(this.#differing, circleOf(projection, differingBall(view, frame)));
    this.#empty.hidden = frame.points + frame.lines + frame.shapes + frame.cells.length > 0;
    this.#label.hidden = view.frames.length < 2;
    this.#label.style.setProperty("--branch", view.colorOf(frame.branch));
    setText(
      this.#label,
      frame.step === view.step ? frame.branch : `${frame.branch} at step ${formatNumber(frame.step)}`,
    );
    this.element.ariaLabel = `${view.about.model.name} at step ${frame.step} of ${frame.branch}`;
  }

  /**
   * Uses WebGL2 for as long as it works.
   * @param {Frame} frame
   */
  #rendererFor(frame) {
    if (!this.#renderer) {
      const gl = this.#canvas.getContext("webgl2");
      if (gl) this.#renderer = new WebGLRenderer(gl);
      this.#canvas.addEventListener("webglcontextlost", () => {
        this.#pictureChanged();
        this.view.changed();
      });
    }
    if (!this.#renderer?.canDraw(frame)) {
      // A canvas keeps its first kind of context for good.
      const canvas = make("canvas");
      const context = canvas.getContext("2d");
      if (!context) throw new Error("This browser cannot draw on a canvas.");
      this.#canvas.replaceWith(canvas);
      this.#canvas = canvas;
      this.#renderer = new CanvasRenderer(context);
    }
    this.element.dataset.renderer = this.#renderer instanceof WebGLRenderer ? "webgl2" : "canvas";
    return this.#renderer;
  }
}

/**
 * Returns the agent or the cell in which two branches first differ, once they do.
 * @param {View} view
 * @param {Frame} frame
 */
function differingBall({ shownDifference: difference }, frame) {
  const changes = difference && !difference.equal ? [difference, difference.effect] : [];
  const change = changes.find((each) => each && (each.agent >= 0 || each.cell));
  if (!change || frame.step < change.step) return null;
  if (!change.cell) return ballOf(frame, change.agent);
  return [change.cell[0] + 0.5 - frame.min[0], change.cell[1] + 0.5 - frame.min[1], 0, 0.5];
}

/**
 * @param {HTMLElement} ring
 * @param {{x: number, y: number, radius: number} | null} circle
 */
function place(ring, circle) {
  ring.hidden = !circle;
  if (!circle) return;
  ring.style.width = ring.style.height = `${3 * circle.radius + 14}px`;
  ring.style.transform = `translate(${circle.x}px, ${circle.y}px) translate(-50%, -50%)`;
}
