// One account's stream of changes and its socket, shared by all of the page's clients that are signed in to it.

import { inSlot } from "./locks.js";
import { CHANGES, VIEWER } from "./operations.js";
import { Socket } from "./socket.js";
import { readChanges } from "./stream.js";
import { backoff, sleep } from "./timing.js";

/** @import { Change } from "./client.js" */
/** @import { Transport } from "./transport.js" */
/** @typedef {{ transport: Transport, onChange: (change: Change) => void, onDrop: () => void }} Member */

/** How many tabs may hold a stream where sockets do not work. The rest check every few seconds. */
const STREAMS_WITHOUT_SOCKETS = 3;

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
      await this.#listen(transport, hear);
      this.#connection.abort();
      this.#live = false;
      for (const member of this.#members) member.onDrop();
      await this.#pause(backoff(failures++));
      transport.credential.forget();
    }
  }

  /**
   * Over HTTP/1.1 all tabs share six connections to a host, and a stream keeps one. So one tab has a stream, and the
   * others listen on their socket, which takes none.
   * @param {Transport} transport
   * @param {(change: Change) => void} hear
   */
  async #listen(transport, hear) {
    const [connection, name] = [this.#connection, `dengon stream ${transport.base}`];
    const stream = () => readChanges(transport, connection, hear).catch(() => {});
    if ((await inSlot(name, 1, stream)) || (await this.#overSocket(hear))) return;
    // Only a socket that fails while requests work is one that a proxy or the page's policy forbids.
    const reachable = await transport.request(VIEWER, {}).catch(() => null);
    if (!reachable || (await this.#overSocket(hear))) return;
    if ((await inSlot(name, STREAMS_WITHOUT_SOCKETS, stream)) !== null || document.hidden) return;
    // Tabs cannot be counted, but few are ever visible at once.
    document.addEventListener("visibilitychange", () => connection.abort(), { signal: connection.signal });
    await stream();
  }

  /**
   * Resolves when it ends, with false if it never began.
   * @param {(change: Change) => void} hear
   */
  async #overSocket(hear) {
    const { signal } = this.#connection;
    if (signal.aborted) return true;
    let end = () => {};
    await new Promise((resolve) => {
      const onDrop = () => resolve(null);
      signal.addEventListener("abort", onDrop);
      end = this.socket.subscribe(CHANGES, {}, { onData: (result) => hear(result.conversationChanged), onDrop });
    });
    end();
    return this.#live || signal.aborted;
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
