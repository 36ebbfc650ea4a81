// The convex-hull theorem and Novikoff's, decided exactly for some points.

/** @import { Point, Problem } from "./problem.js" */
import { Linear, startOf } from "./classifiers.js";
import { dot, Fraction, HALF, lcm, sum, ZERO } from "./fraction.js";
import { hull } from "./hull.js";
import { nearestPoint, product } from "./nearest.js";

/**
 * A point of a hull, as a mean of rows.
 * @typedef {{shares: Map<number, Fraction>, x: Fraction[]}} Mean
 */

/**
 * @typedef {object} Verdict
 * @property {Mean[]} closest the nearest points of the positive hull and the negative one; or with
 *   no bias, the point of the hull of y·x that is nearest to the origin
 * @property {Linear | null} widest null if no line separates the classes
 * @property {Fraction} marginSquared
 */

/**
 * @typedef {object} Novikoff
 * @property {number} radius R
 * @property {number} gamma γ
 * @property {number[]} best the unit vector ŵ_opt
 * @property {(line: Linear) => number} along ŵ·ŵ_opt, with nothing lost to cancellation
 * @property {bigint} bound no run makes more updates
 */

export class Theorems {
  /** @param {Point[]} points @param {boolean} intercept */
  constructor(points, intercept) {
    this.points = points;
    this.intercept = intercept;
    /** Times this, every number is whole. */
    this.scale = points.reduce((scale, { x }) => lcm(lcm(scale, x[0].d), x[1].d), 1n);
    /** y·x for each row. */
    this.signed = points.map(({ x, y }) => x.map(({ n, d }) => BigInt(y) * n * (this.scale / d)));
    const rows = [...points.keys()];
    /** The corners of the positive hull and the negative one. */
    this.hulls = [1, -1].map((y) =>
      hull(
        this.signed,
        rows.filter((i) => points[i].y === y),
      ),
    );
    const groups = intercept ? this.hulls : [this.hulls.flat()];
    /** null while there is nothing to separate. */
    this.verdict = groups.every((group) => group.length) ? this.#decide(groups) : null;
  }

  /** The corners of the hull of all the points y·x. */
  signedHull() {
    return hull(this.signed, this.hulls.flat());
  }

  /**
   * null if there is no bound.
   * @param {Problem} problem
   * @returns {Novikoff | null}
   */
  novikoff(problem) {
    const { points, scale, signed, intercept } = this;
    const rows = this.hulls.flat();
    if (!rows.length) return null;
    const extended = signed.map((z, i) => [...z, intercept ? BigInt(points[i].y) * scale : 0n]);
    const { vector, total } = nearestPoint(extended, [rows]);
    const nearest = vector.map((x) => new Fraction(x, total * scale));
    const gammaSquared = dot(nearest, nearest);
    if (!gammaSquared.sign) return null;
    const longest = rows
      .map((i) => product(extended[i], extended[i]))
      .reduce((a, b) => (a > b ? a : b));
    const radiusSquared = new Fraction(longest, scale * scale);
    const [radius, gamma] = [radiusSquared.root(), gammaSquared.root()];
    // Another start may cost 2‖start‖/(ηγ) more, which is rounded up to stay a bound.
    const start = startOf(problem);
    const detour = dot(start, start).over(gammaSquared).root() * (2 + 1e-12);
    const bound = radiusSquared.over(gammaSquared).plus(Fraction.of(detour).over(problem.rate));
    const best = nearest.map((x) => x.toNumber() / gamma);
    const along = (/** @type {Linear} */ { w, b }) =>
      dot([...w, b], nearest)
        .over(Fraction.of(gamma))
        .toNumber();
    return { radius, gamma, best, along, bound: bound.floor() };
  }

  /** @param {number[][]} groups @returns {Verdict} */
  #decide(groups) {
    const { corners, weights, total, vector } = nearestPoint(this.signed, groups);
    const closest = groups.map((_, g) => {
      /** @type {Mean["shares"]} */
      const shares = new Map();
      corners.forEach(({ rows }, k) => {
        shares.set(rows[g], new Fraction(weights[k], total).plus(shares.get(rows[g]) ?? ZERO));
      });
      return { shares, x: [0, 1].map((j) => this.#mean(shares, j)) };
    });
    const w = vector.map((x) => new Fraction(x, total * this.scale));
    if (w.every((x) => !x.sign)) return { closest, widest: null, marginSquared: ZERO };
    const [p, q] = closest.map(({ x }) => x);
    const b = q ? dot(q, q).minus(dot(p, p)).times(HALF) : ZERO;
    const marginSquared = dot(w, w).over(Fraction.of(groups.length ** 2));
    return { closest, widest: new Linear(this.points, w, b), marginSquared };
  }

  /** @param {Mean["shares"]} shares @param {number} j */
  #mean(shares, j) {
    const parts = [...shares].map(([i, share]) => {
      const { x, y } = this.points[i];
      return share.times(x[j]).signed(this.intercept ? 1 : y);
    });
    return sum(parts);
  }
}
