// What a click or Enter does in the plot, as the buttons above it say.

/** @import { Fraction } from "../maths/fraction.js" */
/** @import { Session } from "./session.js" */
import { field } from "../shared/dom.js";
import { pickInPlot } from "./practice.js";

/** @param {Session} session @param {number} row the row there, or -1 @param {Fraction[]} x */
export function actAt(session, row, x) {
  if (session.locked) {
    if (row >= 0) pickInPlot(session, row);
    return;
  }
  session.attempt(() => {
    if (row < 0) session.add(x, field("add-positive").checked ? 1 : -1);
    else if (field("tool-relabel").checked) session.relabel(row);
    else if (field("tool-delete").checked) session.remove(row);
    else session.choose(row);
  });
}
