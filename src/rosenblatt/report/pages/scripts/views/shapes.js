// Small parts of pictures.

/** @import { Spec } from "../shared/dom.js" */
import { h } from "../shared/dom.js";
import { tenth } from "../shared/plot.js";

/**
 * An arrow too short for a head is a dot.
 * @param {number[]} from
 * @param {number[]} to
 * @param {string} kind
 */
export function arrow(from, to, kind, head = 9) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  const group = (/** @type {Spec[]} */ ...parts) => h("g", { class: `arrow ${kind}` }, ...parts);
  if (!(length > 2)) return group(h("circle", { cx: tenth(to[0]), cy: tenth(to[1]), r: head / 3 }));
  const [u, v] = to.map((x, j) => ((x - from[j]) / length) * Math.min(head, length));
  const neck = [to[0] - u, to[1] - v];
  const barbs = [1, -1].map((side) => [neck[0] + 0.45 * side * v, neck[1] - 0.45 * side * u]);
  return group(
    path([from, neck], ""),
    h("polygon", { points: [to, ...barbs].flat().map(tenth).join() }),
  );
}

/** @param {number[][]} points @param {string} kind */
export function path(points, kind) {
  return h("polyline", { points: points.flat().map(tenth).join(), class: kind });
}

/** @param {number[]} at @param {string} text @param {string} kind */
export function note([x, y], text, kind) {
  return h("text", { x: tenth(x), y: tenth(y), class: `note ${kind}` }, text);
}

/** @param {number[]} at @param {number} r @param {string} kind */
export function circle([x, y], r, kind) {
  return h("circle", { cx: tenth(x), cy: tenth(y), r, class: kind });
}
