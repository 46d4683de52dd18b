import { make } from "../dom.js";

/** From this many points on, the 2D canvas's shapes are too slow, and so is WebGL without a graphics card. */
export const CROWD = 10_000;

/** A picture into which small dots are written pixel by pixel, the nearest winning. */
export class Crowd {
  #canvas = make("canvas");
  #image = new ImageData(1, 1);
  #pixels = new Uint32Array(0);
  #depths = new Float32Array(0);

  /**
   * @param {number} width
   * @param {number} height
   */
  clear(width, height) {
    if (width * height !== this.#pixels.length || width !== this.#image.width) {
      Object.assign(this.#canvas, { width, height });
      this.#image = new ImageData(width, height);
      this.#pixels = new Uint32Array(this.#image.data.buffer);
      this.#depths = new Float32Array(width * height);
    }
    this.#pixels.fill(0);
    this.#depths.fill(Infinity);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} depth Beyond about 1, the dot darkens.
   * @param {number} radius
   * @param {number} rgba With red in the low byte.
   */
  dot(x, y, depth, radius, rgba) {
    const { width, height } = this.#image;
    const light = 256 * Math.min(Math.max(1 - 1.5 * (depth - 1), 0.5), 1);
    const shaded =
      (rgba & 0xff000000) |
      ((((rgba & 0xff00ff) * (light | 0)) >>> 8) & 0xff00ff) |
      ((((rgba & 0xff00) * light) >>> 8) & 0xff00);
    const bottom = Math.min(y + radius - 0.5, height - 1);
    for (let row = Math.max(Math.ceil(y - radius - 0.5), 0); row <= bottom; row++) {
      const half = Math.max(Math.sqrt(Math.abs(radius * radius - (row + 0.5 - y) ** 2)), 0.5);
      const right = Math.min(x + half - 0.5, width - 1);
      for (let column = Math.max(Math.ceil(x - half - 0.5), 0); column <= right; column++) {
        const at = row * width + column;
        if (depth > this.#depths[at]) continue;
        this.#depths[at] = depth;
        this.#pixels[at] = shaded;
      }
    }
  }

  /** Returns the picture. */
  finish() {
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
    return this.#canvas;
  }
}
