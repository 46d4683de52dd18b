/** @import { Frame } from "../link/types.js" */

const MARGIN = 14;
/** The eye's distance from the middle of a 3D world, in radii of the world. */
const DISTANCE = 3.2;
const MAX_PITCH = 1.55;

/** @param {Frame} frame */
export const isSolid = (frame) => frame.size[2] !== 0;

/** How the user has turned, moved and zoomed the world. Panes side by side share one. */
export class Camera {
  zoom = 1;
  /** Where the middle of the world lies from that of the pane, in units of the pane's shorter side. */
  x = 0;
  y = 0;
  yaw = -0.55;
  pitch = 0.38;
  /** The pixels that controls take at the top and at the bottom, and that a fitted world leaves free. */
  top = 0;
  bottom = 0;

  reset() {
    Object.assign(this, new Camera(), { top: this.top, bottom: this.bottom });
  }

  /**
   * Zooms, and keeps one spot in place.
   * @param {number} factor
   * @param {number} x The spot, in the units of `this.x`.
   * @param {number} y
   */
  zoomBy(factor, x = 0, y = 0) {
    const applied = Math.min(Math.max(this.zoom * factor, 0.25), 2000) / this.zoom;
    this.zoom *= applied;
    this.x = x + (this.x - x) * applied;
    this.y = y + (this.y - y) * applied;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    this.x += x;
    this.y += y;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  orbit(x, y) {
    this.yaw += 3 * x;
    this.pitch = Math.min(Math.max(this.pitch + 3 * y, -MAX_PITCH), MAX_PITCH);
  }
}

/** Takes a frame's positions to a pane's pixels. In 2D every depth is 1. */
export class Projection {
  /**
   * @param {Camera} camera
   * @param {Frame} frame
   * @param {number} width
   * @param {number} height
   * @param {number[] | null} focus The position to keep in the middle, in place of the world's own middle.
   */
  constructor(camera, frame, width, height, focus = null) {
    const [sx, sy, sz] = frame.size;
    const side = Math.min(width, height);
    const room = Math.max(height - 2 * MARGIN - camera.top - camera.bottom, height / 2);
    this.width = width;
    this.height = height;
    this.solid = isSolid(frame);
    this.half = frame.size.map((length) => length / 2);
    this.middle = focus?.slice(0, 3) ?? this.half;
    this.centre = [width / 2 + camera.x * side, height / 2 + camera.y * side];
    /** Pixels for each unit of the world, at depth 1. */
    this.scale = Math.min((width - 2 * MARGIN) / Math.abs(sx || 1), room / Math.abs(sy || 1));
    /** The world's directions that run right, down and away. Along the last, depth grows by 1. */
    this.axes = [
      [1, 0, 0],
      [0, frame.y_up === sy > 0 ? -1 : 1, 0],
      [0, 0, 0],
    ];
    if (this.solid) {
      const radius = Math.hypot(sx, sy, sz) / 2;
      const [cy, sn, cp, sp] = [
        Math.cos(camera.yaw),
        Math.sin(camera.yaw),
        Math.cos(camera.pitch),
        Math.sin(camera.pitch),
      ];
      const away = [sn * cp, cy * cp, -sp].map((part) => part / (DISTANCE * radius));
      this.axes = [[cy, -sn, 0], [-sn * sp, -cy * sp, -cp], away];
      this.scale = (0.53 * Math.min(0.95 * width, room)) / radius;
      // Perspective makes the near corner hang lower than the far one rises.
      if (!focus) this.centre[1] -= 0.36 * sp * cp * radius * this.scale * camera.zoom;
    }
    this.scale *= camera.zoom;
    this.centre[1] += ((focus ? 1 : camera.zoom) * (camera.top - camera.bottom)) / 2;
    /** The rows that give x and y in pixels times the depth, and the depth. */
    this.rows = this.axes.map((axis, i) => {
      const row = i < 2 ? axis.map((part, k) => part * this.scale + this.axes[2][k] * this.centre[i]) : axis;
      return [...row, (this.centre[i] ?? 1) - dot(row, this.middle)];
    });
  }

  /**
   * Writes the pixel and depth of the position that starts at `floats[at]`.
   * @param {ArrayLike<number>} floats
   * @param {number} at
   * @param {number[]} out
   */
  project(floats, at, out) {
    const x = floats[at],
      y = floats[at + 1],
      z = floats[at + 2];
    const a = this.rows[0],
      b = this.rows[1],
      c = this.rows[2];
    out[2] = c[0] * x + c[1] * y + c[2] * z + c[3];
    out[0] = (a[0] * x + a[1] * y + a[2] * z + a[3]) / out[2];
    out[1] = (b[0] * x + b[1] * y + b[2] * z + b[3]) / out[2];
    return out;
  }

  /**
   * Returns the position under a pixel. In 3D it lies as far away as the middle of the world.
   * @param {number} x
   * @param {number} y
   */
  unproject(x, y) {
    const [right, down] = [(x - this.centre[0]) / this.scale, (y - this.centre[1]) / this.scale];
    return this.middle.map((part, k) => part + right * this.axes[0][k] + down * this.axes[1][k]);
  }

  /** The same projection into WebGL's clip space, row by row. */
  clipMatrix() {
    const [a, b, c] = this.rows;
    return [
      ...a.map((part, k) => (2 * part) / this.width - c[k]),
      ...b.map((part, k) => c[k] - (2 * part) / this.height),
      ...c.map((part, k) => (k < 3 ? part : part - 1) / 4),
      ...c,
    ];
  }
}

/**
 * @param {number[]} a
 * @param {number[]} b
 */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
