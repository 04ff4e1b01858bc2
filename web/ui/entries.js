// What stands among the messages: notes, an inquiry's handling, and who joined or left a group.

import { h } from "./dom.js";
import { prose } from "./prose.js";
import { clock, moment, t, term } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { EntryFragment } from "./operations.js" */
/** @import { Passage } from "./roster.js" */

/** @param {string} instant */
export const timeOf = (instant) => h("time", { datetime: instant, title: moment(instant) }, clock(instant));

/**
 * @param {EntryFragment | Passage} entry
 * @returns {Child}
 */
export function entryView(entry) {
  const { id: key, createdAt } = entry;
  const line = (/** @type {string | undefined} */ text) =>
    text && h("p.event", { key }, text, " · ", timeOf(createdAt));
  if ("text" in entry) return line(entry.text);
  const { kind, actor, body, status, assignee } = entry;
  const who = actor?.name ?? t("System");
  if (kind === "NOTE")
    return h(
      "article.note",
      { key },
      h("div.byline", null, t("Note by {0}", who), timeOf(createdAt)),
      prose(body ?? ""),
    );
  return line(
    {
      STATUS_CHANGED: t("{0} set the status to {1}", who, term(status ?? "")),
      ASSIGNED: assignee ? t("{0} assigned this to {1}", who, assignee.name) : t("{0} removed the assignee", who),
      ESCALATED: t("{0} escalated this", who),
      DEESCALATED: t("{0} took the escalation back", who),
      MESSAGE_DELETED: t("{0} deleted a message", who),
    }[kind],
  );
}
