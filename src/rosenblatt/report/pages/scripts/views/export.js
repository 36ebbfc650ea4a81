// The plot as a file of its own, with its look written into it so that any program can draw it.

/** @import { Session } from "../playground/session.js" */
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
const CAPTION = 44;

/** @param {Session} session */
export function plotAsSvg({ state, position, step: { classifier } }) {
  const plot = byId("plot");
  const [x, y, width, inner] = (plot.getAttribute("viewBox") ?? "").split(" ").map(Number);
  const height = inner + CAPTION;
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

  const colour = (/** @type {string} */ name) => getComputedStyle(plot).getPropertyValue(name);
  const weights =
    classifier instanceof Linear
      ? `w = ${vector(classifier.w)}, b = ${shown(classifier.b)}`
      : say(`form.${state.form}`);
  const line = (/** @type {number} */ up) => ({ x: x + 12, y: y + height - up, "font-size": 13 });
  const wrapper = document.createElementNS(plot.namespaceURI, "g");
  patch(wrapper, [
    h(
      "svg",
      { viewBox: `${x} ${y} ${width} ${height}`, width, height, "font-family": "sans-serif" },
      h("rect", { x, y, width, height, fill: "white" }),
      h("text", line(27), `${headingOf(position)}: ${weights}`),
      h(
        "text",
        line(8),
        h("tspan", { fill: colour("--positive") }, `● ${className(state.classes, 1)}\u2003`),
        h("tspan", { fill: colour("--negative") }, `▲ ${className(state.classes, -1)}`),
      ),
    ),
  ]);
  wrapper.children[0].append(...copy.children);
  return new XMLSerializer().serializeToString(wrapper.children[0]);
}
