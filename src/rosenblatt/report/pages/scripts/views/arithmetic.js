// One update and one distance, written out with their own numbers.

/** @import { Run } from "../maths/run.js" */
/** @import { Linear } from "../maths/classifiers.js" */
import { dot, Fraction } from "../maths/fraction.js";
import { kernelOf } from "../maths/kernels.js";
import { say } from "../shared/words.js";
import { cutVector, factor, root, shown, vector } from "./numbers.js";

const MAX_TERMS = 3;

/**
 * The test that found mistake k, and what it changed: each a formula and its numbers.
 * @param {Run} run
 * @param {number} k
 */
export function worked(run, k) {
  const { points, rate, intercept, form } = run.problem;
  const { row, classifier: after } = run.steps[k];
  const before = run.steps[k - 1].classifier;
  const y = Fraction.of(points[row].y);
  const step = `${factor(rate)}·${factor(y)}`;
  const { formula, terms, change } = form === "primal" ? primal(run, k, step) : dual(run, k);
  const total = [...terms, ...(intercept ? [factor(before.b)] : [])].join(" + ");
  const lines = [
    [
      `y·(${formula}${intercept ? " + b" : ""})`,
      `${factor(y)}·(${total}) = ${shown(y.times(before.score(row)))} ≤ 0`,
    ],
    change,
  ];
  if (intercept) lines.push(["b ← b + η·y", `${shown(before.b)} + ${step} = ${shown(after.b)}`]);
  return lines;
}

/**
 * |w·x + b| / ‖w‖.
 * @param {Linear} line
 * @param {number} row
 */
export function distance(line, row) {
  const [score, square] = [line.score(row), dot(line.w, line.w)];
  const value = root(score.times(score).over(square)).replace(/.* = /, "");
  return say("distance", { row, work: `|${shown(score)}|/√${factor(square)} = ${value}` });
}

/** @param {Run} run @param {number} k @param {string} step */
function primal({ steps, problem }, k, step) {
  const [before, after] = [k - 1, k].map((j) => /** @type {Linear} */ (steps[j].classifier).w);
  const { x } = problem.points[steps[k].row];
  return {
    formula: "w·x",
    terms: before.map((weight, j) => `${factor(weight)}·${factor(x[j])}`),
    change: ["w ← w + η·y·x", `${vector(before)} + ${step}·${vector(x)} = ${vector(after)}`],
  };
}

/** @param {Run} run @param {number} k */
function dual(run, k) {
  const { points, rate } = run.problem;
  const [i, alpha, kernel] = [run.steps[k].row, run.alpha(k - 1), kernelOf(run.problem)];
  const terms = writtenTerms(alpha, (j) =>
    [alpha[j], Fraction.of(points[j].y), kernel.exact(points[j], points[i])].map(factor).join("·"),
  );
  return {
    formula: "Σ αⱼ·yⱼ·Gⱼᵢ",
    terms: terms.length ? terms : ["0"],
    change: [
      say("work.alpha", { row: i }),
      `${shown(alpha[i])} + ${shown(rate)} = ${shown(alpha[i].plus(rate))}`,
    ],
  };
}

/**
 * The state after k updates, in the numbers that its form keeps.
 * @param {Run} run
 * @param {number} k
 */
export function stateText(run, k) {
  const { classifier } = run.steps[k];
  const { form, intercept } = run.problem;
  const bias = intercept ? `, b = ${shown(classifier.b)}` : "";
  if (form !== "primal") return `α = ${cutVector(run.alpha(k))}${bias}`;
  return `w = ${vector(/** @type {Linear} */ (classifier).w)}${bias}`;
}

/**
 * w from α, in the dual form.
 * @param {Run} run
 * @param {number} k
 */
export function recovered(run, k) {
  const { points } = run.problem;
  const alpha = run.alpha(k);
  const terms = writtenTerms(alpha, (j) =>
    [factor(alpha[j]), factor(Fraction.of(points[j].y)), vector(points[j].x)].join("·"),
  );
  const { w } = /** @type {Linear} */ (run.steps[k].classifier);
  return `w = Σ αᵢ·yᵢ·xᵢ = ${terms.length ? `${terms.join(" + ")} = ` : ""}${vector(w)}`;
}

/**
 * Those of the first few rows whose α is not 0.
 * @param {Fraction[]} alpha
 * @param {(row: number) => string} term
 */
function writtenTerms(alpha, term) {
  const used = [...alpha.keys()].filter((j) => alpha[j].sign);
  if (used.length <= MAX_TERMS) return used.map(term);
  return [...used.slice(0, MAX_TERMS - 1).map(term), "…"];
}
