// Counters that only grow are charted by how fast they do.

/** @typedef {{steps: number[], values: (number | null)[]}} Curve */

/** A curve that starts in mid-run must have grown for this many points to pass for a counter. */
const LEAST_POINTS = 8;

/**
 * Reports whether a curve looks like a running total: it starts from nothing, and never falls.
 * @param {Curve} curve
 */
export function isCounter({ steps, values }) {
  const known = values.filter((value) => value !== null);
  const fromNothing = steps[0] === 0 ? values[0] === 0 : known.length >= LEAST_POINTS && known.every(Number.isInteger);
  return fromNothing && known.every((value, i) => value >= (known[i - 1] ?? 0));
}

/**
 * Reports whether a counter has counted so little that its rate would be only a few spikes.
 * @param {Curve} curve
 */
export const isRare = ({ values }) =>
  values.every((value) => value === null || (Number.isInteger(value) && value < values.length / 2));

/**
 * Returns the growth for each step, over the stretch that ends at each point.
 * @param {Curve} curve
 * @returns {Curve}
 */
export function rateOf({ steps, values }) {
  const rates = values.map((value, i) => {
    const before = values[i - 1] ?? null;
    return value === null || before === null ? null : (value - before) / (steps[i] - steps[i - 1]);
  });
  return { steps, values: rates };
}
