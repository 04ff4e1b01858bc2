// All that the option `keep` adds to a sign-in. It lets go of what belongs where the user no longer has access.

import { asFailure } from "./failure.js";
import { ACCESS } from "./operations.js";
import { Outbox } from "./outbox.js";
import { Shelf } from "./shelf.js";
import { Store } from "./store.js";
import { coalesced } from "./timing.js";
import { Uploads } from "./uploads.js";

/** @import { Change, Client } from "./client.js" */

/** @typedef {{ dropped: number }} State It counts the unsent messages that went with lost access. */

/** @extends {Store<State>} */
export class Keeping extends Store {
  #client;

  /**
   * @param {Client} client
   * @param {string} userId
   */
  constructor(client, userId) {
    super({ dropped: 0 });
    this.#client = client;
    this.shelf = Shelf.of(client.transport.base, userId);
    this.uploads = Uploads.of(this.shelf);
    this.outbox = new Outbox(client, this);
  }

  /** For what was lost while nobody was listening, and for the inquiries of an inbox that was lost as a whole. */
  checkAccess = coalesced(async () => {
    const ids = [...this.shelf.state.items.values()].flatMap(({ conversationId }) => conversationId ?? []);
    for (const conversationId of new Set(ids)) {
      const refusal = await this.#client.request(ACCESS, { conversationId }).then(() => null, asFailure);
      if (refusal?.code === "NOT_FOUND") this.#client.tell({ reason: "ACCESS_LOST", conversationId });
      else if (refusal) return;
    }
  });

  /** @param {Change} change */
  hear({ reason, conversationId, inboxId }) {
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
