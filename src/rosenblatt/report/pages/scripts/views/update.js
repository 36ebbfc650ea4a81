// The panel on the last update: its arithmetic, its arrows, and the loss and errors so far.

/** @import { Session } from "../playground/session.js" */
/** @import { Spec } from "../shared/dom.js" */
import { Linear } from "../maths/classifiers.js";
import { assign, byId, fill, h } from "../shared/dom.js";
import { drawIn } from "../shared/plot.js";
import { say } from "../shared/words.js";
import { distance, worked } from "./arithmetic.js";
import { Chart } from "./charts.js";
import { shown, unbroken, vector } from "./numbers.js";
import { measuredRow } from "./scene.js";
import { arrow, circle, path } from "./shapes.js";
import { drawGram } from "./tables.js";

const ARROWS = { size: [150, 130], margin: { left: 14, right: 14, top: 14, bottom: 14 } };
/** An arrow that would lie along another is moved aside by this much. */
const ASIDE = 10;

/** @param {number} k */
export function headingOf(k) {
  return k ? say("update.heading", { k }) : say("update.start");
}

/** @param {Session} session */
export function drawUpdate(session) {
  const { run, position, step, state } = session;
  const { classifier, row } = step;
  drawProgress(session);
  drawGram(session);
  fill("heading", headingOf(position));
  const point = state.points[row];
  const sign = point?.y > 0 ? "+1" : "-1";
  fill(
    "story",
    point
      ? unbroken(say("update.story", { row, x: vector(point.x), y: sign }))
      : say(state.practice ? "practice.invite" : "update.invite"),
  );
  const lines = point ? worked(run, position) : [];
  fill(
    "work",
    ...lines.flatMap(([formula, numbers]) => [
      h("dt", {}, formula),
      h("dd", {}, unbroken(numbers)),
    ]),
  );

  const before = run.steps[Math.max(0, position - 1)].classifier;
  const linear = classifier instanceof Linear && before instanceof Linear;
  assign(byId("sum"), { hidden: !linear });
  if (linear)
    drawIn(byId("arrows"), ARROWS.size, arrows(before.rough, classifier.rough), ARROWS.margin);
  fill("distance", measure(session));
}

/** @param {Session} session */
function measure(session) {
  const [row, { classifier }] = [measuredRow(session), session.step];
  if (row < 0 || session.state.practice) return "";
  if (classifier instanceof Linear && classifier.w.some((x) => x.sign))
    return distance(classifier, row);
  return say("score", { row, score: shown(classifier.score(row)) });
}

/**
 * w, then η·y·x from its tip, and their sum.
 * @param {number[]} before
 * @param {number[]} after
 * @returns {Spec[]}
 */
function arrows(before, after) {
  const ends = [0, 1].map((j) => [
    Math.min(0, before[j], after[j]),
    Math.max(0, before[j], after[j]),
  ]);
  const scale = Math.min(
    ...ends.map(([low, high], j) => ARROWS.size[j] / (high - low)),
    Number.MAX_VALUE,
  );
  const [origin, old, now] = [[0, 0], before, after].map((w) =>
    ends.map(
      ([low, high], j) => ARROWS.size[j] / 2 + (j ? -scale : scale) * (w[j] - (low + high) / 2),
    ),
  );
  const [u, v] = now.map((x, j) => x - old[j]);
  const length = Math.hypot(u, v);
  const offLine = Math.abs(u * (old[1] - origin[1]) - v * (old[0] - origin[0])) / length;
  const aside = (/** @type {number[]} */ [x, y]) =>
    offLine < ASIDE ? [x - (ASIDE * v) / length, y + (ASIDE * u) / length] : [x, y];
  const [width, height] = ARROWS.size;
  return [
    h("path", {
      class: "zero",
      d: `M-12,${origin[1]}H${width + 12}M${origin[0]},-12V${height + 12}`,
    }),
    arrow(origin, old, "before", 16),
    arrow(origin, now, "after"),
    ...(length ? [arrow(aside(old), aside(now), "step")] : []),
  ];
}

/** @param {Session} session */
function drawProgress({ run, position, reached }) {
  const steps = run.steps.slice(0, reached + 1);
  const cycled = run.ending === "cycle" && reached === run.known;
  const charts = /** @type {const} */ (["errors", "loss"]).map((name) => {
    const values = steps.map((step) => step[name]);
    return {
      name,
      values,
      chart: new Chart(`${name}-chart`, Math.max(5, reached), values, name === "errors"),
    };
  });
  for (const { name, values, chart } of charts) {
    const at = (/** @type {number} */ k) => chart.pixel(k, values[k]);
    const repeats = cycled ? [run.repeats, reached].map((k) => circle(at(k), 7, "repeated")) : [];
    chart.svg.classList.toggle("dense", 3 * reached > chart.size[0]);
    chart.draw(say(`chart.${name}`), [
      path(chart.curve(values), "curve"),
      circle(at(position), 4, "now"),
      ...repeats,
    ]);
  }
}
