// All that the playground shows, as one value that is never changed in place.

/** @import { Point, Problem } from "../maths/problem.js" */
import { Fraction, ONE, ZERO } from "../maths/fraction.js";
import { FORMS, ORDERS, pointAt } from "../maths/problem.js";
import { MAX_UPDATES } from "../maths/run.js";
import { embedded } from "../shared/dom.js";
import { FIRST_LANGUAGE, LANGUAGES, Refusal, short } from "../shared/words.js";
import { boxAround, coarsestGrid, GRIDS, MAX_ZOOM } from "../views/viewport.js";

/**
 * @typedef {object} Table
 * @property {Point[]} points
 * @property {string[]} columns
 * @property {string[]} classes the negative and the positive
 * @property {string[]} notes what was left out of the file
 */

/**
 * @typedef {object} Display
 * @property {number} step how many updates to show, where MAX_UPDATES is all
 * @property {Fraction[]} centre
 * @property {Fraction[]} extent the least width and height in view, before any zoom
 * @property {number} zoom how often that is halved
 * @property {(typeof GRIDS)[number]} grid
 * @property {string} lang
 * @property {boolean} fromOne
 * @property {boolean} hulls
 * @property {boolean} pocket
 * @property {boolean} average
 * @property {boolean} practice whether the student makes the updates
 * @property {(typeof PANELS)[number]} panel
 */

/** @typedef {Table & Problem & Display} State */

export const PANELS = /** @type {const} */ (["update", "table", "theorems", "settings", "points"]);
export const MAX_DEGREE = 5;
/** @type {{points: number, digits: number}} */
export const LIMITS = embedded("limits");

/** @type {Partial<Problem>} */
export const PLAIN_RUN = {
  order: "cyclic",
  rate: ONE,
  start: [ZERO, ZERO, ZERO],
  intercept: true,
  degree: 2,
  gamma: ONE,
};

const DEFAULTS = {
  ...PLAIN_RUN,
  form: "primal",
  seed: "0",
  lang: FIRST_LANGUAGE,
  fromOne: false,
  hulls: true,
  pocket: false,
  average: false,
  practice: false,
  panel: "update",
};

/**
 * What changes when other points are loaded.
 * @param {Table} table
 */
export function loaded(table) {
  const box = boxAround(table.points);
  return { ...table, ...box, grid: coarsestGrid(box, table.points), chosen: [], step: 0 };
}

/**
 * A number as typed, within the limit on its digits.
 * @param {string} text
 */
export function typedNumber(text) {
  const x = Fraction.parse(text);
  if (!x) throw new Refusal("error.number", { text: short(text.trim()) });
  return withinLimit(x);
}

/** @param {string} text */
export function typedSeed(text) {
  if (/^\s*\d{1,19}\s*$/.test(text)) return BigInt(text);
  throw new Refusal("error.seed");
}

/** @param {Fraction} x */
export function withinLimit(x) {
  const { n, d } = x.abs().reduced();
  if (String(n > d ? n : d).length <= LIMITS.digits) return x.reduced();
  throw new Refusal("error.digits", { most: LIMITS.digits });
}

/**
 * As plain JSON.
 * @param {State} state
 */
export function written(state) {
  const points = state.points.map(({ x, y }) => [...x, y]);
  return JSON.stringify({ ...state, points, seed: String(state.seed) });
}

/**
 * From a link, or from Python, which leaves out what has a default. Throws if anything is amiss.
 * @param {any} json
 * @returns {State}
 */
export function restored(json) {
  const points = list(json.points, ([x1, x2, y]) =>
    pointAt([number(x1), number(x2)], among(y, [1, -1])),
  );
  whole(points.length, 0, LIMITS.points);
  const [columns, classes] = [json.columns, json.classes].map((names) => list(names, text, 2));
  const notes = [...list(json.warnings ?? [], text), ...list(json.notes, text)];
  const table = { points, columns, classes, notes };
  const given = { ...DEFAULTS, ...loaded(table), ...json };
  const place = (/** @type {unknown} */ x) => present(Fraction.parse(String(x)));
  return {
    ...table,
    form: among(given.form, FORMS),
    order: among(given.order, ORDERS),
    chosen: list(given.chosen, (row) => whole(row, 0, points.length - 1)),
    seed: typedSeed(text(given.seed)),
    rate: positive(number(given.rate)),
    start: list(given.start, number, 3),
    intercept: flag(given.intercept),
    degree: whole(given.degree, 1, MAX_DEGREE),
    gamma: positive(number(given.gamma)),
    step: whole(given.step, 0, MAX_UPDATES),
    centre: list(given.centre, (x) => drawable(place(x), 0), 2),
    extent: list(given.extent, (x) => drawable(positive(place(x)), 1e-150), 2),
    zoom: whole(given.zoom, -MAX_ZOOM, MAX_ZOOM),
    grid: among(given.grid, GRIDS),
    lang: among(given.lang, Object.keys(LANGUAGES)),
    fromOne: flag(given.fromOne),
    hulls: flag(given.hulls),
    pocket: flag(given.pocket),
    average: flag(given.average),
    practice: flag(given.practice),
    panel: among(given.panel, PANELS),
  };
}

/** @template T @param {T | null | false} value @returns {T} */
function present(value) {
  if (value === null || value === false) throw new TypeError("not a state of the playground");
  return value;
}

/** @template T @param {unknown} items @param {(item: any) => T} read @param {number} [length] */
function list(items, read, length) {
  const suits = Array.isArray(items) && items.length === (length ?? items.length);
  return present(suits && items.map((item) => read(item)));
}

/** @template T @param {any} value @param {readonly T[]} choices @returns {T} */
function among(value, choices) {
  present(choices.includes(value));
  return value;
}

/** @param {any} value @param {number} least @param {number} most @returns {number} */
function whole(value, least, most) {
  return present(Number.isInteger(value) && least <= value && value <= most && value);
}

/** @param {unknown} value */
function flag(value) {
  return among(value, [true, false]);
}

/** @param {unknown} value */
function text(value) {
  return present(typeof value === "string" && value);
}

/** @param {unknown} value */
function number(value) {
  return typedNumber(String(value));
}

/** @param {Fraction} x */
function positive(x) {
  return present(x.sign > 0 && x);
}

/** @param {Fraction} x @param {number} least */
function drawable(x, least) {
  const size = x.abs().toNumber();
  return present(least <= size && size < 1e150 && x);
}
