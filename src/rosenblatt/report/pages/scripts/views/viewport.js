// Which part of the plane is in view. Places are exact, so far-off rows keep their shape.

/** @import { Point } from "../maths/problem.js" */
/** @import { Axes } from "../shared/plot.js" */
import { Fraction, HALF, ONE, power, ZERO } from "../maths/fraction.js";
import { tenth } from "../shared/plot.js";
import { short } from "../shared/words.js";
import { brief } from "./numbers.js";

/** @typedef {{centre: Fraction[], extent: Fraction[], zoom: number}} Box */

export const GRIDS = /** @type {const} */ (["coarse", "medium", "fine", "off"]);
export const MAX_ZOOM = 30;

const PARTS = { coarse: 1, medium: 2, fine: 10, off: 100 };
/** Beyond this ratio of width to height, each axis has a scale of its own. */
const MAX_STRETCH = 8;
const TICK_GAP = 48;

export class Viewport {
  /** @type {WeakMap<Fraction[], number[]>} */
  #pixels = new WeakMap();
  /** @type {Map<string, {value: Fraction, at: number}[]>} */
  #marks = new Map();

  /**
   * @param {Box & {grid: (typeof GRIDS)[number]}} box
   * @param {number[]} size in the picture's units
   */
  constructor(box, size) {
    this.box = box;
    this.size = size;
    const spans = spansOf(box);
    const scales = spans.map((span, j) => size[j] / span);
    /** Whether a right angle looks like one. */
    this.toScale = isToScale(spans);
    /** The picture's units for one of each feature's. */
    this.scale = this.toScale ? scales.map(() => Math.min(...scales)) : scales;
  }

  /**
   * Whether it can serve again, with all that it has worked out.
   * @param {Viewport["box"]} box
   * @param {number[]} size
   */
  suits(box, size) {
    const keys = /** @type {const} */ (["centre", "extent", "zoom", "grid"]);
    return keys.every((key) => box[key] === this.box[key]) && String(size) === String(this.size);
  }

  /** @param {Fraction[]} x */
  pixel(x) {
    const known = this.#pixels.get(x);
    if (known) return known;
    const { box, scale, size } = this;
    const across = x[0].minus(box.centre[0]).toNumber() * scale[0];
    const up = x[1].minus(box.centre[1]).toNumber() * scale[1];
    const pixel = [tenth(size[0] / 2 + across), tenth(size[1] / 2 - up)];
    this.#pixels.set(x, pixel);
    return pixel;
  }

  /** @param {number[]} pixel */
  place(pixel) {
    const offsets = pixel.map((x, j) => ((j ? -1 : 1) * (x - this.size[j] / 2)) / this.scale[j]);
    return offsets.map((x, j) => Fraction.of(x).plus(this.box.centre[j]));
  }

  /** @param {number[]} pixel */
  holds(pixel) {
    return pixel.every((x, j) => x >= 0 && x <= this.size[j]);
  }

  spacing(grid = this.box.grid) {
    return spacingOf(this.box, grid);
  }

  /**
   * The nearest place of the grid that is in view.
   * @param {number[]} pixel
   */
  snapped(pixel) {
    const steps = this.spacing();
    const inside = pixel.map((x, j) => {
      const half = (steps[j].toNumber() * this.scale[j]) / 2;
      return Math.max(half, Math.min(this.size[j] - half, x));
    });
    return this.place(inside).map((x, j) => x.roundedTo(steps[j]));
  }

  /**
   * One step along the grid, unless that leaves the view.
   * @param {Fraction[]} x
   * @param {number[]} direction
   */
  stepped(x, direction) {
    const steps = this.spacing();
    const next = x.map((value, j) =>
      direction[j] ? value.plus(steps[j].signed(direction[j])).roundedTo(steps[j]) : value,
    );
    return this.holds(this.pixel(next)) || !this.holds(this.pixel(x)) ? next : x;
  }

  /**
   * The multiples of a step along an axis, each with its pixel.
   * @param {number} j
   * @param {Fraction} step
   */
  marks(j, step) {
    const key = [j, step.n, step.d].join();
    const known = this.#marks.get(key);
    if (known) return known;
    const [low, high] = [this.place([0, this.size[1]])[j], this.place([this.size[0], 0])[j]];
    const marks = multiples(low, high, step).map((value) => ({
      value,
      at: this.pixel([value, value])[j],
    }));
    this.#marks.set(key, marks);
    return marks;
  }

  /**
   * Far from the origin, an axis counts from a round number that its caption gives.
   * @param {string[]} columns
   * @returns {Axes}
   */
  axes(columns) {
    const steps = this.scale.map((scale) => roundStep(TICK_GAP / scale));
    const origins = steps.map((step, j) => {
      const centre = this.box.centre[j];
      return centre.over(step).abs().toNumber() < 2000
        ? ZERO
        : centre.roundedTo(step.times(power(10, 2)));
    });
    const captions = origins.map(
      (x, j) =>
        short(columns[j]) +
        (x.sign ? ` ${x.sign > 0 ? "−" : "+"} ${short(String(x.abs()), 24)}` : ""),
    );
    /** @type {Axes["ticks"]} */
    const ticks = steps.map((step, j) =>
      this.marks(j, step).map(({ at, value }) => [at, brief(value.minus(origins[j]))]),
    );
    return { size: this.size, ticks, captions };
  }
}

/**
 * With room to add more. A few points near the origin have it in view.
 * @param {Point[]} points
 * @returns {Box}
 */
export function boxAround(points) {
  if (!points.length)
    return { centre: [ZERO, ZERO], extent: [Fraction.of(11), Fraction.of(11)], zoom: 0 };
  const few = points.length <= 20;
  const ends = [0, 1].map((j) => {
    const values = points.map(({ x }) => x[j]).sort((a, b) => a.compare(b));
    const [low, high] = [values[0], values[values.length - 1]];
    const span = high.minus(low);
    const near = (/** @type {Fraction} */ x) => few && (!span.sign || x.abs().compare(span) <= 0);
    return [low.sign > 0 && near(low) ? ZERO : low, high.sign < 0 && near(high) ? ZERO : high];
  });
  const spans = ends.map(([low, high]) => high.minus(low));
  const roomy = spans.map((span, j) => {
    const size = [span, spans[1 - j], ONE].find((x) => x.sign) ?? ONE;
    return size.toNumber() * (points.length <= 4 ? 1.6 : 1.2);
  });
  const steps = roomy.map((size) => roundStep(size / 100));
  return {
    centre: ends.map(([low, high], j) => low.plus(high).times(HALF).roundedTo(steps[j])),
    extent: roomy.map((size, j) => Fraction.of(size).roundedTo(steps[j])),
    zoom: 0,
  };
}

/**
 * The coarsest grid that has these points and room for more, or else the finest.
 * @param {Box} box
 * @param {Point[]} points
 */
export function coarsestGrid(box, points) {
  const suits = (/** @type {(typeof GRIDS)[number]} */ grid) => {
    const steps = spacingOf(box, grid);
    const roomy = box.extent.some((size, j) => size.over(steps[j]).toNumber() >= 6);
    return (
      roomy &&
      points.every(({ x }) => x.every((value, j) => !value.roundedTo(steps[j]).compare(value)))
    );
  };
  return GRIDS.slice(0, 2).find(suits) ?? "fine";
}

/**
 * 1, 2 or 5 times a power of ten, and at least this.
 * @param {number} least
 */
export function roundStep(least) {
  const unit = power(10, Math.floor(Math.log10(least)));
  const steps = [1, 2, 5, 10].map((m) => unit.times(Fraction.of(m)));
  return steps.find((step) => step.toNumber() >= least) ?? steps[3];
}

/** @param {Fraction} low @param {Fraction} high @param {Fraction} step */
export function multiples(low, high, step) {
  const [first, last] = [-low.signed(-1).over(step).floor(), high.over(step).floor()];
  return Array.from({ length: Number(last - first) + 1 }, (_, i) =>
    new Fraction(first + BigInt(i)).times(step),
  );
}

/** @param {Box} box */
function spansOf({ extent, zoom }) {
  return extent.map((x) => x.toNumber() / 2 ** zoom);
}

/** @param {number[]} spans */
function isToScale(spans) {
  return Math.max(...spans) <= MAX_STRETCH * Math.min(...spans);
}

/**
 * It follows the box and not the screen, so a link snaps alike on any device.
 * @param {Box} box
 * @param {(typeof GRIDS)[number]} grid
 */
function spacingOf(box, grid) {
  const spans = spansOf(box);
  const sizes = isToScale(spans) ? spans.map(() => Math.max(...spans)) : spans;
  return sizes.map((size) =>
    power(10, Math.floor(Math.log10(size / 1.5))).over(Fraction.of(PARTS[grid])),
  );
}
