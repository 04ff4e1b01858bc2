// Tells a suspended user so, above whatever they have open.

import { h } from "./dom.js";
import { said } from "./parts.js";
import { moment, t } from "./words.js";

/**
 * @param {{ until: string | null, reason: string | null }} suspension
 * @param {import("./dom.js").Child} appeal The way to one, if there is any.
 */
export const suspensionNotice = ({ until, reason }, appeal) =>
  h(
    "section.suspension",
    { "aria-label": t("Suspension") },
    h(
      "div.grow",
      { role: "status", tabindex: 0 },
      h(
        "strong",
        null,
        until ? t("Your account is suspended until {0}.", moment(until)) : t("Your account is suspended."),
      ),
      reason && said(t("Reason: {0}", reason), "p.text"),
    ),
    appeal,
  );
