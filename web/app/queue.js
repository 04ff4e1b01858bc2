// The dashboard's list: inquiries by status and waiting time, with the snoozed apart.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { button, list, select } from "../ui/parts.js";
import { followFailures } from "../ui/unsent.js";
import { t, term } from "../ui/words.js";
import { Away } from "./away.js";
import { useChoices } from "./choices.js";
import { useCounts } from "./counts.js";
import { shortcutList } from "./keyboard.js";
import { distinctNames } from "./labels.js";
import { LABELS, QUEUE } from "./operations.js";
import { link, route } from "./route.js";
import { queueRow } from "./rows.js";

/** @import { Session } from "../ui/session.js" */
/** @import { DeskFragment, InquiryFilter, InquiryOrder, InquiryStatus, QueueRowFragment } from "./operations.js" */
/** @typedef {{ client: Session, desk: DeskFragment }} DeskProps */

/** @typedef {InquiryStatus | "SNOOZED"} Segment */

/** @type {[Segment, "waiting" | "recognised" | "snoozed" | "solved"][]} */
const SEGMENTS = [
  ["WAITING", "waiting"],
  ["RECOGNISED", "recognised"],
  ["SNOOZED", "snoozed"],
  ["SOLVED", "solved"],
];

/** A team's stream leaves out what is not escalated, so a shop that it only supervises is asked again and again. */
export const watching = (/** @type {DeskFragment} */ desk) => ({ polled: !desk.viewerRole });

export const Queue = component("dengon-queue", (/** @type {DeskProps & { desks: DeskFragment[] }} */ props, self) => {
  const { client } = props;
  const [choices, choose] = useChoices(client, self, "queue", {
    status: /** @type {Segment} */ ("WAITING"),
    order: /** @type {InquiryOrder} */ ("LONGEST_WAITING_FIRST"),
    only: "",
    label: "",
  });
  const queue = self.live(client, QUEUE, watching(props.desk));
  // An inquiry falls overdue with no event.
  const overdue = self.live(client, QUEUE, { polled: true });
  const labels = self.live(client, LABELS, { when: ({ reason }) => reason === "UPDATED" });
  const countsOf = useCounts(client, self, watching(props.desk));
  followFailures(client, self);
  /** @type {Record<string, InquiryFilter>} */
  const filters = {
    mine: { assigneeId: client.state.userId },
    unassigned: { unassignedOnly: true },
    unread: { unreadOnly: true },
    escalated: { escalatedOnly: true },
    overdue: { overdueOnly: true },
  };
  /** Only what is waiting can be overdue, snoozed or not. */
  const show = (/** @type {string} */ only) =>
    choose(only === "overdue" && choices.status !== "SNOOZED" ? { only, status: "WAITING" } : { only });
  /**
   * @param {string} page
   * @param {string} label
   */
  const tab = (page, label) =>
    h("a", { href: link({ page }), "aria-current": route().page === page ? "page" : null }, label);

  /** @param {QueueRowFragment[]} rows Those that are escalated may bear labels that only their shop has used. */
  const labelFilter = (rows) => {
    const inbox = labels({ id: props.desk.id }).state.data;
    const shown = rows.flatMap(({ inquiry }) => inquiry?.labels ?? []).map(({ name }) => name);
    const names = distinctNames([
      choices.label,
      ...(inbox?.labels ?? []),
      ...(inbox?.supervisor?.labels ?? []),
      ...shown,
    ]);
    /** @type {[string, string][]} */
    const options = names.map((name) => [name, name]);
    return (
      names.length > 0 && select(t("Label"), choices.label, [["", t("All")], ...options], (label) => choose({ label }))
    );
  };

  return () => {
    const [{ desk, desks }, { status, order, only, label }] = [props, choices];
    const segment = status === "SNOOZED" ? { snoozed: true } : { statuses: [status], snoozed: false };
    const filter = { ...segment, ...filters[only], label: label || undefined };
    const watch = (only === "overdue" ? overdue : queue)({ inboxId: desk.id, order, filter });
    // The counts are the whole inbox's.
    const counts = only || label ? null : countsOf(desk);
    return [
      h("div.bar", null, h("h1.clip.grow", { dir: "auto" }, desk.name), Away({ client })),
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
          tab("settings", t("Inbox settings")),
        ),
        h(
          "div.segments",
          { role: "group", "aria-label": t("Status") },
          SEGMENTS.map(([one, count]) =>
            button(
              [term(one), counts?.[count] !== undefined && [" ", h("b", null, counts[count])]],
              () => choose({ status: one }),
              {
                "aria-pressed": status === one,
              },
            ),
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
              ["overdue", t("Overdue")],
            ],
            show,
          ),
          labelFilter(watch.state.data?.nodes ?? []),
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
