// All that the option `keep` adds to a sign-in. It lets go of what belongs to a lost conversation or an expired message.

import { asFailure } from "./failure.js";
import { ACCESS } from "./operations.js";
import { Outbox } from "./outbox.js";
import { Shelf } from "./shelf.js";
import { Store } from "./store.js";
import { coalesced } from "./timing.js";
import { Uploads } from "./uploads.js";

/** @import { Change, Client } from "./client.js" */
/** @import { Item } from "./shelf.js" */

/**
 * @typedef {object} State
 * @property {number} dropped How many unsent messages went with lost access.
 * @property {number} expired How many edits went with their messages.
 */

/** @param {Item} item */
const editedSequence = ({ editing, draft }) => (editing ?? draft?.editing)?.sequence;

/** @extends {Store<State>} */
export class Keeping extends Store {
  #client;

  /**
   * @param {Client} client
   * @param {string} userId
   */
  constructor(client, userId) {
    super({ dropped: 0, expired: 0 });
    this.#client = client;
    this.shelf = Shelf.of(client.transport.base, userId);
    this.uploads = Uploads.of(this.shelf);
    this.outbox = new Outbox(client, this);
  }

  /** For what was lost while nobody was listening, and for the inquiries of an inbox that was lost as a whole. */
  checkAccess = coalesced(async () => {
    const ids = [...this.shelf.state.items.values()].flatMap(({ conversationId }) => conversationId ?? []);
    for (const conversationId of new Set(ids)) {
      try {
        const { conversation } = await this.#client.request(ACCESS, { conversationId });
        if (conversation) this.expire(conversationId, conversation.firstSequence);
      } catch (thrown) {
        if (asFailure(thrown).code !== "NOT_FOUND") return;
        this.#client.tell({ reason: "ACCESS_LOST", conversationId });
      }
    }
  });

  /**
   * @param {string} conversationId
   * @param {number} firstSequence
   */
  expire(conversationId, firstSequence) {
    const isExpired = (/** @type {Item} */ item) =>
      item.conversationId === conversationId && (editedSequence(item) ?? firstSequence) < firstSequence;
    if (![...this.shelf.state.items.values()].some(isExpired)) return;
    this.shelf.removeAll(isExpired);
    this.set({ expired: this.state.expired + 1 });
  }

  /** @param {Change} change */
  hear({ reason, conversationId, inboxId }) {
    const isEdit = (/** @type {Item} */ item) => item.conversationId === conversationId && editedSequence(item);
    if (reason === "UPDATED" && [...this.shelf.state.items.values()].some(isEdit)) this.checkAccess();
    if (reason !== "ACCESS_LOST") return;
    const unsent = this.outbox.of(conversationId ?? "").filter(({ task }) => task.kind !== "action");
    this.shelf.removeAll((item) =>
      conversationId ? item.conversationId === conversationId : item.inboxId === inboxId,
    );
    if (unsent.length > 0) this.set({ dropped: this.state.dropped + unsent.length });
  }

  refresh() {
    this.outbox.hurry();
  }

  forget() {
    this.outbox.close();
    this.#client.followers.delete(this);
  }
}
