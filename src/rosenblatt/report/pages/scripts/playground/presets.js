// The built-in problems.

/** @import { State } from "./state.js" */
import { embedded } from "../shared/dom.js";
import { say } from "../shared/words.js";
import { SIGNS } from "./classes.js";
import { readCsv } from "./csv.js";
import { loaded, PLAIN_RUN } from "./state.js";

export const PRESETS = /** @type {const} */ ([
  "three_points",
  "two_squares",
  "iris_sepals",
  "and",
  "xor",
  "narrow_gap",
  "outlier",
  "empty",
]);

/**
 * The settings are those that the words about it assume. Those hold in the dual form too.
 * @param {(typeof PRESETS)[number]} name
 * @param {State} state
 * @returns {Partial<State>}
 */
export function preset(name, { form }) {
  return { ...PLAIN_RUN, form: form === "dual" ? form : "primal", ...tableOf(name) };
}

/** @param {(typeof PRESETS)[number]} name */
function tableOf(name) {
  if (name === "empty")
    return loaded({ points: [], columns: ["x1", "x2"], classes: SIGNS, notes: [] });
  const table = loaded(readCsv(embedded("examples")[name]));
  if (name === "outlier") return { ...table, pocket: true };
  if (name !== "iris_sepals") return table;
  const columns = [say("iris.length"), say("iris.width")];
  return { ...table, columns, classes: [say("iris.negative"), say("iris.positive")] };
}
