// The perceptron: score a row, and if it is wrong, add it. A run goes only as far as is asked.

/** @import { Classifier } from "./classifiers.js" */
/** @import { Problem } from "./problem.js" */
import { firstClassifier } from "./classifiers.js";
import { Fraction, ZERO } from "./fraction.js";
import { isRandom, restarts, rowsOfPass } from "./orders.js";

export const MAX_UPDATES = 20000;

/**
 * The state after an update, or the start.
 * @typedef {object} Step
 * @property {Classifier} classifier
 * @property {number} row the row of that update, or -1
 * @property {number} visit how many visits came before it
 * @property {number} errors
 * @property {number} loss
 */

export class Run {
  /**
   * Step k is the state after k updates.
   * @type {Step[]}
   */
  steps = [];
  /** @type {"converged" | "cycle" | "limit" | null} */
  ending = null;
  /** In a cycle, the earlier step that the last one repeats. */
  repeats = -1;
  #visits = 0;
  /** @type {Map<string, number[]>} */
  #seen = new Map();
  #updates = this.#learn();

  /** @param {Problem} problem */
  constructor(problem) {
    this.problem = problem;
    this.#record(firstClassifier(problem), -1);
  }

  /** The last step of which it is known whether another follows. */
  get known() {
    return Math.max(0, this.steps.length - (this.ending ? 1 : 2));
  }

  /**
   * Work on until step k is known or time is up.
   * @param {number} k
   * @param {number} milliseconds
   */
  reach(k, milliseconds) {
    const deadline = performance.now() + milliseconds;
    while (!this.ending && this.steps.length < k + 2) {
      this.ending = this.#updates.next().value ?? null;
      if (performance.now() > deadline) break;
    }
    return this.ending !== null || this.steps.length >= k + 2;
  }

  /**
   * The rate times the updates on each row, up to step k.
   * @param {number} k
   */
  alpha(k) {
    return this.#tally(k, () => 1).map((count) => this.problem.rate.times(Fraction.of(count)));
  }

  /**
   * The earliest step with the fewest errors, up to step k.
   * @param {number} k
   */
  pocket(k) {
    let best = 0;
    for (let j = 1; j <= k; j++) if (this.steps[j].errors < this.steps[best].errors) best = j;
    return best;
  }

  /**
   * The first step that had the state of step k, or -1 if that is new.
   * @param {number} k
   */
  earlierLike(k) {
    const { classifier } = this.steps[k];
    return this.steps.slice(0, k).findIndex((step) => scoreAlike(step.classifier, classifier));
  }

  /**
   * The mean of the states after each visit, up to update k or the end of the run.
   * @param {number} k
   */
  average(k) {
    const visits = this.ending && k === this.known ? this.#visits : this.steps[k].visit + 1;
    return this.#tally(k, (step) => visits - step.visit).reduce(
      (mean, lasted, i) => (lasted ? this.#updated(mean, i, ratio(lasted, visits)) : mean),
      this.steps[0].classifier,
    );
  }

  /**
   * Pauses after each update.
   * @returns {Generator<undefined, Run["ending"]>}
   */
  *#learn() {
    const { chosen, order } = this.problem;
    yield* this.#sweep(chosen, false);
    for (let pass = 0; ; pass++) {
      if (!isRandom(order) && this.#hasReturned()) return "cycle";
      const before = this.steps.length;
      yield* this.#sweep(rowsOfPass(this.problem, pass), restarts(order));
      if (this.#isSpent()) return "limit";
      if (this.steps.length === before) return "converged";
    }
  }

  /** @param {number[]} rows @param {boolean} untilUpdate */
  *#sweep(rows, untilUpdate) {
    for (let t = 0; t < rows.length && !this.#isSpent(); t++) {
      const { classifier } = this.#last;
      const mistake = nextMistake(classifier, rows, t);
      this.#visits += mistake - t;
      t = mistake;
      if (t === rows.length) return;
      this.#record(this.#updated(classifier, rows[t]), rows[t]);
      this.#visits++;
      yield;
      if (untilUpdate) return;
    }
  }

  /**
   * w ← w + η·y·x and b ← b + η·y.
   * @param {Classifier} classifier
   * @param {number} i
   * @param {Fraction} [share]
   */
  #updated(classifier, i, share) {
    const { points, rate, intercept } = this.problem;
    const step = (share ? rate.times(share) : rate).signed(points[i].y);
    return classifier.added(i, step, classifier.b.plus(intercept ? step : ZERO));
  }

  /** @param {Classifier} classifier @param {number} row */
  #record(classifier, row) {
    this.steps.push({ classifier, row, visit: this.#visits, ...faultsOf(classifier) });
  }

  get #last() {
    return this.steps[this.steps.length - 1];
  }

  #isSpent() {
    return this.steps.length > MAX_UPDATES && this.#last.errors > 0;
  }

  #hasReturned() {
    const { classifier, errors } = this.#last;
    if (!errors) return false;
    const n = classifier.points.length;
    const key = [0, n >> 1, n - 1].map((i) => fingerprint(classifier.score(i))).join();
    const earlier = this.#seen.get(key) ?? [];
    this.repeats = earlier.find((k) => scoreAlike(this.steps[k].classifier, classifier)) ?? -1;
    this.#seen.set(key, [...earlier, this.steps.length - 1]);
    return this.repeats >= 0;
  }

  /**
   * For each row, a sum over its updates.
   * @param {number} k
   * @param {(step: Step) => number} amount
   */
  #tally(k, amount) {
    const totals = this.problem.points.map(() => 0);
    for (let j = 1; j <= k; j++) totals[this.steps[j].row] += amount(this.steps[j]);
    return totals;
  }
}

/**
 * y·score, which is at most 0 for a mistake.
 * @param {Classifier} classifier
 * @param {number} i
 */
export function marginOf(classifier, i) {
  return classifier.points[i].y * classifier.estimate(i);
}

/**
 * Its place among these rows, or their number.
 * @param {Classifier} classifier
 * @param {number[]} rows
 * @param {number} from
 */
function nextMistake(classifier, rows, from) {
  let t = from;
  while (t < rows.length && marginOf(classifier, rows[t]) > 0) t++;
  return t;
}

/**
 * The number of mistakes, and the loss -Σ y·score over them.
 * @param {Classifier} classifier
 */
export function faultsOf(classifier) {
  let errors = 0;
  let loss = 0;
  for (let i = 0; i < classifier.points.length; i++) {
    const margin = marginOf(classifier, i);
    if (margin > 0) continue;
    errors++;
    loss -= margin;
  }
  return { errors, loss };
}

/**
 * Updates that change no row's score cancel out, so equal scores are an equal state.
 * @param {Classifier} one
 * @param {Classifier} other
 */
export function scoreAlike(one, other) {
  return one.points.every((_, i) => !one.score(i).compare(other.score(i)));
}

/** @param {number} n @param {number} d */
function ratio(n, d) {
  return new Fraction(BigInt(n), BigInt(d));
}

/**
 * The same for equal numbers, and quicker to find than lowest terms.
 * @param {Fraction} x
 */
function fingerprint({ n, d }) {
  return ((n << 256n) / d) % 4294967291n;
}
