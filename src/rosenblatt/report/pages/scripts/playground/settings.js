// The form's fields, which show the state and change it.

/** @import { Session } from "./session.js" */
/** @import { State } from "./state.js" */
/** @import { Viewport } from "../views/viewport.js" */
import { startOf } from "../maths/classifiers.js";
import { ONE } from "../maths/fraction.js";
import { isSeeded } from "../maths/orders.js";
import { FORMS, ORDERS } from "../maths/problem.js";
import { assign, byId, field, fill, h, option } from "../shared/dom.js";
import { catchRefusal, LANGUAGES, named, Refusal, say } from "../shared/words.js";
import { brief } from "../views/numbers.js";
import { widerGamma } from "../views/regions.js";
import { boxAround, GRIDS, MAX_ZOOM } from "../views/viewport.js";
import { className } from "./classes.js";
import { MAX_DEGREE, PANELS, typedNumber, typedSeed } from "./state.js";

const SWITCHES = /** @type {const} */ (["hulls", "pocket", "average", "fromOne"]);
const START = ["start-0", "start-1", "start-2"];
const CHOICES_SHOWN = 12;

/**
 * For each field, what its text changes.
 * @type {Record<string, (text: string, state: State) => Partial<State>>}
 */
const READERS = {
  form: (text, state) => {
    const gamma = text === "rbf" && !state.gamma.compare(ONE) && widerGamma(state);
    return { form: /** @type {State["form"]} */ (text), ...(gamma && { gamma }) };
  },
  order: (text, { practice, chosen }) => ({
    order: /** @type {State["order"]} */ (text),
    chosen: practice ? chosen : [],
  }),
  rate: (text) => ({ rate: aboveZero(text) }),
  gamma: (text) => ({ gamma: aboveZero(text) }),
  degree: (text) => ({ degree: Number(text) }),
  seed: (text) => ({ seed: typedSeed(text) }),
  intercept: () => ({ intercept: field("intercept").checked }),
};
for (const [j, id] of START.entries()) {
  READERS[id] = (text, { start }) => ({
    start: start.map((x, k) => (k === j ? typedNumber(text) : x)),
  });
}

/** @type {Refusal | null} */
let refusal = null;

/** @param {Session} session */
export function listenToSettings(session) {
  fill("lang", ...Object.entries(LANGUAGES).map(([value, name]) => option(value, name)));
  byId("lang").onchange = () => session.show({ lang: field("lang").value });
  fill("degree", ...Array.from({ length: MAX_DEGREE }, (_, i) => h("option", {}, String(i + 1))));
  for (const [id, read] of Object.entries(READERS)) {
    const input = field(id);
    input.onchange = () => {
      const apply = () => {
        const changes = read(input.value, session.state);
        refusal = null;
        const isSuited = id === "form" && changes.gamma;
        session.edit(changes, isSuited ? say("done.gamma", { gamma: String(changes.gamma) }) : "");
      };
      catchRefusal(apply, (error) => {
        refusal = error;
        session.draw();
      });
      showFields(session.state);
    };
  }
  for (const id of SWITCHES) field(id).onchange = () => session.show({ [id]: field(id).checked });
  for (const panel of PANELS) byId(`tab-${panel}`).onchange = () => session.show({ panel });
  byId("grid").onchange = () =>
    session.show({ grid: /** @type {State["grid"]} */ (field("grid").value) });
  byId("forget").onclick = () => session.edit({ chosen: [] });
  byId("swap").onclick = () => session.swap();
  byId("undo").onclick = () => session.undo();
  byId("redo").onclick = () => session.redo();
  byId("fit").onclick = () => session.show(boxAround(session.state.points));
  byId("zoom-in").onclick = () => zoom(session, 1);
  byId("zoom-out").onclick = () => zoom(session, -1);
}

/** @type {State | undefined} */
let before;

/** @param {Session} session @param {Viewport} view */
export function showSettings({ state, past, future }, view) {
  const { classes, chosen } = state;
  fill("settings-error", refusal ? say("error.setting", { reason: refusal }) : "");
  fill("form", ...FORMS.map((value) => h("option", { value }, say(`form.${value}`))));
  fill("order", ...ORDERS.map((value) => h("option", { value }, say(`order.${value}`))));
  assign(field("lang"), { value: state.lang });
  fill("name-positive", className(classes, 1));
  fill("name-negative", className(classes, -1));
  const spacing = (/** @type {State["grid"]} */ grid) =>
    [...new Set(view.spacing(grid).map(brief))].join(" × ");
  const label = (/** @type {State["grid"]} */ grid) =>
    grid === "off" ? say("grid.off") : say("grid.on", { step: spacing(grid) });
  fill("grid", ...GRIDS.map((value) => h("option", { value }, label(value))));
  assign(field("grid"), { value: state.grid });
  for (const id of SWITCHES) field(id).checked = state[id];
  field(`tab-${state.panel}`).checked = true;
  for (const panel of PANELS) assign(byId(`panel-${panel}`), { hidden: panel !== state.panel });
  assign(field("undo"), { disabled: !past.length });
  assign(field("redo"), { disabled: !future.length });
  const rows =
    chosen.slice(0, CHOICES_SHOWN).map(named).join(", ") +
    (chosen.length > CHOICES_SHOWN ? ", …" : "");
  fill("chosen", chosen.length ? say("chosen.some", { rows }) : say("chosen.none"));
  assign(field("forget"), { disabled: !chosen.length });
  // What is being typed must outlast a step of a run that is playing.
  const keys = /** @type {(keyof State)[]} */ ([...Object.keys(READERS), "start"]);
  if (keys.some((key) => state[key] !== before?.[key])) showFields(state);
  before = state;
}

/** @param {State} state */
function showFields(state) {
  const { form, intercept } = state;
  for (const id of /** @type {const} */ (["form", "order", "rate", "gamma", "degree", "seed"])) {
    field(id).value = String(state[id]);
  }
  startOf(state).forEach((x, j) => {
    field(START[j]).value = String(x);
    field(START[j]).disabled = form !== "primal" || (j === 2 && !intercept);
  });
  field("intercept").checked = intercept;
  field("seed").disabled = !isSeeded(state.order);
  field("degree").disabled = form !== "poly";
  field("gamma").disabled = form !== "poly" && form !== "rbf";
}

/**
 * In on the point that was last touched or updated.
 * @param {Session} session
 * @param {number} by
 */
function zoom(session, by) {
  const { points, centre, zoom: level } = session.state;
  const point = points[session.selected] ?? points[session.step.row];
  const closer = by > 0 && level >= 0 && point;
  if (Math.abs(level + by) <= MAX_ZOOM)
    session.show({ zoom: level + by, centre: closer ? point.x : centre });
}

/** @param {string} text */
function aboveZero(text) {
  const x = typedNumber(text);
  if (x.sign <= 0) throw new Refusal("error.positive");
  return x;
}
