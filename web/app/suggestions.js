// Choices to click, beside a box in which one can also be typed.

import { h } from "../ui/dom.js";
import { t } from "../ui/words.js";

/**
 * Nothing, if there are none.
 * @param {import("../ui/dom.js").Tree[]} buttons
 */
export const suggestions = (buttons) =>
  buttons.length > 0 &&
  h(
    "div.buttons.offered",
    { role: "group", "aria-label": t("Suggestions") },
    h("small", { "aria-hidden": true }, t("Suggestions")),
    buttons,
  );
