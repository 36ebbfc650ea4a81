// The convex hull in the plane, by Andrew's monotone chain.

/**
 * The rows at its corners, in order.
 * @param {bigint[][]} points
 * @param {number[]} rows
 */
export function hull(points, rows) {
  const sorted = [...rows].sort((i, j) =>
    Number(points[i][0] - points[j][0] || points[i][1] - points[j][1]),
  );
  if (sorted.length < 3) return sorted;
  return [...chain(points, sorted), ...chain(points, sorted.reverse())];
}

/**
 * One half of the hull, without its last corner.
 * @param {bigint[][]} points
 * @param {number[]} sorted
 */
function chain(points, sorted) {
  /** @type {number[]} */
  const corners = [];
  for (const i of sorted) {
    while (corners.length > 1) {
      const [a, b] = corners.slice(-2);
      if (turnsLeft(points[a], points[b], points[i])) break;
      corners.pop();
    }
    corners.push(i);
  }
  return corners.slice(0, -1);
}

/** @param {bigint[]} a @param {bigint[]} b @param {bigint[]} c */
function turnsLeft(a, b, c) {
  return (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
}
