/** @import { Frame } from "../link/types.js" */
/** @import { Projection } from "./camera.js" */
import { changeDetector, make } from "../dom.js";
import { css, floatsOf, WORDS, wordsOf } from "./scene.js";

const [BOX, SPHERE] = [0, 2];
/** The plans of shapes, anticlockwise, for a size of 1. */
const SQUARE = [
  [-0.5, -0.5],
  [0.5, -0.5],
  [0.5, 0.5],
  [-0.5, 0.5],
];
const CIRCLE = Array.from({ length: 32 }, (_, i) => [
  Math.cos((i * Math.PI) / 16) / 2,
  Math.sin((i * Math.PI) / 16) / 2,
]);
/** A shape that is fewer pixels across than this has no outline. */
const OUTLINED = 6;

/** A picture of a frame's obstacles and zones. It is drawn again only when they or the camera have moved. */
export class ShapePicture {
  canvas = make("canvas");
  /** Counts the times that it was drawn. */
  version = 0;
  /** @type {Uint32Array} */
  #words = new Uint32Array(0);
  #viewChanged = changeDetector();

  /**
   * @param {Frame} frame
   * @param {Projection} projection
   * @param {number} ratio Device pixels for each of the projection's.
   */
  update(frame, projection, ratio) {
    const [words, old] = [wordsOf(frame.shapeBytes), this.#words];
    const moved = this.#viewChanged(
      ratio,
      projection.width,
      projection.height,
      ...frame.size,
      ...projection.rows.flat(),
    );
    if (!moved && words.length === old.length && words.every((word, i) => word === old[i])) return;
    this.#words = words;
    this.version++;
    const size = { width: Math.round(projection.width * ratio), height: Math.round(projection.height * ratio) };
    const context = Object.assign(this.canvas, size).getContext("2d");
    if (!context) return;
    context.scale(ratio, ratio);
    context.lineJoin = "round";
    const floats = floatsOf(frame.shapeBytes);
    const shapes = Array.from({ length: frame.shapes }, (_, i) => ({
      at: WORDS * i,
      centre: projection.project(floats, WORDS * i, [0, 0, 0]),
    }));
    if (projection.solid) {
      shapes.sort((a, b) => b.centre[2] - a.centre[2]);
    } else {
      trace(
        context,
        SQUARE.map(([x, y]) => projection.project([(x + 0.5) * frame.size[0], (y + 0.5) * frame.size[1], 0], 0, [])),
      );
      context.clip();
    }
    for (const { at, centre } of shapes) {
      drawShape(context, projection, floats.subarray(at, at + 6), words[at + 6], words[at + 7], centre, frame.size[2]);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} projection
 * @param {Float32Array} box The centre, and then the size.
 * @param {number} rgba
 * @param {number} kind
 * @param {number[]} centre Its pixel and depth.
 * @param {number} ceiling The height of the world.
 */
function drawShape(context, projection, [x, y, z, width, length, height], rgba, kind, centre, ceiling) {
  const breadth = kind === BOX ? length : width;
  const [bottom, top] = height > 0 ? [Math.max(z - height / 2, 0), Math.min(z + height / 2, ceiling)] : [0, ceiling];
  const across = (Math.max(width, breadth) * projection.scale) / centre[2];
  const reach = 2 * (across + (ceiling + Math.abs(z)) * projection.scale * Number(projection.solid));
  const { width: right, height: down } = projection;
  if (!(centre[0] > -reach && centre[0] < right + reach && centre[1] > -reach && centre[1] < down + reach)) return;
  const alpha = rgba >>> 24;
  context.strokeStyle = css(shade(rgba, 1.35, Math.min(4 * alpha, 255)));
  const finish = (light = 1, outlined = across >= OUTLINED) => {
    context.fillStyle = css(shade(rgba, light, alpha));
    context.fill();
    if (outlined) context.stroke();
  };
  if (kind === SPHERE || (kind !== BOX && !projection.solid)) {
    context.beginPath();
    if (across > 0) context.arc(centre[0], centre[1], Math.max(across / 2, 0.5), 0, 2 * Math.PI);
    return finish();
  }
  if (projection.solid && !(bottom <= top)) return;
  const plan = kind === BOX ? SQUARE : CIRCLE;
  const ring = (/** @type {number} */ level) =>
    plan.map(([u, v]) => projection.project([x + u * width, y + v * breadth, level], 0, [0, 0, 0]));
  const roof = ring(top);
  if (!projection.solid) {
    trace(context, roof);
    // The outline keeps a wall that is thinner than a pixel in view.
    return finish(1, true);
  }
  const floor = ring(bottom);
  const walls = plan.map(([u, v], i) => {
    const k = (i + 1) % plan.length;
    const outwards = Math.atan2(v + plan[k][1], u + plan[k][0]);
    return {
      corners: [floor[i], floor[k], roof[k], roof[i]],
      light: 0.65 + 0.15 * Math.cos(outwards + 0.6),
      flat: kind === BOX,
    };
  });
  const ends = [roof, floor.toReversed()].map((corners) => ({ corners, light: 1, flat: true }));
  for (const { corners, light, flat } of [...walls, ...ends]) {
    if (!facesCamera(corners)) continue;
    trace(context, corners);
    finish(light, flat && across >= OUTLINED);
  }
}

/**
 * A face's corners run anticlockwise as seen from outside, and the screen's y runs down.
 * @param {number[][]} corners
 */
function facesCamera(corners) {
  const turn = corners.reduce((sum, [x, y], i) => {
    const [nextX, nextY] = corners[(i + 1) % corners.length];
    return sum + x * nextY - nextX * y;
  }, 0);
  return turn < 0;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[][]} corners
 */
function trace(context, corners) {
  context.beginPath();
  for (const [x, y] of corners) context.lineTo(x, y);
  context.closePath();
}

/**
 * @param {number} rgba With red in the low byte.
 * @param {number} light
 * @param {number} alpha
 */
const shade = (rgba, light, alpha) =>
  [0, 8, 16].reduce((all, shift) => all | (Math.min(((rgba >> shift) & 255) * light, 255) << shift), alpha << 24);
