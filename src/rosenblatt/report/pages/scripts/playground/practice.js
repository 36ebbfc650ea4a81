// Practice: the student picks each mistake, and types what its update gives.

/** @import { Term } from "../maths/exercise.js" */
/** @import { Session } from "./session.js" */
/** @import { State } from "./state.js" */
import { Linear, startOf } from "../maths/classifiers.js";
import { freshPoints, slipIn, termsOf } from "../maths/exercise.js";
import { ONE } from "../maths/fraction.js";
import { marginOf } from "../maths/run.js";
import { assign, byId, field, fill, h, option } from "../shared/dom.js";
import { catchRefusal, named, Refusal, say, subscript } from "../shared/words.js";
import { stateText } from "../views/arithmetic.js";
import { factor, MAX_COORDINATES, shown, unbroken, vector } from "../views/numbers.js";
import { SIGNS } from "./classes.js";
import { alerting, downloadCsv, savePoints } from "./sharing.js";
import { loaded, typedNumber } from "./state.js";

const TERMS = /** @type {const} */ (["w1", "w2", "alpha", "b"]);
const FORMULAS = { w1: "η·y·x⁽¹⁾", w2: "η·y·x⁽²⁾", alpha: "η", b: "η·y" };

/**
 * The update that is being worked on. Another run or step has another.
 * @typedef {object} Attempt
 * @property {Session["step"]} step
 * @property {number} row the mistake that was picked, or -1
 * @property {() => string[]} feedback in the present language
 * @property {string[]} wrong the ids of the terms that slipped
 */

/** @type {Attempt | undefined} */
let attempt;

/** @param {Session} session */
function present({ step }) {
  if (attempt?.step !== step) {
    attempt = { step, row: -1, feedback: () => [], wrong: [] };
    for (const id of TERMS) field(`typed-${id}`).value = "";
  }
  return attempt;
}

/** @param {Session} session */
export function listenToPractice(session) {
  const begin = (/** @type {Partial<State>} */ changes) =>
    session.edit({ ...changes, chosen: [], step: 0 });
  byId("practise").onclick = () => {
    // It goes on from the mistakes that were chosen by hand, so leaving it loses no work.
    const step = Math.min(session.position, session.state.chosen.length);
    const chosen = session.run.steps.slice(1, step + 1).map(({ row }) => row);
    session.edit({ practice: !session.state.practice, chosen, step });
  };
  byId("again").onclick = () => begin({});
  byId("fresh").onclick = () => {
    const points = freshPoints(session.state);
    begin(loaded({ points, columns: ["x1", "x2"], classes: SIGNS, notes: [] }));
  };
  byId("picked").onchange = () => pick(session, Number(field("picked").value));
  byId("answer").onsubmit = (event) => {
    event.preventDefault();
    check(session);
  };
  byId("save-steps").onclick = () => downloadCsv("steps.csv", stepsAsCsv(session));
  byId("save-exercise").onclick = () => alerting(session, () => savePoints(session));
}

/**
 * And go on to the numbers, unless that would raise a keyboard over the plot.
 * @param {Session} session
 * @param {number} row
 */
export function pickInPlot(session, row) {
  if (marginOf(session.step.classifier, row) <= 0 && matchMedia("(pointer: fine)").matches)
    field(session.state.form === "primal" ? "typed-w1" : "typed-alpha").focus();
  pick(session, row);
}

/**
 * Take a row for the next update, if it is a mistake.
 * @param {Session} session
 * @param {number} row or -1
 */
function pick(session, row) {
  const now = present(session);
  if (row !== now.row) now.wrong = [];
  now.row = row;
  session.selected = row;
  respond(session, () => {
    if (row >= 0) session.requireMistake(row);
    now.feedback = () => (row < 0 ? [] : [say("practice.picked", { row })]);
  });
}

/** @param {Session} session */
function check(session) {
  const now = present(session);
  const { row } = now;
  now.wrong = [];
  respond(session, () => {
    if (row < 0) throw new Refusal("practice.unpicked");
    session.requireMistake(row);
    const slips = termsOf(session.run, session.position, row).flatMap((term) => {
      const slip = slipIn(typedFor(term, now), term);
      return slip ? [{ term, slip }] : [];
    });
    now.wrong = slips.map(({ term }) => term.id);
    now.feedback = () =>
      slips.map(({ term, slip }) => {
        const sum = `${shown(term.old)} + ${term.factors.map(factor).join("·")}`;
        const name = nameOf(term.id, row);
        const cause = say(`slip.${term.id === "alpha" && slip === "sign" ? "alpha" : slip}`);
        return say("practice.slip", {
          name,
          cause,
          work: `${name} + ${FORMULAS[term.id]} = ${sum}`,
        });
      });
    if (slips.length) return;
    const k = session.position + 1;
    session.choose(row);
    session.selected = -1;
    present(session).feedback = () => [say("practice.right", { k })];
  });
  focusNext(session);
}

/** @param {Session} session */
function focusNext(session) {
  const { wrong, row } = present(session);
  if (wrong.length) {
    field(`typed-${wrong[0]}`).focus();
    field(`typed-${wrong[0]}`).select();
  } else if (row < 0) byId(session.step.errors ? "picked" : "save-steps").focus();
}

/** @param {Term} term @param {Attempt} now */
function typedFor({ id }, now) {
  const text = field(`typed-${id}`).value;
  now.wrong = [id];
  if (!text.trim()) throw new Refusal("practice.blank", { name: nameOf(id, now.row) });
  return typedNumber(text);
}

/**
 * Do something, and if it is refused, give that as the feedback.
 * @param {Session} session
 * @param {() => void} action
 */
function respond(session, action) {
  catchRefusal(action, (error) => {
    present(session).feedback = () => [error.text];
  });
  session.show({});
}

/** @param {Term["id"]} id @param {number} row */
function nameOf(id, row) {
  return { w1: "w₁", w2: "w₂", alpha: row < 0 ? "αᵢ" : `α${subscript(row)}`, b: "b" }[id];
}

/** @param {Session} session */
export function showPractice(session) {
  const { state, run, position, step } = session;
  assign(byId("practise"), { ariaPressed: String(state.practice) });
  byId("playground").classList.toggle("practising", state.practice);
  if (!state.practice || session.busy) return;
  const { row, feedback, wrong } = present(session);
  const isCut = state.form !== "primal" && state.points.length > MAX_COORDINATES && row >= 0;
  const alpha = isCut ? `, ${nameOf("alpha", row)} = ${shown(run.alpha(position)[row])}` : "";
  const now = `${stateText(run, position)}${alpha}, η = ${shown(state.rate)}`;
  fill("task", unbroken(say("practice.state", { k: position, state: now })));
  const points = state.points.map(({ x, y }, i) =>
    option(i, say("practice.point", { row: i, x: vector(x), y: y > 0 ? "+1" : "−1" })),
  );
  fill("picked", option(-1, say("practice.pick")), ...points);
  assign(field("picked"), { value: String(row) });
  const isPrimal = state.form === "primal";
  const asked = { w1: isPrimal, w2: isPrimal, alpha: !isPrimal, b: state.intercept };
  for (const id of TERMS) {
    fill(`name-${id}`, nameOf(id, row));
    assign(byId(`term-${id}`), { hidden: !asked[id] });
    assign(field(`typed-${id}`), { ariaInvalid: String(wrong.includes(id)) });
  }
  const notice = session.message ? [session.message] : [];
  assign(byId("answer"), { hidden: !step.errors });
  fill(
    "feedback",
    ...[...notice, ...feedback(), ...ending(session)].map((text) => h("p", {}, unbroken(text))),
  );
  byId("feedback").classList.toggle("slipped", wrong.length > 0);
  const words = markCommand(state).split(/(?<= )/);
  fill("command", ...words.map((word) => h("span", {}, word)));
}

/** @param {Session} session */
function ending({ run, position, step, state }) {
  if (!state.points.length) return [say("outcome.empty")];
  if (!step.errors) return [say("outcome.converged", { n: position })];
  const k = run.earlierLike(position);
  return k < 0 ? [] : [say("practice.cycle", { k })];
}

/**
 * As in the book: each line has the row of update k, and the state after it.
 * @param {Session} session
 */
function stepsAsCsv({ run, position, state }) {
  const isPrimal = state.form === "primal";
  const names = isPrimal ? ["w1", "w2"] : state.points.map((_, i) => `alpha${named(i)}`);
  const lines = run.steps.slice(0, position + 1).map(({ classifier, row }, k) => {
    const numbers = isPrimal && classifier instanceof Linear ? classifier.w : run.alpha(k);
    return [k, k ? named(row) : "", ...numbers, classifier.b];
  });
  return [["k", "row", ...names, "b"], ...lines].map((cells) => `${cells.join()}\n`).join("");
}

/**
 * The one that marks the two downloads.
 * @param {State} state
 */
function markCommand(state) {
  const { form, rate, gamma, degree } = state;
  const [start, hasKernel] = [startOf(state), form === "poly" || form === "rbf"];
  const flags = [
    form === "dual" && "--form dual",
    hasKernel && `--kernel ${form} --gamma ${gamma}`,
    form === "poly" && `--degree ${degree}`,
    rate.compare(ONE) && `--rate ${rate}`,
    start.some((x) => x.sign) && `--start ${start.join()}`,
    !state.intercept && "--no-intercept",
    state.fromOne && "--from-one",
  ];
  return ["rosenblatt mark points.csv steps.csv", ...flags.filter(Boolean)].join(" ");
}
