// What stands in the composer's place when the viewer cannot write.

import { h } from "./dom.js";
import { lines } from "./drafts.js";
import { button, said } from "./parts.js";
import { explain, t } from "./words.js";

/** @import { Draft, Text } from "./drafts.js" */

/**
 * Why words cannot be sent, or were not.
 * @param {Parameters<typeof explain>[0]} refusal
 * @param {{ isRequester?: boolean, requesterBlocked?: boolean | null }} [inquiry]
 */
export function whyUnwritable(refusal, { isRequester, requesterBlocked } = {}) {
  if (refusal.reason === "SUSPENDED") return t("You cannot write while your account is suspended.");
  if (refusal.reason === "RECIPIENT_UNAVAILABLE" && isRequester)
    return t("This inbox is not taking your messages now.");
  if (requesterBlocked) return t("This inbox has blocked this customer, so it cannot reply.");
  return explain(refusal);
}

/**
 * Drafts that have lost their composer, to be copied or discarded.
 * @param {Draft<Text>[]} drafts
 */
export const strandedDrafts = (drafts) =>
  drafts.map((draft) => {
    const { subject, body, files } = draft.value;
    const words = lines(subject, body, ...files.map(({ name }) => name));
    const discard = button(t("Discard"), () => draft.clear());
    // Even with no words left, a mending must be ended for its job's buttons to return.
    return (
      (words || draft.value.mending) &&
      h(
        "div.stranded",
        null,
        h("div.pair", null, h("small", null, t("What you had written")), discard),
        h("div.words", { tabindex: 0 }, said(words, "p.text")),
      )
    );
  });
