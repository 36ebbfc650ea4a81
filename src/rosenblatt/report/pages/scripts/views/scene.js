// The main picture: the points, the perceptron's regions, and what the theorems say of them.

/** @import { Session } from "../playground/session.js" */
/** @import { Spec } from "../shared/dom.js" */
/** @import { Viewport } from "./viewport.js" */
import { Linear } from "../maths/classifiers.js";
import { dot, ZERO } from "../maths/fraction.js";
import { marginOf } from "../maths/run.js";
import { byId, h } from "../shared/dom.js";
import { drawPlot, markerRadius } from "../shared/plot.js";
import { say } from "../shared/words.js";
import { brief } from "./numbers.js";
import { regionsOf, widerGamma } from "./regions.js";
import { arrow, circle, note, path } from "./shapes.js";

/** Lines of a grid that would be closer than this are not drawn. */
const CLOSEST_LINES = 11;
const NORMAL_LENGTH = 44;
/** How many kernel values the curved regions may cost. */
const WORK = { dragging: 20000, otherwise: 300000 };

/** What was last drawn of the run, which stays while the run catches up with a change. */
let learned = {
  lines: /** @type {Spec[]} */ ([]),
  wrong: /** @type {boolean[]} */ ([]),
  row: -1,
  remark: "",
};

/** @param {Session} session @param {Viewport} view */
export function drawScene(session, view) {
  const { state, selected, cursor } = session;
  const places = state.points.map(({ x }) => view.pixel(x));
  if (!session.busy) learned = picturedRun(session, view, places);
  const radius = markerRadius(places.length, view.size);
  const marks = places
    .map((at, row) => ({
      row,
      at,
      radius,
      positive: state.points[row].y > 0,
      wrong: learned.wrong[row] && !state.practice,
      unlabelled: session.hurried && row !== selected,
    }))
    .filter(({ at }) => view.holds(at));
  const lines = [
    grid(view),
    h("g", {}, ...(state.hulls ? hulls(session, view) : [])),
    h("g", { id: "learned" }, ...learned.lines),
  ];
  const [held, current] = [selected, learned.row].map((i) => marks.find(({ row }) => row === i));
  const over = state.hulls ? sharedPoint(session, view) : [];
  if (held) over.push(circle(held.at, radius + 11, "held"));
  if (cursor)
    over.push(h("path", { id: "cursor", d: `M${view.pixel(cursor)}m-14,0h28m-14,-14v28` }));
  const hidden = places.length - marks.length;
  const remark = hidden ? say("remark.hidden", { n: hidden }) : learned.remark;
  drawPlot(view.axes(state.columns), lines, marks, current, remark, over);
  byId("plot").classList.toggle("holding", Boolean(held));
}

/** @param {Session} session @param {Viewport} view @param {number[][]} places */
function picturedRun(session, view, places) {
  const { run, position, step, kept, dragging } = session;
  const { classifier, row } = step;
  const work = (dragging ? WORK.dragging : WORK.otherwise) / kept.length;
  const [{ inside, boundary, specks }, ...others] = kept.map((each) =>
    regionsOf(each.classifier, view, work),
  );
  const lines = [
    h("path", { id: "side", d: inside }),
    ...others.map((other, k) => h("path", { id: `${kept[k + 1].name}-line`, d: other.boundary })),
    h("path", { id: "line", d: boundary }),
  ];
  let remark = view.toScale ? "" : say("remark.stretched");
  if (specks.length && !dragging) {
    const radius = markerRadius(places.length, view.size) + 8;
    const side = (/** @type {number} */ i) => (classifier.estimate(i) > 0 ? "inside" : "outside");
    lines.push(...specks.map((i) => circle(places[i], radius, `speck ${side(i)}`)));
    const gamma = session.state.form === "rbf" && widerGamma(session.state);
    remark = gamma ? say("remark.gamma", { gamma: brief(gamma) }) : say("remark.specks");
  }
  if (classifier instanceof Linear) {
    const before = position ? regionsOf(run.steps[position - 1].classifier, view).boundary : "";
    lines.unshift(h("path", { id: "before", d: before }));
    const exists = classifier.w.some((x) => x.sign);
    if (exists) lines.push(...perpendicular(classifier, measuredRow(session), view));
    if (boundary) lines.push(...normal(classifier, boundary, view, places));
    else remark = say(exists ? "remark.away" : "remark.zero");
  }
  return { lines, wrong: places.map((_, i) => marginOf(classifier, i) <= 0), row, remark };
}

/**
 * The row whose distance is shown, or -1.
 * @param {Session} session
 */
export function measuredRow({ selected, step }) {
  return selected >= 0 ? selected : step.row;
}

/** @param {Viewport} view */
function grid(view) {
  const [width, height] = view.size;
  const line = (/** @type {number} */ j, /** @type {number} */ at) =>
    j ? `M0,${at}H${width}` : `M${at},0V${height}`;
  const spacings = [view.spacing(), view.spacing("medium"), view.spacing("coarse")];
  const steps = spacings.find((each) =>
    each.every((x, j) => x.toNumber() * view.scale[j] >= CLOSEST_LINES),
  );
  const lines =
    view.box.grid === "off" || !steps
      ? []
      : steps.flatMap((step, j) => view.marks(j, step).map(({ at }) => line(j, at)));
  const zero = view
    .pixel([ZERO, ZERO])
    .map((at, j) => (at > 0 && at < view.size[j] ? line(j, at) : ""));
  return h(
    "g",
    {},
    h("path", { id: "grid-lines", d: lines.join("") }),
    h("path", { id: "zero", d: zero.join("") }),
  );
}

/**
 * The hulls, and the widest line with its margin.
 * @param {Session} session
 * @param {Viewport} view
 * @returns {Spec[]}
 */
function hulls({ theorems, state: { points, intercept } }, view) {
  const polygon = (/** @type {number[][]} */ corners, /** @type {string} */ kind) =>
    h("polygon", { points: corners.join(), class: `hull ${kind}` });
  const shapes = theorems.hulls.map((rows, k) =>
    polygon(
      rows.map((i) => view.pixel(points[i].x)),
      k ? "negative" : "positive",
    ),
  );
  if (!intercept) {
    const signed = theorems.signedHull().map((i) => points[i].x.map((x) => x.signed(points[i].y)));
    shapes.push(
      polygon(
        signed.map((x) => view.pixel(x)),
        "signed",
      ),
    );
  }
  const { widest, closest = [] } = theorems.verdict ?? {};
  if (!widest) return shapes;
  const reach = dot(widest.w, closest[0].x).plus(widest.b);
  const edges = [1, -1].map((side) =>
    regionsOf(new Linear(points, widest.w, widest.b.plus(reach.signed(side))), view),
  );
  const ends = [closest[0].x, closest[1]?.x ?? [ZERO, ZERO]].map((x) => view.pixel(x));
  return [
    ...shapes,
    h("path", { id: "margin", d: edges.map(({ boundary }) => boundary).join("") }),
    h("path", { id: "widest", d: regionsOf(widest, view).boundary }),
    path(ends, "gap"),
    ...ends.map((at) => circle(at, 2.5, "gap")),
  ];
}

/** @param {Session} session @param {Viewport} view */
function sharedPoint({ theorems: { verdict } }, view) {
  const at = verdict && !verdict.widest && view.pixel(verdict.closest[0].x);
  if (!at || !view.holds(at)) return [];
  return [h("path", { id: "shared", d: `M${at}m0,-8l8,8l-8,8l-8,-8z` })];
}

/**
 * The direction of w, where the line is clear of points.
 * @param {Linear} line
 * @param {string} boundary
 * @param {Viewport} view
 * @param {number[][]} points
 */
function normal(line, boundary, view, points) {
  if (!view.toScale) return [];
  const [a, b] = boundary
    .split(/[ML]/)
    .slice(1)
    .map((pair) => pair.split(",").map(Number));
  const [across, up] = line.rough;
  const out = (/** @type {number[]} */ from, /** @type {number} */ length) =>
    [across, -up].map((x, j) => from[j] + (length * x) / Math.hypot(across, up));
  const isClear = (/** @type {number[]} */ from) => {
    const [x, y] = out(from, NORMAL_LENGTH / 2);
    return points.every((at) => Math.hypot(at[0] - x, at[1] - y) > NORMAL_LENGTH);
  };
  const places = [0.5, 0.3, 0.7, 0.15, 0.85]
    .map((share) => a.map((x, j) => x + share * (b[j] - x)))
    .filter((from) => view.holds(out(from, NORMAL_LENGTH + 20)));
  const from = places.find(isClear) ?? places[0];
  if (!from) return [];
  const [x, y] = out(from, NORMAL_LENGTH + 10);
  return [arrow(from, out(from, NORMAL_LENGTH), "after"), note([x, y + 4], "w", "after")];
}

/**
 * From a row to its foot on the line, with the mark of a right angle.
 * @param {Linear} line
 * @param {number} row
 * @param {Viewport} view
 */
function perpendicular(line, row, view) {
  if (row < 0) return [];
  const { x } = line.points[row];
  const share = line.score(row).over(dot(line.w, line.w));
  const [from, foot] = [x, x.map((value, j) => value.minus(share.times(line.w[j])))].map((at) =>
    view.pixel(at),
  );
  const length = Math.hypot(from[0] - foot[0], from[1] - foot[1]);
  const drawn = [path([from, foot], "distance")];
  if (length < 20 || !view.toScale) return drawn;
  const [u, v] = from.map((value, j) => (8 * (value - foot[j])) / length);
  const corner = [
    [u, v],
    [u - v, v + u],
    [-v, u],
  ].map((offset) => offset.map((d, j) => foot[j] + d));
  return [...drawn, path(corner, "distance")];
}
