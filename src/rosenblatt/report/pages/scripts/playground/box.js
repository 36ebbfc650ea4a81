// The box of text under Points. The plot follows it as it is typed, and it follows the plot.

/** @import { Session } from "./session.js" */
/** @import { Table } from "./state.js" */
import { assign, byId, field, fill } from "../shared/dom.js";
import { catchRefusal, Refusal, say } from "../shared/words.js";
import { readCsv, writeCsv } from "./csv.js";
import { loaded } from "./state.js";

/**
 * The points that the text stands for.
 * @type {Table["points"] | undefined}
 */
let inBox;
/**
 * Why the text could not be read.
 * @type {Refusal | null}
 */
let refusal = null;
/** Whether the last edit was typed here, so that undo takes back all of that typing. */
let isTyping = false;

/** Text that could not be read, and then gave way to a change in the plot. */
let setAside = "";

/** @param {Session} session */
export function listenToBox(session) {
  const box = field("csv");
  box.oninput = () => {
    const read = () => {
      if (box.value.trim()) take(session, readCsv(box.value, session.state.classes));
    };
    refusal = null;
    catchRefusal(read, (error) => {
      refusal = error;
    });
    session.draw();
  };
  byId("restore-csv").onclick = () => {
    [box.value, setAside] = [setAside, ""];
    box.dispatchEvent(new Event("input"));
  };
  box.onblur = () => {
    isTyping = false;
    if (!box.value.trim()) box.value = writeCsv(session.state);
  };
}

/** @param {Session} session @param {Table} table */
function take(session, table) {
  if (writeCsv(table) === writeCsv(session.state)) return;
  inBox = table.points;
  session.selected = -1;
  if (isTyping) session.show(loaded(table));
  else session.edit(loaded(table));
  isTyping = true;
}

/** @param {Session} session */
export function showBox({ state }) {
  if (state.points !== inBox) {
    if (refusal) setAside = field("csv").value;
    [inBox, refusal, isTyping] = [undefined, null, false];
    if (state.panel !== "points") return;
    inBox = state.points;
    field("csv").value = writeCsv(state);
  }
  assign(byId("restore-csv"), { hidden: !setAside });
  fill("csv-error", refusal ? say("csv.unread", { reason: refusal }) : "");
}

/** What is saved or shared must hold all that was typed. */
export function requireReadBox() {
  if (refusal) throw new Refusal("error.box", { reason: refusal });
}
