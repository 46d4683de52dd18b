import assert from "node:assert/strict";
import test from "node:test";
import { Journal } from "../page/link/journal.js";
import { ask, runTo } from "../page/link/ask.js";
import { Player } from "../page/time/player.js";
import { View } from "../page/view.js";

const screen = new Map();
let requests = 0;
let clock = 0;
performance.now = () => clock;
globalThis.requestAnimationFrame = (draw) => screen.set(++requests, draw) && requests;
globalThis.cancelAnimationFrame = (id) => screen.delete(id);

/** Lets so many tenths of a second pass, with one refresh of the screen in each. */
async function pass(tenths = 1) {
  for (; tenths > 0; tenths--) {
    clock += 100;
    for (const [id, draw] of [...screen]) if (screen.delete(id)) draw(clock);
    await new Promise(setImmediate);
  }
}

/** A timeline of one branch, as package link answers for it. It runs at most ten steps for one question. */
class Server {
  last = 0;
  ends = Infinity;
  pace = 0;
  clients = 0;
  logged = [];
  /** Answers wait for this. */
  gate = Promise.resolve();

  setPace = async (pace) => (this.pace = pace);

  ask = async (op, body) => {
    const text = JSON.stringify(this[op](JSON.parse(Buffer.from(body))));
    await this.gate;
    const framed = op === "frame" || op === "advance";
    return Uint8Array.from(Buffer.from(framed ? `\xfc\0\0\0${text.padEnd(252)}` : text, "latin1")).buffer;
  };

  status() {
    const { last, pace, clients } = this;
    const branches = [{ name: "main", parent: "", fork: 0, first: 0, last, marks: [] }];
    return { now: { branch: "main", step: last }, branches, origin: "0", pace, clients };
  }

  frame({ branch, step }) {
    return {
      branch,
      step,
      done: step >= this.ends,
      points: 0,
      lines: 0,
      bold_lines: 0,
      shapes: 0,
      width: 0,
      height: 0,
    };
  }

  advance({ branch, step }) {
    this.last = Math.max(this.last, Math.min(step, this.last + 10, this.ends));
    return this.frame({ branch, step: Math.min(step, this.last) });
  }

  input({ branch, step, inputs }) {
    if (inputs.some(({ kind }) => kind === "bad")) throw new Error("refused");
    this.logged.push([step, ...inputs.map(({ kind, value }) => value ?? kind)].join(" "));
    return { branch, step: ++this.last };
  }
}

async function start(settings = {}, canSteer = true) {
  screen.clear();
  const server = Object.assign(new Server(), settings);
  const view = new View(server, { can_steer: canSteer });
  const said = [];
  const player = new Player(view, { notify: (text) => said.push(text), report: (error) => said.push(error.message) });
  await player.refresh();
  await pass();
  return { server, view, player, said };
}

for (const [name, begin] of Object.entries({ play: (p) => p.play(1), "a long seek": (p) => p.goTo(1e6) })) {
  test(`pausing ${name} stops at the step that was on its way`, async () => {
    const { server, view, player } = await start();
    let answer;
    server.gate = new Promise((resolve) => (answer = resolve));
    begin(player);
    await pass(2);
    player.play(0);
    answer();
    await pass(3);
    assert.ok(server.last > 0 || name === "play");
    assert.deepEqual([view.step, view.target, view.busy], [server.last, server.last, false]);
  });
}

test("play keeps to its speed, and stops at the end of the world", async () => {
  const { view, player, said } = await start({ ends: 40 });
  player.play(1);
  await pass(10);
  assert.equal(view.step, 30);
  await pass(10);
  assert.deepEqual([view.step, view.direction, said], [40, 0, ["The world came to its end at step 40."]]);
});

test("what is given while paused goes into one step, and a refusal loses none of it", async () => {
  const { server, view, player, said } = await start({ last: 5 });
  const set = (value) => ({ kind: "set", key: "speed", value });
  for (const input of [{ kind: "a" }, set("1"), set("2"), { kind: "bad" }]) await player.send(input);
  player.play(1);
  await pass(2);
  assert.deepEqual([server.last, view.held.length, view.direction, said], [5, 3, 0, ["refused"]]);
  view.held.pop();
  player.stepBy(10);
  await pass();
  assert.deepEqual([server.logged, view.step, view.held], [["5 a 2"], 15, []]);
});

test("a world with others in it is played and paused by the server", async () => {
  const { server, view, player } = await start({ clients: 1 });
  player.play(1);
  await pass(2);
  assert.deepEqual([server.pace, server.last, view.following], [30, 0, true]);
  server.last = 7;
  player.play(0);
  await pass();
  assert.deepEqual([server.pace, view.step, view.following], [0, 7, false]);
});

test("a watcher's pause stops only its own view", async () => {
  const { server, view, player } = await start({ pace: 10, last: 3 }, false);
  player.play(0);
  server.last = 9;
  await player.refresh();
  await player.refresh();
  await pass();
  assert.deepEqual([server.pace, view.pace, view.step, view.following], [10, 10, 3, false]);
});

test("a part that throws keeps no other from drawing", async (t) => {
  const { view } = await start();
  const logged = t.mock.method(console, "error", () => {});
  const later = t.mock.fn();
  view.watch(() => assert.fail());
  view.watch(later);
  view.changed();
  await pass();
  assert.deepEqual([later.mock.callCount(), logged.mock.callCount()], [1, 1]);
});

test("a journal gives its inputs again, or says that they are gone", async () => {
  const kept = new Map();
  const storage = { getItem: (k) => kept.get(k), setItem: (k, v) => kept.set(k, v), removeItem: (k) => kept.delete(k) };
  const first = await Journal.open(new Server(), storage, "page", true);
  await runTo(first, { branch: "main", step: 25 });
  await ask(first, "input", { branch: "main", step: 25, inputs: [{ kind: "a" }] });
  const reloaded = await Journal.open(new Server(), storage, "page", true);
  assert.deepEqual([reloaded.link.logged, reloaded.link.last, reloaded.lost], [["25 a"], 26, false]);
  storage.setItem(first.key, "");
  assert.ok((await Journal.open(new Server(), storage, "page", true)).lost);
  assert.ok(!(await Journal.open(new Server(), storage, "page", false)).lost);
});
