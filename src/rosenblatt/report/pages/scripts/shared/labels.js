// Each row's number beside its marker, wherever it covers no marker and no other number.

/** @import { Mark } from "./plot.js" */
import { h } from "./dom.js";
import { named } from "./words.js";

const CELL = 3;
const DIGIT = 8;
const HEIGHT = 10;
const CORNERS = [
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];

/**
 * The current row always has its number.
 * @param {Mark[]} marks
 * @param {Mark | undefined} current
 * @param {number[]} size
 */
export function rowLabels(marks, current, size) {
  const space = new Space(size);
  for (const { at, radius: r } of marks) space.take([at[0] - r, at[1] - r, at[0] + r, at[1] + r]);
  return marks.map((mark) => {
    const place = (/** @type {number[]} */ corner) => boxBeside(mark, corner, mark === current);
    const corner =
      CORNERS.find((each) => space.isFree(place(each))) ?? (mark === current && CORNERS[0]);
    const box = corner && place(corner);
    if (!box) return h("text");
    space.take(box);
    const at = { x: Math.round((box[0] + box[2]) / 2), y: Math.round(box[3]) };
    return h("text", { ...at, class: mark === current ? "current" : "" }, named(mark.row));
  });
}

/** @param {Mark} mark @param {number[]} corner @param {boolean} ringed */
function boxBeside({ at: [x, y], radius, row }, [across, down], ringed) {
  const width = DIGIT * named(row).length;
  const left = x + across * (radius + (ringed ? 8 : 4) + width / 2) - width / 2;
  const top = y + down * (0.7 * radius + HEIGHT / 2) - HEIGHT / 2;
  return [left, top, left + width, top + HEIGHT];
}

/** Which small squares of the picture are taken. A box is its left, top, right and bottom. */
class Space {
  /** @param {number[]} size */
  constructor(size) {
    this.size = size;
    this.columns = Math.ceil(size[0] / CELL) + 1;
    this.taken = new Uint8Array(this.columns * (Math.ceil(size[1] / CELL) + 1));
  }

  /** @param {number[]} box */
  take(box) {
    for (const [from, to] of this.#strips(box)) this.taken.fill(1, from, to);
  }

  /** @param {number[]} box */
  isFree(box) {
    if (!box.every((x, k) => x >= 0 && x <= this.size[k % 2])) return false;
    for (const [from, to] of this.#strips(box)) {
      for (let cell = from; cell < to; cell++) if (this.taken[cell]) return false;
    }
    return true;
  }

  /**
   * The range of the box's squares in each line.
   * @param {number[]} box
   */
  #strips(box) {
    const [left, top, right, bottom] = box.map((x) => Math.max(0, Math.floor(x / CELL)));
    const end = Math.min(right + 1, this.columns);
    const strips = [];
    for (let y = top; y <= bottom; y++)
      strips.push([y * this.columns + left, y * this.columns + end]);
    return strips;
  }
}
