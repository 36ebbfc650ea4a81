// Shows one frame at a time. Every number and coordinate was computed in Python.
"use strict";

const byId = (id) => document.getElementById(id);
const film = JSON.parse(byId("data").textContent);
const [width, height] = film.size;
const last = film.frames.length - 1;
let position = 0;
let timer = null;

function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function html(name, text) {
  return Object.assign(document.createElement(name), { textContent: text });
}

function svg(name, attributes, text = "") {
  const node = document.createElementNS(byId("plot").namespaceURI, name);
  return Object.assign(set(node, attributes), { textContent: text });
}

function drawAxes({ ticks: [across, up], captions }) {
  const frame = film.flat ? `M0,${height / 2}H${width}M0,${height}` : `M0,0V${height}`;
  byId("axes").replaceChildren(
    svg("path", { d: `${frame}H${width}` }),
    ...across.flatMap(([x, text]) => [
      svg("path", { d: `M${x},${height}v5` }),
      svg("text", { x, y: height + 20 }, text),
    ]),
    ...up.flatMap(([y, text]) => [
      svg("path", { d: `M0,${y}h-5` }),
      svg("text", { x: -8, y: y + 4, class: "left" }, text),
    ]),
    svg("text", { x: width / 2, y: height + 41 }, captions[0]),
    svg("text", { x: -height / 2, y: -50, transform: "rotate(-90)" }, captions[1]),
  );
}

function marker([x, y], r, positive) {
  if (positive) return svg("circle", { cx: x, cy: y, r, class: "positive" });
  const points = [x, y - 1.25 * r, x + 1.1 * r, y + 0.7 * r, x - 1.1 * r, y + 0.7 * r];
  return svg("polygon", { points, class: "negative" });
}

function drawPlot(frame) {
  const layout = frame.layout ?? film.layout;
  drawAxes(layout);
  byId("rows").replaceChildren(
    ...layout.points.flatMap(([cx, cy], i) => {
      const r = film.radius + 0.65 * frame.growth[i];
      const row = marker([cx, cy], r, film.positive[i]);
      if (frame.wrong[i] === "0") return [row];
      return [row, svg("circle", { cx, cy, r: 1.25 * r + 1.5, class: "wrong" })];
    }),
  );
  set(byId("side"), { points: frame.side });
  set(byId("line"), { points: frame.side.slice(0, 2) });
  set(byId("next"), { points: frame.next ?? "" });
  const [cx, cy] = frame.at ?? [0, 0];
  set(byId("current"), { cx, cy, r: frame.at ? film.radius + 14 : 0 });
  byId("remark").textContent = frame.remark;
}

function highlight(rows, chosen) {
  rows.forEach((row, i) => set(row, { "aria-current": i === chosen }));
}

function writeNumbers(frame) {
  for (const id of ["heading", "story"]) byId(id).textContent = frame[id];
  byId("weights").textContent = frame.cells[1];
  byId("bias").textContent = frame.cells[2];
  byId("work").replaceChildren(
    ...frame.work.flatMap(([formula, numbers]) => [html("dt", formula), html("dd", numbers)]),
  );
  byId("done").textContent = frame.done.toLocaleString("en");
  byId("used")?.setAttribute("value", frame.done);
  gramRows.forEach((row, i) => (row.querySelector(".alpha").textContent = frame.alpha[i]));
  highlight(gramRows, film.gramRows.indexOf(frame.row));
}

function show(wanted) {
  stepRows[position].removeAttribute("aria-current");
  position = Math.max(0, Math.min(last, wanted));
  const frame = film.frames[position];
  drawPlot(frame);
  writeNumbers(frame);
  set(byId("slider"), { "aria-valuetext": frame.heading }).value = position;
  const row = set(stepRows[position], { "aria-current": true });
  byId("steps").scrollTop = row.offsetTop + (row.offsetHeight - byId("steps").clientHeight) / 2;
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
  set(byId("update"), { "aria-live": "polite" });
}

function playOrPause() {
  if (timer !== null) return pause();
  if (position === last) show(0);
  byId("play").textContent = "Pause";
  set(byId("update"), { "aria-live": "off" });
  const advance = () => {
    show(position + 1);
    if (position === last) pause();
  };
  timer = setInterval(advance, Math.max(50, Math.min(900, 30000 / last)));
}

function go(wanted) {
  pause();
  show(wanted);
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  // A table that is wider than the screen needs the arrow keys to scroll.
  if (event.target.matches(".scroll") && event.target.scrollWidth > event.target.clientWidth) return;
  const moves = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: last };
  if (event.key in moves) go(moves[event.key]);
  else if (event.key === " " && !event.target.matches("button")) playOrPause();
  else return;
  event.preventDefault();
}

const gramRows = [...document.querySelectorAll("#gram tbody tr")];
const stepRows = film.frames.map((frame, i) => {
  const row = html("tr", "");
  row.append(...frame.cells.map((text) => html("td", text)));
  row.onclick = () => go(i);
  return row;
});
document.querySelector("#steps tbody").append(...stepRows);
set(byId("plot"), { viewBox: `-66 -24 ${width + 80} ${height + 72}` });
set(byId("window"), { width, height });

byId("back").onclick = () => go(position - 1);
byId("forward").onclick = () => go(position + 1);
byId("play").onclick = playOrPause;
byId("slider").oninput = (event) => go(Number(event.target.value));
document.onkeydown = onKey;
show(0);
