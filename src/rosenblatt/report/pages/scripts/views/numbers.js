// Numbers to read. An exact one is shown whole if that is short, and otherwise ends in "…".

import { Fraction, ZERO } from "../maths/fraction.js";
import { h } from "../shared/dom.js";

const LONGEST = { decimal: 8, ratio: 5 };
const DIGITS = 4;

/** @param {Fraction} x */
export function shown(x) {
  const text = String(x);
  const longest = text.includes("/") ? LONGEST.ratio : LONGEST.decimal;
  return text.replace("-", "").length <= longest ? text : cut(x.toNumber(), x);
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
  const [top, bottom] = [n, d].map((x) => Math.round(Math.sqrt(Number(x))));
  const whole = Number.isSafeInteger(top) && Number.isSafeInteger(bottom);
  if (whole && BigInt(top) ** 2n === n && BigInt(bottom) ** 2n === d) {
    return shown(new Fraction(BigInt(top), BigInt(bottom)));
  }
  const digits = cut(square.root());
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
 * @param {number} x
 * @param {Fraction} [exact] which may turn out to have no more
 */
function cut(x, exact) {
  const sign = x < 0 || exact?.sign === -1 ? "-" : "";
  const size = Math.abs(x);
  if (!size || size === Infinity) return `${sign}${size ? "∞" : "0.000"}…`;
  const [digits, exponent] = size.toExponential(14).split("e");
  const power = Number(exponent);
  if (-3 <= power && power <= 6) {
    const length = Math.max(DIGITS + 1 - Math.min(0, power), power + 3);
    return `${sign}${size.toFixed(14 - power).slice(0, length)}…`;
  }
  const kept = sign + digits.slice(0, DIGITS + 1);
  const whole = exact && !exact.compare(Fraction.parse(`${kept}e${power}`) ?? ZERO);
  return `${whole ? Number(kept) : `${kept}…`}e${power}`;
}
