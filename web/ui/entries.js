// What stands among the messages: notes, an inquiry's handling, and who joined or left a group.

import { h } from "./dom.js";
import { button, icon } from "./parts.js";
import { prose } from "./prose.js";
import { clock, moment, t, term } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { EntryFragment } from "./operations.js" */
/** @import { Passage } from "./roster.js" */
/** @typedef {{ authorId: string | null, remove: (note: EntryFragment) => void }} Removal Whose notes may be deleted, and how. */

/** @param {string} instant */
export const timeOf = (instant) => h("time", { datetime: instant, title: moment(instant) }, clock(instant));

export const teamOnlyTag = () => h("span.tag.team", null, icon("lock"), t("Team only"));

/**
 * @param {EntryFragment} note
 * @param {Removal} [removal]
 */
function noteView(note, removal) {
  const { id, actor, body, teamOnly, createdAt, deletedAt } = note;
  const removable = removal && !deletedAt && actor?.userId === removal.authorId;
  return h(
    "article.note",
    { key: id, class: teamOnly && "team-only" },
    h(
      "div.byline",
      null,
      teamOnly && teamOnlyTag(),
      t("Note by {0}", actor?.name ?? t("System")),
      timeOf(createdAt),
      removable && button(t("Delete note"), () => removal.remove(note)),
    ),
    deletedAt ? h("p.deleted", null, t("This note was deleted.")) : prose(body ?? ""),
  );
}

/**
 * @param {EntryFragment | Passage} entry
 * @param {Removal} [removal]
 * @returns {Child}
 */
export function entryView(entry, removal) {
  const { id: key, createdAt } = entry;
  const audience = "teamOnly" in entry && entry.teamOnly && [teamOnlyTag(), " "];
  const line = (/** @type {string | undefined} */ text) =>
    text && h("p.event", { key }, audience, text, " · ", timeOf(createdAt));
  if ("text" in entry) return line(entry.text);
  const { kind, actor, status, assignee, label, until, inbox } = entry;
  const who = actor?.name ?? t("System");
  if (kind === "NOTE") return noteView(entry, removal);
  return line(
    {
      STATUS_CHANGED: t("{0} set the status to {1}", who, term(status ?? "")),
      ASSIGNED: assignee ? t("{0} assigned this to {1}", who, assignee.name) : t("{0} removed the assignee", who),
      ESCALATED: t("{0} escalated this", who),
      DEESCALATED: t("{0} took the escalation back", who),
      MESSAGE_DELETED: t("{0} deleted a message", who),
      MESSAGE_REMOVED: t("{0} removed a reported message", who),
      LABELLED: t("{0} added the label “{1}”", who, label ?? ""),
      UNLABELLED: t("{0} removed the label “{1}”", who, label ?? ""),
      SNOOZED: t("{0} snoozed this until {1}", who, until ? moment(until) : ""),
      SNOOZE_ENDED: actor ? t("{0} ended the snooze", who) : term("SNOOZE_ENDED"),
      RATED: t("The customer gave a rating"),
      TRANSFERRED: t("{0} transferred this to {1}", who, inbox?.name ?? ""),
    }[kind],
  );
}
