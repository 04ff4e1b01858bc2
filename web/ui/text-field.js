// A labelled box for text, which says how much it takes and does not cut what is pasted.

import { h } from "./dom.js";
import { counter, excess } from "./limits.js";
import { field } from "./parts.js";
import { t } from "./words.js";

/**
 * Its form cannot be submitted while the text is too long or, if it is required, blank.
 * @param {string} label
 * @param {string} value
 * @param {(value: string) => unknown} onInput
 * @param {{ limit: number, required?: boolean, rows?: number }} options
 */
export function textField(label, value, onInput, { limit, required, rows }) {
  const tooLong = excess(value, limit) > 0 && t("That is too long.");
  const fault = required && !value.trim() ? t("This cannot be blank.") : tooLong || "";
  const control = h(rows ? "textarea" : "input", {
    value,
    rows,
    required,
    dir: "auto",
    oninput: (/** @type {{ target: HTMLInputElement }} */ { target }) => void onInput(target.value),
    ref: (/** @type {HTMLInputElement} */ element) => element.setCustomValidity(fault),
  });
  return h("div.grow", null, field(label, control), counter(value, limit));
}
