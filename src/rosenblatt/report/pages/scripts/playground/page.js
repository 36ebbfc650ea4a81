// The playground: joins the session to the controls and the views.

import { assign, byId, embedded, field, fill } from "../shared/dom.js";
import { Player, showPosition } from "../shared/player.js";
import { roomIn } from "../shared/plot.js";
import { onResize } from "../shared/sizes.js";
import { onStepChosen } from "../shared/steps.js";
import { say, sayAll } from "../shared/words.js";
import { drawScene } from "../views/scene.js";
import { drawVerdict, drawWeights } from "../views/status.js";
import { drawTable } from "../views/tables.js";
import { drawTheorems } from "../views/theorems.js";
import { drawUpdate, headingOf } from "../views/update.js";
import { Viewport } from "../views/viewport.js";
import { listenToBox, showBox } from "./box.js";
import { listenToKeys } from "./keyboard.js";
import { listenToPointer } from "./pointer.js";
import { listenToPractice, showPractice } from "./practice.js";
import { Session } from "./session.js";
import { listenToSettings, showSettings } from "./settings.js";
import { listenToSharing, openLink, showSharing } from "./sharing.js";
import { restored } from "./state.js";

const UPDATE_MILLISECONDS = 1000;

export function startPlayground() {
  sayAll();
  document.title = say("title");
  const own = restored(embedded("state"));
  const session = new Session(own, draw);
  const player = new Player(session, () => UPDATE_MILLISECONDS / Number(field("speed").value));
  let viewport = new Viewport(own, roomIn(byId("plot")));

  function view() {
    const room = roomIn(byId("plot"));
    if (!viewport.suits(session.state, room)) viewport = new Viewport(session.state, room);
    return viewport;
  }

  function draw() {
    const { state, position, reached, message } = session;
    if (!session.dragging) {
      showSettings(session, view());
      showSharing(session);
      showBox(session);
      showPractice(session);
    }
    player.label();
    drawScene(session, view());
    drawVerdict(session);
    fill("message", message || say("hint"));
    byId("message").classList.toggle("hint", !message);
    // What has not caught up with a change stays as it was, and fades.
    const { busy, hurried } = session;
    for (const id of ["plot", "kept"]) assign(byId(id), { ariaBusy: String(busy) });
    assign(byId("panels"), { ariaBusy: String(busy || hurried) });
    if (busy) return;
    drawWeights(session);
    if (hurried) return;
    showPosition(position, reached, headingOf(position));
    if (state.panel === "update") drawUpdate(session);
    if (state.panel === "theorems") drawTheorems(session);
    if (state.panel === "table") drawTable(session);
  }

  listenToSettings(session);
  listenToSharing(session, own);
  listenToBox(session);
  listenToPractice(session);
  listenToPointer(session, view);
  listenToKeys(session, view);
  onStepChosen((position) => player.go(position));
  openLink(session, own);
  onResize(draw);
}
