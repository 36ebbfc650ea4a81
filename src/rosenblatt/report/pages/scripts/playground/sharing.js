// What comes into the page and goes out of it: presets, CSV, the link and the picture.

/** @import { Session } from "./session.js" */
/** @import { State, Table } from "./state.js" */
import { assign, byId, field, fill, h, isFrom } from "../shared/dom.js";
import { Refusal, say } from "../shared/words.js";
import { plotAsSvg } from "../views/export.js";
import { readCsv, writeCsv } from "./csv.js";
import { addressOf, stateInAddress } from "./link.js";
import { PRESETS, preset } from "./presets.js";
import { loaded } from "./state.js";

/** Safari refuses to change the address very often. */
const ADDRESS_DELAY = 400;

/** @param {Session} session @param {State} own what the page was made with */
export function listenToSharing(session, own) {
  byId("preset").onchange = () => {
    const { value } = field("preset");
    const name = PRESETS.find((known) => known === value);
    session.selected = -1;
    if (name) session.edit(preset(name), say(`about.${name}`));
    else if (value) session.edit({ ...own, panel: session.state.panel, lang: session.state.lang });
    chosenPreset = { name: value, points: session.state.points };
    session.draw();
  };

  byId("use-csv").onclick = () => paste(session, field("csv").value);
  document.addEventListener("paste", (event) => {
    if (!isFrom(event, "textarea, [type=text]"))
      paste(session, event.clipboardData?.getData("text") ?? "");
  });
  // The mark tells a spreadsheet that the names are in UTF-8.
  byId("save-csv").onclick = () =>
    download("points.csv", "text/csv", marked(writeCsv(session.state)));
  byId("save-svg").onclick = () => download("perceptron.svg", "image/svg+xml", plotAsSvg(session));
  byId("copy-link").onclick = () => copyLink(session);
  byId("dismiss").onclick = () => alertOf("");
  addEventListener("hashchange", () => openLink(session, own));
}

/**
 * Show what the address holds.
 * @param {Session} session
 * @param {State} own
 */
export function openLink(session, own) {
  clearTimeout(timer);
  alerting(() => {
    inAddress = stateInAddress() ?? own;
    session.show(inAddress);
  });
  inAddress = session.state;
  clearTimeout(timer);
}

/** @type {{name: string, points: Table["points"]} | undefined} */
let chosenPreset;
/**
 * What the page last wrote there. Anything typed since stays until it is used or emptied.
 * @type {{points: Table["points"], text: string} | undefined}
 */
let inTextArea;
/** @type {State | undefined} */
let inAddress;
let timer = 0;

/** @param {Session} session */
export function showSharing(session) {
  const { state } = session;
  const option = (/** @type {string} */ value, /** @type {string} */ text) =>
    h("option", { value }, text);
  const presets = PRESETS.map((name) => option(name, say(`preset.${name}`)));
  fill("preset", option("", say("preset")), ...presets, option("own", say("preset.own")));
  assign(field("preset"), {
    value: state.points === chosenPreset?.points ? chosenPreset.name : "",
  });
  const box = field("csv");
  const typed = inTextArea && box.value.trim() && box.value !== inTextArea.text;
  if (state.panel === "points" && state.points !== inTextArea?.points && !typed) {
    box.value = writeCsv(state);
    inTextArea = { points: state.points, text: box.value };
  }
  if (!inAddress || state === inAddress) return;
  clearTimeout(timer);
  timer = setTimeout(() => writeAddress(session), ADDRESS_DELAY);
}

/** @param {Session} session */
function writeAddress({ state }) {
  inAddress = state;
  history.replaceState(null, "", addressOf(state));
}

/** @param {Session} session */
async function copyLink(session) {
  writeAddress(session);
  try {
    await navigator.clipboard.writeText(location.href);
    session.show({}, say(location.protocol === "file:" ? "link.local" : "link.copied"));
  } catch {
    session.show({}, say("link.inBar"));
  }
}

/** @param {Session} session @param {string} text */
function paste(session, text) {
  alerting(() => {
    const table = readCsv(text, session.state.classes);
    session.selected = -1;
    inTextArea = undefined;
    session.edit(loaded(table), say("done.pasted", { n: table.points.length }));
  });
}

/**
 * A refusal here is too long for the line under the plot.
 * @param {() => void} action
 */
function alerting(action) {
  try {
    action();
    alertOf("");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    alertOf(error.message);
  }
}

/** @param {string} text */
function alertOf(text) {
  byId("alert").hidden = !text;
  fill("alert-text", text);
}

/** @param {string} text */
function marked(text) {
  return /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text;
}

/** @param {string} name @param {string} type @param {string} text */
function download(name, type, text) {
  const href = `data:${type};charset=utf-8,${encodeURIComponent(text)}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
