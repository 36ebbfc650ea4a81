// The plot under a mouse, a pen or a finger.

/** @import { Viewport } from "../views/viewport.js" */
/** @import { Session } from "./session.js" */
import { isAt, rowAt } from "../maths/problem.js";
import { marginOf } from "../maths/run.js";
import { byId } from "../shared/dom.js";
import { say } from "../shared/words.js";
import { vector } from "../views/numbers.js";
import { actAt } from "./tools.js";

// How near to a point counts as on it, and how far a press may slip and still be a click.
const REACH = { mouse: 14, touch: 24 };
const SLIP = { mouse: 4, touch: 8 };
/** A tap so near to a point may have been meant for it. */
const NEAR_MISS = 48;

/**
 * @typedef {{id: number, row: number, from: number[], grip: number[], dragged: boolean, moved:
 * boolean}} Press
 */

/** @param {Session} session @param {() => Viewport} view */
export function listenToPointer(session, view) {
  const plot = /** @type {SVGSVGElement & HTMLElement} */ (byId("plot"));
  /** @type {Press | null} */
  let press = null;
  /** The place of the last tap, if it was a near miss. A second one there adds the point. */
  let inDoubt = "";

  /** @param {PointerEvent} event */
  const placeOf = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(plot.getScreenCTM()?.inverse());
    return [x, y];
  };
  /** @param {PointerEvent} event */
  const kind = (event) => (event.pointerType === "touch" ? "touch" : "mouse");

  plot.onpointerdown = (event) => {
    if (event.button || !event.isPrimary) return;
    const from = placeOf(event);
    const row = rowNear(session, view(), from, REACH[kind(event)]);
    const at = row < 0 ? from : view().pixel(session.state.points[row].x);
    const grip = at.map((x, j) => x - from[j]);
    press = { id: event.pointerId, row, from, grip, dragged: false, moved: false };
    plot.setPointerCapture(event.pointerId);
    // The arrow keys go on stepping, since only Tab gives the plot the focus.
    event.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  };

  // A finger on a point drags it, and anywhere else scrolls the page.
  plot.addEventListener(
    "touchstart",
    (event) => press && press.row >= 0 && !session.locked && event.preventDefault(),
    { passive: false },
  );
  plot.onmousedown = (event) => event.preventDefault();

  plot.onpointermove = (event) => {
    const at = placeOf(event);
    if (!press) select(session, rowNear(session, view(), at, REACH[kind(event)]));
    else if (press.id === event.pointerId) drag(press, at, SLIP[kind(event)]);
  };

  /** @param {Press} held @param {number[]} at @param {number} slip */
  function drag(held, at, slip) {
    held.dragged ||= Math.hypot(at[0] - held.from[0], at[1] - held.from[1]) > slip;
    const point = session.state.points[held.row];
    if (!held.dragged || !point || session.locked) return;
    const x = view().snapped(at.map((value, j) => value + held.grip[j]));
    if (isAt(point, x)) return;
    session.selected = held.row;
    session.dragging = true;
    session.attempt(() => session.move(held.row, x, held.moved));
    held.moved = true;
  }

  plot.onpointerup = (event) => {
    if (press?.id !== event.pointerId) return;
    const { row, from, dragged } = press;
    release();
    if (dragged || !(row >= 0 || view().holds(from))) return;
    const x = view().snapped(from);
    const hit = row >= 0 ? row : rowAt(session.state.points, x);
    const missed =
      hit < 0 && kind(event) === "touch" ? rowNear(session, view(), from, NEAR_MISS) : -1;
    inDoubt = missed >= 0 && inDoubt !== String(x) ? String(x) : "";
    if (session.locked) actAt(session, Math.max(hit, missed), x);
    else if (inDoubt) session.show({}, say("refuse.near", { row: missed, x: vector(x) }));
    else actAt(session, hit, x);
  };
  plot.onpointercancel = release;

  function release() {
    press = null;
    if (!session.dragging) return;
    session.dragging = false;
    session.refresh();
  }

  plot.onpointerleave = (event) =>
    kind(event) === "mouse" && !session.cursor && select(session, -1);
}

/**
 * The nearest row within reach, or -1. Of rows in one place, a mistake comes first.
 * @param {Session} session
 * @param {Viewport} view
 * @param {number[]} at
 * @param {number} reach
 */
function rowNear(session, view, at, reach) {
  const distances = session.state.points.map(({ x }, i) => {
    const pixel = view.pixel(x);
    const right = marginOf(session.step.classifier, i) > 0;
    return view.holds(pixel)
      ? Math.hypot(pixel[0] - at[0], pixel[1] - at[1]) + 0.01 * Number(right)
      : Infinity;
  });
  const least = Math.min(...distances);
  return least <= reach ? distances.indexOf(least) : -1;
}

/** @param {Session} session @param {number} row */
function select(session, row) {
  if (row === session.selected) return;
  session.selected = row;
  session.draw();
}
