// The table of steps. Each line is a state of the run, and a click goes to it.

import { byId, fill, h } from "./dom.js";

/** @typedef {{position: number, cells: string[], repeated?: boolean}} Line */

/** A cell with more letters may take several lines. */
const LONG = 12;

/** @param {(position: number) => void} go */
export function onStepChosen(go) {
  byId("lines").onclick = ({ target }) => {
    const line = target instanceof Element && target.closest("tr");
    if (line) go(Number(line.dataset.position));
  };
}

/** @param {Line[]} lines */
export function drawSteps(lines) {
  const rows = lines.map(({ position, cells, repeated }) =>
    h(
      "tr",
      { "data-position": position, class: repeated ? "repeated" : "" },
      ...cells.map((text) => h("td", { class: text.length > LONG ? "long" : "" }, text)),
    ),
  );
  fill("lines", ...rows);
}

/**
 * Light up a line, and bring it into the table's view.
 * @param {number} position
 */
export function markStep(position) {
  const [box, lines] = [byId("steps"), byId("lines")];
  lines.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const line = lines.querySelector(`[data-position="${position}"]`);
  if (!(line instanceof HTMLElement)) return;
  line.setAttribute("aria-current", "true");
  const middle = line.offsetTop + (line.offsetHeight - box.clientHeight) / 2;
  box.scrollTop = line.nextSibling ? middle : box.scrollHeight;
}
