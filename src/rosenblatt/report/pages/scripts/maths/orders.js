// The order of the rows in a pass. A random one is the same as the library's for the same seed.

/** @import { Problem } from "./problem.js" */

const GOLDEN = 0x9e3779b97f4a7c15n;

/**
 * Whether it begins again after each update.
 * @param {Problem["order"]} order
 */
export function restarts(order) {
  return order === "first" || order === "random";
}

/** @param {Problem["order"]} order */
export function isRandom(order) {
  return order === "random" || order === "shuffle";
}

/** @param {Problem["order"]} order */
export function isSeeded(order) {
  return isRandom(order) || order === "permuted";
}

/** @param {Problem} problem @param {number} pass */
export function rowsOfPass({ points, order, seed }, pass) {
  const rows = points.map((_, i) => i);
  if (!isSeeded(order)) return rows;
  let state = mix(mix(BigInt.asUintN(63, seed) + GOLDEN) + BigInt(isRandom(order) ? pass : 0));
  for (let i = 0; i < rows.length; i++) {
    state = BigInt.asUintN(64, state + GOLDEN);
    const j = Math.floor((Number(mix(state) >> 32n) * (i + 1)) / 2 ** 32);
    rows[i] = rows[j];
    rows[j] = i;
  }
  return rows;
}

/**
 * The output function of the SplitMix64 generator.
 * @param {bigint} state
 */
function mix(state) {
  let z = BigInt.asUintN(64, state);
  z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
  z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
  return z ^ (z >> 31n);
}
