// One WebSocket for all further subscriptions, since a browser allows only six HTTP/1.1 connections to a host.

import { signedOut } from "./failure.js";
import { backoff, sleep } from "./timing.js";

/** @import { Operation } from "./graphql.js" */
/** @import { Transport } from "./transport.js" */
/**
 * @template Result
 * @typedef {{ onData(result: Result): void, onDrop?(): void }} Listener
 */

const FORBIDDEN = 4403;
/** The server pings every 12 s. */
const SILENCE_MS = 30_000;

export class Socket {
  /** @type {Map<string, Listener<unknown> & { query: string, variables: unknown }>} */
  #subscriptions = new Map();
  /** @type {WebSocket | undefined} Set once the server has accepted the sign-in. */
  #ready;
  #running = false;
  #lastId = 0;
  #transport;

  /** @param {() => Transport | undefined} transport */
  constructor(transport) {
    this.#transport = transport;
  }

  /**
   * Returns a function that ends it. The socket is open only while there are any.
   * @template Result, Variables
   * @param {Operation<Result, Variables>} query
   * @param {NoInfer<Variables>} variables
   * @param {Listener<Result>} listener
   */
  subscribe(query, variables, listener) {
    const id = String(++this.#lastId);
    this.#subscriptions.set(id, { query, variables, ...listener });
    this.#start(id);
    if (!this.#running) this.#run();
    return () => {
      if (this.#subscriptions.delete(id)) this.#ready?.send(JSON.stringify({ type: "complete", id }));
      // After a moment, since one conversation is often closed only to open the next.
      setTimeout(() => this.#subscriptions.size === 0 && this.#ready?.close(), 1000);
    };
  }

  /** @param {string} id */
  #start(id) {
    const { query, variables } = this.#subscriptions.get(id) ?? {};
    if (query) this.#ready?.send(JSON.stringify({ type: "subscribe", id, payload: { query, variables } }));
  }

  async #run() {
    this.#running = true;
    for (let failures = 0; this.#subscriptions.size > 0; failures++) {
      const transport = this.#transport();
      const holding = transport?.credential.authorized((token) => this.#hold(transport.graphql, token));
      if (await holding?.catch(() => false)) failures = 0;
      for (const { onDrop } of [...this.#subscriptions.values()]) onDrop?.();
      await sleep(backoff(failures));
    }
    this.#running = false;
  }

  /**
   * Settles when the connection ends, with whether it had been accepted.
   * @param {URL} url
   * @param {string} authorization
   * @returns {Promise<boolean>}
   */
  #hold(url, authorization) {
    return new Promise((resolve, reject) => {
      const socket = new WebSocket(url.href.replace("http", "ws"), "graphql-transport-ws");
      /** @param {{ code?: number }} event */
      const end = ({ code }) => {
        const accepted = this.#ready === socket;
        this.#ready = undefined;
        clearTimeout(timer);
        socket.onclose = socket.onmessage = null;
        socket.close();
        if (code === FORBIDDEN && !accepted) reject(signedOut());
        else resolve(accepted);
      };
      let timer = setTimeout(end, SILENCE_MS, {});
      socket.onclose = end;
      socket.onopen = () => socket.send(JSON.stringify({ type: "connection_init", payload: { authorization } }));
      socket.onmessage = ({ data }) => {
        clearTimeout(timer);
        timer = setTimeout(end, SILENCE_MS, {});
        const { type, id, payload } = JSON.parse(data);
        if (type === "connection_ack") {
          this.#ready = socket;
          if (this.#subscriptions.size === 0) socket.close();
          for (const id of this.#subscriptions.keys()) this.#start(id);
        } else if (type === "ping") socket.send(JSON.stringify({ type: "pong" }));
        else if (type === "next" && payload.data) this.#subscriptions.get(id)?.onData(payload.data);
        else if (type === "error" && payload[0]?.extensions?.code === "UNAVAILABLE") end({});
        else if (type === "error" || type === "complete") this.#subscriptions.get(id)?.onDrop?.();
      };
    });
  }
}
