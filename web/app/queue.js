// The dashboard's list: inquiries by status and waiting time.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { button, list, select } from "../ui/parts.js";
import { t, term } from "../ui/words.js";
import { link, route } from "./route.js";
import { PAGE, queueRow, ROW } from "./rows.js";

/** @import { Client, Data } from "../client/types.js" */

export const QUEUE = `query ($inboxId: ID, $filter: InquiryFilter, $order: InquiryOrder, $first: Int, $after: String) {
  inquiryInbox(inboxId: $inboxId, filter: $filter, order: $order, first: $first, after: $after) { ${PAGE} nodes { ${ROW} } } }`;

/** @typedef {{ id: string, name: string, viewerRole: string, counts: Record<string, number> | null }} StaffedInbox */

export const Queue = component(
  "dengon-queue",
  (/** @type {{ client: Client, inbox: StaffedInbox, inboxes: StaffedInbox[] }} */ props, self) => {
    const state = self.state({ status: "WAITING", order: "LONGEST_WAITING_FIRST", only: "" });
    const queue = self.live(props.client, QUEUE);
    /** @type {Record<string, Data>} */
    const filters = {
      mine: { assigneeId: props.client.state.userId },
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
      const { inbox, inboxes } = props;
      const watch = queue({
        inboxId: inbox.id,
        order: state.order,
        filter: { statuses: [state.status], ...filters[state.only] },
      });
      return [
        h("div.bar", null, h("h1.clip", { dir: "auto" }, inbox.name)),
        h(
          "div.filters",
          null,
          inboxes.length > 1 &&
            select(
              t("Inbox"),
              inbox.id,
              inboxes.map(({ id, name }) => [id, name]),
              (id) => location.assign(link({ desk: id })),
            ),
          h(
            "div.tabs",
            null,
            tab("overview", t("Overview")),
            tab("broadcasts", t("Broadcasts")),
            tab("intake", t("Intake")),
          ),
          h(
            "div.segments",
            { role: "group", "aria-label": t("Status") },
            ["WAITING", "RECOGNISED", "SOLVED"].map((status) =>
              button(
                [term(status), " ", h("b", null, inbox.counts?.[status.toLowerCase()])],
                () => {
                  state.status = status;
                },
                { "aria-pressed": state.status === status },
              ),
            ),
          ),
          h(
            "div.pair",
            null,
            select(
              t("Order"),
              state.order,
              [
                ["LONGEST_WAITING_FIRST", t("Longest waiting")],
                ["LATEST_FIRST", t("Latest first")],
              ],
              (order) => {
                state.order = order;
              },
            ),
            select(
              t("Show"),
              state.only,
              [
                ["", t("All")],
                ["mine", t("Assigned to you")],
                ["unassigned", t("Unassigned")],
                ["unread", t("Unread")],
                ["escalated", t("Escalated")],
              ],
              (only) => {
                state.only = only;
              },
            ),
          ),
        ),
        h("div.scroll", null, list(watch, t("There is nothing here."), queueRow)),
      ];
    };
  },
);
