// The picture of the rows. Its unit is a sixteenth of the page's font size, and y runs down.

/** @import { Attributes, Spec } from "./dom.js" */
import { byId, h, patch } from "./dom.js";
import { rowLabels } from "./labels.js";
import { sizeOf } from "./sizes.js";

/**
 * @typedef {object} Mark
 * @property {number} row
 * @property {number[]} at
 * @property {number} radius
 * @property {boolean} positive
 * @property {boolean} wrong
 * @property {boolean} [unlabelled]
 * @property {string} [colour] of a third or later class
 */

/**
 * @typedef {object} Axes
 * @property {number[]} size
 * @property {[number, string][][]} ticks for each axis, the places and their labels
 * @property {string[]} captions
 * @property {boolean} [flat] whether the picture is a number line
 */

const MARGIN = { left: 62, right: 16, top: 22, bottom: 44 };
const FONT_SIZE = 13;

/**
 * Each row keeps a marker and a ring, shown or not, so that a change touches few elements.
 * @type {{mark: Mark, marker: Spec, ring: Spec}[]}
 */
let drawnRows = [];

/**
 * The size inside the margins.
 * @param {Element} svg
 */
export function roomIn(svg, margin = MARGIN) {
  const [width, height] = sizeOf(svg);
  const room = [width - margin.left - margin.right, height - margin.top - margin.bottom];
  return room.map((length) => Math.max(40, Math.floor(length)));
}

/** @param {Element} svg @param {number[]} size @param {Spec[]} content */
export function drawIn(svg, [width, height], content, { left, right, top, bottom } = MARGIN) {
  const box = [-left, -top, width + left + right, height + top + bottom].join(" ");
  if (svg.getAttribute("viewBox") !== box) svg.setAttribute("viewBox", box);
  patch(svg, content);
}

/**
 * @param {Axes} frame
 * @param {Spec[]} lines what lies under the rows, and ends at the edge
 * @param {Mark[]} marks
 * @param {Mark | undefined} current the row of this update
 * @param {string} remark
 * @param {Spec[]} over
 */
export function drawPlot(frame, lines, marks, current, remark, over = []) {
  drawnRows = marks.map((mark, i) =>
    isSame(mark, drawnRows[i]?.mark)
      ? drawnRows[i]
      : { mark, marker: marker(mark), ring: ring(mark) },
  );
  const [width, height] = frame.size;
  const [cx, cy] = current?.at ?? [0, 0];
  const [middle, wide] = [
    (width + MARGIN.right - MARGIN.left) / 2,
    width + MARGIN.right + MARGIN.left,
  ];
  drawIn(byId("plot"), frame.size, [
    axes(frame),
    h("svg", { id: "window", width, height }, ...lines),
    h(
      "g",
      { id: "rows" },
      ...drawnRows.map((row) => row.marker),
      ...drawnRows.map((row) => row.ring),
    ),
    h("circle", { id: "current", cx, cy, r: current ? ringRadius(current) + 4 : 0 }),
    h(
      "g",
      { id: "labels" },
      ...rowLabels(
        marks.filter((mark) => !mark.unlabelled),
        current,
        frame.size,
      ),
    ),
    h("g", {}, ...over),
    h("text", { id: "remark", x: middle, y: -8, ...within(remark, wide) }, remark),
  ]);
}

/** @param {Axes} frame */
export function axes({ size: [width, height], ticks: [across, up], captions, flat }) {
  const strokes = [
    flat ? `M0,${height / 2}H${width}M0,${height}H${width}` : `M0,0V${height}H${width}`,
    ...across.map(([x]) => `M${x},${height}v5`),
    ...up.map(([y]) => `M0,${y}h-5`),
  ];
  return h(
    "g",
    { class: "axes" },
    h("path", { d: strokes.join("") }),
    h(
      "text",
      { x: width / 2, y: height + 38, ...within(captions[0], width + 2 * MARGIN.right) },
      captions[0],
    ),
    h(
      "text",
      {
        x: -height / 2,
        y: -48,
        transform: "rotate(-90)",
        ...within(captions[1], height + 2 * MARGIN.top),
      },
      captions[1],
    ),
    ...across.map(([x, text]) => h("text", { x, y: height + 19 }, text)),
    ...up.map(([y, text]) => h("text", { x: -8, y: y + 4, class: "left" }, text)),
  );
}

/**
 * Smaller where they are crowded.
 * @param {number} count
 * @param {number[]} size
 */
export function markerRadius(count, [width]) {
  return Math.max(2.8, Math.min(8, 0.66 * Math.sqrt(width / Math.sqrt(count))));
}

/**
 * Smaller type for a text that would not fit.
 * @param {string} text
 * @param {number} room
 * @returns {Attributes}
 */
function within(text, room) {
  const ems = [...text].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 1 : 0.58), 0);
  return FONT_SIZE * ems > room ? { "font-size": tenth(room / ems) } : {};
}

/**
 * To a tenth of a unit, which is finer than any screen shows.
 * @param {number} x
 */
export function tenth(x) {
  return Math.round(10 * x) / 10;
}

/** @param {Mark} a @param {Mark | undefined} b */
function isSame(a, b) {
  const still = a.at[0] === b?.at[0] && a.at[1] === b.at[1] && a.radius === b.radius;
  return still && a.positive === b.positive && a.wrong === b.wrong;
}

/** @param {Mark} mark */
function marker({ at: [x, y], radius: r, positive, colour }) {
  const look = {
    class: positive ? "positive" : "negative",
    ...(colour && { style: `fill:${colour}` }),
  };
  if (positive) return h("circle", { cx: x, cy: y, r: tenth(r), ...look });
  const points = [x, y - 1.25 * r, x + 1.1 * r, y + 0.7 * r, x - 1.1 * r, y + 0.7 * r];
  return h("polygon", { points: points.map(tenth).join(), ...look });
}

/** @param {Mark} mark */
function ring(mark) {
  const kind = mark.wrong ? "wrong" : "unringed";
  return h("circle", { cx: mark.at[0], cy: mark.at[1], r: ringRadius(mark), class: kind });
}

/** @param {Mark} mark */
function ringRadius({ radius }) {
  return tenth(1.25 * radius + 1.5);
}
