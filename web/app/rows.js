// A conversation as a row of any list.

import { h } from "../ui/dom.js";
import { avatar, badge, icon, said } from "../ui/parts.js";
import { summary, whyEmpty } from "../ui/prose.js";
import { failedIn } from "../ui/unsent.js";
import { t, term, when } from "../ui/words.js";
import { labelTag } from "./labels.js";
import { link, route } from "./route.js";
import { Due, snoozedTag, Waited } from "./times.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Session } from "../ui/session.js" */
/** @import { PreviewFragment, QueueRowFragment, RowFragment } from "./operations.js" */

/**
 * @typedef {object} Instead
 * @property {PreviewFragment | null} [message] In place of the last one.
 * @property {Child} [preview] In place of its start.
 * @property {boolean} [atMessage] Whether the row opens at that message.
 * @property {Child} [label]
 * @property {string} [inboxId] The list's own inbox, which needs no naming.
 */

/** @param {string} category */
export const reportTag = (category) => h("span.tag.report", null, icon("flag"), t("Report: {0}", term(category)));

/**
 * The list that draws it calls `followFailures`.
 * @param {Session} client
 * @param {RowFragment} conversation
 * @param {Instead} [instead]
 */
export function row(client, conversation, instead = {}) {
  const { id, title, subject, avatarUrl, unreadCount, lastActivityAt, inquiry } = conversation;
  const message = instead.message ?? conversation.lastMessage;
  const time = message?.createdAt ?? lastActivityAt;
  const sequence = (instead.atMessage && instead.message?.sequence.toString()) || undefined;
  const current = route().conversation === id && (!sequence || route().sequence === sequence);
  const shop = inquiry && inquiry.requester.id !== client.state.userId && inquiry.inbox.id !== instead.inboxId;
  const failed = failedIn(client, id);
  const preview = instead.preview ?? (message ? summary(message) : whyEmpty(conversation.firstSequence));
  return h(
    "a.row",
    {
      href: link({ conversation: id, sequence }),
      "aria-current": current ? "page" : null,
      class: unreadCount > 0 && "unread",
    },
    avatar({ name: title, avatarUrl }),
    h(
      "span.grow",
      null,
      h("span.pair", null, said(title, "strong.clip"), h("time", { datetime: time }, when(time))),
      subject && said(subject, "span.subject.clip"),
      h(
        "span.pair",
        null,
        h("span.hint", { dir: "auto", class: instead.preview ? "match" : "clip" }, preview),
        badge(unreadCount),
      ),
      h(
        "span.tags",
        null,
        failed && h("span.tag.alarm", null, t(failed.task.kind === "action" ? "Not done" : "Not sent")),
        inquiry?.abuseReport && reportTag(inquiry.abuseReport.category),
        shop && said(inquiry.inbox.name, "span.tag.shop.clip"),
        message?.broadcastId && h("span.tag", null, t("Broadcast")),
        instead.label,
      ),
    ),
  );
}

/**
 * With what staff sort their work by.
 * @param {Session} client
 * @param {QueueRowFragment} conversation
 * @param {string} [inboxId]
 */
export function queueRow(client, conversation, inboxId) {
  if (!conversation.inquiry) return row(client, conversation);
  const { status, statusChangedAt, replyDueAt, snoozedUntil, escalated, assignee, labels, lastPersonalMessage } =
    conversation.inquiry;
  const label = [
    status === "WAITING" ? Waited({ since: statusChangedAt }) : h("span.tag", null, term(status)),
    replyDueAt && Due({ at: replyDueAt }),
    snoozedUntil && snoozedTag(snoozedUntil),
    escalated && h("span.tag.warm", null, t("Escalated")),
    assignee && said(assignee.name, "span.tag"),
    labels?.map((one) => labelTag(one)),
  ];
  return row(client, conversation, { label, inboxId, message: lastPersonalMessage });
}
