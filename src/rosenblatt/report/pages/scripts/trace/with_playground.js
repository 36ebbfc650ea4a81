// A trace page that carries the playground, which an address with a fragment opens in its place.

import { startPlayground } from "../playground/page.js";
import { byId } from "../shared/dom.js";
import { startTrace } from "./page.js";

export function startEither() {
  const playing = Boolean(location.hash);
  addEventListener("hashchange", () => playing !== Boolean(location.hash) && location.reload());
  if (playing) {
    const { content } = /** @type {HTMLTemplateElement} */ (byId("playground-page"));
    document.querySelector("main")?.replaceChildren(content);
    startPlayground();
  } else {
    startTrace();
  }
}
