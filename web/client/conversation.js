// One open conversation: it loads, follows events and repairs gaps.

import { asFailure } from "./failure.js";
import { History } from "./history.js";
import { CATCH_UP, CHANGES, DETAILS, HISTORY, MARK_READ, SEND_TYPING, TYPING } from "./operations.js";
import { mayHaveNotified, Reading } from "./reading.js";
import { KeptSending, Sending } from "./sending.js";
import { Store } from "./store.js";
import { coalesced, easing } from "./timing.js";
import { Typists } from "./typists.js";

/** @import { Change, Client } from "./client.js" */
/** @import { Operation } from "./graphql.js" */
/** @import { DetailsFragment, IdentityInput, MessageFragment } from "./operations.js" */
/** @import * as Public from "./types.js" */
/**
 * @typedef {Omit<Public.ConversationState, "details" | "messages"> &
 *   { details: DetailsFragment | null, messages: MessageFragment[] }} State
 */

const PAGE = 50;
/** How many earlier messages come with the one that is gone to. */
const CONTEXT = 25;
const PAGES_PER_ROUND = 5;
const NOTHING = { details: null, messages: [], hasOlder: false, hasNewer: false, pending: [], typists: [] };

/** @extends {Store<State>} */
export class Conversation extends Store {
  #history = new History();
  #typists = new Typists((typists) => this.#closed || this.set({ typists }));
  reading = new Reading((sequence) =>
    this.#client.request(MARK_READ, { input: { conversationId: this.#id, sequence } }),
  );
  /** @type {Map<string, () => void>} What ends each subscription, by its query. */
  #subscriptions = new Map();
  /** Counts moves to another place, so that a page for the last one is not joined to the next. */
  #moves = 0;
  /** @type {Promise<DetailsFragment | null | undefined> | undefined} */
  #detailsOnTheWay;
  /** It stays so until a reload has succeeded. Each check loads the details, and so tries again. */
  #shownIsStale = false;
  #typeAgainAt = 0;
  #closed = false;
  #client;
  #id;
  #at;
  #sending;

  /**
   * @param {Client} client
   * @param {string} id
   * @param {Public.OpenOptions["at"]} at
   */
  constructor(client, id, at) {
    super({ status: "loading", ...NOTHING });
    this.#client = client;
    this.#id = id;
    this.#at = at;
    this.#sending = new (client.keeps ? KeptSending : Sending)(client, id, {
      onChange: () => this.#publish(),
      onStored: (message) => this.#closed || this.#take(message, message.revision),
      onFailure: () => this.refresh(),
    });
  }

  refresh() {
    this.reading.check();
    this.#loadDetails();
    this.#catchUp();
  }

  #resync = easing(() => this.refresh());

  /**
   * Null if it failed, or the conversation has been closed meanwhile.
   * @template Result, Variables
   * @param {Operation<Result, Variables>} query
   * @param {NoInfer<Variables>} variables
   */
  async #fetch(query, variables) {
    try {
      const result = this.#closed ? null : await this.#client.request(query, variables);
      return this.#closed ? null : result;
    } catch (thrown) {
      if (asFailure(thrown).code === "NOT_FOUND")
        this.#client.tell({ reason: "ACCESS_LOST", conversationId: this.#id });
      else if (this.state.status === "loading") this.set({ status: "failed" });
      return null;
    }
  }

  async #fetchDetails() {
    return (await this.#fetch(DETAILS, { id: this.#id }))?.conversation;
  }

  #loadDetails = coalesced(async () => {
    this.#detailsOnTheWay = this.#fetchDetails();
    const details = await this.#detailsOnTheWay;
    this.#detailsOnTheWay = undefined;
    if (details) this.#takeDetails(details);
  });

  /** @param {DetailsFragment} details */
  #takeDetails(details) {
    const [{ inquiry }, before, { userId }] = [details, this.state.details, this.#client.state];
    const staff = inquiry?.requester.id !== userId;
    this.reading.position = Math.max(this.reading.position, details.lastReadSequence);
    this.#history.expireBefore(details.firstSequence);
    this.#client.keeping?.expire(this.#id, details.firstSequence);
    this.#subscribe(TYPING, ({ typing }) => this.#typists.add(typing));
    // A team's own stream leaves out the shops' inquiries that are not escalated to it.
    if (inquiry && !inquiry.inbox.viewerRole && staff) {
      this.#subscribe(CHANGES, ({ conversationChanged: change }) =>
        change.reason === "RESYNC" ? this.#resync() : this.#client.tell(change),
      );
    }
    if (inquiry && mayHaveNotified(inquiry, before?.inquiry, userId)) this.reading.markAgain();
    if (before) this.#shownIsStale ||= before.sendRefusal !== details.sendRefusal || before.frozen !== details.frozen;
    if (this.#shownIsStale) this.#reloadShown();
    this.#publish({ details: { ...details, firstSequence: this.#history.first } });
    this.#refill();
  }

  /** All that was shown has expired, and what follows it has not been loaded. */
  async #refill() {
    if (this.#history.newest < this.#history.first) await this.loadNewer();
  }

  /** What the viewer may edit or delete changes with a freeze, a block or a suspension, and no revision marks that. */
  #reloadShown = coalesced(async () => {
    this.#shownIsStale = false;
    const pageStarts = this.state.messages.filter((_, index) => index % PAGE === 0);
    for (const { sequence } of pageStarts) {
      const page = (await this.#fetch(HISTORY, { id: this.#id, first: PAGE, after: sequence - 1 }))?.messages;
      this.#shownIsStale ||= !page;
      if (!page) return;
      this.#history.merge(page.nodes);
      this.#publish();
    }
  });

  /**
   * @template Result
   * @param {Operation<Result, { id: string }>} query
   * @param {(result: Result) => void} onData
   */
  #subscribe(query, onData) {
    const socket = this.#subscriptions.has(query) ? undefined : this.#client.connection?.socket;
    if (socket) this.#subscriptions.set(query, socket.subscribe(query, { id: this.#id }, { onData }));
  }

  async #loadFirstPage() {
    if (this.#at !== "unread") return this.goTo(this.#at);
    const details = this.state.details ?? (await (this.#detailsOnTheWay ?? this.#fetchDetails()));
    if (details) await this.goTo(details.unreadCount > 0 ? details.lastReadSequence + 1 : undefined);
  }

  #catchUp = coalesced(async () => {
    const history = this.#history;
    if (history.revision === null) return this.#loadFirstPage();
    for (let page = 0; page < PAGES_PER_ROUND; page++) {
      const changes = (await this.#fetch(CATCH_UP, { id: this.#id, revision: history.revision }))?.messageChanges;
      if (!changes) return;
      history.merge(changes.messages);
      history.revision = Math.max(history.revision, changes.revision);
      if (changes.messages.length > 0) this.#publish();
      if (!changes.hasMore) return;
    }
    // The rest goes to the next round.
    this.#catchUp();
  });

  /**
   * @param {Parameters<History["addPage"]>[1]} where
   * @param {{ first: number, after: number } | { last: number, before?: number }} span
   * @returns {Promise<void>}
   */
  async #loadPage(where, span) {
    const [moves, { oldest, newest }] = [this.#moves, this.#history];
    const page = (await this.#fetch(HISTORY, { id: this.#id, ...span }))?.messages;
    const adjoins = { older: oldest === this.#history.oldest, newer: newest === this.#history.newest, elsewhere: true };
    if (!page || moves !== this.#moves || !adjoins[where]) return;
    if (where === "elsewhere" && "after" in span && span.after > 0 && page.nodes.length === 0) return this.goTo();
    this.#history.addPage(page, where);
    this.#publish();
    await this.#refill();
  }

  async loadOlder() {
    if (this.state.hasOlder) await this.#loadPage("older", { last: PAGE, before: this.#history.oldest });
  }

  async loadNewer() {
    if (this.state.hasNewer) await this.#loadPage("newer", { first: PAGE, after: this.#history.newest });
  }

  /** @type {Public.Conversation["goTo"]} */
  async goTo(wanted) {
    this.#moves++;
    const sequence = wanted && Math.max(wanted, this.#history.first);
    if (this.#history.shows(sequence ?? Number.POSITIVE_INFINITY)) return;
    const span = sequence ? { first: CONTEXT + PAGE, after: Math.max(0, sequence - 1 - CONTEXT) } : { last: PAGE };
    await this.#loadPage("elsewhere", span);
  }

  /** @param {Partial<State>} [change] */
  #publish(change) {
    const history = this.#history;
    let { details, status } = { ...this.state, ...change };
    if (status === "lost") return;
    if (details?.pin && history.isGone(details.pin.message)) details = { ...details, pin: null };
    const loaded = history.revision !== null;
    if (details && loaded) status = "ready";
    this.set({
      details,
      status,
      messages: history.list(),
      hasOlder: loaded && history.oldest > history.first,
      hasNewer: loaded && Number.isFinite(history.newest),
      pending: this.#sending.pending(history.sent),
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
    if (change.details) this.#takeDetails(change.details);
    if (change.reason === "MESSAGE_SENT" && change.message) {
      this.#typists.remove(change.message.actingAs.type, change.message.actingAs.subjectId);
      this.#typists.remove("USER", change.message.sender?.userId);
    }
    this.#loadDetails();
  }

  /**
   * @param {MessageFragment} message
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
    this.stopTyping();
    this.#sending.send(content, actingAs);
  }

  /** @param {string} id */
  retry(id) {
    this.#sending.retry(id);
  }

  /** @param {string} id */
  discard(id) {
    this.#sending.discard(id);
  }

  /** @type {Public.Conversation["typing"]} */
  typing(actingAs) {
    if (this.#closed || Date.now() < this.#typeAgainAt) return;
    const now = Date.now();
    this.#typeAgainAt = now + 3000;
    const input = { conversationId: this.#id, actingAs: /** @type {IdentityInput | undefined} */ (actingAs) };
    this.#client.request(SEND_TYPING, { input }).then(
      ({ sendTyping }) => {
        this.#typeAgainAt &&= now + sendTyping.repeatAfterMs;
      },
      () => {},
    );
  }

  /** A message ends the others' indicator, so the next keystroke must start it again. */
  stopTyping() {
    this.#typeAgainAt = 0;
  }

  /** @type {Public.Conversation["drawn"]} */
  drawn(element, sequence) {
    if (!this.#closed) this.reading.drawn(element, sequence);
  }

  forget() {
    this.close();
    this.#sending.forget();
    this.#history = new History();
    this.set({ status: "lost", ...NOTHING });
  }

  /** Sends that are under way still go out. */
  close() {
    this.#closed = true;
    this.reading.stop();
    this.#sending.close();
    this.#client.followers.delete(this);
    for (const end of this.#subscriptions.values()) end();
    this.#subscriptions.clear();
  }
}
