// One sign-in: it passes each change to what is open, and decides when those check for themselves.

import { Conversation } from "./conversation.js";
import { VIEWER } from "./operations.js";
import { SharedConnection } from "./shared-connection.js";
import { Store } from "./store.js";
import { backoff, sleep } from "./timing.js";
import { Transport } from "./transport.js";
import { Watch } from "./watch.js";

/** @import { Change } from "./operations.js" */
/** @import * as Public from "./types.js" */
/** @typedef {{ hear(change: Change): void, refresh(): void, forget(): void }} Follower */

const CHECK_CONNECTED_MS = 30_000;
const CHECK_DISCONNECTED_MS = 5_000;

/**
 * @extends {Store<Public.ClientState>}
 * @implements {Public.Client}
 */
export class Client extends Store {
  /** @type {Set<Follower>} */
  followers = new Set();
  /** @type {SharedConnection | undefined} */
  connection;
  #closing = new AbortController();
  #checkedAt = Date.now();
  #member;

  /** @param {Public.Options} options */
  constructor(options) {
    super({ status: "connecting", userId: null });
    this.transport = new Transport(options, () => this.close());
    const onChange = (/** @type {Change} */ change) => {
      if (this.state.status !== "live") this.set({ status: "live" });
      this.tell(change);
    };
    this.#member = { transport: this.transport, onChange, onDrop: () => this.set({ status: "offline" }) };
    const timer = setInterval(() => this.#tick(), 1000);
    const { signal } = this.#closing;
    signal.addEventListener("abort", () => clearInterval(timer));
    document.addEventListener("visibilitychange", () => document.hidden || this.#check(), { signal });
    this.#join();
  }

  async #join() {
    for (let failures = 0; !this.transport.ended; failures++) {
      const data = await this.request(VIEWER).catch((/** @type {Public.Failure} */ { code }) => {
        // The backend key, which must never be in a page.
        if (code === "FORBIDDEN") this.close();
      });
      if (this.transport.ended) return;
      if (data) {
        this.set({ userId: data.viewer.id });
        this.connection = SharedConnection.join(data.viewer.id, this.#member);
        return;
      }
      this.set({ status: "offline" });
      await sleep(backoff(failures));
    }
  }

  #tick() {
    const live = this.state.status === "live";
    const due = Date.now() - this.#checkedAt >= (live ? CHECK_CONNECTED_MS : CHECK_DISCONNECTED_MS);
    if (due && (live || !document.hidden)) this.#check();
  }

  #check() {
    this.#checkedAt = Date.now();
    for (const follower of this.followers) follower.refresh();
  }

  /** @param {Change} change */
  tell(change) {
    if (change.reason !== "RESYNC") {
      for (const follower of [...this.followers]) follower.hear(change);
      return;
    }
    this.#check();
    // A fresh token may be someone else's, if the host's own sign-in has changed hands.
    this.request(VIEWER).then(
      ({ viewer }) => viewer.id === this.state.userId || this.close(),
      () => {},
    );
  }

  /**
   * Whether an ACCESS_LOST covers this conversation. A requester keeps theirs on leaving its inbox's staff.
   * @param {Change} lost
   * @param {{ id?: string, inquiry?: { inbox?: { id?: string }, requester?: { id?: string } } | null }} conversation
   */
  covers(lost, { id, inquiry }) {
    if (lost.conversationId) return lost.conversationId === id;
    return inquiry?.inbox?.id === lost.inboxId && inquiry?.requester?.id !== this.state.userId;
  }

  /** @type {Public.Client["request"]} */
  request = (query, variables) => this.transport.request(query, variables);

  /** @type {Public.Client["upload"]} */
  upload = (file, options) => this.transport.upload(file, options);

  /** @type {Public.Client["download"]} */
  download = (url) => this.transport.download(url);

  /** @type {Public.Client["watch"]} */
  watch = (query, variables) => this.#follow(new Watch(this, query, variables ?? {}));

  /** @type {Public.Client["open"]} */
  open = (id) => this.#follow(new Conversation(this, id));

  /**
   * @template {Follower} F
   * @param {F} follower
   */
  #follow(follower) {
    this.followers.add(follower);
    if (this.transport.ended) follower.forget();
    else follower.refresh();
    return follower;
  }

  close() {
    if (this.transport.ended) return;
    this.transport.ended = true;
    this.#closing.abort();
    for (const follower of [...this.followers]) follower.forget();
    this.connection?.leave(this.#member);
    this.set({ status: "signed-out", userId: null });
  }
}
