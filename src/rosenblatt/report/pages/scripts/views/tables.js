// The table of steps so far, and α beside the Gram matrix.

/** @import { Session } from "../playground/session.js" */
import { Linear } from "../maths/classifiers.js";
import { kernelOf } from "../maths/kernels.js";
import { marginOf } from "../maths/run.js";
import { assign, byId, fill, h, shrinkToFit } from "../shared/dom.js";
import { sizeOf } from "../shared/sizes.js";
import { drawSteps, markStep } from "../shared/steps.js";
import { named, say } from "../shared/words.js";
import { recovered } from "./arithmetic.js";
import { cutVector, MAX_COORDINATES, rounded, shown, unbroken, vector } from "./numbers.js";

/** A long table has its first lines, and those about the present one and the last. */
const NEAR = 12;
const MAX_LISTED = 4;
const MAX_GRAM_ROWS = 12;
const LETTER_WIDTH = 9;

/** @param {Session} session */
export function drawTable({ run, position, reached, state }) {
  const ended = run.ending !== null && reached === run.known;
  const repeats = ended ? run.repeats : -1;
  const around = [0, position, reached].flatMap((k) =>
    Array.from({ length: 2 * NEAR + 1 }, (_, i) => k - NEAR + i),
  );
  const numbers = [...new Set([...around, repeats])]
    .filter((k) => k >= 0 && k <= reached)
    .sort((a, b) => a - b);
  const linear = run.steps[0].classifier instanceof Linear;
  const inAlpha = !linear || (state.form === "dual" && state.points.length <= MAX_COORDINATES);
  const names = ["k", say("table.row"), ...(inAlpha ? ["α"] : []), ...(linear ? ["w"] : []), "b"];
  const header = [...names, say("table.loss"), say("table.misclassified")];
  fill("columns", ...header.map((name) => h("th", {}, name)));
  const lines = numbers.flatMap((k, i) => {
    const { classifier, row, loss } = run.steps[k];
    const wrong = [...state.points.keys()].filter((j) => marginOf(classifier, j) <= 0);
    const cells = [
      String(k),
      k ? named(row) : "",
      ...(inAlpha ? [cutVector(run.alpha(k))] : []),
      ...(classifier instanceof Linear ? [vector(classifier.w)] : []),
      shown(classifier.b),
      rounded(loss, 5),
      listed(wrong),
    ];
    const line = { position: k, cells, repeated: k === repeats || (repeats >= 0 && k === reached) };
    const gap = { position: Math.floor((k + numbers[i - 1]) / 2), cells: cells.map(() => "⋮") };
    return k - numbers[i - 1] > 1 ? [gap, line] : [line];
  });
  drawSteps(lines);
  shrinkToFit(byId("steps"));
  markStep(position);
}

/** @param {number[]} rows */
function listed(rows) {
  const some = rows.slice(0, MAX_LISTED).map(named).join(", ");
  return rows.length > MAX_LISTED ? say("table.some", { some, n: rows.length }) : some;
}

/**
 * As many rows as there is room for: that of this update, and those whose α is largest.
 * @param {Session} session
 */
export function drawGram({ run, position, step, state }) {
  const { points, form } = state;
  assign(byId("gram"), { hidden: form === "primal" });
  if (form === "primal") return;
  const [alpha, kernel] = [run.alpha(position), kernelOf(state)];
  const entry = (/** @type {number} */ i, /** @type {number} */ j) =>
    shown(kernel.exact(points[i], points[j]));
  const ranked = [...points.keys()].sort(
    (i, j) => Number(j === step.row) - Number(i === step.row) || alpha[j].compare(alpha[i]),
  );
  const widest = Math.max(
    2,
    ...points.slice(0, 3).flatMap((_, i) => [entry(i, i).length, entry(0, i).length]),
  );
  const letters = sizeOf(byId("panels"))[0] / LETTER_WIDTH;
  const count = Math.max(2, Math.min(MAX_GRAM_ROWS, Math.floor((letters - 12) / (widest + 2))));
  const rows = ranked.slice(0, count).sort((i, j) => i - j);
  const head = ["i", "αᵢ", "yᵢ", ...rows.map(named)].map((name) => h("th", { scope: "col" }, name));
  const lines = rows.map((i) =>
    h(
      "tr",
      { "aria-current": i === step.row },
      h("th", { scope: "row" }, named(i)),
      h("td", { class: "alpha" }, shown(alpha[i])),
      h("td", { class: "sign" }, points[i].y > 0 ? "+1" : "-1"),
      ...rows.map((j) => h("td", {}, entry(i, j))),
    ),
  );
  fill("gram-table", h("thead", {}, h("tr", {}, ...head)), h("tbody", {}, ...lines));
  const formula = say(`gram.${form}`, {
    gamma: shown(state.gamma),
    degree: "⁰¹²³⁴⁵"[state.degree],
  });
  fill("recovered", form === "dual" ? unbroken(recovered(run, position)) : "");
  const some = say("gram.some", { n: rows.length, all: points.length });
  fill("gram-note", rows.length < points.length ? `${formula} ${some}` : formula);
}
