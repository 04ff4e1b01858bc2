// Who a widget is signed in as. Whenever its token is set, nobody is, until the server says whose the new one is.

import { Client } from "../client/client.js";
import { Shelf } from "../client/shelf.js";
import { stored } from "../client/storage.js";
import { Store } from "../client/store.js";
import { backoff } from "../client/timing.js";

/** @import { Options } from "../client/types.js" */
/** @typedef {Options["token"] | null | undefined} Token */
/** @typedef {{ client: Client | null, count: number }} State */

/** A function whose tokens are refused is asked again, in the end this seldom. */
const LONGEST_WAIT_MS = 60_000;

/** @extends {Store<State>} */
export class SignIn extends Store {
  /** @type {string | null | undefined} Whom a null signs out. Nobody, while a page has given nothing but null. */
  #userId;
  /** @type {Token} */
  #token;
  #timer = 0;
  #url;
  /** Where the tab notes its last user, who can then be signed out after a reload although the server is away. */
  #key;

  /** @param {URL} url */
  constructor(url) {
    super({ client: null, count: 0 });
    this.#url = url;
    this.#key = `dengon.user ${url}`;
  }

  /** @param {Token} token Null signs out. With anything else, what the last user has not sent waits for them. */
  use(token) {
    // The same function may now speak for someone else. The same text cannot.
    if (typeof token === "string" && token === this.#token && this.state.client?.closed === false) return;
    this.#token = token;
    if (token) this.#userId ??= stored((storage) => storage.getItem(this.#key), "sessionStorage");
    this.#start(0);
    if (token === null) this.#signOut();
  }

  #signOut() {
    if (!this.#userId) return;
    Shelf.of(this.#url, this.#userId).clear();
    this.#userId = null;
    stored((storage) => storage.removeItem(this.#key), "sessionStorage");
  }

  /** @param {number} failures */
  #start(failures) {
    const [token, earlier] = [this.#token, this.state.client];
    clearTimeout(this.#timer);
    const client = token ? new Client({ url: this.#url, token, keep: true }) : null;
    this.set({ client, count: this.state.count + 1 });
    earlier?.close();
    client?.subscribe(() => {
      const { userId } = client.state;
      if (userId) {
        [this.#userId, failures] = [userId, 0];
        stored((storage) => storage.setItem(this.#key, userId), "sessionStorage");
      }
      if (!client.closed || client !== this.state.client) return;
      if (client.ending === "signed-out") this.#signOut();
      else if (client.ending === "replaced") this.#start(0);
      else if (client.ending === "lapsed" && typeof token === "function")
        this.#timer = setTimeout(() => this.#start(failures + 1), backoff(failures + 1, LONGEST_WAIT_MS));
    });
  }
}
