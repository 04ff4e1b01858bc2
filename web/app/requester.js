// One requester's page, for staff.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { badge, list, loaded } from "../ui/parts.js";
import { followFailures } from "../ui/unsent.js";
import { moment, t } from "../ui/words.js";
import { REQUESTER } from "./operations.js";
import { figure } from "./overview.js";
import { link, page, route } from "./route.js";
import { queueRow } from "./rows.js";

/** @import { Root } from "../client/graphql.js" */
/** @import { Session } from "../ui/session.js" */
/** @import { RequesterQuery } from "./operations.js" */

export const Requester = component(
  "dengon-requester",
  (
    /** @type {{ client: Session, requesterId: string, inboxId?: string, polled: boolean }} */ {
      client,
      requesterId,
      inboxId,
      polled,
    },
    self,
  ) => {
    const watch = self.own(client.watch(REQUESTER, { inboxId, requesterId }, { polled }));
    followFailures(client, self);

    /** @param {Root<RequesterQuery>} data */
    const content = ({ nodes }) => {
      const chat = route().tab === "chat";
      const lastRead = nodes
        .flatMap(({ inquiry }) => inquiry?.requesterReceipt?.readAt ?? [])
        .sort()
        .at(-1);
      const tab = (/** @type {string} */ tab, /** @type {import("../ui/dom.js").Child} */ label) =>
        h(
          "a",
          {
            href: link({ requester: requesterId, at: inboxId, tab }),
            "aria-current": chat === (tab === "chat") ? "page" : null,
          },
          label,
        );
      return [
        h(
          "div.tabs",
          null,
          tab("", t("Profile")),
          tab("chat", [t("Chat"), badge(nodes.reduce((sum, node) => sum + node.unreadCount, 0))]),
        ),
        h(
          "section.card",
          null,
          chat
            ? list(watch, t("There is nothing here."), (node) => queueRow(client, node, inboxId))
            : h(
                "dl.figures",
                null,
                figure(t("Last read"), lastRead ? moment(lastRead) : t("Not yet")),
                figure(t("Inquiries"), nodes.length),
                figure(t("Unsolved"), nodes.filter(({ inquiry }) => inquiry?.status !== "SOLVED").length),
                figure(t("User ID"), requesterId),
              ),
        ),
      ];
    };

    return () => {
      const inquiries = watch.state.data?.nodes.flatMap(({ inquiry }) => inquiry ?? []) ?? [];
      const inbox = inquiries.find((one) => one.inbox.id === inboxId)?.inbox.name;
      return page({ title: inquiries[0]?.requester.name ?? t("Customer"), inbox }, loaded(watch, content));
    };
  },
);
