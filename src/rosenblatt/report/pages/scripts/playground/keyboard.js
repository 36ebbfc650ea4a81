// The plot from the keyboard: a cursor on the grid, and keys that act on the point under it.

/** @import { Fraction } from "../maths/fraction.js" */
/** @import { Viewport } from "../views/viewport.js" */
/** @import { Session } from "./session.js" */
import { isAt, rowAt } from "../maths/problem.js";
import { byId, isFrom } from "../shared/dom.js";
import { Refusal, say } from "../shared/words.js";
import { vector } from "../views/numbers.js";
import { className } from "./classes.js";
import { actAt } from "./tools.js";

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @param {Session} session @param {() => Viewport} view */
export function listenToKeys(session, view) {
  const plot = byId("plot");
  plot.onfocus = () => pointTo(session, view().snapped(view().size.map((length) => length / 2)));
  plot.onblur = () => {
    session.cursor = null;
    session.selected = -1;
    session.show({});
  };
  plot.onkeydown = (event) => {
    const action = session.cursor && actionOf(event, session, view(), session.cursor);
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    session.attempt(action);
  };

  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (key === "enter" && isFrom(event, "[type=checkbox]")) {
      /** @type {HTMLElement} */ (event.target).click(); // Space is taken: it plays.
    }
    const wanted = (event.ctrlKey || event.metaKey) && ["z", "y"].includes(key);
    if (!wanted || isFrom(event, "textarea, [type=text]")) return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) session.redo();
    else session.undo();
  });
}

/**
 * @param {KeyboardEvent} event
 * @param {Session} session
 * @param {Viewport} view
 * @param {Fraction[]} cursor
 */
function actionOf({ key, shiftKey, repeat }, session, view, cursor) {
  // The mouse may have selected another point since.
  const { selected, state } = session;
  const row = isAt(state.points[selected], cursor) ? selected : rowAt(state.points, cursor);
  /** @param {() => void} action */
  const onPoint = (action) => () => {
    if (row < 0) throw new Refusal("refuse.nothing");
    action();
  };
  if (key in ARROWS) {
    const x = view.stepped(cursor, ARROWS[key]);
    if (!shiftKey || session.locked) return () => pointTo(session, x);
    return onPoint(() => {
      session.move(row, x, repeat);
      pointTo(session, x, row);
    });
  }
  /** @type {Record<string, () => void>} */
  const actions = {
    enter: () => actAt(session, row, cursor),
    n: () => pointToNext(session, 1),
    p: () => pointToNext(session, -1),
  };
  /** @type {Record<string, () => void>} */
  const edits = {
    "+": () => session.add(cursor, 1),
    "=": () => session.add(cursor, 1),
    "-": () => session.add(cursor, -1),
    r: onPoint(() => session.relabel(row)),
    delete: onPoint(() => session.remove(row)),
    backspace: onPoint(() => session.remove(row)),
  };
  return (session.locked ? actions : { ...actions, ...edits })[key.toLowerCase()];
}

/** @param {Session} session @param {number} direction */
function pointToNext(session, direction) {
  const { points } = session.state;
  if (!points.length) return;
  const from = session.selected < 0 && direction < 0 ? 0 : session.selected;
  const row = (from + direction + points.length) % points.length;
  pointTo(session, points[row].x, row);
}

/** @param {Session} session @param {Fraction[]} x */
function pointTo(session, x, row = rowAt(session.state.points, x)) {
  const { points, classes } = session.state;
  session.cursor = x;
  session.selected = row;
  const message =
    row < 0
      ? say("cursor.empty", { x: vector(x) })
      : say("cursor.row", { row, x: vector(x), name: className(classes, points[row].y) });
  session.show({}, message);
}
