// What the dual form takes as the product of two points.

/** @import { Point, Problem } from "./problem.js" */
import { dot, Fraction, ONE } from "./fraction.js";

/**
 * @typedef {object} Kernel
 * @property {(p: Point, q: Point) => Fraction} exact
 * @property {(u: number[], v: number[]) => number} rough
 * @property {(u: number[], v: number[]) => number} size what `rough` is rounded in proportion to
 */

/** @typedef {ReturnType<typeof gramOf>} Gram */

/**
 * The kernel, and each line of its matrix in floats, worked out once.
 * @param {Problem} problem
 */
export function gramOf(problem) {
  const [kernel, places] = [kernelOf(problem), problem.points.map(({ rough }) => rough)];
  /** @type {{products: number[], sizes: number[]}[]} */
  const lines = [];
  const line = (/** @type {number} */ i) => {
    lines[i] ??= {
      products: places.map((x) => kernel.rough(places[i], x)),
      sizes: places.map((x) => kernel.size(places[i], x)),
    };
    return lines[i];
  };
  return { ...kernel, line };
}

/**
 * The linear forms have the polynomial kernel of degree 1, without its constant.
 * @param {Problem} problem
 */
export function kernelOf({ form, gamma, degree }) {
  if (form === "rbf") return gaussian(gamma.toNumber());
  return form === "poly" ? polynomial(gamma, ONE, degree) : polynomial(ONE, Fraction.of(0), 1);
}

/** @param {Fraction} gamma @param {Fraction} constant @param {number} degree @returns {Kernel} */
function polynomial(gamma, constant, degree) {
  const [g, c] = [gamma.toNumber(), constant.toNumber()];
  return {
    exact(p, q) {
      const { n, d } = gamma.times(dot(p.x, q.x)).plus(constant);
      return new Fraction(n ** BigInt(degree), d ** BigInt(degree));
    },
    rough: (u, v) => raised(g * (u[0] * v[0] + u[1] * v[1]) + c, degree),
    size: (u, v) => raised(g * (Math.abs(u[0] * v[0]) + Math.abs(u[1] * v[1])) + c, degree),
  };
}

/**
 * No fraction is an exponential, so its floats stand as its values.
 * @param {number} gamma
 * @returns {Kernel}
 */
function gaussian(gamma) {
  /** @type {Kernel["rough"]} */
  const rough = (u, v) => Math.exp(-gamma * (raised(u[0] - v[0], 2) + raised(u[1] - v[1], 2)));
  return { exact: (p, q) => Fraction.of(rough(p.rough, q.rough)), rough, size: rough };
}

/**
 * Several times as quick as `**`.
 * @param {number} x
 * @param {number} degree
 */
function raised(x, degree) {
  let product = x;
  for (let i = 1; i < degree; i++) product *= x;
  return product;
}
