// What a run is given.

/** @import { Fraction } from "./fraction.js" */

/**
 * @typedef {object} Point
 * @property {Fraction[]} x
 * @property {number} y +1 or -1
 * @property {number[]} rough x in floats
 */

/**
 * @typedef {object} Problem
 * @property {Point[]} points
 * @property {(typeof FORMS)[number]} form
 * @property {(typeof ORDERS)[number]} order
 * @property {number[]} chosen the rows that are visited before the order begins
 * @property {bigint} seed
 * @property {Fraction} rate
 * @property {Fraction[]} start the weights and then the bias
 * @property {boolean} intercept
 * @property {number} degree
 * @property {Fraction} gamma
 */

export const FORMS = /** @type {const} */ (["primal", "dual", "poly", "rbf"]);
export const ORDERS = /** @type {const} */ (["cyclic", "first", "random", "shuffle", "permuted"]);

/** @param {Fraction[]} x @param {number} y @returns {Point} */
export function pointAt(x, y) {
  return { x, y, rough: x.map((value) => value.toNumber()) };
}

/**
 * Whether a point is exactly at a place.
 * @param {Point | undefined} point
 * @param {Fraction[]} x
 */
export function isAt(point, x) {
  return Boolean(point?.x.every((value, j) => !value.compare(x[j])));
}

/**
 * The first row that is, or -1.
 * @param {Point[]} points
 * @param {Fraction[]} x
 */
export function rowAt(points, x) {
  return points.findIndex((point) => isAt(point, x));
}
