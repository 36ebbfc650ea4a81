// The panel on the two theorems: the verdict's proof in numbers, and Novikoff's as a picture.

/** @import { Mean, Novikoff } from "../maths/theorems.js" */
/** @import { Session } from "../playground/session.js" */
import { Linear } from "../maths/classifiers.js";
import { Fraction } from "../maths/fraction.js";
import { assign, byId, fill, h } from "../shared/dom.js";
import { grouped, say, subscript } from "../shared/words.js";
import { Chart } from "./charts.js";
import { factor, rounded, shown, unbroken, vector, withDigits } from "./numbers.js";
import { circle, note, path } from "./shapes.js";

const SMOOTH = 40;

/** @param {Session} session */
export function drawTheorems(session) {
  const { theorems, state, step } = session;
  const found = step.classifier instanceof Linear ? theorems.novikoff(state) : null;
  assign(byId("proof"), { hidden: !found });
  if (found) drawProof(session, found);
  fill("novikoff", aboutBound(session, found));
  fill("hull-proof", ...hullProof(session).map((line) => h("p", {}, line)));
}

/** @param {Session} session */
function hullProof({ theorems: { verdict }, state: { intercept } }) {
  if (!verdict) return [say("verdict.none")];
  const { widest, closest } = verdict;
  const written = (/** @type {Mean} */ { shares, x }) => {
    const terms = [...shares]
      .sort(([i], [j]) => i - j)
      .map(([i, share]) => {
        const name = `${intercept ? "" : `y${subscript(i)}`}x${subscript(i)}`;
        return shares.size > 1 ? `${factor(share)}·${name}` : name;
      });
    return `${terms.join(" + ")} = ${vector(x)}`;
  };
  const [p, q = ""] = closest.map(written);
  if (!widest) return [unbroken(say(intercept ? "hulls.meet" : "hulls.meetOrigin", { p, q }))];
  const line = say(intercept ? "hulls.line" : "hulls.lineOrigin", {
    w: vector(widest.w),
    b: shown(widest.b),
  });
  return [
    unbroken(say(intercept ? "hulls.apart" : "hulls.apartOrigin", { p, q })),
    withDigits(unbroken(line), [...widest.w, widest.b]),
  ];
}

/** @param {Session} session @param {Novikoff | null} found */
function aboutBound({ run, state }, found) {
  const start = run.steps[0].classifier;
  if (!(start instanceof Linear)) return say("novikoff.kernel");
  if (!found) return say(state.points.length ? "novikoff.none" : "outcome.empty");
  const values = {
    radius: rounded(found.radius),
    gamma: rounded(found.gamma),
    n: count(found.bound),
  };
  const hat = say(state.intercept ? "novikoff.hat" : "novikoff.hatOrigin");
  return `${hat} ${say(start.rough.some(Boolean) ? "novikoff.general" : "novikoff.zero", values)}`;
}

/** @param {bigint} bound */
function count(bound) {
  return bound < 10n ** 15n ? grouped(bound) : shown(new Fraction(bound));
}

/**
 * Once up to the present, and once up to where the two bounds meet.
 * @param {Session} session
 * @param {Novikoff} found
 */
function drawProof({ run, position, reached, state }, found) {
  const { radius, gamma, best, bound } = found;
  const rate = state.rate.toNumber();
  const weights = run.steps
    .slice(0, reached + 1)
    .map(({ classifier }) => /** @type {Linear} */ (classifier).rough);
  const along = weights.map((w) => w[0] * best[0] + w[1] * best[1] + w[2] * best[2]);
  for (const k of [0, position])
    along[k] = found.along(/** @type {Linear} */ (run.steps[k].classifier));
  const norms = weights.map((w) => Math.sqrt(w[0] * w[0] + w[1] * w[1] + w[2] * w[2]));
  const floor = (/** @type {number} */ k) => along[0] + k * rate * gamma;
  const ceiling = (/** @type {number} */ k) => Math.hypot(norms[0], Math.sqrt(k) * rate * radius);
  const meeting = Math.min(1e300, norms[0] ? Number(bound) : (radius / gamma) ** 2);
  const chartTo = (/** @type {string} */ id, /** @type {number} */ last) =>
    new Chart(id, last, [floor(0), floor(last), ceiling(last)]);
  const [near, far] = [
    chartTo("near-chart", Math.max(4, reached)),
    chartTo("far-chart", 1.15 * meeting),
  ];
  const curves = (/** @type {Chart} */ chart) => {
    const ks = Array.from({ length: SMOOTH + 1 }, (_, i) => chart.high[0] * (i / SMOOTH) ** 2);
    return [
      path(
        ks.map((k) => chart.pixel(k, ceiling(k))),
        "bound norm",
      ),
      path(
        ks.map((k) => chart.pixel(k, floor(k))),
        "bound along",
      ),
      path(chart.curve(norms), "curve norm"),
      path(chart.curve(along), "curve along"),
      circle(chart.pixel(position, norms[position]), 3.5, "now norm"),
      circle(chart.pixel(position, along[position]), 3.5, "now along"),
    ];
  };
  near.draw(say("chart.near"), curves(near));
  const meet = far.pixel(meeting, floor(meeting));
  const label = note([meet[0] - 5, far.size[1] - 7], `k = ${count(bound)}`, "end");
  far.draw(say("chart.far"), [
    ...curves(far),
    path([meet, [meet[0], far.size[1]]], "drop"),
    circle(meet, 4, "meet"),
    label,
  ]);
  fill("floor-name", norms[0] ? "ŵ₀·ŵₒₚₜ + kηγ" : "kηγ");
  fill("ceiling-name", norms[0] ? "√(‖ŵ₀‖² + kη²R²)" : "√k·ηR");
  const chain = [floor(position), along[position], norms[position], ceiling(position)];
  fill(
    "chain",
    say("novikoff.chain", { k: position, chain: chain.map((x) => rounded(x)).join(" ≤ ") }),
  );
}
