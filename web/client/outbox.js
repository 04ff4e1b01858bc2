// What a user has done and the server has not yet confirmed. Each conversation's jobs are done in order, by any tab.

import { asFailure, failure, isPassing, ownFailure } from "./failure.js";
import { newId } from "./ids.js";
import { exclusively } from "./locks.js";
import { Store } from "./store.js";
import { perform } from "./tasks.js";
import { backoff } from "./timing.js";

/** @import { Client } from "./client.js" */
/** @import { KeptFile } from "./kept-files.js" */
/** @import { Keeping } from "./keeping.js" */
/** @import { Item } from "./shelf.js" */
/** @import { Task } from "./tasks.js" */
/** @import { Failure } from "./types.js" */

/**
 * @typedef {object} KeptJob
 * @property {string} id Also the id under which the server recognises a repeat.
 * @property {string} lane The conversation's id, or a name for the form that will open one.
 * @property {string} [conversationId]
 * @property {string} [title] Of the conversation, for a notice elsewhere.
 * @property {Task} task
 * @property {KeptFile[]} files
 * @property {Item["draft"]} [draft] What a screen needs besides the task to make a draft of it again.
 * @property {number} order
 * @property {number} askedAt When the user last asked for it.
 * @property {{ code: string, reason?: string, notice?: string, field?: string }} [refusal] It waits for the user.
 */
/** @typedef {KeptJob & { error: Failure | null }} Job */

const JOB = "job ";
const OPENED = "opened ";
/** Words that have waited longer may no longer be meant, so the user is asked. */
const MEANT_FOR_MS = 24 * 3600 * 1000;
/** A fault of the server's that comes this often in a row is not going to pass. */
const INTERNAL_ATTEMPTS = 5;

/** Words that were refused hold up what follows them, until their writer decides. A refused action does not. */
export const keepsItsPlace = (/** @type {KeptJob} */ { refusal, task }) => !(refusal && task.kind === "action");

/** @typedef {{ jobs: Job[] }} State */

/** @extends {Store<State>} */
export class Outbox extends Store {
  /** @type {KeptJob[]} */
  #kept = [];
  /** @type {Map<string, { error: Failure, count: number }>} Of those that will be tried again. */
  #failures = new Map();
  /** @type {Map<string, () => void>} The lanes that are being worked on, each with what ends its pause. */
  #lanes = new Map();
  #client;
  #keeping;

  /**
   * @param {Client} client
   * @param {Keeping} keeping
   */
  constructor(client, keeping) {
    super({ jobs: [] });
    this.#client = client;
    this.#keeping = keeping;
    this.close = keeping.shelf.subscribe(() => this.#read());
    this.#read();
  }

  /** @param {string} lane */
  of(lane) {
    return this.state.jobs.filter((job) => job.lane === lane);
  }

  /** @param {Pick<KeptJob, "lane" | "conversationId" | "title" | "task"> & Partial<Pick<KeptJob, "id" | "files" | "draft">>} job */
  add({ id = newId(), files = [], ...job }) {
    const order = Math.max(Date.now(), (this.#kept.at(-1)?.order ?? 0) + 1);
    // Before other tabs hear of it, so that they do not race this one for a lease.
    this.#work(job.lane);
    this.#save({ ...job, id, files, order, askedAt: Date.now() });
  }

  /**
   * Asks for it again, in its old place.
   * @param {string} id
   * @param {Partial<Pick<KeptJob, "task" | "files">>} [changes] Only for one that cannot have been stored.
   */
  retry(id, changes) {
    const job = this.#find(id);
    if (!job) return;
    if (job.refusal?.code === "NOT_FOUND") for (const file of job.files) this.#keeping.uploads.distrust(file);
    this.#failures.delete(id);
    this.#save({ ...job, ...changes, refusal: undefined, askedAt: Date.now() });
  }

  /** @param {string} id */
  discard(id) {
    this.#keeping.shelf.remove(JOB + id);
  }

  /**
   * The inquiry that a form opened last, and the job that did it.
   * @param {string} lane
   */
  opened(lane) {
    return /** @type {{ inquiryId: string, jobId: string } | undefined} */ (this.#keeping.shelf.get(OPENED + lane));
  }

  /** Ends the pauses between attempts. */
  hurry() {
    for (const endPause of this.#lanes.values()) endPause();
  }

  /** @param {string} id */
  #find(id) {
    return this.#kept.find((job) => job.id === id);
  }

  /** @param {KeptJob} job */
  #save(job) {
    this.#keeping.shelf.put(JOB + job.id, job);
  }

  #read() {
    const items = [...this.#keeping.shelf.state.items].filter(([key]) => key.startsWith(JOB));
    const kept = items.map(([, job]) => /** @type {KeptJob} */ (job)).sort((a, b) => a.order - b.order);
    if (kept.length === this.#kept.length && kept.every((job, index) => job === this.#kept[index])) return;
    const heads = [...this.#lanes].map(([lane, endPause]) => ({ lane, endPause, head: this.#next(lane) }));
    this.#kept = kept;
    for (const { lane, endPause, head } of heads) if (this.#next(lane) !== head) endPause();
    for (const id of this.#failures.keys()) if (!this.#find(id)) this.#failures.delete(id);
    for (const { lane } of kept) if (this.#next(lane)) this.#work(lane);
    this.#publish();
  }

  #publish() {
    /** @param {KeptJob} job */
    const errorOf = ({ id, refusal }) =>
      refusal ? failure({ message: "It was refused.", extensions: refusal }) : (this.#failures.get(id)?.error ?? null);
    this.set({ jobs: this.#kept.map((job) => ({ ...job, error: errorOf(job) })) });
  }

  /** @param {string} lane */
  #next(lane) {
    const head = this.#kept.find((job) => job.lane === lane && keepsItsPlace(job));
    return head?.refusal ? undefined : head;
  }

  /** @param {string} lane */
  async #work(lane) {
    if (this.#lanes.has(lane)) return;
    this.#lanes.set(lane, () => {});
    do {
      const pause = await exclusively(this.#keeping.shelf.prefix + lane, () => this.#attempt(lane));
      if (pause === 0) continue;
      await new Promise((resolve) => {
        this.#lanes.set(lane, () => resolve(null));
        setTimeout(resolve, pause);
      });
    } while (this.#next(lane) && !this.#client.closed);
    this.#lanes.delete(lane);
  }

  /**
   * Resolves to how long to wait before the next.
   * @param {string} lane
   */
  async #attempt(lane) {
    if (this.#client.closed) return 0;
    this.#keeping.shelf.reread();
    const job = this.#next(lane);
    if (!job) return 0;
    // It may be changed or discarded at any time, here or in another tab.
    const current = () => this.#find(job.id) === job && !this.#client.closed;
    try {
      if (Date.now() - job.askedAt > MEANT_FOR_MS) throw ownFailure("CONFLICT", "WAITED_TOO_LONG");
      const uploadIds = await Promise.all(
        job.files.map((file) => this.#keeping.uploads.upload(file, this.#client.transport)),
      );
      if (!current()) return 0;
      const change = await perform(this.#client, job, uploadIds);
      if (!job.conversationId && change.conversationId) this.#moveOn(job, change.conversationId);
      this.#client.tell(change);
      this.discard(job.id);
    } catch (thrown) {
      if (current()) return this.#failed(job, asFailure(thrown));
    }
    return 0;
  }

  /**
   * @param {KeptJob} job
   * @param {Failure} error
   */
  #failed(job, error) {
    const earlier = this.#failures.get(job.id);
    const count = earlier?.error.code === error.code ? earlier.count + 1 : 1;
    if (isPassing(error) && !(error.code === "INTERNAL" && count >= INTERNAL_ATTEMPTS)) {
      this.#failures.set(job.id, { error, count });
      this.#publish();
      return error.retryAfterMs ?? backoff(count - 1);
    }
    const { code, reason, notice, field } = error;
    this.#save({ ...job, refusal: { code, reason, notice, field } });
    if (code === "NOT_FOUND") this.#keeping.checkAccess();
    // A refusal often means that what is shown is out of date.
    this.#client.tell({ reason: "UPDATED", conversationId: job.conversationId });
    return 0;
  }

  /**
   * What was written into a form after its first message belongs to the inquiry which that opened.
   * @param {KeptJob} first
   * @param {string} conversationId
   */
  #moveOn(first, conversationId) {
    const actingAs = /** @type {const} */ ({ type: "USER", subjectId: this.#client.state.userId });
    for (const { task, ...job } of this.#kept) {
      if (job.lane !== first.lane || job.id === first.id || task.kind !== "inquiry") continue;
      const message = /** @type {const} */ ({ kind: "message", content: task.content, actingAs });
      this.#save({ ...job, lane: conversationId, conversationId, task: message });
    }
    this.#keeping.shelf.put(OPENED + first.lane, /** @type {Item} */ ({ inquiryId: conversationId, jobId: first.id }));
  }
}
