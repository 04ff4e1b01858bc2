// A suspension's notice, and the appeal that takes the widget's place: it has no other way to the moderators.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { OWN_INQUIRIES } from "../ui/operations.js";
import { badge, button } from "../ui/parts.js";
import { APPEAL_KEY, useStanding } from "../ui/standing.js";
import { suspensionNotice } from "../ui/suspension.js";
import { t } from "../ui/words.js";
import { Inquiries } from "./inquiries.js";

/**
 * @typedef {object} Props
 * @property {import("../ui/session.js").Session} client
 * @property {import("../ui/dom.js").Child} content What the host has asked for.
 * @property {Set<string | null>} appellants Who has the appeal open, so that a new token does not close it.
 * @property {Map<string, import("./inquiries.js").Place>} places
 * @property {() => boolean} hadFocus
 */

export const Appealing = component("dengon-appealing", (/** @type {Props} */ props, self) => {
  const { client, appellants, places, hadFocus } = props;
  const { userId } = client.state;
  const standing = useStanding(client, self);
  const appeal = self.live(client, OWN_INQUIRIES);
  const toggle = () => {
    if (!appellants.delete(userId)) appellants.add(userId);
    self.update();
  };

  return () => {
    const { suspension, moderationInbox } = standing();
    const inboxId = appellants.has(userId) && moderationInbox?.id;
    const made = moderationInbox && appeal({ inboxId: moderationInbox.id, key: APPEAL_KEY }).state.data?.nodes[0];
    const unread = made?.unreadCount ?? 0;
    const way = moderationInbox && button(inboxId ? t("Back") : [t("Appeal"), badge(unread)], toggle);
    return [
      suspension
        ? suspensionNotice(suspension, way)
        : (inboxId || unread > 0) &&
          h("p.offer", { role: "status" }, h("span", null, t("Your suspension has ended.")), way),
      // It stays, so that the host's badge goes on being told.
      h("div.asked", { hidden: Boolean(inboxId) }, props.content),
      inboxId &&
        Inquiries({ key: inboxId, client, inboxId, inquiryKey: APPEAL_KEY, places, hadFocus, onUnread: () => {} }),
    ];
  };
});
