// The two ways in which a conversation sends: from memory, and through the outbox with the option `keep`.

import { asFailure } from "./failure.js";
import { newId } from "./ids.js";
import { SEND } from "./operations.js";

/** @import { Client } from "./client.js" */
/** @import { MessageFragment, SendInput } from "./operations.js" */
/** @import { Content, Failure, IdentityInput, Pending } from "./types.js" */
/** @typedef {{ onChange(): void, onStored(message: MessageFragment): void, onFailure(): void }} Owner */

/** One that fails waits for `retry`, and holds up no other. */
export class Sending {
  /** @type {Pending[]} */
  #pending = [];
  /** One at a time, so that they are stored in the order in which they were written. */
  #queue = Promise.resolve();
  #client;
  #conversationId;
  #owner;

  /**
   * @param {Client} client
   * @param {string} conversationId
   * @param {Owner} owner
   */
  constructor(client, conversationId, owner) {
    this.#client = client;
    this.#conversationId = conversationId;
    this.#owner = owner;
  }

  /** @param {Set<string | null>} stored The ids that the history holds, which are pending no longer. */
  pending(stored) {
    this.#pending = this.#pending.filter(({ clientMessageId }) => !stored.has(clientMessageId));
    return this.#pending;
  }

  /**
   * @param {Content} content
   * @param {IdentityInput} [actingAs]
   */
  send(content, actingAs) {
    const clientMessageId = newId();
    this.#pending = [...this.#pending, { clientMessageId, content: { ...content }, actingAs, error: null }];
    this.retry(clientMessageId);
  }

  /** @param {string} id */
  retry(id) {
    this.#mark(id, null);
    this.#queue = this.#queue.then(() => this.#attempt(id));
  }

  /** @param {string} id */
  async #attempt(id) {
    const { content, actingAs } = this.#pending.find((one) => one.clientMessageId === id) ?? {};
    if (!content) return;
    try {
      const { files = [], uploadIds = [], ...rest } = content;
      const uploads = await Promise.all(files.map((file) => this.#client.upload(file)));
      const whole = { ...rest, uploadIds: [...uploadIds, ...uploads.map(({ id }) => id)] };
      const input = { conversationId: this.#conversationId, clientMessageId: id, content: whole, actingAs };
      const { send } = await this.#client.request(SEND, { input: /** @type {SendInput} */ (input) });
      for (const file of files) this.#client.transport.uploads.delete(file);
      this.#owner.onStored(send.message);
    } catch (thrown) {
      this.#mark(id, asFailure(thrown));
      // It may have been stored all the same, or access may be gone.
      this.#owner.onFailure();
    }
  }

  /**
   * @param {string} id
   * @param {Failure | null} error
   */
  #mark(id, error) {
    this.#pending = this.#pending.map((one) => (one.clientMessageId === id ? { ...one, error } : one));
    this.#owner.onChange();
  }

  /** @param {string} id */
  discard(id) {
    this.#pending = this.#pending.filter(({ clientMessageId }) => clientMessageId !== id);
    this.#owner.onChange();
  }

  forget() {
    this.#pending = [];
  }

  close() {}
}

/** Shows a conversation's part of the outbox, which does the work. */
export class KeptSending {
  /** @type {Pending[]} Written before the user was known, and so not yet anyone's to keep. */
  #early = [];
  /** @type {(() => void)[]} */
  #subscriptions = [];
  #client;
  #conversationId;
  #onChange;

  /**
   * @param {Client} client
   * @param {string} conversationId
   * @param {Owner} owner
   */
  constructor(client, conversationId, { onChange }) {
    this.#client = client;
    this.#conversationId = conversationId;
    this.#onChange = onChange;
    const start = () => {
      if (!client.keeping) return;
      stop();
      this.#subscriptions.push(client.keeping.outbox.subscribe(onChange));
      for (const one of this.#early.splice(0)) this.#keep(one);
    };
    const stop = client.subscribe(start);
    start();
  }

  /**
   * @param {Set<string | null>} stored
   * @returns {Pending[]}
   */
  pending(stored) {
    const { outbox, shelf } = this.#client.keeping ?? {};
    const jobs = outbox?.of(this.#conversationId) ?? [];
    // Its answer was lost, or another tab has sent it.
    for (const { id } of jobs) if (stored.has(id)) queueMicrotask(() => outbox?.discard(id));
    const kept = jobs.flatMap(({ id, task, files, error }) => {
      if (task.kind !== "message" || stored.has(id)) return [];
      const content = { ...task.content, files: files.flatMap((file) => shelf?.files.inMemory(file) ?? []) };
      return {
        clientMessageId: id,
        content: /** @type {Content} */ (content),
        actingAs: /** @type {IdentityInput | undefined} */ (task.actingAs),
        error,
      };
    });
    return [...kept, ...this.#early];
  }

  /** @type {Sending["send"]} */
  send(content, actingAs) {
    const pending = { clientMessageId: newId(), content: { ...content }, actingAs, error: null };
    if (this.#client.keeping) return this.#keep(pending);
    this.#early.push(pending);
    this.#onChange();
  }

  /** @param {Pending} pending */
  #keep({ clientMessageId: id, content: { files = [], ...content }, actingAs }) {
    const { outbox, shelf } = this.#client.keeping ?? {};
    const conversationId = this.#conversationId;
    outbox?.add({
      id,
      lane: conversationId,
      conversationId,
      task: { kind: "message", .../** @type {Pick<SendInput, "content" | "actingAs">} */ ({ content, actingAs }) },
      files: files.flatMap((file) => shelf?.files.add(file) ?? []),
    });
  }

  /** @param {string} id */
  retry(id) {
    this.#client.keeping?.outbox.retry(id);
  }

  /** @param {string} id */
  discard(id) {
    this.#early = this.#early.filter(({ clientMessageId }) => clientMessageId !== id);
    this.#client.keeping?.outbox.discard(id);
    this.#onChange();
  }

  forget() {
    this.#early = [];
  }

  close() {
    for (const end of this.#subscriptions.splice(0)) end();
  }
}
