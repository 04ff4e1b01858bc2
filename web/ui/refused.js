// Words that the host's rules have refused go back to where they were typed.

import { asTyped, startMending } from "./pending.js";

/** @import { Job } from "../client/outbox.js" */
/** @import { Drafts } from "./drafts.js" */
/** @import { Session } from "./session.js" */

export const isRefusedText = (/** @type {Pick<Job, "refusal">} */ { refusal }) => refusal?.reason === "CONTENT_REFUSED";

/** What the user takes out of the draft must not stay in storage beside it. */
const withoutWords = (/** @type {Exclude<Job["task"], { kind: "action" }>} */ task) => ({
  ...task,
  content: {},
  subject: undefined,
});

/**
 * Returns a function to call while the message box is on the screen. If something has been typed there meanwhile, the
 * words stay in the outbox, which offers to edit them.
 * @param {Session} client
 * @param {string} lane
 * @param {Drafts} drafts
 */
export function useHandBack(client, lane, drafts) {
  const { outbox } = client.keeping;
  /** Each is tried once, so that words never turn up under someone who is clearing the box. */
  let tried = "";

  return () => {
    const jobs = outbox.of(lane);
    const job = jobs.find((one) => isRefusedText(one) && one.task.kind !== "action");
    if (!job?.draft || job.task.kind === "action" || tried === `${job.id} ${job.askedAt}`) return;
    tried = `${job.id} ${job.askedAt}`;
    const { conversationId, title, task, files, refusal } = job;
    const { message, edit } = drafts;
    // An edit has a draft of its own, and may cover a message that was begun before it.
    const isFree = task.kind === "edit" ? message.changedAt <= job.askedAt : message.isBlank;
    if (!isFree || !edit.isBlank) return;
    // What follows it must go on waiting, so it keeps its place.
    if (job !== jobs.at(-1)) return startMending(drafts, job);
    const subject = (task.kind === "inquiry" && task.subject) || "";
    (task.kind === "edit" ? edit : message).change({
      ...job.draft,
      ...asTyped(task),
      subject,
      files,
      refused: { lane, conversationId, title, task: withoutWords(task), refusal },
    });
    outbox.discard(job.id);
  };
}
