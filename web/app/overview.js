// The dashboard's first page: the latest unread inquiries, and the report.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { loaded, notice, said, select } from "../ui/parts.js";
import { followFailures } from "../ui/unsent.js";
import { duration, t } from "../ui/words.js";
import { chart } from "./chart.js";
import { useChoices } from "./choices.js";
import { QUEUE, REPORT } from "./operations.js";
import { watching } from "./queue.js";
import { page } from "./route.js";
import { queueRow } from "./rows.js";
import { table } from "./table.js";

/** @import { Root } from "../client/graphql.js" */
/** @import { ReportQuery } from "./operations.js" */
/** @import { DeskProps } from "./queue.js" */

/**
 * @param {string} label
 * @param {string | number} value
 */
export const figure = (label, value) => h("div", null, h("dt", null, label), h("dd", null, value));

/** @param {number | null} seconds */
const time = (seconds) => (seconds === null ? "–" : duration(seconds));

/** @param {number | null} average */
const score = (average) => average?.toFixed(1) ?? "–";

/** @param {Root<ReportQuery>["agents"]} agents */
const staffTable = (agents) =>
  table(
    t("By member of staff"),
    [t("Name"), t("First replies"), t("Solved"), t("Ratings"), t("Average rating")],
    agents.map((one) => [
      said(one.user.name),
      one.firstReplyCount,
      one.solvedCount,
      one.ratingCount,
      score(one.averageRating),
    ]),
  );

/** @param {Root<ReportQuery>} report */
function figures({ days, medianFirstReplySeconds, p90FirstReplySeconds, ratingCount, averageRating, agents }) {
  const total = (/** @type {"opened" | "solved"} */ kind) => days.reduce((sum, day) => sum + day[kind], 0);
  return [
    h(
      "dl.figures",
      null,
      figure(t("Opened"), total("opened")),
      figure(t("Solved"), total("solved")),
      figure(t("First reply, median"), time(medianFirstReplySeconds)),
      figure(t("First reply, 90% within"), time(p90FirstReplySeconds)),
      figure(t("Ratings"), ratingCount),
      figure(t("Average rating, of 5"), score(averageRating)),
    ),
    staffTable(agents),
    chart(days),
  ];
}

export const Overview = component("dengon-overview", (/** @type {DeskProps} */ { client, desk }, self) => {
  const inboxId = desk.id;
  const [choices, choose] = useChoices(client, self, "report", { days: 30 });
  const unread = self.own(client.watch(QUEUE, { inboxId, filter: { unreadOnly: true }, first: 5 }, watching(desk)));
  const report = self.live(client, REPORT);
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  followFailures(client, self);

  return () =>
    page(
      { title: t("Overview"), inbox: desk.name },
      h(
        "section.card",
        null,
        h("h3", null, t("Latest unread")),
        loaded(unread, ({ nodes }) =>
          nodes.length > 0
            ? h(
                "ul.list",
                null,
                nodes.map((node) => h("li", { key: node.id }, queueRow(client, node, inboxId))),
              )
            : notice(t("You have read everything.")),
        ),
      ),
      h(
        "section.card",
        null,
        h(
          "div.pair",
          null,
          h("h3", null, t("Report")),
          select(
            t("Period"),
            String(choices.days),
            [7, 30, 90].map((days) => [String(days), t("{0} days", days)]),
            (days) => choose({ days: Number(days) }),
          ),
        ),
        loaded(report({ inboxId, days: choices.days, timeZone }), figures),
      ),
    );
});
