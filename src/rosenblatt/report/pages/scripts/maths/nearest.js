// The point of a convex hull that is nearest to the origin, in integers, by the method of Gilbert,
// Johnson and Keerthi. Each round comes strictly nearer, and the faces are finite, so it ends.

/**
 * A sum of one vector from each group.
 * @typedef {{rows: number[], vector: bigint[]}} Corner
 */

/**
 * The point Σ weight·corner / total, which is vector / total.
 * @typedef {{corners: Corner[], weights: bigint[], total: bigint, vector: bigint[]}} Mixture
 */

/**
 * The hull is that of the sums of one vector from each group.
 * @param {bigint[][]} vectors
 * @param {number[][]} groups each a list of rows, and none empty
 * @returns {Mixture}
 */
export function nearestPoint(vectors, groups) {
  /**
   * The corner that lies furthest against a direction.
   * @param {bigint[]} direction
   */
  const lowest = (direction) => {
    const rows = groups.map((group) => least(group, (i) => product(vectors[i], direction)));
    return {
      rows,
      vector: combination(
        rows.map((i) => vectors[i]),
        rows.map(() => 1n),
      ),
    };
  };
  const first = lowest(vectors[groups[0][0]]);
  let best = { corners: [first], weights: [1n], total: 1n, vector: first.vector };
  for (;;) {
    const corner = lowest(best.vector);
    if (product(corner.vector, best.vector) * best.total >= product(best.vector, best.vector)) {
      return best;
    }
    best = subsets(best.corners)
      .map((others) => nearestOnFace(corner, others))
      .filter(({ weights }) => weights.every((weight) => weight > 0n))
      .reduce((a, b) => (isNearer(b, a) ? b : a));
  }
}

/**
 * In the flat through these corners, by Cramer's rule.
 * @param {Corner} base
 * @param {Corner[]} others
 */
function nearestOnFace(base, others) {
  const edges = others.map(({ vector }) => vector.map((x, j) => x - base.vector[j]));
  const gram = edges.map((u) => edges.map((v) => product(u, v)));
  const wanted = edges.map((edge) => -product(edge, base.vector));
  const total = determinant(gram);
  const along = edges.map((_, k) => determinant(gram.map((row, i) => (i === k ? wanted : row))));
  const corners = [base, ...others];
  const weights = [along.reduce((rest, x) => rest - x, total), ...along];
  const vectors = corners.map(({ vector }) => vector);
  return { corners, weights, total, vector: combination(vectors, weights) };
}

/** @param {Mixture} a @param {Mixture} b */
function isNearer(a, b) {
  return product(a.vector, a.vector) * b.total ** 2n < product(b.vector, b.vector) * a.total ** 2n;
}

/** @param {bigint[]} u @param {bigint[]} v */
export function product(u, v) {
  return u.reduce((total, x, j) => total + x * v[j], 0n);
}

/** @param {bigint[][]} vectors @param {bigint[]} weights */
function combination(vectors, weights) {
  return vectors[0].map((_, j) => weights.reduce((x, weight, i) => x + weight * vectors[i][j], 0n));
}

/** @param {bigint[][]} matrix @returns {bigint} */
function determinant([first, ...rest]) {
  if (!first) return 1n;
  const minor = (/** @type {number} */ j) => rest.map((row) => row.filter((_, k) => k !== j));
  return first.reduce((total, x, j) => total + (j % 2 ? -x : x) * determinant(minor(j)), 0n);
}

/** @template T @param {T[]} items @returns {T[][]} */
function subsets(items) {
  return Array.from({ length: 2 ** items.length }, (_, mask) =>
    items.filter((_, i) => mask & (1 << i)),
  );
}

/** @param {number[]} rows @param {(row: number) => bigint} measure */
function least(rows, measure) {
  const values = rows.map(measure);
  return rows[values.reduce((best, value, k) => (value < values[best] ? k : best), 0)];
}
