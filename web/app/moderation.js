// What a moderator needs beside an inquiry: a report's evidence and whom it is about, or an appellant's suspension.

import { act } from "../ui/actions.js";
import { AttachmentView } from "../ui/attachment.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { button, loaded, said } from "../ui/parts.js";
import { confirmAbout } from "../ui/prose.js";
import { useStanding } from "../ui/standing.js";
import { moment, t } from "../ui/words.js";
import { MODERATION, REMOVE_REPORTED_MESSAGE } from "./operations.js";
import { reportTag } from "./rows.js";
import { Suspending } from "./suspending.js";

/** @import { Root } from "../client/graphql.js" */
/** @import { Details, Session } from "../ui/session.js" */
/** @import { ModerationQuery } from "./operations.js" */
/** @typedef {NonNullable<NonNullable<Root<ModerationQuery>["inquiry"]>["abuseReport"]>} AbuseReport */
/** @typedef {{ client: Session, details: Details }} Props */

export const Moderation = component("dengon-moderation", (/** @type {Props} */ props, self) => {
  const { client } = props;
  const conversationId = props.details.id;
  const standing = useStanding(client, self);
  // Another report of the same person, and a suspension, come with no event here.
  const inquiry = self.live(client, MODERATION, { pick: ({ conversation }) => conversation?.inquiry, polled: true });

  /** @param {AbuseReport["evidence"][number]} evidence */
  const remove = (evidence) => {
    const { messageId, actingAs, createdAt } = evidence;
    const question = t("Remove this message from its conversation, for everyone? The evidence stays here.");
    const label = t("Remove the message by {0} of {1}", actingAs.name, moment(createdAt));
    if (confirmAbout(question, evidence)) act(props, REMOVE_REPORTED_MESSAGE, { conversationId, messageId }, label);
  };

  /** @param {AbuseReport["evidence"][number]} evidence */
  const copy = (evidence) => {
    const { messageId, actingAs, sender, body, attachments, createdAt, removed } = evidence;
    return h(
      "article.evidence",
      { key: messageId },
      h(
        "div.byline",
        null,
        said(actingAs.name),
        actingAs.type === "INBOX" && sender && h("span", null, t("written by {0}", sender.name)),
        h("time", { datetime: createdAt }, moment(createdAt)),
        removed
          ? h("span.tag", null, t("Removed"))
          : !standing().suspension && button(t("Remove message"), () => remove(evidence), { class: "error" }),
      ),
      // Its addresses are no links, since they may be the very scam.
      body && said(body, "p.text"),
      attachments.map((file) => AttachmentView({ key: file.id, client, file })),
      !body && attachments.length === 0 && h("p.hint", null, t("It has no text or files.")),
    );
  };

  /** The evidence is as old as the reporter's comment, which is the first message. */
  const whyNoEvidence = () =>
    props.details.firstSequence > 1
      ? t("Any evidence was deleted under the retention period.")
      : t("This report is about a person, so it holds no messages.");

  /** @param {AbuseReport} report */
  const content = ({ user, reporterCount, evidence }) => {
    const [earlier, reported] = [evidence.slice(0, -1), evidence.at(-1)];
    return [
      h(
        "dl.facts",
        null,
        h(
          "div",
          null,
          h("dt", null, t("Reported user")),
          h("dd", null, user ? [said(user.name), " ", said(user.id, "small")] : t("System")),
        ),
        h("div", null, h("dt", null, t("Reporters")), h("dd", null, reporterCount)),
      ),
      user && Suspending({ key: user.id, client, conversationId, user }),
      earlier.length > 0 &&
        h(
          "details",
          null,
          h("summary", null, t("Messages before it ({0})", earlier.length)),
          h("div.stack", null, earlier.map(copy)),
        ),
      reported
        ? h("div.accused", null, h("h3", null, t("Reported message")), copy(reported))
        : h("p.hint", null, whyNoEvidence()),
    ];
  };

  return () => {
    const { abuseReport, inbox } = props.details.inquiry ?? {};
    if (abuseReport) {
      return h(
        "details",
        { open: true },
        h("summary", null, reportTag(abuseReport.category)),
        h(
          "div.stack",
          null,
          loaded(inquiry({ conversationId }), ({ abuseReport }) => abuseReport && content(abuseReport)),
        ),
      );
    }
    if (!inbox?.viewerRole || inbox.id !== standing().moderationInbox?.id) return null;
    const user = inquiry({ conversationId }).state.data?.requester;
    return user?.suspension && Suspending({ client, conversationId, user });
  };
});
