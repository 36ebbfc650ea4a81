// Small charts of some numbers by update.

/** @import { Spec } from "../shared/dom.js" */
/** @import { Axes } from "../shared/plot.js" */
import { Fraction } from "../maths/fraction.js";
import { byId } from "../shared/dom.js";
import { axes, drawIn, roomIn, tenth } from "../shared/plot.js";
import { brief } from "./numbers.js";
import { note } from "./shapes.js";
import { multiples, roundStep } from "./viewport.js";

const MARGIN = { left: 50, right: 24, top: 22, bottom: 22 };
const TICK_GAPS = [55, 28];

export class Chart {
  /**
   * @param {string} id
   * @param {number} last the highest k
   * @param {number[]} values what must be in view
   */
  constructor(id, last, values, whole = false) {
    this.svg = byId(id);
    this.size = roomIn(this.svg, MARGIN);
    const finite = values.filter(Number.isFinite);
    const low = finite.reduce((a, b) => Math.min(a, b), 0);
    const high = finite.reduce((a, b) => Math.max(a, b), 0);
    this.low = [0, low];
    this.high = [Math.max(1, last), high - low > 1e-300 ? high : 1];
    this.whole = [true, whole];
  }

  /** @param {number} k @param {number} value */
  pixel(k, value) {
    const [across, up] = [k, value].map((x, j) =>
      Math.min(2, (x - this.low[j]) / (this.high[j] - this.low[j])),
    );
    return [across * this.size[0], (1 - up) * this.size[1]];
  }

  /**
   * Where updates are closer than the pixels, each pixel has its least and its greatest.
   * @param {number[]} values by k
   */
  curve(values) {
    const stride = Math.ceil(values.length / this.size[0]);
    if (stride < 3) return values.map((value, k) => this.pixel(k, value));
    const points = [];
    for (let k = 0; k < values.length; k += stride) {
      const some = values.slice(k, k + stride);
      points.push(this.pixel(k, Math.min(...some)), this.pixel(k, Math.max(...some)));
    }
    return points;
  }

  /** @param {string} title @param {Spec[]} content */
  draw(title, content) {
    /** @type {Axes["ticks"]} */
    const ticks = this.size.map((length, j) => {
      const least = ((this.high[j] - this.low[j]) * TICK_GAPS[j]) / length;
      const step = roundStep(Math.max(least, Number(this.whole[j])));
      const values = multiples(Fraction.of(this.low[j]), Fraction.of(this.high[j]), step);
      return values.map((x) => [tenth(this.pixel(x.toNumber(), x.toNumber())[j]), brief(x)]);
    });
    const frame = axes({ size: this.size, ticks, captions: ["", ""] });
    const heading = note([8 - MARGIN.left, -10], title, "title");
    drawIn(this.svg, this.size, [frame, heading, ...content], MARGIN);
  }
}
