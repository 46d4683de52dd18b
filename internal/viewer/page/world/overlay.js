/** @import { Frame } from "../link/types.js" */
/** @import { View } from "../view.js" */
/** @import { Projection } from "./camera.js" */
import { make } from "../dom.js";
import { css, floatsOf, WORDS, wordsOf } from "./scene.js";

const BOLD_WIDTH = 2.5;
const WAITING = "#ffb454";
/** The least half-width, in pixels, of the mark of an input that waits. */
const MARK = 3;

/** What lies over a pane's world, whichever renderer drew that: bold lines, and the inputs that wait. */
export class Overlay {
  canvas = make("canvas", { className: "overlay" });

  /**
   * @param {Frame} frame
   * @param {Projection} projection
   * @param {number[][]} spots Where inputs wait, in the world's units.
   */
  draw(frame, projection, spots) {
    this.canvas.hidden = !frame.bold_lines && !spots.length;
    if (this.canvas.hidden) return;
    const [width, height] = [projection.width, projection.height].map((length) =>
      Math.round(length * devicePixelRatio),
    );
    const context = Object.assign(this.canvas, { width, height }).getContext("2d");
    if (!context) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    drawBoldLines(context, frame, projection);
    drawSpots(context, frame, projection, spots);
  }
}

/**
 * Returns where the waiting inputs that have a position were given.
 * @param {View} view
 */
export function waitingSpots({ waiting, about }) {
  return waiting.flatMap(({ kind, args = [] }) => {
    const names = about.model.inputs?.find(({ name }) => name === kind)?.args ?? [];
    const [x, y, z = 0] = ["x", "y", "z"].map((axis) => args[names.indexOf(axis)]);
    return x === undefined || y === undefined ? [] : [[x, y, z]];
  });
}

/**
 * Each has a dark rim, so that it shows over a point of any colour.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Projection} projection
 */
function drawBoldLines(context, { boldBytes }, projection) {
  const [floats, words] = [floatsOf(boldBytes), wordsOf(boldBytes)];
  context.lineCap = "round";
  for (let at = 0; at < words.length; at += WORDS) {
    const [from, to] = [at, at + 4].map((end) => projection.project(floats, end, [0, 0, 0]));
    context.beginPath();
    context.moveTo(from[0], from[1]);
    context.lineTo(to[0], to[1]);
    Object.assign(context, { strokeStyle: "#0009", lineWidth: BOLD_WIDTH + 2 }).stroke();
    Object.assign(context, { strokeStyle: css(words[at + 3]), lineWidth: BOLD_WIDTH }).stroke();
  }
}

/**
 * Marks the cell that each input falls on, or its position in a world without cells.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Projection} projection
 * @param {number[][]} spots
 */
function drawSpots(context, frame, projection, spots) {
  const onCells = frame.width > 0 && frame.size[0] === frame.width && !projection.solid;
  const half = onCells ? Math.max(projection.scale / 2, MARK) : 2 * MARK;
  Object.assign(context, { strokeStyle: WAITING, fillStyle: `${WAITING}80`, lineWidth: 1.5 });
  for (const spot of spots) {
    const position = spot.map((part, k) => (onCells && k < 2 ? Math.floor(part) + 0.5 : part) - frame.min[k]);
    const [x, y] = projection.project(position, 0, [0, 0, 0]);
    context.beginPath();
    context.roundRect(x - half, y - half, 2 * half, 2 * half, onCells ? 0 : half);
    context.fill();
    context.stroke();
  }
}
