import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { inflateRawSync } from "node:zlib";
import { missingFrom, readMark, writeMark } from "../page/address.js";
import { decodeFrame } from "../page/link/frame.js";
import { applyDifference, encode, messages } from "../page/shared/wire.js";
import { ballOf, floatsOf } from "../page/world/scene.js";

const encoded = (name) => new Uint8Array(readFileSync(`${process.env.ENCODED}/${name}`));

test("a frame has every part where Go put it", () => {
  const frame = decodeFrame(encoded("frame").buffer);
  assert.deepEqual([frame.step, frame.hash, frame.lines, frame.own_lines], [7, "0000000000000abc", 3, 1]);
  assert.deepEqual(ballOf(frame, 2), [7, 30, 0, 2]);
  assert.deepEqual([...floatsOf(frame.boldBytes).subarray(0, 3)], [7, 9.5, 0]);
  assert.deepEqual([...floatsOf(frame.shapeBytes).subarray(0, 6)], [80, 25, 0, 10, 20, 0]);
  assert.deepEqual(frame.cells_at, [50, 35, 20, 20]);
  assert.deepEqual([...frame.cells], [0, 255, 0, 255, ...Array(12).fill(0)]);
});

test("runs of cells are spread out", () => {
  const header = JSON.stringify({ points: 0, lines: 0, bold_lines: 0, shapes: 0, width: 4, height: 1, runs: 2 });
  const bytes = Buffer.concat([Buffer.from([100, 0, 0, 0]), Buffer.from(header.padEnd(100))]);
  const runs = new Uint8Array(new Uint32Array([3, 7, 1, 9]).buffer);
  const { cells } = decodeFrame(Uint8Array.from([...bytes, ...runs]).buffer);
  assert.deepEqual([...new Uint32Array(cells.buffer)], [7, 7, 7, 9]);
});

test("a key image and a difference both give Go's picture", () => {
  const images = [...messages(encoded("packet"))];
  assert.equal(images.length, 2);
  for (const { kind, fields, payload } of images) {
    const pixels = new Uint32Array(400).fill(fields.key ? 0 : 0xff000000);
    applyDifference(new Uint8Array(pixels.buffer), inflateRawSync(payload));
    assert.equal(kind, "I");
    assert.deepEqual(pixels, new Uint32Array(400).fill(0xff000000).fill(0xff030201, 350, 351));
  }
});

test("a message's size is a uvarint of its bytes", () => {
  const packet = encode("s", { value: "é".repeat(100) });
  assert.deepEqual([...packet.subarray(0, 3)], [115, 212, 1]);
  assert.equal([...messages(packet)][0].fields.value, "é".repeat(100));
});

test("an address gives back each input exactly", () => {
  const inputs = [
    { kind: "set", key: "label", value: "a=b:c,\n" },
    { kind: "add:one", args: [0.1 + 0.2, -1e-300] },
    { kind: "clear", args: [] },
  ];
  const marks = inputs.map((input) => ({ step: 12, input }));
  const fragment = String(new URLSearchParams([["step", "3"], ...marks.map(writeMark)]));
  assert.deepEqual([...new URLSearchParams(fragment)].flatMap(readMark), marks);
  assert.deepEqual(missingFrom([marks[2], marks[2], marks[0]], marks), [marks[2]]);
});
