// The points as CSV, and from CSV or from cells copied out of a spreadsheet.

/** @import { Table } from "./state.js" */
import { Fraction } from "../maths/fraction.js";
import { pointAt } from "../maths/problem.js";
import { embedded } from "../shared/dom.js";
import { catchRefusal, Refusal, short } from "../shared/words.js";
import { classesOf, keyOf, SIGNS } from "./classes.js";
import { LIMITS, typedNumber } from "./state.js";

/** @typedef {{line: number, cells: string[]}} Row */

const DELIMITERS = ["\t", ";", ",", "，", " "];
/** How well a line suits a delimiter, by its number of cells. */
const FITS = [0, 0, 1, 4];
/** @type {string[]} */
const MISSING = embedded("missing");
/** A name that could not be saved as it is follows the number of its class. */
const NUMBERED = ["0: ", "1: "];
const FORMULA = /^\s*[-+=@]/;

/**
 * @param {string} text
 * @param {string[]} [known] the classes of the points that it replaces
 * @returns {Table}
 */
export function readCsv(text, known = SIGNS) {
  // A spreadsheet puts quotes around a cell with several lines.
  const joined = text.replace(/(?<=^|\t)"(?:[^"]|"")*"(?=\t|$)/gm, (cell) =>
    cell.replace(/[\r\n]+/g, " "),
  );
  const lines = joined.split(/\r\n|\r|\n/).map((line, i) => ({ line: i + 1, text: line }));
  const filled = lines.filter((line) => /[^\s,;]/.test(line.text));
  const tooMany = () => new Refusal("error.rows", { most: LIMITS.points });
  if (filled.length > LIMITS.points + 1) throw tooMany();
  const { rows, delimiter } = splitBest(filled);
  for (const { line, cells } of rows) {
    const n = cells.length;
    if (n !== 3)
      throw new Refusal(n > 3 ? "error.wide" : "error.narrow", { line: String(line), n });
  }
  const columns = isHeader(rows) ? rows.splice(0, 1)[0].cells.slice(0, 2) : ["x1", "x2"];
  if (!rows.length) throw new Refusal("error.empty");
  if (rows.length > LIMITS.points) throw tooMany();
  requireClearCommas(rows, delimiter);
  const places = rows.map(({ line, cells }) => onLine(line, () => placeOf(cells)));
  const labels = rows.map(({ cells }) => cells[2]);
  const classes = classesOf(labels, labelsOf(known));
  const points = places.map((x, i) => pointAt(x, keyOf(labels[i]) === keyOf(classes[1]) ? 1 : -1));
  return {
    points,
    columns: columns.map((name) => name.replace(/^'(?=\s*[-+=@])/, "")),
    classes: classes.every((name, k) => name.startsWith(NUMBERED[k]))
      ? classes.map((name, k) => name.slice(NUMBERED[k].length))
      : classes,
    notes: [],
  };
}

/**
 * The names alone, if a spreadsheet leaves them as text and they read back with the same signs.
 * @param {string[]} classes
 */
function labelsOf(classes) {
  const isSafe = (/** @type {string} */ name) =>
    (Fraction.parse(name) || !FORMULA.test(name)) && !MISSING.includes(name.trim());
  const differ = keyOf(classes[0]) !== keyOf(classes[1]);
  const readable =
    differ && classes.every(isSafe) && keyOf(classesOf(classes, SIGNS)[1]) === keyOf(classes[1]);
  return readable ? classes : classes.map((name, k) => NUMBERED[k] + name);
}

/** @param {Table} table */
export function writeCsv({ points, columns, classes }) {
  const labels = labelsOf(classes);
  const names = columns.map((name) => name.replace(FORMULA, "'$&"));
  const header = [...names, ["y", "label", "class"].find((name) => !names.includes(name))];
  const rows = points.map(({ x, y }) => [...x, labels[Number(y > 0)]]);
  return [header, ...rows].map((cells) => `${cells.map(quoted).join()}\n`).join("");
}

/** @param {unknown} cell */
function quoted(cell) {
  const text = String(cell).replace(/[\r\n]+/g, " ");
  return /[",;\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * By the delimiter that most often gives three cells, or else the most cells.
 * @param {{line: number, text: string}[]} lines
 */
function splitBest(lines) {
  const readings = DELIMITERS.map((delimiter) => {
    const rows = lines.map(({ line, text }) => ({ line, cells: split(text, delimiter) }));
    const fit = rows.reduce((total, { cells }) => total + (FITS[cells.length] ?? 2), 0);
    return { rows, delimiter, fit };
  });
  return readings.reduce((best, reading) => (reading.fit > best.fit ? reading : best));
}

/** @param {string} line @param {string} delimiter */
function split(line, delimiter) {
  const cell = new RegExp(
    `${delimiter}(?: *"((?:[^"]|"")*)" *(?=${delimiter}|$)|([^${delimiter}]*))`,
    "g",
  );
  const found = `${delimiter}${delimiter === " " ? line.trim().replace(/\s+/g, " ") : line}`;
  const cells = [...found.matchAll(cell)].map((m) => (m[1]?.replaceAll('""', '"') ?? m[2]).trim());
  while (cells.length > 3 && !cells.at(-1)) cells.pop();
  while (cells.length > 3 && !cells[0] && delimiter === "\t") cells.shift();
  return cells;
}

/** @param {Row[]} rows */
function isHeader([first, ...rest]) {
  if (!first || rest.some(({ cells }) => keyOf(cells[2]) === keyOf(first.cells[2]))) return false;
  return first.cells.slice(0, 2).every((cell) => !Fraction.parse(cell.replace(",", ".")));
}

/**
 * A comma is a decimal mark, unless it could as well mark thousands.
 * @param {Row[]} rows
 * @param {string} delimiter
 */
function requireClearCommas(rows, delimiter) {
  const numbers = rows.flatMap(({ line, cells }) =>
    cells.slice(0, 2).map((text) => ({ line, text })),
  );
  const commas = numbers.filter(({ text }) => text.includes(","));
  const thousands = commas.every(({ text }) => /^[-+−]?[1-9]\d{0,2},\d{3}$/.test(text));
  const mixed = numbers.some(({ text }) => text.includes("."));
  if (commas.length && (mixed || (thousands && delimiter !== ";"))) {
    throw new Refusal("error.comma", { line: String(commas[0].line), text: short(commas[0].text) });
  }
}

/** @param {string[]} cells */
function placeOf(cells) {
  if (cells.some((cell) => MISSING.includes(cell))) throw new Refusal("error.missing");
  return cells.slice(0, 2).map((cell) => typedNumber(cell.replace(",", ".")));
}

/** @template T @param {number} line @param {() => T} read */
function onLine(line, read) {
  return catchRefusal(read, (reason) => {
    throw new Refusal("error.line", { line: String(line), reason });
  });
}
