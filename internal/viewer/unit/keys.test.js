import assert from "node:assert/strict";
import test from "node:test";
import { applies, configOf, sameValue } from "../page/panels/config.js";
import { isCounter, isRare, rateOf } from "../page/panels/rates.js";

test("values are the same however they are written, and only then", () => {
  assert.ok(sameValue("1e-05", "0.00001") && sameValue("3 ", "3.0"));
  assert.ok(!sameValue("", "0") && !sameValue("9007199254740993", "9007199254740992") && !sameValue("a", "b"));
});

test("a key applies when all of its needs hold", () => {
  const param = { needs: ["range", "channel=shared|stats"] };
  assert.ok(applies(param, { range: "5", channel: "shared", stats: "false" }));
  assert.ok(applies(param, { range: "5", stats: "true" }));
  assert.ok(!applies(param, { range: "0.0", channel: "shared" }) && !applies(param, { range: "5", channel: "links" }));
});

test("a new run keeps what was given, takes what was changed, and derives the rest again", () => {
  const config = { latency_ms: "200", map: "town.png", cleared: "4", derived: "7", speed: "1" };
  const shown = { latency_ms: "200", cleared: "", derived: "7", speed: "2" };
  const form = Object.entries(shown).map(([key, value]) => ({ param: { key }, value, start: config[key] }));
  const wanted = { latency_ms: "200", map: "town.png", speed: "2" };
  assert.deepEqual(configOf({ config, given: ["latency_ms", "map", "cleared"] }, form), wanted);
});

test("only a total that starts from nothing and never falls is a rate", () => {
  const curve = (...values) => ({ steps: [0, 2, 4, 8], values });
  assert.ok(isCounter(curve(0, 6, null, 7)) && !isCounter(curve(5, 6, 7, 8)) && !isCounter(curve(0, 6, 5, 8)));
  assert.ok(isRare(curve(0, 0, 1, 1)) && !isRare(curve(0, 1, 2, 3)) && !isRare(curve(0, 0.1, 0.2, 0.3)));
  assert.deepEqual(rateOf(curve(0, 6, 6, 8)).values, [null, 3, 0, 0.5]);
  assert.deepEqual(rateOf(curve(0, null, 6, 8)).values, [null, null, null, 0.5]);
});
