// One open conversation: it loads, follows events, repairs gaps, and sends.

import { History } from "./history.js";
import { CATCH_UP, CHANGES, DETAILS, HISTORY, MARK_READ, SEND, SEND_TYPING, TYPING } from "./operations.js";
import { Reading } from "./reading.js";
import { Store } from "./store.js";
import { coalesced } from "./timing.js";
import { asFailure } from "./transport.js";
import { Typists } from "./typists.js";

/** @import { Client } from "./client.js" */
/** @import { Change } from "./operations.js" */
/** @import * as Public from "./types.js" */

const PAGES_PER_ROUND = 5;
const NOTHING = { details: null, messages: [], hasOlder: false, pending: [], typists: [] };

/** `crypto.randomUUID` is missing from pages that are served over plain http. */
export const newId = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

/**
 * @extends {Store<Public.ConversationState>}
 * @implements {Public.Conversation}
 */
export class Conversation extends Store {
  #history = new History();
  #typists = new Typists((typists) => this.#closed || this.set({ typists }));
  #reading = new Reading((sequence) =>
    this.#client.request(MARK_READ, { input: { conversationId: this.#id, sequence } }),
  );
  /** @type {Map<string, () => void>} What ends each subscription, by its query. */
  #subscriptions = new Map();
  /** One send at a time, so that they are stored in the order in which they were written. */
  #sending = Promise.resolve();
  #typeAgainAt = 0;
  #closed = false;
  #client;
  #id;

  /**
   * @param {Client} client
   * @param {string} id
   */
  constructor(client, id) {
    super({ status: "loading", ...NOTHING });
    this.#client = client;
    this.#id = id;
  }

  refresh() {
    this.#reading.check();
    this.#loadDetails();
    this.#catchUp();
  }

  /**
   * Null if it failed, or the conversation has been closed meanwhile.
   * @param {string} query
   * @param {object} [variables]
   * @returns {Promise<Public.Data>}
   */
  async #fetch(query, variables) {
    try {
      const data = this.#closed ? {} : await this.#client.request(query, { id: this.#id, ...variables });
      return this.#closed ? null : Object.values(data)[0];
    } catch (thrown) {
      if (asFailure(thrown).code === "NOT_FOUND")
        this.#client.tell({ reason: "ACCESS_LOST", conversationId: this.#id });
      else if (this.state.status === "loading") this.set({ status: "failed" });
      return null;
    }
  }

  #loadDetails = coalesced(async () => {
    /** @type {Public.Details | null} */
    const details = await this.#fetch(DETAILS);
    if (!details) return;
    this.#reading.position = Math.max(this.#reading.position, details.lastReadSequence);
    this.#subscribe(TYPING, ({ typing }) => this.#typists.add(typing));
    // A team's own stream leaves out the shops' inquiries that are not escalated to it.
    const { inquiry } = details;
    if (inquiry && !inquiry.inbox.viewerRole && inquiry.requester.id !== this.#client.state.userId) {
      this.#subscribe(CHANGES, ({ conversationChanged: change }) =>
        change.reason === "RESYNC" ? this.refresh() : this.#client.tell(change),
      );
    }
    const [before, staff] = [this.state.details?.inquiry, inquiry?.requester.id !== this.#client.state.userId];
    const assigned =
      inquiry?.assignee?.id === this.#client.state.userId && before?.assignee?.id !== inquiry?.assignee?.id;
    if (assigned || (staff && inquiry?.escalated && !before?.escalated)) this.#reading.markAgain();
    this.#publish({ details });
  });

  /**
   * @param {string} query
   * @param {(data: Public.Data) => void} onData
   */
  #subscribe(query, onData) {
    const socket = this.#subscriptions.has(query) ? undefined : this.#client.connection?.socket;
    if (socket) this.#subscriptions.set(query, socket.subscribe({ query, variables: { id: this.#id }, onData }));
  }

  #catchUp = coalesced(async () => {
    const history = this.#history;
    if (history.revision === null) return this.#loadPage();
    for (let page = 0; page < PAGES_PER_ROUND; page++) {
      const changes = await this.#fetch(CATCH_UP, { revision: history.revision });
      if (!changes) return;
      history.merge(changes.messages);
      history.revision = Math.max(history.revision, changes.revision);
      if (changes.messages.length > 0) this.#publish();
      if (!changes.hasMore) return;
    }
    // The rest goes to the next round.
    this.#catchUp();
  });

  /** @param {number} [before] */
  async #loadPage(before) {
    const page = await this.#fetch(HISTORY, { before });
    if (!page) return;
    this.#history.addPage(page);
    this.#publish({ hasOlder: this.#history.oldest > 1 });
  }

  async loadOlder() {
    if (this.state.hasOlder) await this.#loadPage(this.#history.oldest);
  }

  /** @param {Partial<Public.ConversationState>} [change] */
  #publish(change) {
    const messages = this.#history.list();
    const stored = new Set(messages.map(({ clientMessageId }) => clientMessageId));
    let { details, pending, status } = { ...this.state, ...change };
    if (details?.pin && this.#history.deleted.has(details.pin.message.id)) details = { ...details, pin: null };
    if (details && this.#history.revision !== null) status = "ready";
    this.set({
      ...change,
      details,
      status,
      messages,
      pending: pending.filter(({ clientMessageId }) => !stored.has(clientMessageId)),
    });
  }

  /** @param {Change} change */
  hear(change) {
    if (change.reason === "ACCESS_LOST") {
      if (this.#client.covers(change, this.state.details ?? { id: this.#id })) this.forget();
      return;
    }
    if (change.conversationId !== this.#id) return;
    if (change.message) this.#take(change.message, change.revision ?? 0);
    if (change.reason === "MESSAGE_SENT" && change.message) {
      this.#typists.remove(change.message.actingAs.type, change.message.actingAs.subjectId);
      this.#typists.remove("USER", change.message.sender?.userId);
    }
    this.#loadDetails();
  }

  /**
   * @param {Public.Message} message
   * @param {number} revision
   */
  #take(message, revision) {
    const history = this.#history;
    history.merge([message]);
    if (history.revision === revision - 1) history.revision = revision;
    // Also when it comes during the first load: the round that follows that covers it.
    else if (revision > (history.revision ?? 0)) this.#catchUp();
    this.#publish();
  }

  /** @type {Public.Conversation["send"]} */
  send(content, actingAs) {
    if (this.#closed) return;
    const clientMessageId = newId();
    this.set({
      pending: [...this.state.pending, { clientMessageId, content: { ...content }, actingAs, error: null }],
    });
    this.#typeAgainAt = 0;
    this.retry(clientMessageId);
  }

  /** @param {string} id */
  retry(id) {
    /** @param {Public.Failure | null} error */
    const mark = (error) =>
      this.set({ pending: this.state.pending.map((one) => (one.clientMessageId === id ? { ...one, error } : one)) });
    mark(null);
    this.#sending = this.#sending.then(async () => {
      const { content, actingAs } = this.state.pending.find((one) => one.clientMessageId === id) ?? {};
      if (!content) return;
      try {
        const { files = [], uploadIds = [], ...rest } = content;
        const uploads = await Promise.all(files.map((file) => this.#client.upload(file)));
        const whole = { ...rest, uploadIds: [...uploadIds, ...uploads.map(({ id }) => id)] };
        const input = { conversationId: this.#id, clientMessageId: id, content: whole, actingAs };
        const { message } = (await this.#client.request(SEND, { input })).send;
        for (const file of files) this.#client.transport.uploads.delete(file);
        if (!this.#closed) this.#take(message, message.revision);
      } catch (thrown) {
        mark(asFailure(thrown));
        // It may have been stored all the same, or access may be gone.
        this.refresh();
      }
    });
  }

  /** @param {string} id */
  discard(id) {
    this.set({ pending: this.state.pending.filter(({ clientMessageId }) => clientMessageId !== id) });
  }

  /** @type {Public.Conversation["typing"]} */
  typing(actingAs) {
    if (this.#closed || Date.now() < this.#typeAgainAt) return;
    const now = Date.now();
    this.#typeAgainAt = now + 3000;
    this.#client.request(SEND_TYPING, { input: { conversationId: this.#id, actingAs } }).then(
      ({ sendTyping }) => {
        this.#typeAgainAt &&= now + sendTyping.repeatAfterMs;
      },
      () => {},
    );
  }

  /** @type {Public.Conversation["drawn"]} */
  drawn(element, sequence) {
    if (!this.#closed) this.#reading.drawn(element, sequence);
  }

  forget() {
    this.close();
    this.#history = new History();
    this.set({ status: "lost", ...NOTHING });
  }

  /** Sends that are under way still go out. */
  close() {
    this.#closed = true;
    this.#reading.stop();
    this.#client.followers.delete(this);
    for (const end of this.#subscriptions.values()) end();
    this.#subscriptions.clear();
  }
}
