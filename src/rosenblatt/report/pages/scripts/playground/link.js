// The state in the fragment of an address: a version, the JSON in base64url, and its Adler-32 sum.
// Links are handed out to classes, so every later page must open version 1.

/** @import { Session } from "./session.js" */
/** @import { State } from "./state.js" */
import { Refusal } from "../shared/words.js";
import { restored, written } from "./state.js";

const VERSION = "1";

/** Safari refuses to change the address very often. */
const DELAY = 400;

/** Keeps the address up with the state, so that a reload loses nothing. */
export class AddressBar {
  /** @type {Pick<Session, "state" | "run"> | undefined} */
  #held;
  #timer = 0;
  #lastEdit = -Infinity;

  /**
   * Take the address to hold this state.
   * @param {Session} session
   */
  hold({ state, run }) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#held = { state, run };
  }

  /** @param {Session} session */
  write(session) {
    this.hold(session);
    history.replaceState(null, "", addressOf(session.state));
  }

  /**
   * An edit goes in at once. Anything else waits, but no later step puts it off.
   * @param {Session} session
   */
  follow(session) {
    if (!this.#held || session.state === this.#held.state) return;
    if (session.run !== this.#held.run && performance.now() > this.#lastEdit + DELAY) {
      this.#lastEdit = performance.now();
      this.write(session);
    } else this.#timer ||= setTimeout(() => this.write(session), DELAY);
  }

  /** While a link is opened, its address must stay. */
  release() {
    this.#held = undefined;
  }
}

/** @param {State} state */
function addressOf(state) {
  const bytes = new TextEncoder().encode(written(state));
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const body = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const address = new URL(location.href);
  address.hash = [VERSION, body, checksum(bytes)].join(".");
  return address.href;
}

/** null if the address holds no state. */
export function stateInAddress() {
  const fragment = location.hash.slice(1);
  if (["", "playground"].includes(fragment)) return null;
  const [version, body, sum] = fragment.split(".");
  if (/^\d+$/.test(version) && Number(version) > Number(VERSION)) throw new Refusal("error.newer");
  try {
    const binary = atob(body.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (letter) => letter.charCodeAt(0));
    if (version === VERSION && sum === checksum(bytes)) {
      return restored(JSON.parse(new TextDecoder().decode(bytes)));
    }
  } catch {
    // Whatever is wrong with it, the remedy is the same.
  }
  throw new Refusal("error.link");
}

/** @param {Uint8Array} bytes */
function checksum(bytes) {
  let [low, high] = [1, 0];
  for (const byte of bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return (high * 65536 + low).toString(16);
}
