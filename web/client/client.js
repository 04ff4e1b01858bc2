// One sign-in: it passes each change to what is open, and decides when those check for themselves.

import { Conversation } from "./conversation.js";
import { asFailure } from "./failure.js";
import { Keeping } from "./keeping.js";
import { SharedConnection } from "./shared-connection.js";
import { Store } from "./store.js";
import { backoff, easing, sleep } from "./timing.js";
import { Transport } from "./transport.js";
import { Watch } from "./watch.js";

/** @import { Ending } from "./credential.js" */
/** @import { Operation, Root } from "./graphql.js" */
/** @import { ChangesSubscription, DetailsFragment, EntryFragment } from "./operations.js" */
/** @import * as Public from "./types.js" */
/** @import { WatchOptions } from "./watch.js" */
/**
 * An event, or what the client has learnt from an answer.
 * @typedef {Partial<Root<ChangesSubscription>> & { reason: string, details?: DetailsFragment | null, entry?: EntryFragment }} Change
 */
/** @typedef {{ hear(change: Change): void, refresh(): void, forget(): void }} Follower */

const CHECK_CONNECTED_MS = 30_000;
const CHECK_DISCONNECTED_MS = 5_000;

/** @extends {Store<Public.ClientState>} */
export class Client extends Store {
  /** @type {Set<Follower>} */
  followers = new Set();
  /** @type {SharedConnection | undefined} */
  connection;
  /** @type {Keeping | undefined} With the option `keep`, once the user is known. */
  keeping;
  /** @type {Ending | undefined} Unset if it was merely closed. */
  ending;
  #closing = new AbortController();
  #checkedAt = Date.now();
  /** With `keep`: a request has failed since the last check, so something may be waiting to be loaded. */
  #missed = false;
  #member;

  /** @param {Public.Options} options */
  constructor(options) {
    super({ status: "connecting", userId: null });
    this.keeps = Boolean(options.keep);
    this.transport = new Transport(options, (ending) => this.#end(ending));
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

  get closed() {
    return this.transport.credential.ended;
  }

  /** Whether it has ended in such a way that nothing of its user's may stay in the browser. */
  get userHasLeft() {
    return this.ending === "signed-out" || this.ending === "deactivated";
  }

  async #join() {
    const { credential } = this.transport;
    for (let failures = 0; !this.closed; failures++) {
      // The backend key is forbidden, and must never be in a page.
      await credential
        .authorized(async () => {})
        .catch((thrown) => asFailure(thrown).code === "FORBIDDEN" && this.close());
      if (this.closed) return;
      const { userId } = credential;
      if (userId) {
        if (this.keeps) this.keeping = this.follow(new Keeping(this, userId));
        this.set({ userId });
        if (!this.closed) this.connection = SharedConnection.join(userId, this.#member);
        return;
      }
      this.set({ status: "offline" });
      await sleep(backoff(failures));
    }
  }

  #tick() {
    const live = this.state.status === "live";
    const due = Date.now() - this.#checkedAt >= (live && !this.#missed ? CHECK_CONNECTED_MS : CHECK_DISCONNECTED_MS);
    if (due && (live || !document.hidden)) this.#check();
  }

  #check() {
    [this.#checkedAt, this.#missed] = [Date.now(), false];
    for (const follower of this.followers) follower.refresh();
  }

  #resync = easing(() => {
    this.#check();
    this.keeping?.checkAccess();
  });

  /** @param {Change} change */
  tell(change) {
    if (change.reason === "RESYNC") this.#resync();
    else for (const follower of [...this.followers]) follower.hear(change);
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

  /** @type {Transport["request"]} */
  request = (query, variables) =>
    this.transport.request(query, variables).catch((thrown) => {
      this.#missed ||= this.keeps && asFailure(thrown).code === "UNAVAILABLE";
      throw thrown;
    });

  /** @type {Public.Client["upload"]} */
  upload = (file, options) => this.transport.upload(file, options);

  /** @type {Public.Client["download"]} */
  download = (url) => this.transport.download(url);

  /**
   * @template Result, Variables
   * @template [Value=Root<Result>]
   * @param {Operation<Result, Variables>} query
   * @param {NoInfer<Variables>} variables
   * @param {WatchOptions<Result, Value>} [options]
   */
  watch = (query, variables, options) => this.follow(new Watch(this, query, variables, options));

  /**
   * @param {string} id
   * @param {Public.OpenOptions} [options]
   */
  open = (id, options) => this.follow(new Conversation(this, id, options?.at));

  /**
   * @template {Follower} F
   * @param {F} follower
   */
  follow(follower) {
    this.followers.add(follower);
    if (this.closed) follower.forget();
    else follower.refresh();
    return follower;
  }

  signOut() {
    this.#end("signed-out");
  }

  /** @param {Ending} ending */
  #end(ending) {
    this.ending = ending;
    this.close();
    if (this.userHasLeft) this.keeping?.shelf.clear();
  }

  close() {
    if (this.closed) return;
    this.transport.credential.ended = true;
    this.#closing.abort();
    for (const follower of [...this.followers]) follower.forget();
    this.connection?.leave(this.#member);
    this.set({ status: "signed-out", userId: null });
  }
}
