// Numbers to read. An exact one is shown whole if that is short, and otherwise ends in "…".

import { Fraction, power } from "../maths/fraction.js";
import { h } from "../shared/dom.js";

const LONGEST = { decimal: 8, ratio: 5 };
const DIGITS = 4;
export const MAX_COORDINATES = 6;
const FINE = 10n ** 12n;

/** @param {Fraction} x */
export function shown(x) {
  const text = String(x);
  const longest = text.includes("/") ? LONGEST.ratio : LONGEST.decimal;
  return text.replace("-", "").length <= longest ? text : cut(x, true);
}

/**
 * In brackets if it could be misread in a product.
 * @param {Fraction} x
 */
export function factor(x) {
  const text = shown(x);
  return /[-/e]/.test(text) ? `(${text})` : text;
}

/** @param {Fraction[]} x */
export function vector(x) {
  return `(${x.map(shown).join(", ")})`;
}

/**
 * A long one ends in "…".
 * @param {Fraction[]} x
 */
export function cutVector(x) {
  return x.length <= MAX_COORDINATES ? vector(x) : `(${x.slice(0, 3).map(shown).join(", ")}, …)`;
}

/**
 * So that a line is not broken inside a vector or just after a name.
 * @param {string} text
 */
export function unbroken(text) {
  return text.replace(/(?<=[\d…]),\x20(?=-?\d)|\b[a-z] = /g, (part) =>
    part.replaceAll(" ", "\u00a0"),
  );
}

/**
 * A text that gives every digit when it is pointed at.
 * @param {string} text
 * @param {Fraction[]} numbers
 */
export function withDigits(text, numbers) {
  return h("span", { title: numbers.join(", ") }, text);
}

/**
 * The square root of an exact number.
 * @param {Fraction} square
 */
export function root(square) {
  const { n, d } = square.reduced();
  const near = wholeRoot(n * d);
  if (near * near === n * d) return shown(new Fraction(near, d));
  const digits = cut(new Fraction(wholeRoot(n * d * FINE ** 2n), d * FINE), false);
  return shown(square).includes("…") ? digits : `√${factor(square)} = ${digits}`;
}

/**
 * A float, rounded.
 * @param {number} x
 */
export function rounded(x, digits = DIGITS) {
  const near = Number(x.toPrecision(digits));
  const plain = !near || (1e-3 <= Math.abs(near) && Math.abs(near) < 1e6);
  return plain ? String(near) : near.toExponential().replace("e+", "e");
}

/**
 * A round number, as on an axis.
 * @param {Fraction} x
 */
export function brief(x) {
  return rounded(x.toNumber(), 7);
}

/**
 * The first digits, not rounded.
 * @param {Fraction} x not 0
 * @param {boolean} whole whether x is all of the number, so that it may turn out to have no more
 */
function cut(x, whole) {
  const size = x.abs();
  const guess = String(size.n).length - String(size.d).length;
  const exponent = guess - Number(size.compare(power(10, guess)) < 0);
  const plain = -3 <= exponent && exponent <= 6;
  const [unit, places] = plain ? [0, Math.max(1, DIGITS - 1 - exponent)] : [exponent, DIGITS - 1];
  const scaled = size.times(power(10, places - unit));
  const digits = String(scaled.floor()).padStart(places + 1, "0");
  const text = `${x.sign < 0 ? "-" : ""}${digits.slice(0, -places)}.${digits.slice(-places)}`;
  return `${whole && !(scaled.n % scaled.d) ? Number(text) : `${text}…`}${unit ? `e${unit}` : ""}`;
}

/**
 * Rounded down, by Newton's method from above.
 * @param {bigint} x
 */
function wholeRoot(x) {
  let guess = 1n << BigInt(2 * x.toString(16).length);
  while (guess * guess > x) guess = (guess + x / guess) / 2n;
  return guess;
}
