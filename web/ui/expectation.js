// Tells a customer when an inbox opens, and when to expect its reply.

import { component } from "./component.js";
import { h } from "./dom.js";
import { EXPECTATION } from "./operations.js";
import { eachSecond, hasPassed } from "./ticking.js";
import { t, upcoming } from "./words.js";

/**
 * @typedef {object} Props
 * @property {import("./session.js").Session} client
 * @property {string} inboxId
 * @property {string} [askedAt] Of a question that is waiting.
 * @property {boolean} [isForm] Whether a question is about to be asked.
 */

export const Expectation = component("dengon-expectation", (/** @type {Props} */ props, self) => {
  const inbox = self.live(props.client, EXPECTATION, { when: () => false });

  const sentences = () => {
    const { inboxId, askedAt, isForm } = props;
    const { opensAt, replyDueAt } = inbox({ id: inboxId, at: askedAt }).state.data ?? {};
    const said = [];
    if (opensAt && !hasPassed(opensAt)) said.push(t("Closed now. Opens {0}.", upcoming(opensAt)));
    if (replyDueAt && askedAt && hasPassed(replyDueAt)) said.push(t("The reply is taking longer than usual."));
    else if (replyDueAt && (askedAt || isForm)) said.push(t("Expect a reply by {0}.", upcoming(replyDueAt)));
    return said;
  };
  self.followPart(eachSecond, () => String(sentences()));

  return () =>
    h(
      "p",
      { role: "status" },
      sentences().map((sentence) => h("span", null, sentence)),
    );
});
