// An inquiry's status and, for staff, its assignee and its escalation.

import { act, intended } from "./actions.js";
import { component } from "./component.js";
import { h } from "./dom.js";
import { ASSIGN, SET_ESCALATED, SET_STATUS, STAFF } from "./operations.js";
import { button, select } from "./parts.js";
import { isStaff } from "./session.js";
import { t, term } from "./words.js";

/** @import { Conversation, Details, Session } from "./session.js" */
/** @typedef {NonNullable<Details["inquiry"]>} Inquiry */
/** @typedef {{ client: Session, conversation: Conversation, details: Details, inquiry: Inquiry }} Props */

/** Asks, since a shop cannot take it back. */
export function mayEscalate(/** @type {Inquiry} */ { inbox: { supervisor: team } }) {
  const question = team?.viewerRole ? "Escalate this to {0}?" : "Escalate this to {0}? Only they can take it back.";
  return confirm(t(question, team?.name ?? ""));
}

export const Handling = component("dengon-handling", (/** @type {Props} */ props, self) => {
  const { client, conversation } = props;
  const conversationId = props.details.id;
  // Going away makes no event.
  const staff = self.live(client, STAFF, { polled: true });
  self.follow(client.keeping.outbox);

  const status = () => {
    const { status, selectableStatuses } = props.inquiry;
    const choose = (/** @type {Inquiry["status"]} */ status) => {
      const own = conversation.state.messages.findLast(({ viewerIsSender }) => viewerIsSender);
      // It guards against the requester's messages, of which they cannot have missed any themselves.
      const isRequester = props.inquiry.requester.id === client.state.userId;
      const { position, seen } = conversation.reading;
      const seenSequence = isRequester ? null : Math.max(position, seen, own?.sequence ?? 0);
      act(props, SET_STATUS, { conversationId, status, seenSequence }, t("Set the status to {0}", term(status)));
    };
    return select(
      t("Status"),
      intended(props, SET_STATUS)?.status ?? status,
      [...new Set([...selectableStatuses, status])].map((one) => [one, term(one), !selectableStatuses.includes(one)]),
      choose,
      { "data-shortcut": "status" },
    );
  };

  const forStaff = () => {
    const { assignee, inbox } = props.inquiry;
    const escalated = intended(props, SET_ESCALATED)?.escalated ?? props.inquiry.escalated;
    const { data } = staff({ id: inbox.id }).state;
    const onlyInTeam = (/** @type {string} */ id) => data?.members?.every(({ user }) => user.id !== id);
    const assignable = [...(data?.members ?? []), ...(data?.supervisor?.members ?? [])].filter((one) => one.assignable);
    const people = [...assignable.map(({ user }) => user), ...(assignee ? [assignee] : [])];
    const names = new Map([["", t("Nobody")]]);
    for (const { id, name } of people) names.set(id, name);
    const assign = (/** @type {string} */ id) => {
      if (id && !escalated && onlyInTeam(id) && !mayEscalate(props.inquiry)) return self.update();
      const label = id ? t("Assign this to {0}", names.get(id) ?? "") : t("Unassign");
      act(props, ASSIGN, { conversationId, assigneeId: id || null }, label);
    };
    const toggle = t(escalated ? "Take back" : "Escalate");
    const setEscalated = () =>
      (escalated || mayEscalate(props.inquiry)) &&
      act(props, SET_ESCALATED, { conversationId, escalated: !escalated }, toggle);
    const away = new Set(assignable.filter((one) => one.away).map(({ user }) => user.id));
    /** @type {[string, string][]} */
    const choices = [...names].map(([id, name]) => [id, away.has(id) ? t("{0} (away)", name) : name]);
    const { assigneeId } = intended(props, ASSIGN) ?? { assigneeId: assignee?.id };
    const stranded = assignee && assigneeId === assignee.id && !escalated && onlyInTeam(assignee.id);
    return [
      select(t("Assignee"), assigneeId ?? "", choices, assign, { "data-shortcut": "assignee" }),
      escalated && h("span.tag.warm", null, t("Escalated")),
      props.inquiry.requesterBlocked && h("span.tag.alarm", null, t("Blocked")),
      inbox.supervisor && (!escalated || inbox.supervisor.viewerRole) && button(toggle, setEscalated),
      stranded &&
        h(
          "p.offer",
          { role: "status" },
          h("span", null, t("{0} is only in the team, whose queue no longer has this inquiry.", assignee.name)),
          button(t("Unassign"), () => assign("")),
        ),
    ];
  };

  return () => h("div.toolbar", null, status(), isStaff(props.details) && forStaff());
});
