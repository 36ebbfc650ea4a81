// Exact numbers over BigInt. They are reduced only when written, which keeps sums quick.

export class Fraction {
  /** @param {bigint} n @param {bigint} d above 0 */
  constructor(n, d = 1n) {
    this.n = n;
    this.d = d;
  }

  /**
   * A float's own binary value.
   * @param {number} x finite
   */
  static of(x) {
    let bits = 0;
    for (; !Number.isInteger(x); bits += 16) x *= 65536;
    return new Fraction(BigInt(x), 1n << BigInt(bits));
  }

  /**
   * A decimal or a ratio as typed, or null if it is neither.
   * @param {string} typed
   */
  static parse(typed) {
    const text = typed.normalize("NFKC").trim().replaceAll("−", "-");
    const ratio = /^([-+]?\d{1,400})\/([1-9]\d{0,399})$/.exec(text);
    if (ratio) return new Fraction(BigInt(ratio[1]), BigInt(ratio[2]));
    const decimal = /^([-+]?)(?=\.?\d)(\d{0,400})(?:\.(\d{0,400}))?(?:e([-+]?\d{1,3}))?$/i.exec(
      text,
    );
    if (!decimal) return null;
    const [, sign, whole, part = "", exponent = "0"] = decimal;
    const digits = new Fraction(BigInt(sign + whole + part));
    return digits.times(power(10, Number(exponent) - part.length));
  }

  get sign() {
    return Number(this.n > 0n) - Number(this.n < 0n);
  }

  /** @param {Fraction} other */
  plus(other) {
    if (this.d === other.d) return new Fraction(this.n + other.n, this.d);
    const d = lcm(this.d, other.d);
    return new Fraction(this.n * (d / this.d) + other.n * (d / other.d), d);
  }

  /** @param {Fraction} other */
  minus(other) {
    return this.plus(other.signed(-1));
  }

  /** @param {Fraction} other */
  times(other) {
    return new Fraction(this.n * other.n, this.d * other.d);
  }

  /** @param {Fraction} other not 0 */
  over(other) {
    return this.times(new Fraction(other.d, magnitude(other.n)).signed(other.sign));
  }

  /**
   * This number times a sign.
   * @param {number} sign
   */
  signed(sign) {
    return sign < 0 ? new Fraction(-this.n, this.d) : this;
  }

  abs() {
    return this.signed(this.sign);
  }

  /**
   * Negative, 0 or positive, as for sorting.
   * @param {Fraction} other
   */
  compare(other) {
    return Number(this.n * other.d - other.n * this.d);
  }

  floor() {
    return this.n / this.d - BigInt(this.n % this.d < 0n);
  }

  /**
   * The nearest multiple of a step.
   * @param {Fraction} step
   */
  roundedTo(step) {
    return new Fraction(this.over(step).plus(HALF).floor()).times(step);
  }

  reduced() {
    const common = gcd(magnitude(this.n), this.d);
    return new Fraction(this.n / common, this.d / common);
  }

  toNumber() {
    const n = Number(this.n);
    const d = Number(this.d);
    if (Number.isFinite(n) && Number.isFinite(d)) return n / d;
    const [top, bottom] = [this.n, this.d].map((x) => Math.max(0, 4 * x.toString(16).length - 80));
    const half = 2 ** ((top - bottom) / 2);
    return (Number(this.n >> BigInt(top)) / Number(this.d >> BigInt(bottom))) * half * half;
  }

  /** The square root as a float, also where the square is outside the range of floats. */
  root() {
    const half = 2 * (this.n.toString(16).length - this.d.toString(16).length);
    return Math.sqrt(this.times(power(4, -half)).toNumber()) * 2 ** half;
  }

  /** All of the number, as a decimal if it is one. */
  toString() {
    const { n, d } = this.reduced();
    if (DECIMAL % d) return `${n}/${d}`;
    const digits = String((magnitude(n) * DECIMAL) / d).padStart(PLACES + 1, "0");
    const part = digits.slice(-PLACES).replace(/0+$/, "");
    return `${n < 0n ? "-" : ""}${digits.slice(0, -PLACES)}${part && "."}${part}`;
  }

  toJSON() {
    return this.toString();
  }
}

const PLACES = 60;
const DECIMAL = 10n ** BigInt(PLACES);

export const ZERO = new Fraction(0n);
export const HALF = new Fraction(1n, 2n);
export const ONE = new Fraction(1n);

/** @param {number} base @param {number} exponent both whole */
export function power(base, exponent) {
  const size = BigInt(base) ** BigInt(Math.abs(exponent));
  return exponent < 0 ? new Fraction(1n, size) : new Fraction(size);
}

/** @param {Fraction[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, x) => total.plus(x), ZERO);
}

/** @param {Fraction[]} u @param {Fraction[]} v */
export function dot(u, v) {
  return sum(u.map((x, j) => x.times(v[j])));
}

/** @param {bigint} a @param {bigint} b */
export function lcm(a, b) {
  return a % b ? (a / gcd(a, b)) * b : a;
}

/** @param {bigint} a @param {bigint} b */
function gcd(a, b) {
  while (b) {
    const rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/** @param {bigint} x */
function magnitude(x) {
  return x < 0n ? -x : x;
}
