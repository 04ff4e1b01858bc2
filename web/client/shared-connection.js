// One account's stream of changes and its socket, shared by all of the page's clients that are signed in to it.

import { Socket } from "./socket.js";
import { readChanges } from "./stream.js";
import { backoff, sleep } from "./timing.js";

/** @import { Change } from "./operations.js" */
/** @import { Transport } from "./transport.js" */
/** @typedef {{ transport: Transport, onChange: (change: Change) => void, onDrop: () => void }} Member */

/** @type {Map<string, SharedConnection>} */
const byAccount = new Map();

export class SharedConnection {
  /** @type {Set<Member>} */
  #members = new Set();
  #connection = new AbortController();
  #live = false;
  #key;
  socket = new Socket(() => this.#transport);

  /** @param {string} key */
  constructor(key) {
    this.#key = key;
  }

  /**
   * @param {string} userId
   * @param {Member} member
   */
  static join(userId, member) {
    const key = `${member.transport.base} ${userId}`;
    const shared = byAccount.get(key) ?? new SharedConnection(key);
    shared.#members.add(member);
    if (shared.#live) member.onChange({ reason: "RESYNC" });
    if (!byAccount.has(key)) {
      byAccount.set(key, shared);
      shared.#run();
    }
    return shared;
  }

  /** @param {Member} member */
  leave(member) {
    const lent = member.transport === this.#transport;
    this.#members.delete(member);
    // It was made with that member's token.
    if (lent) this.#connection.abort();
    if (this.#members.size === 0) byAccount.delete(this.#key);
  }

  get #transport() {
    return [...this.#members][0]?.transport;
  }

  async #run() {
    for (let failures = 0, transport = this.#transport; transport; transport = this.#transport) {
      this.#connection = new AbortController();
      const hear = (/** @type {Change} */ change) => {
        [failures, this.#live] = [0, true];
        for (const member of [...this.#members]) member.onChange(change);
      };
      await readChanges(transport, this.#connection, hear).catch(() => {});
      this.#connection.abort();
      this.#live = false;
      for (const member of this.#members) member.onDrop();
      await this.#pause(backoff(failures++));
      transport.forgetToken();
    }
  }

  /** @param {number} ms */
  async #pause(ms) {
    const over = new AbortController();
    await Promise.race([
      sleep(ms),
      new Promise((resolve) => addEventListener("online", resolve, { signal: over.signal })),
    ]);
    over.abort();
  }
}
