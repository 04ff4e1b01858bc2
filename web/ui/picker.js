// The list that a sign such as @ opens in the composer.

import { h } from "./dom.js";
import { said } from "./parts.js";
import { fold, t } from "./words.js";

/** @import { Named } from "./drafts.js" */

/**
 * @typedef {object} Choice
 * @property {string} name What is listed, and matched against what is typed.
 * @property {string} text What takes the place of what is typed.
 * @property {string} [detail]
 * @property {Named} [mention]
 */

/**
 * @typedef {object} Source
 * @property {RegExp} begun Matches its sign and what follows that, up to the caret.
 * @property {string} label
 * @property {Choice[] | null} choices Null while they load.
 * @property {() => void} [onOpen]
 */

const SHOWN = 8;

export class Picker {
  /** The text up to the caret. Empty once the list has been closed. */
  #before = "";
  #index = 0;
  #sources;
  #onPick;

  /**
   * @param {() => Source[]} sources
   * @param {(picked: Choice, replaced: number) => void} onPick With how much of the text before the caret it replaces.
   */
  constructor(sources, onPick) {
    this.#sources = sources;
    this.#onPick = onPick;
  }

  /** @param {string} before The text up to the caret. */
  offer(before) {
    const wasOpen = this.#begun().source;
    [this.#before, this.#index] = [before, 0];
    if (!wasOpen) this.#begun().source?.onOpen?.();
  }

  close() {
    this.#before = "";
  }

  #begun() {
    const source = this.#sources().find(({ begun }) => begun.test(this.#before));
    const typed = (source && this.#before.match(source.begun)?.[0]) ?? "";
    const wanted = fold(typed.slice(1));
    const later = (/** @type {Choice} */ { name }) => Number(!fold(name).startsWith(wanted));
    const matches = (source?.choices ?? []).filter(({ name }) => fold(name).includes(wanted));
    return { source, typed, matches: matches.sort((a, b) => later(a) - later(b)).slice(0, SHOWN) };
  }

  /** @param {Choice | undefined} picked */
  #pick(picked) {
    if (picked) this.#onPick(picked, this.#begun().typed.length);
    this.close();
  }

  /**
   * Returns whether the key was the picker's.
   * @param {string} key
   */
  press(key) {
    const { source, matches } = this.#begun();
    const count = matches.length;
    // Half a title must not be sent because its list was slow to come.
    if (count === 0) return key === "Enter" && source?.choices === null;
    if (key === "ArrowDown") this.#index = (this.#index + 1) % count;
    else if (key === "ArrowUp") this.#index = (this.#index + count - 1) % count;
    else if (key === "Enter" || key === "Tab") this.#pick(matches[this.#index]);
    else if (key === "Escape") this.close();
    else return false;
    return true;
  }

  /** The list, and the attributes that tie the text box to it. Neither, while it is closed. */
  view() {
    const { source, matches } = this.#begun();
    if (source?.choices === null) return { list: h("div.picker.hint", { role: "status" }, t("Loading…")) };
    if (!source || matches.length === 0) return {};
    const option = (/** @type {Choice} */ choice, /** @type {number} */ index) =>
      h(
        "li",
        {
          id: `choice-${index}`,
          role: "option",
          "aria-selected": index === this.#index,
          // The text box keeps the focus, and a phone its keyboard.
          onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
          onclick: () => this.#pick(choice),
        },
        said(choice.name, "span.clip"),
        choice.detail && said(choice.detail, "small.clip"),
      );
    return {
      list: h("ul.picker", { id: "choices", role: "listbox", "aria-label": source.label }, matches.map(option)),
      attributes: { "aria-controls": "choices", "aria-activedescendant": `choice-${this.#index}` },
    };
  }
}
