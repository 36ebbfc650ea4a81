// The state of a perceptron. Floats propose each score, and fractions decide any that is near 0.

/** @import { Fraction } from "./fraction.js" */
/** @import { Gram } from "./kernels.js" */
/** @import { Point, Problem } from "./problem.js" */
import { dot, sum, ZERO } from "./fraction.js";
import { gramOf } from "./kernels.js";

/** @typedef {Linear | KernelSum} Classifier */

// Far above the rounding of a sum of some hundred terms, relative to their size, and any underflow.
const DOUBT = 1e-9;
const TINY = 1e-250;

/** w·x + b. In fractions the dual form makes the same updates, so this serves it too. */
export class Linear {
  /** @param {Point[]} points @param {Fraction[]} w @param {Fraction} b */
  constructor(points, w, b) {
    this.points = points;
    this.w = w;
    this.b = b;
    this.rough = [w[0].toNumber(), w[1].toNumber(), b.toNumber()];
  }

  /**
   * With `step` times row i added to w.
   * @param {number} i
   * @param {Fraction} step
   * @param {Fraction} b
   */
  added(i, step, b) {
    const w = this.w.map((weight, j) => weight.plus(step.times(this.points[i].x[j])));
    return new Linear(this.points, w, b);
  }

  /** @param {number} i */
  score(i) {
    return dot(this.w, this.points[i].x).plus(this.b);
  }

  /**
   * A float with the sign of the exact score.
   * @param {number} i
   */
  estimate(i) {
    const x = this.points[i].rough;
    const first = this.rough[0] * x[0];
    const second = this.rough[1] * x[1];
    const size = Math.abs(first) + Math.abs(second) + Math.abs(this.rough[2]);
    return settled(this, i, first + second + this.rough[2], size);
  }
}

/**
 * @typedef {object} Term
 * @property {number} row
 * @property {Fraction} weight α·y
 * @property {number} rough the weight as a float
 * @property {number[]} products the row's line of the Gram matrix
 * @property {number[]} sizes
 */

/** Σ αⱼ·yⱼ·K(xⱼ, x) + b. */
export class KernelSum {
  /** @param {Point[]} points @param {Gram} kernel @param {Term[]} terms @param {Fraction} b */
  constructor(points, kernel, terms, b) {
    this.points = points;
    this.kernel = kernel;
    this.terms = terms;
    this.b = b;
    this.bias = b.toNumber();
  }

  /**
   * With `step` added to αᵢ·yᵢ.
   * @param {number} i
   * @param {Fraction} step
   * @param {Fraction} b
   */
  added(i, step, b) {
    const { points, kernel } = this;
    const old = this.terms.find((term) => term.row === i);
    const weight = step.plus(old?.weight ?? ZERO);
    const { products, sizes } = kernel.line(i);
    const terms = this.terms.filter((term) => term !== old);
    terms.push({ row: i, weight, rough: weight.toNumber(), products, sizes });
    return new KernelSum(points, kernel, terms, b);
  }

  /** @param {number} i */
  score(i) {
    const { points, kernel, terms } = this;
    const parts = terms.map(({ row, weight }) =>
      weight.times(kernel.exact(points[row], points[i])),
    );
    return sum(parts).plus(this.b);
  }

  /**
   * A float with the sign of the exact score.
   * @param {number} i
   */
  estimate(i) {
    let score = this.bias;
    let size = Math.abs(score);
    for (const { rough, products, sizes } of this.terms) {
      score += rough * products[i];
      size += Math.abs(rough) * sizes[i];
    }
    return settled(this, i, score, size);
  }

  /**
   * The score of any place, to draw.
   * @param {number[]} x
   */
  roughly(x) {
    let score = this.bias;
    for (const { row, rough } of this.terms) {
      score += rough * this.kernel.rough(this.points[row].rough, x);
    }
    return score;
  }
}

/** @param {Problem} problem @returns {Classifier} */
export function firstClassifier(problem) {
  const { points, form } = problem;
  if (form === "poly" || form === "rbf") return new KernelSum(points, gramOf(problem), [], ZERO);
  const [w1, w2, b] = startOf(problem);
  return new Linear(points, [w1, w2], b);
}

/**
 * The dual form starts from α = 0.
 * @param {Problem} problem
 */
export function startOf({ form, start, intercept }) {
  return start.map((x, j) => (form === "primal" && (intercept || j < 2) ? x : ZERO));
}

/** @param {Classifier} classifier @param {number} i @param {number} score @param {number} size */
function settled(classifier, i, score, size) {
  if (Math.abs(score) > DOUBT * size + TINY) return score;
  const exact = classifier.score(i);
  return exact.toNumber() || exact.sign * Number.MIN_VALUE;
}
