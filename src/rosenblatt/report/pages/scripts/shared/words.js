// Every word that a script shows comes from the catalogue, strings.json.

import { embedded } from "./dom.js";

/** @typedef {keyof typeof import("../strings.json")} Key */

/**
 * A pair is a singular and a plural, chosen by the value `n`.
 * @type {{language: string, words: Record<string, Record<Key, string | string[]>>}}
 */
const catalogue = embedded("strings");

/** Each in its own words. */
export const LANGUAGES = { en: "English", zh: "中文" };
export const FIRST_LANGUAGE = catalogue.language;

let language = FIRST_LANGUAGE;
let firstRow = 0;

/**
 * Choose the language, and the number of the first point.
 * @param {string} lang
 * @param {boolean} fromOne
 */
export function speak(lang, fromOne) {
  firstRow = Number(fromOne);
  if (lang === language) return;
  language = lang;
  document.documentElement.lang = lang.replace("zh", "zh-Hans");
  document.title = say("title");
  sayAll();
}

/**
 * A point's number for people.
 * @param {number} row
 */
export function named(row) {
  return String(row + firstRow);
}

/**
 * The same, to stand under a letter.
 * @param {number} row
 */
export function subscript(row) {
  return named(row).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]);
}

/**
 * @param {Key} key
 * @param {Record<string, string | number | bigint | Refusal>} values for each {name}; a row is `named`
 * @returns {string}
 */
export function say(key, values = {}) {
  const entry = catalogue.words[language][key];
  const text = typeof entry === "string" ? entry : entry[Number(Number(values.n) !== 1)];
  return text.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    if (value instanceof Refusal) return value.text;
    return name === "row" ? named(Number(value)) : grouped(value);
  });
}

/** Fill in the words that the markup asks for. */
export function sayAll() {
  for (const element of document.querySelectorAll("[data-say]")) {
    element.textContent = say(/** @type {Key} */ (element.getAttribute("data-say")));
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    const label = say(/** @type {Key} */ (element.getAttribute("data-label")));
    element.setAttribute("aria-label", label);
    if (element.matches("button")) element.setAttribute("title", label);
  }
}

/**
 * A count with its thousands marked.
 * @param {string | number | bigint} value
 */
export function grouped(value) {
  return typeof value === "string" ? value : String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * A user's text on one line, with control characters spelled out and a long middle cut.
 * @param {string} text
 */
export function short(text, width = 32) {
  const spelled = (/** @type {string} */ c) =>
    `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const letters = [
    ...text.replace(/[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu, spelled),
  ];
  if (letters.length <= width) return letters.join("");
  const tail = Math.floor(width / 3);
  return `${letters.slice(0, width - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
}

/** Input that cannot be used. */
export class Refusal extends Error {
  /** @param {Parameters<typeof say>} words */
  constructor(...words) {
    super(words[0]);
    this.words = words;
  }

  /** For the user, in the present language. */
  get text() {
    return say(...this.words);
  }
}

/**
 * Do something, and deal with its refusal. Any other error is a fault, and passes on.
 * @template T
 * @param {() => T} action
 * @param {(refusal: Refusal) => T} ifRefused
 */
export function catchRefusal(action, ifRefused) {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return ifRefused(error);
  }
}
