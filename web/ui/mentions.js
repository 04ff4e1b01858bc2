// The list of names that typing @ opens.

import { h } from "./dom.js";
import { said } from "./parts.js";
import { fold, t } from "./words.js";

/** @import { Named } from "./drafts.js" */

/** Not in the middle of a mail address. */
const BEGUN = /(?<![\w./])[@＠][^\s@＠]{0,40}$/u;
const SHOWN = 8;

export class MentionPicker {
  /** The @ and what follows it, up to the caret. Empty while the list is closed. */
  #typed = "";
  #index = 0;
  #candidates;
  #onPick;

  /**
   * @param {() => Named[]} candidates They may still be loading when the @ is typed.
   * @param {(picked: Named, replaced: number) => void} onPick With how much of the text before the caret it replaces.
   */
  constructor(candidates, onPick) {
    this.#candidates = candidates;
    this.#onPick = onPick;
  }

  /** @param {string} before The text up to the caret. */
  offer(before) {
    [this.#typed, this.#index] = [before.match(BEGUN)?.[0] ?? "", 0];
  }

  close() {
    this.#typed = "";
  }

  #matches() {
    const wanted = fold(this.#typed.slice(1));
    const matches = this.#typed ? this.#candidates().filter(({ name }) => fold(name).includes(wanted)) : [];
    const later = (/** @type {Named} */ { name }) => Number(!fold(name).startsWith(wanted));
    return matches.sort((a, b) => later(a) - later(b)).slice(0, SHOWN);
  }

  /** @param {Named | undefined} picked */
  #pick(picked) {
    if (picked) this.#onPick(picked, this.#typed.length);
    this.close();
  }

  /**
   * Returns whether the key was the picker's.
   * @param {string} key
   */
  press(key) {
    const matches = this.#matches();
    const count = matches.length;
    if (count === 0) return false;
    if (key === "ArrowDown") this.#index = (this.#index + 1) % count;
    else if (key === "ArrowUp") this.#index = (this.#index + count - 1) % count;
    else if (key === "Enter" || key === "Tab") this.#pick(matches[this.#index]);
    else if (key === "Escape") this.close();
    else return false;
    return true;
  }

  /** The list, and the attributes that tie the text box to it. Neither, while it is closed. */
  view() {
    const matches = this.#matches();
    if (matches.length === 0) return {};
    const option = (/** @type {Named} */ named, /** @type {number} */ index) =>
      h(
        "li",
        {
          id: `mention-${index}`,
          role: "option",
          "aria-selected": index === this.#index,
          // The text box keeps the focus, and a phone its keyboard.
          onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
          onclick: () => this.#pick(named),
        },
        said(named.name, "span.clip"),
      );
    return {
      list: h("ul.picker", { id: "mentions", role: "listbox", "aria-label": t("Mention") }, matches.map(option)),
      attributes: { "aria-controls": "mentions", "aria-activedescendant": `mention-${this.#index}` },
    };
  }
}
