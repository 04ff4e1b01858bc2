// The dashboard's list: inquiries by status and waiting time.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { button, list, select } from "../ui/parts.js";
import { followFailures } from "../ui/unsent.js";
import { t, term } from "../ui/words.js";
import { useChoices } from "./choices.js";
import { shortcutList } from "./keyboard.js";
import { QUEUE } from "./operations.js";
import { link, route } from "./route.js";
import { queueRow } from "./rows.js";

/** @import { Session } from "../ui/session.js" */
/** @import { DeskFragment, InquiryFilter, InquiryOrder, InquiryStatus } from "./operations.js" */
/** @typedef {{ client: Session, desk: DeskFragment }} DeskProps */

/** @type {[InquiryStatus, "waiting" | "recognised" | "solved"][]} */
const STATUSES = [
  ["WAITING", "waiting"],
  ["RECOGNISED", "recognised"],
  ["SOLVED", "solved"],
];

/** A team's stream leaves out what is not escalated, so a shop that it only supervises is asked again and again. */
export const watching = (/** @type {DeskFragment} */ desk) => ({ polled: !desk.viewerRole });

export const Queue = component("dengon-queue", (/** @type {DeskProps & { desks: DeskFragment[] }} */ props, self) => {
  const { client } = props;
  const [choices, choose] = useChoices(client, self, "queue", {
    status: /** @type {InquiryStatus} */ ("WAITING"),
    order: /** @type {InquiryOrder} */ ("LONGEST_WAITING_FIRST"),
    only: "",
  });
  const queue = self.live(client, QUEUE, watching(props.desk));
  followFailures(client, self);
  /** @type {Record<string, InquiryFilter>} */
  const filters = {
    mine: { assigneeId: client.state.userId },
    unassigned: { unassignedOnly: true },
    unread: { unreadOnly: true },
    escalated: { escalatedOnly: true },
  };
  /**
   * @param {string} page
   * @param {string} label
   */
  const tab = (page, label) =>
    h("a", { href: link({ page }), "aria-current": route().page === page ? "page" : null }, label);

  return () => {
    const [{ desk, desks }, { status, order, only }] = [props, choices];
    const watch = queue({ inboxId: desk.id, order, filter: { statuses: [status], ...filters[only] } });
    // The counts are the whole inbox's.
    const counts = only ? null : desk.counts;
    return [
      h("div.bar", null, h("h1.clip", { dir: "auto" }, desk.name)),
      h(
        "div.filters",
        null,
        desks.length > 1 &&
          select(
            t("Inbox"),
            desk.id,
            desks.map(({ id, name }) => [id, name]),
            (id) => location.assign(link({ desk: id })),
          ),
        h(
          "div.tabs",
          null,
          tab("overview", t("Overview")),
          desk.kind === "TEAM" && tab("shops", t("Shops")),
          tab("broadcasts", t("Broadcasts")),
          tab("intake", t("Intake")),
          tab("blocked", t("Blocks")),
        ),
        h(
          "div.segments",
          { role: "group", "aria-label": t("Status") },
          STATUSES.map(([one, count]) =>
            button([term(one), counts && [" ", h("b", null, counts[count])]], () => choose({ status: one }), {
              "aria-pressed": status === one,
            }),
          ),
        ),
        h(
          "div.pair",
          null,
          select(
            t("Order"),
            order,
            [
              ["LONGEST_WAITING_FIRST", t("Longest waiting")],
              ["LATEST_FIRST", t("Latest first")],
            ],
            (order) => choose({ order }),
          ),
          select(
            t("Show"),
            only,
            [
              ["", t("All")],
              ["mine", t("Assigned to you")],
              ["unassigned", t("Unassigned")],
              ["unread", t("Unread")],
              ["escalated", t("Escalated")],
            ],
            (only) => choose({ only }),
          ),
        ),
      ),
      h(
        "div.scroll",
        null,
        list(watch, t("There is nothing here."), (node) => queueRow(client, node, desk.id)),
      ),
      shortcutList(),
    ];
  };
});
