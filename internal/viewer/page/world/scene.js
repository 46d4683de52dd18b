/** @import { Frame } from "../link/types.js" */
/** @import { Projection } from "./camera.js" */
import { STRIDE } from "../link/frame.js";
import { isSolid } from "./camera.js";

/** The 32-bit words of a point or a line. */
export const WORDS = STRIDE / 4;

/** The radius in pixels from which a point with a heading is an arrowhead. */
export const ARROW_RADIUS = 2.2;

const GROUND = "#10151eff";
const GRID_LINES = 8;

/**
 * A stretch of a frame's points or lines, and how to draw it. One on top is neither hidden nor faded by depth.
 * @typedef {{from: number, count: number, opacity: number, onTop?: boolean}} Layer
 */

/**
 * What both renderers draw, so that they look alike.
 * @typedef {object} Scene
 * @property {Frame} frame
 * @property {number[]} ground The RGBA behind the world.
 * @property {Uint8Array<ArrayBuffer>} guides The lines of a 3D world's box and floor.
 * @property {Layer[]} lines The world's, then the selected agent's.
 * @property {Layer[]} points
 */

/** @param {Uint8Array<ArrayBuffer>} bytes */
export const floatsOf = (bytes) => new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);

/** @param {Uint8Array<ArrayBuffer>} bytes */
export const wordsOf = (bytes) => new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);

/** @param {number} rgba With red in the low byte. */
export const css = (rgba) => `rgba(${rgba & 255},${(rgba >> 8) & 255},${(rgba >> 16) & 255},${(rgba >>> 24) / 255})`;

/**
 * @param {Frame} frame
 * @returns {Scene}
 */
export function sceneOf(frame) {
  const [lines, points] = [frame.lines - frame.own_lines, frame.points - frame.own_points];
  // The world recedes behind what a selected agent believes, and a crowd of lines thins to a haze.
  const beliefs = frame.own_lines + frame.own_points > 0;
  const lineOpacity = Math.min(1, Math.sqrt(2500 / lines)) * (beliefs ? 0.4 : 1);
  const background = frame.background || GROUND;
  return {
    frame,
    ground: [1, 3, 5, 7].map((at) => parseInt(background.slice(at, at + 2), 16)),
    guides: guidesOf(frame),
    lines: [
      { from: 0, count: lines, opacity: lineOpacity },
      { from: lines, count: frame.own_lines, opacity: 1, onTop: true },
    ],
    points: [
      { from: 0, count: points, opacity: beliefs ? 0.75 : 1 },
      { from: points, count: frame.own_points, opacity: 1, onTop: true },
    ],
  };
}

/**
 * Returns the least radius of a layer's points in pixels: as large as the room between them allows.
 * @param {Layer} layer
 * @param {Projection} projection
 */
export function minRadius({ count }, { scale, half }) {
  const spacing = (2 * scale * Math.max(...half.map(Math.abs))) / Math.sqrt(count + 1);
  return Math.min(Math.max(0.11 * spacing, 0.7), 2.5);
}

/** @param {Frame} frame */
function guidesOf(frame) {
  if (!isSolid(frame)) return new Uint8Array(0);
  /** @type {{ends: number[][], alpha: number}[]} In fractions of the world's size. */
  const lines = [];
  for (const [u, v] of [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 1],
  ]) {
    const edges = [
      [
        [0, u, v],
        [1, u, v],
      ],
      [
        [u, 0, v],
        [u, 1, v],
      ],
      [
        [u, v, 0],
        [u, v, 1],
      ],
    ];
    lines.push(...edges.map((ends) => ({ ends, alpha: 70 })));
  }
  for (let i = 1; i < GRID_LINES; i++) {
    const t = i / GRID_LINES;
    lines.push(
      {
        ends: [
          [t, 0, 0],
          [t, 1, 0],
        ],
        alpha: 28,
      },
      {
        ends: [
          [0, t, 0],
          [1, t, 0],
        ],
        alpha: 28,
      },
    );
  }
  const bytes = new Uint8Array(lines.length * STRIDE);
  const floats = floatsOf(bytes);
  lines.forEach(({ ends, alpha }, i) =>
    ends.forEach((end, k) => {
      floats.set(
        end.map((fraction, axis) => fraction * frame.size[axis]),
        WORDS * i + 4 * k,
      );
      bytes.set([150, 175, 215, alpha], STRIDE * i + 16 * k + 12);
    }),
  );
  return bytes;
}

/**
 * Returns the IDs of a frame's points. That of point i is at `4 * i + 3`.
 * @param {Frame} frame
 */
const idsOf = ({ pointBytes }) => new Float64Array(pointBytes.buffer, pointBytes.byteOffset, pointBytes.length / 8);

/**
 * Returns the agent nearest to a pixel, if one is within reach.
 * @param {Frame} frame
 * @param {Projection} projection
 * @param {number} x
 * @param {number} y
 * @param {number} reach In pixels, beyond an agent's edge.
 */
export function agentAt(frame, projection, x, y, reach) {
  const [floats, ids, pixel] = [floatsOf(frame.pointBytes), idsOf(frame), [0, 0, 0]];
  let nearest = null;
  for (let i = 0, least = Infinity; i < frame.points - frame.own_points; i++) {
    projection.project(floats, WORDS * i, pixel);
    const squared = (pixel[0] - x) ** 2 + (pixel[1] - y) ** 2;
    const radius = reach + (floats[WORDS * i + 3] * projection.scale) / pixel[2];
    if (squared < least && squared <= radius * radius && ids[4 * i + 3] >= 0)
      [nearest, least] = [ids[4 * i + 3], squared];
  }
  return nearest;
}

/**
 * Returns an agent's position and radius, if it is drawn.
 * @param {Frame} frame
 * @param {number | null} agent
 */
export function ballOf(frame, agent) {
  const ids = idsOf(frame);
  // A negative ID is a marker's, and no agent's.
  for (let i = 0; agent !== null && agent >= 0 && i < frame.points; i++) {
    if (ids[4 * i + 3] === agent) return [...floatsOf(frame.pointBytes).subarray(WORDS * i, WORDS * i + 4)];
  }
  return null;
}

/**
 * Returns a ball's circle in pixels.
 * @param {Projection} projection
 * @param {number[] | null} ball
 */
export function circleOf(projection, ball) {
  if (!ball) return null;
  const [x, y, depth] = projection.project(ball, 0, [0, 0, 0]);
  return { x, y, radius: (ball[3] * projection.scale) / depth };
}

/**
 * Returns how far from an agent its beliefs reach, or 0 if it has none.
 * @param {Frame} frame
 * @param {number[]} position
 */
export function reachOf({ pointBytes, points, own_points: own }, [x, y, z]) {
  const floats = floatsOf(pointBytes);
  let reach = 0;
  for (let at = WORDS * (points - own); at < WORDS * points; at += WORDS) {
    reach = Math.max(reach, Math.hypot(floats[at] - x, floats[at + 1] - y, floats[at + 2] - z));
  }
  return reach;
}

/**
 * Returns the agent with the next higher (1) or lower (-1) ID, and wraps around.
 * @param {Frame} frame
 * @param {number | null} agent
 * @param {number} direction
 */
export function nextAgent(frame, agent, direction) {
  const ids = idsOf(frame)
    .filter((id, i) => i % 4 === 3 && id >= 0)
    .sort();
  if (direction < 0) ids.reverse();
  return ids.find((id) => agent === null || (id - agent) * direction > 0) ?? ids.at(0) ?? null;
}
