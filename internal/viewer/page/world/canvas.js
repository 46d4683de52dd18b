/** @import { Frame } from "../link/types.js" */
/** @import { Projection } from "./camera.js" */
/** @import { Layer, Scene } from "./scene.js" */
/** @import { ShapePicture } from "./shapes.js" */
import { make } from "../dom.js";
import { Crowd, CROWD } from "./crowd.js";
import { ARROW_RADIUS, css, floatsOf, minRadius, WORDS, wordsOf } from "./scene.js";

/** An arrowhead's corners, in radii along and across its heading. */
const ARROW = [
  [1.5, 0],
  [-1, 1],
  [-0.5, 0],
  [-1, -1],
];

/** A canvas cannot draw in perspective, so the floor of a 3D world is drawn in so many tiles a side. */
const TILES = 12;

/** Draws scenes on a 2D canvas, for browsers without WebGL2. */
export class CanvasRenderer {
  #crowd = new Crowd();
  #raster = make("canvas");
  /** @type {Frame | null} */
  #rastered = null;

  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
  }

  canDraw() {
    return true;
  }

  /**
   * @param {Scene} scene
   * @param {Projection} projection
   * @param {ShapePicture | null} shapes
   */
  draw(scene, projection, shapes) {
    const { context } = this;
    const ratio = context.canvas.width / projection.width;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, projection.width, projection.height);
    context.globalAlpha = 1;
    this.#drawCells(scene, projection);
    this.#drawLines(scene.guides, { from: 0, count: scene.guides.length / 4 / WORDS, opacity: 1 }, projection);
    if (shapes) context.drawImage(shapes.canvas, 0, 0, projection.width, projection.height);
    scene.lines.forEach((lines, i) => {
      this.#drawLines(scene.frame.lineBytes, lines, projection);
      if (scene.points[i].count < CROWD) this.#drawPoints(scene.frame.pointBytes, scene.points[i], projection);
      else this.#drawCrowd(scene.frame.pointBytes, scene.points[i], projection);
    });
  }

  /**
   * @param {Scene} scene
   * @param {Projection} projection
   */
  #drawCells({ frame, ground }, projection) {
    const { context } = this;
    const [sx, sy] = frame.size;
    const corners = [
      [0, 0, 0],
      [sx, 0, 0],
      [sx, sy, 0],
      [0, sy, 0],
    ].map((corner) => projection.project(corner, 0, []));
    context.fillStyle = css(new Uint32Array(new Uint8Array(ground).buffer)[0]);
    context.beginPath();
    for (const [x, y] of corners) context.lineTo(x, y);
    context.fill();
    if (!frame.cells.length) return;
    if (frame !== this.#rastered) {
      const { buffer, byteOffset, length } = frame.cells;
      const image = new ImageData(new Uint8ClampedArray(buffer, byteOffset, length), frame.width, frame.height);
      Object.assign(this.#raster, { width: frame.width, height: frame.height })
        .getContext("2d")
        ?.putImageData(image, 0, 0);
      this.#rastered = frame;
    }
    const [left, top, width, height] = frame.cells_at;
    const tiles = projection.solid ? TILES : 1;
    const [across, down] = [frame.width / tiles, frame.height / tiles];
    /** @type {(i: number, k: number) => number[]} */
    const corner = (i, k) => projection.project([left + (i * width) / tiles, top + (k * height) / tiles, 0], 0, []);
    context.save();
    context.clip();
    context.imageSmoothingEnabled = Math.abs(width) * projection.scale < frame.width;
    for (let tile = 0; tile < tiles * tiles; tile++) {
      const [i, k] = [tile % tiles, Math.floor(tile / tiles)];
      const [[x, y], u, v] = [corner(i, k), corner(i + 1, k), corner(i, k + 1)];
      context.save();
      context.transform(u[0] - x, u[1] - y, v[0] - x, v[1] - y, x, y);
      context.drawImage(this.#raster, i * across, k * down, across, down, 0, 0, 1, 1);
      context.restore();
    }
    context.restore();
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} bytes
   * @param {Layer} layer
   * @param {Projection} projection
   */
  #drawLines(bytes, layer, projection) {
    const { context } = this;
    const [floats, from, to] = [floatsOf(bytes), [0, 0, 0], [0, 0, 0]];
    this.#inColors(bytes, layer, 3, (at) => {
      projection.project(floats, at, from);
      projection.project(floats, at + 4, to);
      context.beginPath();
      context.moveTo(from[0], from[1]);
      context.lineTo(to[0], to[1]);
      context.stroke();
    });
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} bytes
   * @param {Layer} layer
   * @param {Projection} projection
   */
  #drawPoints(bytes, layer, projection) {
    const { context } = this;
    const [floats, pixel] = [floatsOf(bytes), [0, 0, 0]];
    const least = minRadius(layer, projection);
    const headings = new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#inColors(bytes, layer, 5, (at) => {
      const [x, y, depth] = projection.project(floats, at, pixel);
      if (!(depth > 0)) return;
      const radius = Math.max(floats[at + 3] * projection.scale, least) / depth;
      if (radius < 1.5) return context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      const [hx, hy] = [headings[4 * at + 16], headings[4 * at + 17] * projection.axes[1][1]];
      context.beginPath();
      if (projection.solid || radius < ARROW_RADIUS || !(hx || hy)) {
        context.arc(x, y, radius, 0, 2 * Math.PI);
      } else {
        const unit = radius / Math.hypot(hx, hy);
        for (const [on, by] of ARROW) context.lineTo(x + unit * (on * hx - by * hy), y + unit * (on * hy + by * hx));
      }
      context.fill();
    });
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} bytes
   * @param {Layer} layer
   * @param {Projection} projection
   */
  #drawCrowd(bytes, layer, projection) {
    const { context } = this;
    const [floats, words, pixel] = [floatsOf(bytes), wordsOf(bytes), [0, 0, 0]];
    const [least, ratio] = [minRadius(layer, projection), context.canvas.width / projection.width];
    this.#crowd.clear(context.canvas.width, context.canvas.height);
    for (let at = WORDS * layer.from; at < WORDS * (layer.from + layer.count); at += WORDS) {
      projection.project(floats, at, pixel);
      const radius = Math.max(floats[at + 3] * projection.scale, least) / pixel[2];
      this.#crowd.dot(ratio * pixel[0], ratio * pixel[1], pixel[2], ratio * radius, words[at + 5]);
    }
    context.globalAlpha = layer.opacity;
    context.drawImage(this.#crowd.finish(), 0, 0, projection.width, projection.height);
  }

  /**
   * Calls `draw` with the first word of each item, in that item's colour.
   * @param {Uint8Array<ArrayBuffer>} bytes
   * @param {Layer} layer
   * @param {number} colorWord
   * @param {(at: number) => void} draw
   */
  #inColors(bytes, { from, count, opacity }, colorWord, draw) {
    const words = wordsOf(bytes);
    this.context.globalAlpha = opacity;
    for (let at = WORDS * from, color = -1; at < WORDS * (from + count); at += WORDS) {
      if (words[at + colorWord] !== color) {
        color = words[at + colorWord];
        this.context.fillStyle = this.context.strokeStyle = css(color);
      }
      draw(at);
    }
  }
}
