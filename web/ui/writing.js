// The foot of a conversation: which draft is being written, in whose name, and what it answers or replaces.

import { enqueue } from "./actions.js";
import { component } from "./component.js";
import { Composer, context } from "./composer.js";
import { h } from "./dom.js";
import { identityKey, moveText } from "./drafts.js";
import { teamOnlyTag } from "./entries.js";
import { mayEscalate } from "./handling.js";
import { useOneMessage } from "./one-message.js";
import { checkbox, fault, iconButton, select } from "./parts.js";
import { endEdit, mending } from "./pending.js";
import { summary } from "./prose.js";
import { useHandBack } from "./refused.js";
import { useSavedReplies } from "./saved-replies.js";
import { isStaff } from "./session.js";
import { Stickers } from "./stickers.js";
import { strandedDrafts, whyUnwritable } from "./unwritable.js";
import { t, term } from "./words.js";

/** @import { KeptFile } from "../client/kept-files.js" */
/** @import { Task } from "../client/tasks.js" */
/** @import { Drafts, Named, Target, Text } from "./drafts.js" */
/** @import { Conversation, Details, Session } from "./session.js" */

/** @param {Named} identity */
const asInput = ({ type, subjectId }) => ({ type, subjectId });

/**
 * Who the viewer writes as. Nobody, if the draft was typed under a name that is no longer theirs to use.
 * @param {Details} details
 * @param {Drafts} drafts
 */
export function voiceOf({ sendableIdentities: identities }, { message, mode }, draft = message) {
  const find = (/** @type {string} */ key) => identities.find((one) => identityKey(one) === key);
  const voice = draft.value.voice ? find(draft.value.voice) : (find(mode.value.writeAs) ?? identities[0]);
  return voice && { key: identityKey(voice), actingAs: asInput(voice) };
}

/**
 * @typedef {object} Props
 * @property {Session} client
 * @property {Conversation} conversation
 * @property {Details} details
 * @property {Drafts} drafts
 * @property {Named[]} mentionable
 * @property {boolean} focus
 * @property {() => void} onSent
 */

export const Writing = component("dengon-writing", (/** @type {Props} */ props, self) => {
  const { client, conversation, drafts } = props;
  const conversationId = props.details.id;
  const state = self.state({ stickers: false });
  const oneMessage = useOneMessage(client, self);
  const savedReplies = useSavedReplies(client, self, conversationId);
  const handBack = useHandBack(client, conversationId, drafts);
  self.follow(client.keeping.shelf);
  const focus = () => self.element.querySelector("textarea")?.focus();

  /** Looked up each time, so that a deletion takes its words from here too. */
  const find = (/** @type {Target} */ { id, sequence }) =>
    conversation.state.messages.find((message) => message.id === id) ?? oneMessage(conversationId, sequence);

  /**
   * @param {Task} task
   * @param {{ files?: KeptFile[], draft?: Partial<Text> }} [more]
   */
  const queue = (task, more) => {
    enqueue(props, task, more);
    conversation.stopTyping();
    if (task.kind !== "edit") props.onSent();
    return true;
  };

  /** @param {Partial<Text> & { stickerId?: string }} text */
  const sendMessage = ({ body, files, mentions = [], mentionsTeam, replyTo, stickerId }) => {
    const { actingAs } = voiceOf(props.details, drafts) ?? {};
    const team = mentionsTeam && props.details.inquiry?.inbox.supervisor;
    const named = [
      ...mentions.map(asInput),
      ...(team ? [/** @type {const} */ ({ type: "INBOX", subjectId: team.id })] : []),
    ];
    const content = { body, stickerId, replyToId: replyTo?.id, mentions: named };
    const draft = stickerId ? undefined : { mentions, mentionsTeam, replyTo };
    return Boolean(actingAs) && queue({ kind: "message", content, actingAs }, { files, draft });
  };
  const sendSticker = (/** @type {string} */ stickerId) => {
    if (sendMessage({ stickerId, replyTo: drafts.message.value.replyTo })) drafts.message.change({ replyTo: null });
    state.stickers = false;
    focus();
  };
  const keepVoice = () => {
    const [voice, { body, files }] = [voiceOf(props.details, drafts), drafts.message.value];
    if (!body && files.length === 0) drafts.message.change({ voice: "" });
    else if (voice) drafts.message.change({ voice: voice.key });
  };
  const onType = () => {
    const voice = voiceOf(props.details, drafts);
    if (voice) conversation.typing(voice.actingAs);
  };

  const writeAs = (draft = drafts.message) => {
    const [identities, voice] = [props.details.sendableIdentities, voiceOf(props.details, drafts, draft)];
    const choose = (/** @type {string} */ key) => {
      drafts.mode.change({ writeAs: key });
      if (draft.value.voice) draft.change({ voice: key });
    };
    /** @type {[string, string, boolean?][]} */
    const choices = identities.map((one) => [identityKey(one), one.name]);
    if (voice) return choices.length > 1 && select(t("Write as"), voice.key, choices, choose);
    return [
      select(t("Write as"), /** @type {string} */ (""), [["", "", true], ...choices], choose),
      h("span.error", { role: "alert" }, term("IDENTITY_NOT_ALLOWED")),
    ];
  };
  /** @param {boolean} note */
  const setNote = (note) => {
    drafts.mode.change({ note });
    focus();
  };
  /** @param {boolean} note */
  const noteSwitch = (note) =>
    isStaff(props.details) && checkbox(t("Internal note"), note, setNote, { "data-shortcut": "note" });
  const options = (/** @type {import("./dom.js").Child[]} */ ...controls) => h("div.options", null, controls);

  /** @type {(answered: ReturnType<typeof find>, onCancel?: () => void) => import("./dom.js").Child} */
  const replying = (answered, onCancel) =>
    answered === null
      ? context(t("Reply to a deleted message"), "", onCancel)
      : context(t("Replying to {0}", answered?.actingAs.name ?? "…"), answered ? summary(answered) : "", onCancel);

  const message = () => {
    const { replyTo, mentionsTeam } = drafts.message.value;
    const team = props.details.inquiry?.inbox.supervisor;
    const mentionTeam = (/** @type {boolean} */ on) => {
      const { inquiry } = props.details;
      if (!on || !inquiry || inquiry.escalated || mayEscalate(inquiry)) drafts.message.change({ mentionsTeam: on });
      self.update();
    };
    const voice = voiceOf(props.details, drafts)?.actingAs;
    const toggleStickers = () => {
      state.stickers = !state.stickers;
    };
    return {
      draft: drafts.message,
      onSend: sendMessage,
      onChange: keepVoice,
      onType,
      mentionable: props.mentionable,
      savedReplies: voice?.type === "INBOX" ? savedReplies(voice.subjectId) : undefined,
      above: [
        options(
          writeAs(),
          noteSwitch(false),
          team && !team.viewerRole && checkbox(t("Mention {0}", team.name), mentionsTeam, mentionTeam),
        ),
        replyTo && replying(find(replyTo), cancel),
        state.stickers && Stickers({ client, conversationId, onPick: sendSticker }),
      ],
      beside: iconButton("smile", t("Stickers"), toggleStickers, { "aria-expanded": state.stickers }),
    };
  };

  /** @param {boolean} teamOnly */
  const setTeamOnly = (teamOnly) => {
    drafts.mode.change({ teamOnly });
    if (teamOnly) moveText(drafts.note, drafts.teamNote);
    else moveText(drafts.teamNote, drafts.note);
    focus();
  };
  const audience = () =>
    h("p.audience", null, teamOnlyTag(), t("{0} will not see this note.", props.details.inquiry?.inbox.name ?? ""));

  /** @param {import("./dom.js").Child} refusal */
  const note = (refusal) => {
    // Words that were typed for the team stay so until their writer says otherwise, even once they have left it.
    const teamOnly = drafts.mode.value.teamOnly || !drafts.teamNote.isBlank;
    const offered = teamOnly || props.details.inquiry?.inbox.supervisor?.viewerRole;
    return {
      draft: teamOnly ? drafts.teamNote : drafts.note,
      note: true,
      teamOnly,
      textOnly: true,
      onSend: (/** @type {Text} */ { body }) => queue({ kind: teamOnly ? "team-note" : "note", content: { body } }),
      above: [
        options(null, !refusal && noteSwitch(true), offered && checkbox(t("Team only"), teamOnly, setTeamOnly)),
        refusal ||
          (drafts.message.value.refused && fault(t("Your reply was not sent. Untick “Internal note” to see it."))),
        teamOnly && audience(),
      ],
    };
  };

  /** @param {Target} target */
  const edit = (target) => {
    const edited = find(target);
    return {
      draft: drafts.edit,
      textOnly: true,
      mayBeEmpty: Boolean(edited?.attachments.length),
      onSend: (/** @type {Text} */ { body }) =>
        queue({ kind: "edit", messageId: target.id, content: { body } }, { draft: { editing: target } }),
      above: context(t("Editing"), edited ? summary(edited) : "", cancel),
    };
  };

  /** @param {Task} task */
  const revise = (task) => {
    if (task.kind !== "message") return task;
    const { actingAs } = voiceOf(props.details, drafts, drafts.edit) ?? {};
    const takenOut = props.mentionable.filter(({ name }) => !task.content.body?.includes(`@${name}`)).map(identityKey);
    const mentions = [task.content.mentions ?? []].flat().filter((one) => !takenOut.includes(identityKey(one)));
    return actingAs && { ...task, actingAs, content: { ...task.content, mentions } };
  };
  const mend = () => {
    const mended = mending(client, drafts, revise);
    if (!mended) return undefined;
    const { replyToId } = mended.task.content;
    const answered = conversation.state.messages.find(({ id }) => id === replyToId);
    const above = [
      !mended.textOnly && options(writeAs(drafts.edit)),
      mended.context,
      replyToId && replying(answered),
      mended.teamOnly && audience(),
    ];
    return { ...mended, above };
  };

  const cancel = () => {
    if (drafts.edit.isBlank) drafts.message.change({ replyTo: null });
    else drafts.edit.clear();
    focus();
  };
  self.element.onkeydown = (event) => {
    const isReply = drafts.message.value.replyTo && !drafts.mode.value.note;
    if (event.key !== "Escape" || (drafts.edit.isBlank && !isReply)) return;
    event.stopPropagation();
    if (drafts.edit.isBlank) cancel();
    else endEdit(drafts.edit);
  };

  return () => {
    const { sendRefusal: reason, inquiry } = props.details;
    const asWhom = { ...inquiry, isRequester: inquiry?.requester.id === client.state.userId };
    const refusal = reason && [
      h("p.refusal", null, whyUnwritable({ reason }, asWhom)),
      strandedDrafts([drafts.message]),
    ];
    if (refusal && (!isStaff(props.details) || reason === "SUSPENDED"))
      return [refusal, strandedDrafts([drafts.edit, drafts.note, drafts.teamNote])];
    // A refusal that comes and goes must not turn what is being typed as a note into a reply.
    if (refusal && !(drafts.note.isBlank && drafts.teamNote.isBlank)) drafts.mode.change({ note: true });
    const noting = isStaff(props.details) && (drafts.mode.value.note || refusal);
    if (!noting) handBack();
    const { editing } = drafts.edit.value;
    const writing = mend() ?? (editing ? edit(editing) : noting ? note(refusal) : message());
    return Composer({ client, focus: props.focus, ...writing });
  };
});
