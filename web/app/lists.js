// The messenger's lists of conversations and of notifications.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { button, icon, list } from "../ui/parts.js";
import { ratingRequestTag } from "../ui/rating.js";
import { followFailures } from "../ui/unsent.js";
import { t, term } from "../ui/words.js";
import { CONVERSATIONS, MARK_NOTIFICATIONS_READ, NOTIFICATIONS } from "./operations.js";
import { link } from "./route.js";
import { row } from "./rows.js";

/** @typedef {{ client: import("../ui/session.js").Session }} Props */

export const Chats = component("dengon-chats", (/** @type {Props} */ { client }, self) => {
  const conversations = self.own(client.watch(CONVERSATIONS, {}));
  const label = t("New conversation");
  followFailures(client, self);
  return () => [
    h(
      "div.bar",
      null,
      h("h1.grow", null, t("Chats")),
      h("a.button.round.primary", { href: link({ page: "new" }), "aria-label": label, title: label }, icon("plus")),
    ),
    h(
      "div.scroll",
      null,
      list(conversations, t("You have no conversations yet."), (conversation) =>
        row(client, conversation, { label: ratingRequestTag(conversation.inquiry) }),
      ),
    ),
  ];
});

export const Notifications = component("dengon-notifications", (/** @type {Props} */ { client }, self) => {
  // The team has no events for an inquiry that it has handed back, but keeps its notifications.
  const notifications = self.own(client.watch(NOTIFICATIONS, {}, { polled: true }));
  followFailures(client, self);
  /** @param {string[]} [ids] */
  const mark = async (ids) => {
    await self.attempt(client.request(MARK_NOTIFICATIONS_READ, { input: { ids } }));
    client.tell({ reason: "NOTIFICATIONS_READ" });
  };
  return () => [
    h(
      "div.bar",
      null,
      h("h1.grow", null, t("Notifications")),
      button(t("Mark all read"), () => mark()),
    ),
    h(
      "div.scroll",
      null,
      list(notifications, t("You have no notifications."), ({ id, kind, read, message, conversation }) =>
        h(
          "div",
          { onclick: () => void (read || mark([id])) },
          row(client, conversation, {
            message,
            atMessage: true,
            label: [h("span.tag", null, term(kind)), !read && h("span.tag.warm", null, t("Unread"))],
          }),
        ),
      ),
    ),
  ];
});
