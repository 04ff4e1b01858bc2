// What is in the outbox, within its conversation.

import { keepsItsPlace } from "../client/outbox.js";
import { component } from "./component.js";
import { context } from "./composer.js";
import { h } from "./dom.js";
import { Drafts, identityKey } from "./drafts.js";
import { teamOnlyTag } from "./entries.js";
import { FileChip } from "./files.js";
import { button } from "./parts.js";
import { prose } from "./prose.js";
import { whyUnwritable } from "./unwritable.js";
import { explain, t } from "./words.js";

/** @import { Job } from "../client/outbox.js" */
/** @import { Task } from "../client/tasks.js" */
/** @import { Child } from "./dom.js" */
/** @import { Text } from "./drafts.js" */
/** @import { Session } from "./session.js" */

const isNote = (/** @type {Task["kind"]} */ kind) => kind === "note" || kind === "team-note";

/** @param {Pick<Job, "task" | "refusal"> & Partial<Pick<Job, "error">>} job */
export const trouble = ({ task, error, refusal }) => {
  if (!refusal)
    return error?.reason === "UPLOAD_STALLED" ? explain(error) : t("It will go by itself as soon as it can.");
  return task.kind === "action" ? explain(refusal) : whyUnwritable(refusal, { isRequester: task.kind === "inquiry" });
};

/**
 * @param {Session} client
 * @param {Job} job
 * @param {string} label
 * @param {boolean} heldUp
 */
function actionView(client, job, label, heldUp) {
  const discard = () => client.keeping.outbox.discard(job.id);
  const [role, words] = job.refusal ? ["alert", t("Not done: {0}.", label)] : [null, t("Waiting: {0}.", label)];
  return (
    (job.error || heldUp) &&
    h(
      "div.failed",
      { key: job.id, role },
      h("small", { class: job.refusal && "error" }, words, " ", job.refusal && trouble(job)),
      button(t(job.refusal ? "Close" : "Cancel"), discard),
    )
  );
}

/** A job's own buttons would pass over the words that are being put in its place. */
const UnlessMended = component(
  "dengon-choices",
  (/** @type {{ client: Session, job: Job, content: Child }} */ props, self) => {
    const { edit } = new Drafts(props.client, props.job.lane);
    self.follow(props.client.keeping.shelf);
    return () => edit.value.mending !== props.job.id && props.content;
  },
);

/**
 * @param {Session} client
 * @param {Job} job
 * @param {Extract<Task, { content: unknown }>} task
 * @param {{ heldUp: boolean, onEdit?: (job: Job) => void }} setting
 */
function wordsView(client, job, { kind, content }, { heldUp, onEdit }) {
  const { outbox } = client.keeping;
  const { id, files, error, refusal } = job;
  const discard = button(t("Discard"), () => outbox.discard(id));
  const chips = files.map((file) => {
    const others = files.filter((other) => other !== file);
    const cancel = () => (content.body || others.length > 0 ? outbox.retry(id, { files: others }) : outbox.discard(id));
    const removal = t("Cancel {0} and send the rest", file.name);
    // Once all are up, the message may have been stored with them.
    return FileChip({ key: file.id, client, file, removal, onRemove: cancel, untilUploaded: !refusal });
  });
  const failed = () =>
    h(
      "div.failed",
      { role: "alert" },
      h("small.error", null, t(refusal ? "Not sent." : "Not sent yet."), " ", trouble(job)),
      UnlessMended({
        client,
        job,
        content: [
          button(t("Send again"), () => outbox.retry(id)),
          refusal && onEdit && !content.stickerId && button(t("Edit"), () => onEdit(job)),
          discard,
        ],
      }),
    );
  const waiting = () => h("div.failed", null, h("small", null, t("Waiting for the one before")), discard);
  const words = content.body || (content.stickerId ? t("Sticker") : "");
  return h(
    "article.message.ours.pending",
    { key: id, class: isNote(kind) && (kind === "team-note" ? "as-note team-only" : "as-note") },
    h(
      "div.said",
      null,
      isNote(kind) && h("div.byline", null, kind === "team-note" && teamOnlyTag(), t("Note")),
      kind === "edit" && h("div.byline", null, t("Editing")),
      words && h("div.bubble", null, prose(words)),
      chips.length > 0 && h("div.uploads", null, chips),
      error ? failed() : heldUp ? waiting() : h("small", null, t("Sending…")),
    ),
  );
}

/**
 * @param {Session} client
 * @param {Job[]} jobs Of one lane.
 * @param {(job: Job) => void} [onEdit] Nothing, where the viewer cannot write.
 * @returns {Child[]}
 */
export function jobViews(client, jobs, onEdit) {
  const stuck = jobs.findIndex((job) => job.error && keepsItsPlace(job));
  return jobs.map((job, index) => {
    const [{ task }, heldUp] = [job, stuck >= 0 && index > stuck];
    return task.kind === "action"
      ? actionView(client, job, task.label, heldUp)
      : wordsView(client, job, task, { heldUp, onEdit });
  });
}

/**
 * Brings a refused job back into the composer. It keeps its place in the outbox meanwhile.
 * @param {Drafts} drafts
 * @param {Job} job
 */
export function startMending({ edit }, { id, task, files, draft }) {
  if (task.kind === "action" || !endEdit(edit)) return;
  edit.change({ mending: id, ...asTyped(task), files, editing: draft?.editing ?? null });
}

/** @param {Exclude<Task, { kind: "action" }>} task */
export const asTyped = (task) => ({
  body: task.content.body ?? "",
  voice: task.kind === "message" && task.actingAs ? identityKey(task.actingAs) : "",
});

/** Asks first, if one is under way. Returns whether none is left. */
export function endEdit(/** @type {Drafts["edit"]} */ edit) {
  if (!edit.isBlank && !confirm(t("Discard the edit that you have begun?"))) return false;
  edit.clear();
  return true;
}

/**
 * The composer's part while a refused job is mended. Nothing, if none is.
 * @param {Session} client
 * @param {Drafts} drafts
 * @param {(task: Task) => Task | undefined} [revise] Other changes than the words. Nothing holds it back.
 */
export function mending(client, { edit }, revise = (task) => task) {
  const { outbox } = client.keeping;
  const job = outbox.state.jobs.find(({ id, refusal }) => refusal && id === edit.value.mending);
  if (edit.value.mending && !job) queueMicrotask(() => edit.clear());
  if (!job || job.task.kind === "action") return undefined;
  const { task } = job;
  return {
    task,
    draft: edit,
    note: isNote(task.kind),
    teamOnly: task.kind === "team-note",
    textOnly: isNote(task.kind) || task.kind === "edit",
    context: context(t("Editing"), task.content.body ?? "", () => edit.clear()),
    onSend: (/** @type {Text} */ { body, files }) => {
      const revised = revise({ ...task, content: { ...task.content, body } });
      if (revised) outbox.retry(job.id, { task: revised, files });
      return Boolean(revised);
    },
  };
}
