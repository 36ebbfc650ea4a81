// Where a classifier's score is positive, by marching squares. A line needs only one square.

/** @import { Classifier, KernelSum } from "../maths/classifiers.js" */
/** @import { Problem } from "../maths/problem.js" */
/** @import { Viewport } from "./viewport.js" */
import { Linear } from "../maths/classifiers.js";
import { dot } from "../maths/fraction.js";
import { tenth } from "../shared/plot.js";
import { roundStep } from "./viewport.js";

/** The squares along each side, for a kernel. */
const [COARSEST, FINEST] = [12, 90];
/** So many widths of a Gaussian kernel should span the points. */
const BUMPS = 5;

/**
 * As SVG paths: the positive region, and its boundary. `specks` are the rows that lie in a region
 * too small for the squares to show.
 * @param {Classifier} classifier
 * @param {Viewport} view
 * @param {number} work how many kernel values to spend
 */
export function regionsOf(classifier, view, work = 0) {
  const scores =
    classifier instanceof Linear ? atCorners(classifier, view) : onGrid(classifier, view, work);
  const n = scores.length - 1;
  const [width, height] = view.size.map((length) => length / n);
  const found = { inside: "", boundary: "" };
  for (let i = 0; i < n; i++) {
    // Neighbouring squares that are wholly inside are drawn as one.
    let from = 0;
    const strip = (/** @type {number} */ to) => {
      const [left, right, top, bottom] = [
        from * width,
        to * width,
        i * height,
        (i + 1) * height,
      ].map(tenth);
      if (to > from) found.inside += `M${left},${top}H${right}V${bottom}H${left}Z`;
      from = to + 1;
    };
    for (let j = 0; j < n; j++) {
      const values = [scores[i][j], scores[i][j + 1], scores[i + 1][j + 1], scores[i + 1][j]];
      if (values.every((value) => value > 0)) continue;
      strip(j);
      if (!values.some((value) => value > 0)) continue;
      const corners = SQUARE.map(([across, down]) => [(j + across) * width, (i + down) * height]);
      const { polygon, crossings } = positivePart(corners, values);
      found.inside += `M${polygon.join("L")}Z`;
      for (let k = 0; k < crossings.length; k += 2)
        found.boundary += `M${crossings[k]}L${crossings[k + 1]}`;
    }
    strip(n);
  }
  return { ...found, specks: classifier instanceof Linear ? [] : specks(classifier, view, scores) };
}

/** @param {KernelSum} classifier @param {Viewport} view @param {number[][]} scores */
function specks(classifier, view, scores) {
  const n = scores.length - 1;
  return [...classifier.points.keys()].filter((row) => {
    const at = view.pixel(classifier.points[row].x);
    if (!view.holds(at)) return false;
    const [j, i] = at.map((x, k) => Math.min(n - 1, Math.floor((n * x) / view.size[k])));
    const isPositive = classifier.estimate(row) > 0;
    return SQUARE.every(([across, down]) => scores[i + down][j + across] > 0 !== isPositive);
  });
}

/**
 * A gamma that suits the distances between the points, if the present one is far too large.
 * @param {Problem} problem
 */
export function widerGamma({ points, gamma }) {
  const spans = [0, 1].map((j) => {
    const values = points.map(({ rough }) => rough[j]);
    return Math.max(...values) - Math.min(...values);
  });
  const suitable = (BUMPS / Math.max(...spans)) ** 2;
  return 1e-50 < suitable && 25 * suitable < gamma.toNumber() ? roundStep(suitable) : null;
}

const SQUARE = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];

/** @param {number[][]} corners @param {number[]} values */
function positivePart(corners, values) {
  /** @type {{polygon: number[][], crossings: number[][]}} */
  const part = { polygon: [], crossings: [] };
  const first = values.findIndex((value) => value > 0);
  for (let turn = 0; turn < 4; turn++) {
    const [k, next] = [(first + turn) % 4, (first + turn + 1) % 4];
    if (values[k] > 0) part.polygon.push(corners[k].map(tenth));
    if (values[k] > 0 === values[next] > 0) continue;
    const share = values[k] / (values[k] - values[next]) || 0;
    const crossing = corners[k].map((x, j) => tenth(x + share * (corners[next][j] - x)));
    part.polygon.push(crossing);
    part.crossings.push(crossing);
  }
  return part;
}

/** @param {Linear} line @param {Viewport} view */
function atCorners({ w, b }, view) {
  const [width, height] = view.size;
  return [0, height].map((y) =>
    [0, width].map((x) =>
      dot(w, view.place([x, y]))
        .plus(b)
        .toNumber(),
    ),
  );
}

/** @param {KernelSum} classifier @param {Viewport} view @param {number} work */
function onGrid(classifier, view, work) {
  const affordable = Math.floor(Math.sqrt(work / (classifier.terms.length + 4)));
  const n = Math.max(COARSEST, Math.min(FINEST, affordable));
  const [start, end] = [[0, 0], view.size].map((pixel) =>
    view.place(pixel).map((x) => x.toNumber()),
  );
  const [xs, ys] = [0, 1].map((j) =>
    Array.from({ length: n + 1 }, (_, k) => start[j] + (k / n) * (end[j] - start[j])),
  );
  return ys.map((y) => xs.map((x) => classifier.roughly([x, y])));
}
