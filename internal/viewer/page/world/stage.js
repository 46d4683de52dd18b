/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make } from "../dom.js";
import { notify } from "../notice.js";
import { mountBanners } from "./banners.js";
import { Camera, Projection } from "./camera.js";
import { addGestures } from "./gestures.js";
import { Palette } from "./palette.js";
import { Pane } from "./pane.js";
import { agentAt, ballOf, circleOf, nextAgent, reachOf } from "./scene.js";

const ZOOM = 1.5;
const NUDGE = 0.05;
/** The camera that follows an agent gives its beliefs, or at least so many of its radii, this share of the pane. */
const LEAST_REACH = 12;
const FILL = 0.4;
/** The pixels that the palette and the legend need to stand beside the world. */
const COLUMN = 80;
const ROW = 30;

/** The world: its panes, the palette, the legend and the camera's buttons. */
export class Stage {
  #camera = new Camera();
  /** @type {PointerEvent | null} The pointer, while it is over the first pane. */
  #pointer = null;
  /** @type {Map<Element, ResizeObserverSize>} */
  #sizes = new Map();

  /**
   * @param {View} view
   * @param {Driver} driver
   */
  constructor(view, driver) {
    this.view = view;
    this.driver = driver;
    this.palette = new Palette(view, driver);
    this.panes = [new Pane(view, this.#camera), new Pane(view, this.#camera)];
    for (const pane of this.panes) {
      addGestures(pane, { click: (event) => this.#click(pane, event), hover: (event) => this.#hover(pane, event) });
      byId("panes").append(pane.element);
    }
    this.panes[0].element.onkeydown = (event) => {
      const { clientWidth, clientHeight } = this.panes[0].element;
      if (event.key === "Enter") this.#click(this.panes[0], { offsetX: clientWidth / 2, offsetY: clientHeight / 2 });
    };
    byId("zoom-in").onclick = () => this.zoom(1);
    byId("zoom-out").onclick = () => this.zoom(-1);
    byId("fit").onclick = () => this.fit();
    byId("track").onclick = () => this.track(!view.tracking);
    mountBanners(view, driver);

    const observer = new ResizeObserver((entries) => {
      for (const { target, borderBoxSize } of entries) this.#sizes.set(target, borderBoxSize[0]);
      view.changed();
    });
    for (const id of ["stage", "palette", "legend", "difference"]) observer.observe(byId(id));

    redrawOnNewResolution(view);

    const legendChanged = changeDetector();
    /** @type {Map<string, string>} */
    const forms = new Map();
    view.watch(() => {
      if (view.tracking && view.agent === null) this.track(false);
      byId("track").ariaPressed = String(view.tracking);
      this.#makeRoom();
      this.panes.forEach((pane, i) => pane.show(view.frames.at(i)));
      const legend = legendOf(view).map(({ label, color, form }) => {
        // A kind of link keeps its mark through the steps in which there is none.
        if (form) forms.set(label, form);
        return { label, color, form: forms.get(label) };
      });
      if (legendChanged(JSON.stringify(legend))) byId("legend").replaceChildren(...legend.map(swatch));
    });
  }

  /** Puts the controls beside the world if there is room, and otherwise above and below it. */
  #makeRoom() {
    const [across, down] = this.view.frames.at(0)?.size ?? [1, 1];
    const stage = this.#sizes.get(byId("stage"));
    const spare = stage ? stage.inlineSize - stage.blockSize * Math.abs(across / down) : 0;
    const beside = byId("stage").classList.toggle("beside", this.view.frames.length < 2 && spare > 2 * COLUMN);
    const [palette, legend, difference] = ["palette", "legend", "difference"].map(
      (id) => this.#sizes.get(byId(id))?.blockSize ?? 0,
    );
    const comparing = this.view.frames.length > 1 ? ROW : 0;
    this.#camera.top = beside ? 0 : palette + comparing;
    this.#camera.bottom = beside ? 0 : Math.max(legend, ROW) + Math.max(difference, comparing);
    byId("stage").style.setProperty("--palette", `${palette}px`);
    byId("banners").style.bottom = `${beside ? 0 : Math.max(legend, ROW)}px`;
  }

  /** @param {number} direction */
  zoom(direction) {
    const [{ frame, projection }] = this.panes;
    const circle = frame && projection && circleOf(projection, ballOf(frame, this.view.agent));
    if (circle) {
      const { width, height } = projection;
      const side = Math.min(width, height);
      this.#camera.pan((width / 2 - circle.x) / side, (height / 2 - circle.y) / side);
    }
    this.#camera.zoomBy(ZOOM ** direction);
    this.view.changed();
  }

  /**
   * Has the camera follow the selected agent, from near enough to read its beliefs, or lets it go where it is.
   * @param {boolean} on
   */
  track(on) {
    const { view } = this;
    const [{ frame, projection }] = this.panes;
    if (!frame || !projection) return;
    const { width, height } = projection;
    const side = Math.min(width, height);
    const ball = ballOf(frame, view.agent);
    if (on && !ball) return notify("The camera can follow only a selected agent that is drawn.");
    view.tracking = on;
    if (on && ball) {
      const reach = Math.max(reachOf(frame, ball), LEAST_REACH * ball[3]) || side / projection.scale / 8;
      Object.assign(this.#camera, { x: 0, y: 0 }).zoomBy(Math.max((FILL * side) / (reach * projection.scale), 1));
    } else {
      const [x, y] = new Projection(this.#camera, frame, width, height).project(projection.middle, 0, []);
      this.#camera.pan((projection.centre[0] - x) / side, (projection.centre[1] - y) / side);
    }
    view.changed();
  }

  fit() {
    this.view.tracking = false;
    this.#camera.reset();
    this.view.changed();
  }

  /**
   * Orbits a 3D world, and pans a flat one.
   * @param {number} x
   * @param {number} y
   */
  nudge(x, y) {
    if (this.panes[0].projection?.solid) this.#camera.orbit(NUDGE * x, NUDGE * y);
    else this.#camera.pan(NUDGE * x, NUDGE * y);
    this.view.changed();
  }

  /** @param {number} direction */
  selectNext(direction) {
    const [{ frame }] = this.panes;
    if (frame) this.driver.show({ agent: nextAgent(frame, this.view.agent, direction) });
  }

  /**
   * Gives the palette's nth input under the pointer or, if that is elsewhere, picks it for a click.
   * @param {number} n
   */
  useInput(n) {
    this.palette.use(n, this.#pointer && positionOf(this.panes[0], this.#pointer));
  }

  /**
   * @param {Pane} pane
   * @param {{offsetX: number, offsetY: number, pointerType?: string}} event
   */
  #click(pane, event) {
    const { frame, projection } = pane;
    if (!frame || !projection) return;
    if (this.palette.armed) {
      if (pane !== this.panes[0]) this.driver.show({ branch: frame.branch });
      return this.palette.place(positionOf(pane, event));
    }
    const reach = event.pointerType === "mouse" ? 10 : 24;
    this.driver.show({ agent: agentAt(frame, projection, event.offsetX, event.offsetY, reach) });
  }

  /**
   * @param {Pane} pane
   * @param {PointerEvent | null} event
   */
  #hover(pane, event) {
    const { frame, projection } = pane;
    this.#pointer = pane === this.panes[0] ? event : null;
    if (!event || !frame || !projection) return;
    const over = agentAt(frame, projection, event.offsetX, event.offsetY, 10) !== null;
    pane.element.style.cursor = this.palette.armed ? "crosshair" : over ? "pointer" : "";
  }
}

/**
 * A window that moves to another screen keeps its size, but not its pixels.
 * @param {View} view
 */
function redrawOnNewResolution(view) {
  view.changed();
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", () => redrawOnNewResolution(view), {
    once: true,
  });
}

/**
 * Returns the world's position under the pointer, or null outside the world.
 * @param {Pane} pane
 * @param {{offsetX: number, offsetY: number}} event
 */
function positionOf({ frame, projection }, { offsetX, offsetY }) {
  if (!frame || !projection) return null;
  const position = projection.unproject(offsetX, offsetY);
  const inside = position.every((part, k) => Math.abs(2 * part - frame.size[k]) <= Math.abs(frame.size[k]));
  return inside ? position.map((part, k) => part + frame.min[k]) : null;
}

/** @param {View} view */
const legendOf = ({ frames: [frame] }) =>
  frame ? [...frame.legend, ...frame.sampled.map((label) => ({ label, color: "", form: "" }))] : [];

/** @param {{label: string, color: string, form?: string}} entry */
function swatch({ label, color, form = "" }) {
  const dot = make("i", { hidden: !color, className: form });
  dot.style.background = color.slice(0, 7);
  return make("li", {}, dot, label);
}
