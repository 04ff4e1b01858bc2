// A card, which stands in place of its message's body.

import { h } from "./dom.js";
import { said } from "./parts.js";
import { prose } from "./prose.js";

/** @import { Message } from "./session.js" */

/** The server takes no other, but a link must not rest on that. */
const isWebAddress = (/** @type {string} */ url) => URL.canParse(url) && /^https?:$/.test(new URL(url).protocol);

/** Each repeat of the key would be a click, and so an answer. */
function ignoreHeldEnter(/** @type {KeyboardEvent} */ event) {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
}

/**
 * @param {NonNullable<Message["card"]>} card
 * @param {((label: string) => void) | undefined} onAnswer Nothing, where the viewer cannot write.
 */
export function cardView({ title, text, imageUrl, buttons }, onAnswer) {
  /** @param {(typeof buttons)[number]} choice */
  const control = ({ label, url }) => {
    if (url && isWebAddress(url))
      return h("a.button", { href: url, target: "_blank", rel: "noopener noreferrer nofollow" }, said(label));
    // The second click of a double one is no second answer.
    const onclick = (/** @type {MouseEvent} */ { detail }) => void (detail > 1 || onAnswer?.(label));
    return h(
      "button",
      { type: "button", onclick, onkeydown: ignoreHeldEnter, disabled: Boolean(url) || !onAnswer },
      said(label),
    );
  };
  return h(
    "div.message-card",
    null,
    imageUrl && isWebAddress(imageUrl) && h("img", { src: imageUrl, alt: "", referrerpolicy: "no-referrer" }),
    said(title, "strong.text"),
    text && prose(text),
    buttons.map(control),
  );
}
