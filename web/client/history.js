// The messages held of one conversation. Copies may come in any order and any number of times.

/** @import { Root } from "./graphql.js" */
/** @import { HistoryQuery, MessageFragment as Message } from "./operations.js" */

export class History {
  /** @type {Map<string, Message>} */
  #messages = new Map();
  /** @type {Set<string>} */
  deleted = new Set();
  /** @type {Set<string | null>} The client ids of the viewer's own. */
  sent = new Set();
  /** Every change up to this one is reflected. Null before the first page. @type {number | null} */
  revision = null;
  /** Those before it have expired. It never falls, so a late answer cannot bring one back. */
  first = 1;
  /** The sequences that are shown, which have no gap. */
  oldest = Number.POSITIVE_INFINITY;
  /** Infinite once the end has been reached, so that what arrives is shown. */
  newest = 0;

  /**
   * @param {Root<HistoryQuery>} page
   * @param {"older" | "newer" | "elsewhere"} where It adjoins what is shown, or takes its place.
   */
  addPage({ revision, nodes, pageInfo }, where) {
    this.revision = Math.min(this.revision ?? revision, revision);
    if (where !== "newer") this.oldest = nodes[0]?.sequence ?? 1;
    if (where !== "older") this.newest = (pageInfo.hasNextPage && nodes.at(-1)?.sequence) || Number.POSITIVE_INFINITY;
    this.merge(nodes);
  }

  /** @param {number} first */
  expireBefore(first) {
    if (first <= this.first) return;
    this.first = first;
    this.merge([]);
  }

  /** @param {Message[]} messages */
  merge(messages) {
    for (const message of messages) {
      this.sent.add(message.clientMessageId);
      if (message.deletedAt) this.deleted.add(message.id);
      if (message.revision >= (this.#messages.get(message.id)?.revision ?? 0)) this.#messages.set(message.id, message);
    }
    for (const message of this.#messages.values()) {
      const reply = message.replyTo;
      if (message.sequence < this.first) this.#messages.delete(message.id);
      // A reply gets no event of its own when what it quotes goes.
      else if (reply?.quote && this.isGone({ id: reply.messageId, sequence: reply.quote.sequence }))
        this.#messages.set(message.id, { ...message, replyTo: { ...reply, quote: null } });
    }
  }

  /** @param {{ id: string, sequence: number }} message */
  isGone({ id, sequence }) {
    return sequence < this.first || this.deleted.has(id);
  }

  /** @param {number} sequence */
  shows(sequence) {
    return this.revision !== null && this.oldest <= sequence && sequence <= this.newest;
  }

  /** Changes to the others are held, but not shown until their page is loaded. */
  list() {
    return [...this.#messages.values()]
      .filter(({ sequence }) => this.shows(sequence))
      .sort((a, b) => a.sequence - b.sequence);
  }
}
