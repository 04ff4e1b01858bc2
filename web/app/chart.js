// Inquiries opened and solved by day, as bars and as a table.

import { h } from "../ui/dom.js";
import { shortDay, t } from "../ui/words.js";
import { table } from "./table.js";

/** @typedef {{ date: string, opened: number, solved: number }} Day */

/** More bars leave no room for a number on each. */
const NUMBERED_DAYS = 7;

/** @param {Day} [day] */
const dateOf = (day) => (day ? shortDay(`${day.date}T12:00`) : "");

/** @param {Day[]} days */
function busyDays(days) {
  const busy = days.filter(({ opened, solved }) => opened + solved > 0).reverse();
  return table(
    t("Days on which any were opened or solved"),
    [t("Day"), t("Opened"), t("Solved")],
    busy.map((day) => [dateOf(day), day.opened, day.solved]),
  );
}

/** @param {Day[]} days */
export function chart(days) {
  const most = Math.max(1, ...days.flatMap(({ opened, solved }) => [opened, solved]));
  const bar = (/** @type {"opened" | "solved"} */ kind, /** @type {Day} */ day) =>
    h(
      `i.${kind}`,
      { style: { height: `${(100 * day[kind]) / most}%` } },
      days.length <= NUMBERED_DAYS && day[kind] > 0 && h("b", null, day[kind]),
    );
  return [
    h(
      "figure.chart",
      null,
      h(
        "figcaption.pair",
        null,
        h("span.hint", null, most),
        h("span", null, h("i.opened"), t("Opened"), h("i.solved"), t("Solved")),
      ),
      h(
        "div.bars",
        { role: "group", "aria-label": t("Report") },
        days.map((day) => {
          const label = t("{0}: {1} opened, {2} solved", dateOf(day), day.opened, day.solved);
          return h(
            "span",
            { key: day.date, role: "img", "aria-label": label, title: label },
            bar("opened", day),
            bar("solved", day),
          );
        }),
      ),
      h("div.pair.hint", null, h("span", null, dateOf(days[0])), h("span", null, dateOf(days.at(-1)))),
    ),
    busyDays(days),
  ];
}
