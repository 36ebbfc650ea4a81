// Shows one frame of a run at a time. Every number and coordinate was computed in Python.

/** @import { Axes } from "../shared/plot.js" */
/** @import { Line } from "../shared/steps.js" */
import { byId, embedded, fill, h, keepHeight, shrinkToFit } from "../shared/dom.js";
import { Player, showPosition } from "../shared/player.js";
import { drawPlot, markerRadius, roomIn, tenth } from "../shared/plot.js";
import { onResize } from "../shared/sizes.js";
import { drawSteps, markStep, onStepChosen } from "../shared/steps.js";
import { grouped, sayAll } from "../shared/words.js";

/** @typedef {{points: number[][], ticks: Axes["ticks"], captions: string[]}} Layout */

/**
 * What trace_steps.py writes for one step.
 * @typedef {object} Frame
 * @property {number} done
 * @property {string[]} state the weights, or a kernel's α, and the bias
 * @property {string[]} alpha
 * @property {string} growth a digit for each row that is drawn
 * @property {string} wrong likewise
 * @property {number[][]} side
 * @property {string} remark
 * @property {string} heading
 * @property {string} story
 * @property {string[][]} work
 * @property {Layout} [layout]
 * @property {number[][]} [next]
 * @property {number} [row]
 * @property {number[]} [at]
 * @property {number} [kind] the number of that row's class
 * @property {[number, string][]} [regions] for a class, the path around it
 */

/**
 * @typedef {object} Trace
 * @property {number[]} size
 * @property {boolean} flat
 * @property {number[]} rows
 * @property {number[]} classes
 * @property {string[]} colours
 * @property {number[]} gramRows
 * @property {Layout} layout
 * @property {Frame[]} frames
 * @property {Line[]} lines
 */

const MEASURED = 30;

export function startTrace() {
  /** @type {Trace} */
  const trace = embedded("data");
  const last = trace.frames.length - 1;
  const film = {
    position: 0,
    ended: last === 0,
    go(/** @type {number} */ wanted) {
      film.position = Math.min(last, wanted);
      film.ended = film.position === last;
      const frame = trace.frames[film.position];
      draw(trace, frame);
      write(frame);
      writeTables(trace, frame);
      showPosition(film.position, last, frame.heading);
      markStep(film.position);
      keepHeight(byId("update"));
    },
  };
  sayAll();
  const player = new Player(film, () => Math.max(50, Math.min(900, 30000 / last)));
  onStepChosen((position) => player.go(position));
  drawSteps(trace.lines);
  const fit = () => {
    makeRoom(trace.frames);
    for (const box of document.querySelectorAll("#tables .scroll")) shrinkToFit(box);
    film.go(film.position);
  };
  onResize(fit);
  fit();
}

/**
 * Leave room for the longest text from the start, so that stepping moves nothing.
 * @param {Frame[]} frames
 */
function makeRoom(frames) {
  const length = (/** @type {Frame} */ f) => [f.story, ...f.work, f.state[0]].join().length;
  const longest = [...frames].sort((a, b) => length(b) - length(a)).slice(0, MEASURED);
  const digits = Math.max(...frames.flatMap(({ alpha }) => alpha.map(({ length }) => length)));
  byId("gram").style.setProperty("--digits", `${digits + 1}ch`);
  byId("update").style.minHeight = "";
  for (const frame of [...longest, ...frames.slice(-1)]) {
    write(frame);
    keepHeight(byId("update"));
  }
}

/** @param {Trace} trace @param {Frame} frame */
function draw(trace, frame) {
  const { points, ticks, captions } = frame.layout ?? trace.layout;
  const zoom = Math.min(...roomIn(byId("plot")).map((length, j) => length / trace.size[j]));
  const scaled = (/** @type {number[]} */ at) => at.map((x) => tenth(zoom * x));
  const radius = markerRadius(points.length, scaled(trace.size));
  const colourOf = (/** @type {number} */ k) => trace.colours[k % trace.colours.length];
  const look = (/** @type {number} */ k) => ({
    positive: k % 2 === 1,
    colour: k > 1 ? colourOf(k) : "",
  });
  const marks = points.map((at, i) => ({
    row: trace.rows[i],
    at: scaled(at),
    radius: radius + 0.55 * Number(frame.growth[i]),
    ...look(trace.classes[i]),
    wrong: frame.wrong[i] === "1",
  }));
  const { row, at, kind = 0 } = frame;
  if (at && row !== undefined && !trace.rows.includes(row)) {
    marks.push({ row, at: scaled(at), radius, ...look(kind), wrong: true });
  }
  const side = frame.side.map(scaled);
  const lines = [
    h("polygon", { id: "side", points: side.join() }),
    h("polyline", { id: "next", points: (frame.next ?? []).map(scaled).join() }),
    h("polyline", { id: "line", points: side.slice(0, 2).join() }),
    ...(frame.regions ?? []).map(([k, d]) =>
      h("path", { d, class: "region", fill: colourOf(k), transform: `scale(${zoom})` }),
    ),
  ];
  /** @type {Axes["ticks"]} */
  const places = ticks.map((axis) => axis.map(([x, text]) => [tenth(zoom * x), text]));
  const axes = { size: scaled(trace.size), ticks: places, captions, flat: trace.flat };
  drawPlot(
    axes,
    lines,
    marks,
    marks.find((mark) => mark.row === row),
    frame.remark,
  );
}

/** @param {Frame} frame */
function write({ heading, story, state, work }) {
  fill("heading", heading);
  fill("story", story);
  fill("weights", state[0]);
  fill("bias", state[1]);
  fill(
    "work",
    ...work.flatMap(([formula, numbers]) => [h("dt", {}, formula), h("dd", {}, numbers)]),
  );
}

/** @param {Trace} trace @param {Frame} frame */
function writeTables(trace, frame) {
  fill("done", grouped(frame.done));
  document.getElementById("used")?.setAttribute("value", String(frame.done));
  document.querySelectorAll("#gram .alpha").forEach((cell, i) => {
    cell.textContent = frame.alpha[i];
    cell.parentElement?.setAttribute("aria-current", String(trace.gramRows[i] === frame.row));
  });
}
