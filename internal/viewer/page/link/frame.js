/** @import { Frame, Header } from "./types.js" */

/** The bytes of one point, line or shape. */
export const STRIDE = 32;

/**
 * Reads a binary frame. Its points and lines stay in the buffer.
 * @param {ArrayBuffer} buffer
 * @returns {Frame}
 */
export function decodeFrame(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  /** @type {Header} */
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const linesAt = 4 + length + STRIDE * header.points;
  const boldAt = linesAt + STRIDE * header.lines;
  const shapesAt = boldAt + STRIDE * header.bold_lines;
  const cellsAt = shapesAt + STRIDE * header.shapes;
  const cellCount = header.width * header.height;
  return {
    ...header,
    pointBytes: new Uint8Array(buffer, 4 + length, STRIDE * header.points),
    lineBytes: new Uint8Array(buffer, linesAt, STRIDE * header.lines),
    boldBytes: new Uint8Array(buffer, boldAt, STRIDE * header.bold_lines),
    shapeBytes: new Uint8Array(buffer, shapesAt, STRIDE * header.shapes),
    cells: header.runs
      ? expand(new Uint32Array(buffer, cellsAt, 2 * header.runs), cellCount)
      : new Uint8Array(buffer, cellsAt, 4 * cellCount),
  };
}

/**
 * @param {Uint32Array} runs
 * @param {number} count
 */
function expand(runs, count) {
  const cells = new Uint32Array(count);
  for (let i = 0, at = 0; i < runs.length; at += runs[i], i += 2) {
    if (runs[i] === 1) cells[at] = runs[i + 1];
    else cells.fill(runs[i + 1], at, at + runs[i]);
  }
  return new Uint8Array(cells.buffer);
}

/**
 * Makes a frame that is only a picture.
 * @param {Uint8Array<ArrayBuffer>} rgba Rows from the top down.
 * @param {number} width
 * @param {number} height
 * @param {Partial<Header>} known The step, and whatever else is known. With `min` and `size`, a click
 *   gives an input in the world's units. For a world whose y is up, give its greatest y and a negative size.
 * @returns {Frame}
 */
export function pixelFrame(rgba, width, height, known) {
  const none = new Uint8Array(0);
  const { size = [width, height, 0] } = known;
  const blank = { branch: "main", step: 0, hash: "", done: false, min: [0, 0, 0], size, background: "" };
  const counts = { runs: 0, points: 0, lines: 0, bold_lines: 0, shapes: 0, own_points: 0, own_lines: 0 };
  const words = { legend: [], sampled: [], metrics: [], live: {}, warnings: [], selectable: false, agent: null };
  const picture = { width, height, y_up: false, cells: rgba, cells_at: [0, 0, size[0], size[1]] };
  const arrays = { pointBytes: none, lineBytes: none, boldBytes: none, shapeBytes: none };
  return { ...blank, ...counts, ...words, ...known, ...picture, ...arrays };
}
