// The buttons, the slider and the keys that move through a run.

import { assign, byId, field, fill, isFrom } from "./dom.js";
import { say } from "./words.js";

/**
 * @typedef {object} Film
 * @property {number} position
 * @property {boolean} ended whether the position is the last
 * @property {boolean} [locked] whether it is not to be played or stepped
 * @property {(position: number) => void} go to the nearest position that there is
 */

const SHORTEST_DELAY = 40;

export class Player {
  #timer = 0;

  /** @param {Film} film @param {() => number} delay the milliseconds for one update */
  constructor(film, delay) {
    this.film = film;
    this.delay = delay;
    byId("first").onclick = () => this.go(0);
    byId("back").onclick = () => this.go(film.position - 1);
    byId("forward").onclick = () => this.go(film.position + 1);
    byId("last").onclick = () => this.go(Infinity);
    byId("play").onclick = () => this.#playOrPause();
    byId("slider").oninput = () => this.go(Number(field("slider").value));
    document.addEventListener("keydown", (event) => this.#onKey(event));
    // Firefox presses a button when Space is let go.
    document.addEventListener("keyup", (event) => {
      if (plays(event) && !film.locked) event.preventDefault();
    });
    // A radio button keeps the arrow keys only for someone who reached it by the keyboard.
    document.addEventListener("click", ({ target, detail }) => {
      if (detail && target instanceof HTMLInputElement && target.type === "radio") target.blur();
    });
    this.pause();
  }

  /** @param {number} position */
  go(position) {
    this.pause();
    if (!this.film.locked) this.film.go(Math.max(0, position));
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.label();
    byId("update").setAttribute("aria-live", "polite");
  }

  label() {
    fill("play", say(this.#timer ? "pause" : "play"));
  }

  #playOrPause() {
    if (this.#timer) {
      this.pause();
      return;
    }
    if (this.film.ended) this.film.go(0);
    if (this.film.ended) return;
    byId("update").setAttribute("aria-live", "off");
    this.#advanceSoon();
    this.label();
  }

  #advanceSoon() {
    const stride = Math.ceil(SHORTEST_DELAY / this.delay());
    this.#timer = setTimeout(() => {
      if (!this.film.locked) this.film.go(this.film.position + stride);
      if (this.film.ended || this.film.locked) this.pause();
      else this.#advanceSoon();
    }, stride * this.delay());
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (this.film.locked) return;
    const [back, forward] = [this.film.position - 1, this.film.position + 1];
    /** @type {Record<string, number>} */
    const moves = { PageUp: back, PageDown: forward };
    if (!needsArrows(event)) {
      Object.assign(moves, { ArrowLeft: back, ArrowRight: forward, Home: 0, End: Infinity });
    }
    if (event.key in moves) this.go(moves[event.key]);
    else if (!plays(event)) return;
    else if (!event.repeat) this.#playOrPause();
    event.preventDefault();
  }
}

/** @param {number} position @param {number} last @param {string} heading */
export function showPosition(position, last, heading) {
  assign(field("slider"), { max: String(last), value: String(position), ariaValueText: heading });
}

/**
 * Wherever the focus is, unless prose is being typed.
 * @param {KeyboardEvent} event
 */
function plays(event) {
  return event.key === " " && !isFrom(event, "textarea");
}

/** @param {KeyboardEvent} event */
function needsArrows(event) {
  const { target } = event;
  const scrolls = target instanceof Element && target.scrollWidth > target.clientWidth;
  return (
    isFrom(event, "textarea, [type=text], [type=radio]") || (scrolls && isFrom(event, ".scroll"))
  );
}
