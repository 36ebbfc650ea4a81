// What comes into the page and goes out of it: presets, CSV, the link and the picture.

/** @import { Session } from "./session.js" */
/** @import { State, Table } from "./state.js" */
import { assign, byId, field, fill, isFrom, option } from "../shared/dom.js";
import { catchRefusal, Refusal, say } from "../shared/words.js";
import { plotAsSvg } from "../views/export.js";
import { requireReadBox } from "./box.js";
import { readCsv, writeCsv } from "./csv.js";
import { AddressBar, stateInAddress } from "./link.js";
import { PRESETS, preset } from "./presets.js";
import { loaded } from "./state.js";

/** @param {Session} session @param {State} own what the page was made with */
export function listenToSharing(session, own) {
  byId("preset").onchange = () => {
    const { value } = field("preset");
    const name = PRESETS.find((known) => known === value);
    session.selected = -1;
    if (name) session.edit(preset(name, session.state), say(`about.${name}`));
    else if (value) session.edit(problemOf(own));
    chosenPreset = { name: value, points: session.state.points };
    session.draw();
  };

  document.addEventListener("paste", (event) => {
    if (!session.locked && !isFrom(event, "textarea, [type=text]"))
      paste(session, event.clipboardData?.getData("text") ?? "");
  });
  byId("save-csv").onclick = () => alerting(session, () => savePoints(session));
  byId("save-svg").onclick = () => download("perceptron.svg", "image/svg+xml", plotAsSvg(session));
  byId("copy-link").onclick = () => alerting(session, () => copyLink(session));
  byId("dismiss").onclick = () => alerting(session, () => {});
  addEventListener("hashchange", () => openLink(session, own, true));
}

/**
 * Show what the address holds.
 * @param {Session} session
 * @param {State} own
 * @param {boolean} replaces whether there is a state that undo should go back to
 */
export function openLink(session, own, replaces = false) {
  address.release();
  alerting(session, () => {
    const state = stateInAddress() ?? own;
    if (replaces) session.edit(state);
    else session.show(state);
  });
  address.hold(session);
}

/**
 * All but the tab, the language and practice, which stay as the user has them.
 * @param {State} state
 */
function problemOf({ panel, lang, practice, ...rest }) {
  return rest;
}

/** @type {{name: string, points: Table["points"]} | undefined} */
let chosenPreset;
/**
 * It is too long for the line under the plot.
 * @type {Refusal | null}
 */
let refusal = null;
const address = new AddressBar();

/** @param {Session} session */
export function showSharing(session) {
  const { state } = session;
  const presets = PRESETS.map((name) => option(name, say(`preset.${name}`)));
  fill("preset", option("", say("preset")), ...presets, option("own", say("preset.own")));
  assign(field("preset"), {
    value: state.points === chosenPreset?.points ? chosenPreset.name : "",
  });
  assign(byId("alert"), { hidden: !refusal });
  fill("alert-text", refusal?.text ?? "");
  address.follow(session);
}

/** @param {Session} session */
export function savePoints({ state }) {
  requireReadBox();
  downloadCsv("points.csv", writeCsv(state));
}

/** @param {Session} session */
function copyLink(session) {
  requireReadBox();
  address.write(session);
  const copied = async () => navigator.clipboard.writeText(location.href);
  copied().then(
    () => session.show({}, say(location.protocol === "file:" ? "link.local" : "link.copied")),
    () => session.show({}, say("link.inBar")),
  );
}

/** @param {Session} session @param {string} text */
function paste(session, text) {
  alerting(session, () => {
    const table = readCsv(text, session.state.classes);
    session.selected = -1;
    session.edit(loaded(table), say("done.pasted", { n: table.points.length }));
  });
}

/**
 * Do something, and if it is refused, say why in the alert.
 * @param {Session} session
 * @param {() => void} action
 */
export function alerting(session, action) {
  refusal = null;
  catchRefusal(action, (error) => {
    refusal = error;
  });
  session.refresh();
}

/**
 * The mark at the start tells a spreadsheet that the names are in UTF-8.
 * @param {string} name
 * @param {string} text
 */
export function downloadCsv(name, text) {
  download(name, "text/csv", /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text);
}

/** @param {string} name @param {string} type @param {string} text */
function download(name, type, text) {
  const href = `data:${type};charset=utf-8,${encodeURIComponent(text)}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
