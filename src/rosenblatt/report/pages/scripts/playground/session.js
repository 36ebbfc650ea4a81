// The state, what follows from it, and the changes that can be undone.

/** @import { Classifier } from "../maths/classifiers.js" */
/** @import { Fraction } from "../maths/fraction.js" */
/** @import { Point } from "../maths/problem.js" */
/** @import { State } from "./state.js" */
import { pointAt, rowAt } from "../maths/problem.js";
import { MAX_UPDATES, marginOf, Run, scoreAlike } from "../maths/run.js";
import { Theorems } from "../maths/theorems.js";
import { catchRefusal, Refusal, say, speak } from "../shared/words.js";
import { stateText } from "../views/arithmetic.js";
import { shown } from "../views/numbers.js";
import { swapped } from "./classes.js";
import { LIMITS, withinLimit } from "./state.js";

/** @typedef {{name: "last" | "pocket" | "average", classifier: Classifier}} Kept */

/** A long run is worked out over several frames, for so many milliseconds in each. */
const BUDGET = { dragging: 2.5, otherwise: 12 };
const MANY_POINTS = 30;
const MAX_UNDO = 200;
const PROBLEM = /** @type {const} */ ([
  "points",
  "form",
  "order",
  "chosen",
  "seed",
  "rate",
  "start",
  "intercept",
  "degree",
  "gamma",
]);

export class Session {
  /** The furthest step that has been shown of this run. */
  reached = 0;
  /** Whether the run has yet to catch up with the step that is wanted. */
  busy = false;
  /** The row under the pointer or the cursor, or -1. */
  selected = -1;
  /**
   * Where the keyboard points.
   * @type {Fraction[] | null}
   */
  cursor = null;
  message = "";
  /** Whether a point is being dragged, so that speed comes before detail. */
  dragging = false;
  /**
   * The last weights, and the pocket and the average if they are wanted.
   * @type {Kept[]}
   */
  kept = [];
  /**
   * What each edit replaced, so that undo leaves the rest as it is.
   * @type {Partial<State>[]}
   */
  past = [];
  /** @type {Partial<State>[]} */
  future = [];
  #frame = 0;

  /** @param {State} state @param {() => void} draw */
  constructor(state, draw) {
    this.state = state;
    this.draw = draw;
    this.run = new Run(state);
    this.theorems = new Theorems(state.points, state.intercept);
  }

  get position() {
    return Math.min(this.state.step, this.run.known);
  }

  /** Whether only the student moves the run on, and the points stay as they are. */
  get locked() {
    return this.state.practice;
  }

  get ended() {
    return this.run.ending !== null && this.position === this.run.known;
  }

  /** Whether so many points are in the drag that their labels and the panel must wait. */
  get hurried() {
    return this.dragging && this.state.points.length > MANY_POINTS;
  }

  get step() {
    return this.run.steps[this.position];
  }

  /**
   * A change that undo passes over.
   * @param {Partial<State>} changes
   */
  show(changes, message = "") {
    this.#take(changes, message);
    this.refresh();
  }

  /** @param {Partial<State>} changes @param {string} message */
  #take(changes, message) {
    const state = { ...this.state, ...changes };
    if (state.points !== this.state.points || state.intercept !== this.state.intercept) {
      this.theorems = new Theorems(state.points, state.intercept);
    }
    if (PROBLEM.some((key) => state[key] !== this.state[key])) {
      this.run = new Run(state);
      this.reached = 0;
      this.busy = true;
    }
    if (this.selected >= state.points.length) this.selected = -1;
    speak(state.lang, state.fromOne);
    this.state = state;
    this.message = message;
  }

  /** @param {Partial<State>} changes */
  edit(changes, message = "") {
    if (this.locked && !("step" in changes) && PROBLEM.some((key) => key in changes)) {
      const chosen = this.#workThatHolds({ ...this.state, ...changes });
      if (chosen.length < this.position) message = say("practice.restarted");
      changes = { ...changes, chosen, step: chosen.length };
    }
    this.past = [...this.past.slice(1 - MAX_UNDO), this.#replacedBy(changes)];
    this.future = [];
    this.show(changes, message);
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  refresh() {
    cancelAnimationFrame(this.#frame);
    this.busy = !this.run.reach(
      this.state.step,
      this.dragging ? BUDGET.dragging : BUDGET.otherwise,
    );
    this.reached = Math.max(this.reached, this.position);
    if (this.busy) this.#refreshSoon();
    else this.kept = this.#keep();
    this.draw();
  }

  /** Once in the next frame, however often the pointer moves before it. */
  #refreshSoon() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.refresh());
  }

  /**
   * Whoever goes to the end stays there, however the run is then changed.
   * @param {number} step
   */
  go(step, message = "") {
    this.show({ step: Math.min(step, MAX_UPDATES) }, message);
    if (this.ended && this.position) this.state = { ...this.state, step: MAX_UPDATES };
  }

  /**
   * Make the next update on this row, if it is a mistake.
   * @param {number} row
   */
  choose(row) {
    const done = this.position;
    this.selected = row;
    this.requireMistake(row);
    const chosen = [...this.run.steps.slice(1, done + 1).map((step) => step.row), row];
    this.edit({ chosen, step: done + 1 });
    this.go(done + 1, say("done.updated", { row, state: stateText(this.run, done + 1) }));
  }

  /** @param {number} row */
  requireMistake(row) {
    const { classifier } = this.step;
    if (this.busy) throw new Refusal("refuse.busy");
    if (marginOf(classifier, row) > 0) {
      const score = classifier.score(row);
      const margin = shown(score.signed(this.state.points[row].y));
      throw new Refusal("refuse.right", { row, score: shown(score), margin });
    }
    if (this.position === MAX_UPDATES) throw new Refusal("refuse.limit", { n: MAX_UPDATES });
  }

  /** @param {Fraction[]} x @param {number} y */
  add(x, y) {
    const { points } = this.state;
    if (points.length >= LIMITS.points) throw new Refusal("refuse.full", { most: LIMITS.points });
    const point = pointAt(x.map(withinLimit), y);
    this.selected = points.length;
    this.edit({ points: [...points, point] }, say("done.added", { row: points.length }));
  }

  /**
   * @param {number} row
   * @param {Fraction[]} x
   * @param {boolean} again whether it continues the last move
   */
  move(row, x, again) {
    const points = this.#replaced(row, pointAt(x.map(withinLimit), this.state.points[row].y));
    if (again) this.#take({ points }, "");
    else this.edit({ points });
    this.#refreshSoon();
  }

  /** @param {number} row */
  relabel(row) {
    const point = this.state.points[row];
    const points = this.#replaced(row, { ...point, y: -point.y });
    this.edit({ points }, say("done.relabelled", { row }));
  }

  /** Make the other class the positive one. */
  swap() {
    const points = this.state.points.map((point) => ({ ...point, y: -point.y }));
    this.edit({ points, classes: swapped(this.state.classes) }, say("done.swapped"));
  }

  /** @param {number} row */
  remove(row) {
    const points = this.state.points.filter((_, i) => i !== row);
    const chosen = this.state.chosen.filter((i) => i !== row).map((i) => i - Number(i > row));
    this.selected = -1;
    this.edit({ points, chosen }, say("done.deleted", { row }));
  }

  /**
   * Do something, and if it is refused, say why.
   * @param {() => void} action
   */
  attempt(action) {
    catchRefusal(action, (error) => this.show({}, error.text));
  }

  /**
   * The student's choices, if they lead through the same states in another problem, or else none.
   * @param {State} state
   */
  #workThatHolds(state) {
    const run = new Run(state);
    run.reach(state.chosen.length, Infinity);
    const holds = state.chosen.every((row, k) => {
      const [old, now] = [this.run.steps[k + 1], run.steps[k + 1]];
      return now?.row === row && scoreAlike(old.classifier, now.classifier);
    });
    return holds && state.points === this.state.points ? state.chosen : [];
  }

  #keep() {
    const { run, position, state } = this;
    /** @type {Kept[]} */
    const kept = [{ name: "last", classifier: this.step.classifier }];
    if (state.pocket)
      kept.push({ name: "pocket", classifier: run.steps[run.pocket(position)].classifier });
    if (state.average) kept.push({ name: "average", classifier: run.average(position) });
    return kept;
  }

  /** @param {number} row @param {Point} point */
  #replaced(row, point) {
    return this.state.points.map((old, i) => (i === row ? point : old));
  }

  /** @param {Partial<State>} changes @returns {Partial<State>} */
  #replacedBy(changes) {
    const keys = /** @type {(keyof State)[]} */ ([...Object.keys(changes), "step"]);
    return Object.fromEntries(keys.map((key) => [key, this.state[key]]));
  }

  /** @param {Partial<State>[]} from @param {Partial<State>[]} to */
  #travel(from, to) {
    const changes = from.pop();
    if (!changes) return;
    to.push(this.#replacedBy(changes));
    this.selected = this.cursor ? rowAt(changes.points ?? this.state.points, this.cursor) : -1;
    this.show(changes);
  }
}
