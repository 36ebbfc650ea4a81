// What is always in view: the verdict, the weights, and how the run stands.

/** @import { Classifier } from "../maths/classifiers.js" */
/** @import { Kept, Session } from "../playground/session.js" */
import { Linear } from "../maths/classifiers.js";
import { faultsOf } from "../maths/run.js";
import { assign, byId, embedded, fill, h } from "../shared/dom.js";
import { grouped, say, short } from "../shared/words.js";
import { root, shown, vector, withDigits } from "./numbers.js";

/** @type {Record<string, Record<string, string>>} */
const NOTES = embedded("translations");

/** @param {Session} session */
export function drawVerdict(session) {
  const { verdict } = session.theorems;
  const status = verdict ? (verdict.widest ? "separable" : "inseparable") : "";
  assign(byId("verdict"), { className: `verdict ${status}` });
  fill("verdict", withDigits(verdictText(session), verdict?.widest ? [verdict.marginSquared] : []));
  const translated = new Map(Object.entries(NOTES[session.state.lang]));
  fill(
    "notes",
    session.state.notes.map((text) => short(translated.get(text) ?? text, 300)).join(" "),
  );
  fill("outcome", outcome(session));
  assign(byId("outcome"), { className: session.ended ? `${session.run.ending}` : "" });
}

/** @param {Session} session */
export function drawWeights({ kept, step }) {
  fill("kept-column", step.classifier instanceof Linear ? "w" : "α");
  fill("kept", ...kept.map(({ name, classifier }) => weightsLine(name, classifier)));
}

/** @param {Session} session */
function verdictText({ theorems: { verdict }, state: { intercept }, step }) {
  if (!verdict) return say("verdict.none");
  const { widest, marginSquared, closest } = verdict;
  if (widest)
    return say(intercept ? "verdict.yes" : "verdict.yesOrigin", { margin: root(marginSquared) });
  if (!(step.classifier instanceof Linear))
    return say(intercept ? "verdict.kernel" : "verdict.kernelOrigin");
  return intercept ? say("verdict.no", { x: vector(closest[0].x) }) : say("verdict.noOrigin");
}

/** @param {Kept["name"]} name @param {Classifier} classifier */
function weightsLine(name, classifier) {
  const { b } = classifier;
  const w =
    classifier instanceof Linear
      ? withDigits(vector(classifier.w), classifier.w)
      : say("keep.terms", { n: classifier.terms.length });
  const cells = [w, withDigits(shown(b), [b]), grouped(faultsOf(classifier).errors)];
  return h(
    "tr",
    { class: name },
    h("th", { scope: "row" }, say(`keep.${name}`)),
    ...cells.map((cell) => h("td", {}, cell)),
  );
}

/** @param {Session} session */
function outcome({ run, position: n, step, ended, busy, state }) {
  const { length } = state.points;
  if (!length) return say("outcome.empty");
  if (busy) return say("outcome.busy", { n });
  if (!ended) return say("outcome.going", { n: step.errors });
  if (run.ending === "cycle") return say("outcome.cycle", { n, k: run.repeats });
  return say(run.ending === "limit" ? "outcome.limit" : "outcome.converged", { n });
}
