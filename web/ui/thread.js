// One conversation, whole: the same for the messenger, the dashboard and the widget.

import { mutate, repeatable } from "./api.js";
import { component } from "./component.js";
import { Composer, context } from "./composer.js";
import { h } from "./dom.js";
import { draftsOf } from "./drafts.js";
import { Heading } from "./heading.js";
import { summary } from "./message.js";
import { button, checkbox, icon, loading, notice, said, select } from "./parts.js";
import { isStaff, Timeline } from "./timeline.js";
import { t, term } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Client, Content, Conversation, Details, Identity } from "../client/types.js" */

/** @type {WeakMap<Client, Map<string, Conversation>>} Those that were left with a message unsent stay open. */
const unfinished = new WeakMap();

/**
 * @param {Client} client
 * @param {string} id
 * @param {import("./component.js").Self} self
 */
function open(client, id, self) {
  const kept = unfinished.get(client) ?? new Map();
  unfinished.set(client, kept);
  /** @type {Conversation} */
  const conversation = kept.get(id)?.state.status === "ready" ? kept.get(id) : client.open(id);
  kept.delete(id);
  self.onEnd(conversation.subscribe(self.update));
  self.onEnd(() => (conversation.state.pending.length > 0 ? kept.set(id, conversation) : conversation.close()));
  return conversation;
}

/** @param {Identity} identity */
const keyOf = ({ type, subjectId }) => `${type} ${subjectId}`;

/** @typedef {{ client: Client, id: string, sequence?: number, back?: Child, links?: (details: Details) => Child }} Props */

export const Thread = component("dengon-thread", (/** @type {Props} */ props, self) => {
  const { client, id: conversationId } = props;
  let conversation = open(client, conversationId, self);
  const target = props.sequence ? { sequence: props.sequence } : null;
  const state = self.state({ menuOn: "", replyTo: "", editing: "", writeAs: "", note: false, mention: false, target });
  const once = repeatable();
  // Looked up afresh each time, so that a deletion takes it from the composer too.
  const undeleted = (/** @type {string} */ id) =>
    conversation.state.messages.find((one) => one.id === id && !one.deletedAt);

  const actingAs = () => {
    const identities = conversation.state.details?.sendableIdentities ?? [];
    const chosen = identities.find((one) => keyOf(one) === state.writeAs) ?? identities[0];
    return chosen && { type: chosen.type, subjectId: chosen.subjectId };
  };
  const closeMenu = () => {
    self.element.querySelector(/** @type {"button"} */ (".meta [aria-expanded=true]"))?.focus();
    state.menuOn = "";
  };
  /**
   * @param {string} name
   * @param {object} input
   */
  const change = (name, input) => {
    closeMenu();
    self.attempt(mutate(client, name, input)).then(() => conversation.refresh());
  };
  /** @param {{ replyTo?: string, editing?: string }} [purpose] */
  const compose = (purpose) => {
    Object.assign(state, { menuOn: "", replyTo: "", editing: "" }, purpose && { ...purpose, note: false });
    self.element.querySelector("textarea")?.focus();
  };
  self.element.onkeydown = ({ key, isComposing }) => {
    if (key === "Escape" && state.menuOn) closeMenu();
    else if (key === "Escape" && !isComposing && (state.replyTo || state.editing)) compose();
  };

  /** @type {import("./message.js").Actions} */
  const actions = {
    menu: (message) => {
      state.menuOn = message?.id ?? "";
    },
    jump: (sequence) => {
      state.target = { sequence };
    },
    reply: ({ id }) => compose({ replyTo: id }),
    edit: ({ id }) => compose({ editing: id }),
    remove: ({ id }) => confirm(t("Delete this message for everyone?")) && change("deleteMessage", { messageId: id }),
    pin: ({ id }) =>
      change("pinMessage", {
        conversationId,
        actingAs: actingAs(),
        messageId: conversation.state.details?.pin?.message.id === id ? null : id,
      }),
    react: ({ id, reactions }, emoji) => {
      const reacted = !reactions.some((one) => one.emoji === emoji && one.viewerHasReacted);
      change("react", { messageId: id, emoji, reacted, actingAs: actingAs() });
    },
  };

  /**
   * @param {Details} details
   * @param {boolean} note
   * @param {Content} content
   */
  const send = ({ inquiry }, note, content) => {
    const { body } = content;
    if (note) return once(body, (clientNoteId) => mutate(client, "addNote", { conversationId, clientNoteId, body }));
    if (undeleted(state.editing))
      return mutate(client, "editMessage", { messageId: state.editing, body }).then(() => compose());
    const team = state.mention && inquiry?.inbox.supervisor;
    conversation.send(
      {
        ...content,
        replyToId: undeleted(state.replyTo)?.id,
        mentions: team ? [{ type: "INBOX", subjectId: team.id }] : [],
      },
      actingAs(),
    );
    Object.assign(state, { replyTo: "", mention: false });
  };

  /** @param {Details} details */
  const footer = (details) => {
    const { sendableIdentities: identities, sendRefusal, inquiry } = details;
    const refusal = sendRefusal && h("p.refusal", null, term(sendRefusal));
    if (refusal && !isStaff(details)) return refusal;
    const note = isStaff(details) && (state.note || Boolean(refusal));
    const [editing, replyTo, team] = [undeleted(state.editing), undeleted(state.replyTo), inquiry?.inbox.supervisor];
    const chosen = identities.find((one) => keyOf(one) === state.writeAs) ?? identities[0];
    const above = [
      refusal ||
        h(
          "div.options",
          null,
          !note &&
            identities.length > 1 &&
            chosen &&
            select(
              t("Write as"),
              keyOf(chosen),
              identities.map((one) => [keyOf(one), one.name]),
              (key) => {
                state.writeAs = key;
              },
            ),
          isStaff(details) &&
            checkbox(t("Internal note"), note, (on) => {
              state.note = on;
            }),
          !note &&
            team &&
            !team.viewerRole &&
            checkbox(t("Mention {0}", team.name), state.mention, (on) => {
              state.mention = on;
            }),
        ),
      editing && context(t("Editing"), summary(editing), compose),
      replyTo && !note && context(t("Replying to {0}", replyTo.actingAs.name), summary(replyTo), compose),
    ];
    const draftKey = editing?.id ?? `${conversationId} ${note ? "note" : "message"}`;
    return Composer({
      client,
      draftKey,
      conversationId,
      note,
      editing,
      above,
      onSend: (content) => send(details, note, content),
      onType: () => conversation.typing(actingAs()),
    });
  };

  return () => {
    const { status, details, typists } = conversation.state;
    if (status !== "ready" || !details) {
      if (status === "lost")
        for (const kind of ["note", "message"]) draftsOf(client).delete(`${conversationId} ${kind}`);
      const reopen = () => {
        conversation = open(client, conversationId, self);
        self.update();
      };
      const lost = () => notice(t("This conversation is not available to you."), button(t("Try again"), reopen));
      const failed = () =>
        notice(
          t("The server cannot be reached. Try again."),
          button(t("Try again"), () => conversation.refresh()),
        );
      return [
        h("div.bar.plain", null, props.back),
        status === "lost" ? lost() : status === "failed" ? failed() : loading(),
      ];
    }
    const pinned = details.pin?.message;
    return [
      Heading({ client, conversation, details, back: props.back, links: props.links?.(details) }),
      pinned &&
        button(
          [icon("pin"), h("span.unseen", null, t("Pinned")), said(summary(pinned), "span.clip")],
          () => actions.jump(pinned.sequence),
          { class: "pinned" },
        ),
      button(t("Skip the history"), () => self.element.querySelector("textarea")?.focus(), { class: "skip" }),
      Timeline({ client, conversation, details, actions, menuOn: state.menuOn, target: state.target }),
      h(
        "p.typing.clip",
        { role: "status" },
        typists.length > 0 && t("{0} is typing…", typists.map(({ name }) => name).join(", ")),
      ),
      footer(details),
    ];
  };
});
