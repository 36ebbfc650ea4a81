// A problem to work by hand, and what each number should become in one of its updates.

/** @import { Linear } from "./classifiers.js" */
/** @import { Point, Problem } from "./problem.js" */
import { Fraction, ONE } from "./fraction.js";
import { pointAt } from "./problem.js";
import { Run } from "./run.js";

/**
 * One number that an update changes: it gains the product of the factors.
 * @typedef {object} Term
 * @property {"w1" | "w2" | "alpha" | "b"} id
 * @property {Fraction} old
 * @property {Fraction[]} factors the rate comes first
 */

/** @typedef {"unchanged" | "sign" | "rate" | "replaced" | "rounded" | "other"} Slip */

const POINTS = 4;
const REACH = 4;
const UPDATES = { fewest: 4, most: 6 };
const TRIES = 500;

/**
 * Different whole points on both sides of a hidden line. If a short search finds some on which
 * the run has a good length, those.
 * @param {Problem} problem
 */
export function freshPoints(problem) {
  let points = separable(problem.intercept);
  for (let tries = 0; tries < TRIES; tries++) {
    const run = new Run({ ...problem, points, order: "cyclic", chosen: [] });
    run.reach(UPDATES.most, Infinity);
    if (run.ending === "converged" && run.known >= UPDATES.fewest) break;
    points = separable(problem.intercept);
  }
  return points;
}

/** @param {boolean} intercept @returns {Point[]} */
function separable(intercept) {
  const draw = () => Math.floor(Math.random() * (2 * REACH + 1)) - REACH;
  const [w1, w2, b] = [draw(), draw(), intercept ? draw() : 0];
  const places = Array.from({ length: POINTS }, () => [draw(), draw()]);
  const signs = places.map(([x1, x2]) => Math.sign(w1 * x1 + w2 * x2 + b));
  const suits = new Set(places.map(String)).size === POINTS && new Set(signs).size === 2;
  if (!suits || signs.includes(0)) return separable(intercept);
  return places.map((x, i) => pointAt(x.map(Fraction.of), signs[i]));
}

/**
 * Those of an update on this row, after k others.
 * @param {Run} run
 * @param {number} k
 * @param {number} row
 * @returns {Term[]}
 */
export function termsOf(run, k, row) {
  const { points, rate, form, intercept } = run.problem;
  const { w, b } = /** @type {Linear} */ (run.steps[k].classifier);
  const { x, y } = points[row];
  const step = [rate, ONE.signed(y)];
  /** @type {Term[]} */
  const terms =
    form === "primal"
      ? [
          { id: "w1", old: w[0], factors: [...step, x[0]] },
          { id: "w2", old: w[1], factors: [...step, x[1]] },
        ]
      : [{ id: "alpha", old: run.alpha(k)[row], factors: [rate] }];
  return intercept ? [...terms, { id: "b", old: b, factors: step }] : terms;
}

/**
 * The usual slip that gives a number, or null if it is right.
 * @param {Fraction} typed
 * @param {Term} term
 * @returns {Slip | null}
 */
export function slipIn(typed, { old, factors }) {
  const change = factors.reduce((product, x) => product.times(x));
  const right = old.plus(change);
  if (!typed.compare(right)) return null;
  /** @type {[Slip, Fraction][]} */
  const usual = [
    ["unchanged", old],
    ["sign", old.minus(change)],
    ["rate", old.plus(change.over(factors[0]))],
    ["replaced", change],
  ];
  const error = typed.minus(right).abs();
  const isRounded = String(right).includes("/") && error.compare(new Fraction(1n, 100n)) < 0;
  return usual.find(([, x]) => !typed.compare(x))?.[0] ?? (isRounded ? "rounded" : "other");
}
