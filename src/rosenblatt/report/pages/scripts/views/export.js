// The plot as a file of its own, with its look written into it so that any program can draw it.

/** @import { Session } from "../playground/session.js" */
/** @import { Attributes } from "../shared/dom.js" */
import { Linear } from "../maths/classifiers.js";
import { className } from "../playground/classes.js";
import { byId, h, patch } from "../shared/dom.js";
import { say } from "../shared/words.js";
import { shown, vector } from "./numbers.js";
import { headingOf } from "./update.js";

const LOOK = [
  "fill",
  "fill-opacity",
  "fill-rule",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linejoin",
  "font-size",
  "font-weight",
  "font-style",
  "text-anchor",
];
const LINE = 19;
/** What the key explains if it is drawn: its element, its words, and a sign for it. */
const KEY = /** @type {const} */ ([
  ["#line", "legend.line", "━"],
  ["#side", "legend.side", "■"],
  ["#rows .wrong", "legend.wrong", "○"],
  ["#current", "legend.current", "◯"],
  ["#before", "legend.before", "┅"],
  ["#widest", "legend.widest", "╍"],
  ["#shared", "legend.shared", "◆"],
  ["#pocket-line", "show.pocket", "╍"],
  ["#average-line", "show.average", "┅"],
]);

/** @param {Session} session */
export function plotAsSvg({ state, position, step: { classifier } }) {
  const plot = byId("plot");
  const [x, y, width, inner] = (plot.getAttribute("viewBox") ?? "").split(" ").map(Number);
  const key = keyLines(plot, state.classes, width);
  const height = inner + LINE * (key.length + 1.5);
  const copy = /** @type {Element} */ (plot.cloneNode(true));
  const originals = plot.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((element, i) => {
    const style = getComputedStyle(originals[i]);
    for (const name of LOOK)
      element.setAttribute(name, style.getPropertyValue(name).replaceAll("px", ""));
  });
  for (const passing of copy.querySelectorAll(".held, #cursor, .unringed, text:empty"))
    passing.remove();
  for (const label of copy.querySelectorAll("text")) label.setAttribute("stroke", "none");

  const weights =
    classifier instanceof Linear
      ? `w = ${vector(classifier.w)}, b = ${shown(classifier.b)}`
      : say(`form.${state.form}`);
  const line = (/** @type {number} */ k) => ({
    x: x + 12,
    y: y + inner + LINE * k,
    "font-size": 13,
  });
  const wrapper = document.createElementNS(plot.namespaceURI, "g");
  patch(wrapper, [
    h(
      "svg",
      { viewBox: `${x} ${y} ${width} ${height}`, width, height, "font-family": "sans-serif" },
      h("rect", { x, y, width, height, fill: "white" }),
      h("text", line(1), `${headingOf(position)}: ${weights}`),
      ...key.map((entries, k) => h("text", line(k + 2), ...entries)),
    ),
  ]);
  wrapper.children[0].append(...copy.children);
  return new XMLSerializer().serializeToString(wrapper.children[0]);
}

/**
 * The classes, and then as many entries on each line as fit.
 * @param {Element} plot
 * @param {string[]} classes
 * @param {number} width
 */
function keyLines(plot, classes, width) {
  const entry = (/** @type {string} */ sign, /** @type {Attributes} */ look, text = "") =>
    h("tspan", {}, h("tspan", look, sign), ` ${text}\u2003`);
  const colour = (/** @type {string} */ name) => getComputedStyle(plot).getPropertyValue(name);
  const lines = [
    [
      entry("●", { fill: colour("--positive") }, className(classes, 1)),
      entry("▲", { fill: colour("--negative") }, className(classes, -1)),
    ],
  ];
  const drawn = KEY.flatMap(([selector, words, sign]) => {
    const element = plot.querySelector(selector);
    if (!(element instanceof SVGGraphicsElement)) return [];
    const { fill, fillOpacity, stroke } = getComputedStyle(element);
    const look = { fill: fill === "none" ? stroke : fill, "fill-opacity": fillOpacity };
    const box = element.getBBox();
    return box.width || box.height ? [entry(sign, look, say(words))] : [];
  });
  const each = Math.max(1, Math.floor(width / 130));
  for (let i = 0; i < drawn.length; i += each) lines.push(drawn.slice(i, i + each));
  return lines;
}
