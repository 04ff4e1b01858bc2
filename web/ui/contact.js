// Starting an inquiry: the form, a link elsewhere or a closed notice, as the inbox's intake says.

import { component } from "./component.js";
import { Composer } from "./composer.js";
import { h } from "./dom.js";
import { Drafts, isUnfinished, lines, moveText } from "./drafts.js";
import { Expectation } from "./expectation.js";
import { excess, LABEL_LENGTH } from "./limits.js";
import { CONTACT } from "./operations.js";
import { avatar, button, loaded, loading, notice, said } from "./parts.js";
import { jobViews, mending, startMending } from "./pending.js";
import { useHandBack } from "./refused.js";
import { APPEAL_KEY, useStanding } from "./standing.js";
import { textField } from "./text-field.js";
import { preload } from "./thread.js";
import { strandedDrafts, whyUnwritable } from "./unwritable.js";
import { t, term } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Text } from "./drafts.js" */
/** @import { Session } from "./session.js" */

/**
 * Names a form's drafts and jobs.
 * @param {string} inboxId
 * @param {string} [key]
 */
export const formLane = (inboxId, key) => JSON.stringify([inboxId, key]);

/**
 * @typedef {object} Props
 * @property {Session} client
 * @property {string} inboxId
 * @property {string} [inquiryKey]
 * @property {string} [existingId] An inquiry that has turned up. It takes the form's place, unless that has been begun.
 * @property {boolean} [focus]
 * @property {Child} [back]
 * @property {(id: string, focused: boolean) => void} onOpen
 */

export const Contact = component("dengon-contact", (/** @type {Props} */ props, self) => {
  const { client, inboxId, inquiryKey: key } = props;
  const { outbox, shelf } = client.keeping;
  const lane = formLane(inboxId, key);
  const [inbox, drafts] = [self.own(client.watch(CONTACT, { id: inboxId })), new Drafts(client, lane)];
  const openedBefore = outbox.opened(lane)?.jobId;
  const [standing, handBack] = [useStanding(client, self), useHandBack(client, lane, drafts)];
  const isModeration = () => inboxId === standing().moderationInbox?.id;
  const isAppeal = () => key === APPEAL_KEY && isModeration();
  let [begun, conversationId] = [false, ""];
  self.follow(shelf);
  self.follow(outbox);

  const moveDraft = (/** @type {string} */ id) => {
    const [{ refused }, { message }] = [drafts.message.value, new Drafts(client, id, id)];
    moveText(drafts.message, message);
    if (refused)
      message.change({ refused: { ...refused, lane: id, conversationId: id, task: { kind: "message", content: {} } } });
  };
  /** What is typed here from now on is meant for that inquiry. */
  const open = (/** @type {string} */ id) => {
    if (conversationId) return;
    conversationId = id;
    self.onEnd(() => client.closed || moveDraft(id));
    preload(client, id, () => self.signal.aborted || props.onOpen(id, self.element.matches(":focus-within")));
    self.update();
  };
  self.around = (draw) => {
    const opened = outbox.opened(lane);
    begun ||= isUnfinished(client, lane);
    const isOurs = opened && (opened.jobId !== openedBefore || opened.jobId === drafts.message.value.follows);
    if (isOurs) open(opened.inquiryId);
    else if (props.existingId && !begun) open(props.existingId);
    draw();
  };

  /** @param {Text} text */
  const onSend = ({ body, files, subject }) => {
    if (excess(subject, LABEL_LENGTH) > 0) return false;
    // An inquiry that exists keeps its subject, so this one goes into the message.
    const adding = conversationId || (key && props.existingId);
    const [content, title] = [{ body: adding ? lines(subject, body) : body }, inbox.state.data?.name];
    if (conversationId) {
      const actingAs = /** @type {const} */ ({ type: "USER", subjectId: client.state.userId });
      const task = /** @type {const} */ ({ kind: "message", content, actingAs });
      outbox.add({ lane: conversationId, conversationId, title, files, task, draft: {} });
    } else {
      const about = (isAppeal() ? t("Appeal against a suspension") : !adding && subject.trim()) || undefined;
      outbox.add({ lane, title, files, task: { kind: "inquiry", content, inboxId, key, subject: about }, draft: {} });
    }
    return true;
  };

  const onType = () => {
    const { body, follows } = drafts.message.value;
    drafts.message.change({ follows: body && (outbox.of(lane)[0]?.id ?? follows) });
  };

  const where = () => {
    const { existingId } = props;
    if (existingId) {
      const words = t(
        key ? "You already have an inquiry about this. What you write is added to it." : "You have an unread message.",
      );
      return h(
        "p.offer",
        { role: "status" },
        h("span", null, words),
        button(t("Open"), () => (key ? open(existingId) : props.onOpen(existingId, true))),
      );
    }
    // One that the host has made is in no list until it has a message, so it cannot be known of.
    return (
      key &&
      h(
        "p.hint",
        null,
        t("If you already have an inquiry about this, your message is added to it, under its own subject."),
      )
    );
  };

  /** @param {string} name */
  const introduction = (name) => {
    if (isAppeal())
      return [
        h("h3", null, t("Appeal against a suspension")),
        h("p.hint", null, t("Say below why it should be lifted. The reply will appear here.")),
      ];
    const { subject } = drafts.message.value;
    const onSubject = (/** @type {string} */ subject) => drafts.message.change({ subject });
    return [
      h("h3", null, t("Contact {0}", name)),
      h("p.hint", null, t("Write your question below. The reply will appear here.")),
      where(),
      (subject || !(key && props.existingId)) &&
        textField(t("Subject (optional)"), subject, onSubject, { limit: LABEL_LENGTH }),
    ];
  };

  /** The subject may be what was refused. */
  const mend = () => {
    const { mendedSubject } = drafts.edit.value;
    const mended = mending(client, drafts, (task) =>
      task.kind === "inquiry" && mendedSubject !== null
        ? { ...task, subject: mendedSubject.trim() || undefined }
        : task,
    );
    if (!mended) return undefined;
    const subject = mended.task.kind === "inquiry" && mended.task.subject;
    const onSubject = (/** @type {string} */ mendedSubject) => drafts.edit.change({ mendedSubject });
    const box =
      subject && textField(t("Subject (optional)"), mendedSubject ?? subject, onSubject, { limit: LABEL_LENGTH });
    return { ...mended, above: [mended.context, box] };
  };

  return () => [
    h(
      "div.bar",
      null,
      props.back,
      inbox.state.data && [avatar(inbox.state.data), said(inbox.state.data.name, "h2.clip")],
    ),
    loaded(inbox, ({ name, intake, externalContactUrl: href }) => {
      const { suspension } = standing();
      const isOpen = suspension
        ? isModeration()
        : intake === "ON_SITE" || Boolean(conversationId || (key && props.existingId));
      if (isOpen) handBack();
      const jobs = outbox.of(lane);
      const unsent = h(
        "div.waiting",
        null,
        jobViews(client, jobs, isOpen ? (job) => startMending(drafts, job) : undefined),
      );
      if (!isOpen) {
        const link = h(
          "a.button.primary",
          { href, target: "_blank", rel: "noopener noreferrer" },
          t("Contact {0}", name),
        );
        const closed = whyUnwritable({ reason: suspension ? "SUSPENDED" : "INTAKE_CLOSED" });
        return [
          intake === "EXTERNAL" ? notice(term("INTAKE_EXTERNAL"), link) : notice(closed),
          unsent,
          strandedDrafts([drafts.edit, drafts.message]),
        ];
      }
      const writing = mend() ?? { draft: drafts.message, onSend, onType };
      return [
        h("div.page.grow", null, conversationId ? loading() : jobs.length > 0 ? unsent : introduction(name)),
        Expectation({ client, inboxId, isForm: true }),
        Composer({ client, focus: props.focus, ...writing }),
      ];
    }),
  ];
});
