// Which of two labels is the positive class, by the library's rule.

import { Fraction } from "../maths/fraction.js";
import { Refusal, say, short } from "../shared/words.js";

export const SIGNS = ["-1", "1"];
const NAME_WIDTH = 14;
const PLUS_AND_MINUS = ["正负", "正負", "正反", "阳阴", "陽陰", "+-", "+−", "+–"];

/**
 * The same for labels that differ only in how they were typed.
 * @param {string} label
 */
export function keyOf(label) {
  const text = label.normalize("NFKC").trim().toLowerCase().replace(/\s+/g, " ");
  const number = Fraction.parse(text.replace(/^([-+−]?\d+),(\d{1,2})$/, "$1.$2"));
  return number ? String(number) : text.replace(/(?<=.) ?\.$/, "");
}

/**
 * The negative and the positive class.
 * @param {string[]} labels
 * @param {string[]} known those in use
 */
export function classesOf(labels, known) {
  const spellings = new Map(labels.map((label) => [keyOf(label), label]));
  const keys = [...spellings.keys()];
  if (keys.length > 2) {
    const shown = [...spellings.values()].slice(0, 4).map((label) => short(label, 12));
    throw new Refusal("error.classes", { n: keys.length, labels: shown.join(", ") });
  }
  const same = [known, SIGNS, ["0", "1"]].find((pair) =>
    keys.every((key) => pair.map(keyOf).includes(key)),
  );
  if (same) return same;
  if (keys.length < 2) throw new Refusal("error.lone", { label: short(labels[0]) });
  const [first, last] = keys.sort(inOrder);
  const pair = saysPositive(first, last) ? [last, first] : [first, last];
  return pair.map((key) => spellings.get(key) ?? key);
}

/**
 * A class with its sign, unless the labels are the signs.
 * @param {string[]} classes
 * @param {number} y
 */
export function className(classes, y) {
  const sign = y > 0 ? "+1" : "−1";
  if (areSigns(classes)) return sign;
  let width = NAME_WIDTH;
  const isCut = (/** @type {string} */ name) => short(name, width) !== short(name, Infinity);
  while (short(classes[0], width) === short(classes[1], width) && classes.some(isCut)) width *= 2;
  const [own, other] = y > 0 ? [classes[1], classes[0]] : classes;
  const name =
    own === `not ${other}` ? say("class.not", { name: short(other, width) }) : short(own, width);
  return say("class.named", { name, sign });
}

/**
 * With the other one positive.
 * @param {string[]} classes
 */
export function swapped(classes) {
  return areSigns(classes) ? classes : [classes[1], classes[0]];
}

/** @param {string[]} classes */
function areSigns(classes) {
  return classes.every((label, k) => keyOf(label) === SIGNS[k]);
}

/** @param {string} a @param {string} b */
function inOrder(a, b) {
  const [x, y] = [Fraction.parse(a), Fraction.parse(b)];
  return x && y ? x.compare(y) : Number(a > b) - Number(a < b);
}

/**
 * Whether two labels differ only in a sign, and the first has the plus.
 * @param {string} one
 * @param {string} other
 */
function saysPositive(one, other) {
  if (one.length !== other.length) return [`-${one}`, `−${one}`, `${one}-`].includes(other);
  const differences = one.split("").flatMap((c, i) => (c === other[i] ? [] : [c + other[i]]));
  return differences.length === 1 && PLUS_AND_MINUS.includes(differences[0]);
}
