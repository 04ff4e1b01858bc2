// The connections of a caller who takes all that the limits allow. They may be slowed or refused, so nothing here fails.

import { setMaxListeners } from "node:events";
import { Agent, request } from "node:http";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";

/** @import { Socket } from "node:net" */
/** @typedef {string | null} Caller A user's id, or null for no credential. */
/** @typedef {{ socket: WebSocket, wire: Socket, closed: Promise<unknown> }} OpenSocket */

const CODE = '"code":"';

export class Crowd {
  #server;
  #stop = new AbortController();
  #agent = new Agent({ keepAlive: true });
  /** @type {Map<string, string>} */
  #tokens = new Map();
  /** @type {Map<string, number>} */
  #outcomes = new Map();

  /** @param {import("./server.mjs").Server} server */
  constructor(server) {
    this.#server = server;
    setMaxListeners(0, this.#stop.signal);
  }

  /** Closes every connection, and ends what `later` and `withoutPause` began. */
  stop() {
    this.#stop.abort();
    this.#agent.destroy();
  }

  /** What the server has said so far. It shows a load that is light only because it was refused. */
  get outcomes() {
    return Array.from(this.#outcomes, ([outcome, count]) => `${count} ${outcome}`).join(", ") || "nothing yet";
  }

  /**
   * @param {number} ms
   * @param {() => unknown} work
   */
  later(ms, work) {
    sleep(ms, null, { signal: this.#stop.signal }).then(work, () => {});
  }

  /**
   * Keeps so many of `work` under way. Each call has a number of its own.
   * @param {number} atOnce
   * @param {(number: number) => Promise<unknown>} work
   */
  withoutPause(atOnce, work) {
    let next = 0;
    // The moment's rest keeps quick refusals from taking the cores that the server shares.
    const again = () => void work(next++).then(() => this.later(5, again));
    for (let n = 0; n < atOnce; n++) again();
  }

  /**
   * Resolves once the whole answer has been read and thrown away.
   * @param {Caller} caller
   * @param {string} query
   * @param {Record<string, unknown>} [variables]
   * @returns {Promise<void>}
   */
  post(caller, query, variables) {
    const headers = { ...this.#credential(caller), "content-type": "application/json" };
    const options = { method: "POST", headers, agent: this.#agent, signal: this.#stop.signal };
    return new Promise((resolve) => {
      let outcome = "cut off";
      const outgoing = request(`${this.#server.url}/graphql`, options, (response) => {
        /** @type {string | undefined} */
        let code;
        response.on("data", (bytes) => {
          code ??= errorCode(bytes);
        });
        response.on("error", () => {});
        response.on("end", () => {
          outcome = code ?? (response.statusCode === 200 ? "answered" : `HTTP ${response.statusCode}`);
        });
      });
      outgoing.on("error", () => {}).on("close", () => resolve(this.#count(outcome)));
      outgoing.end(JSON.stringify({ query, variables }));
    });
  }

  /**
   * Writes the start of a POST, or all of it, and reads no more than the first bytes of the answer.
   * @param {Caller} caller
   * @param {Record<string, string | number>} headers
   * @param {Buffer} [body] Without it, the headers are left unfinished.
   */
  postAndStall(caller, headers, body) {
    const { host, hostname, port } = new URL(this.#server.url);
    const all = { host, ...this.#credential(caller), "content-type": "application/json", ...headers };
    const wire = connect({ host: hostname, port: Number(port), signal: this.#stop.signal }).on("error", () => {});
    wire.once("data", (bytes) => {
      wire.pause();
      const status = bytes.toString("latin1", "HTTP/1.1 ".length, "HTTP/1.1 200".length);
      this.#count(errorCode(bytes) ?? (status === "200" ? "left unread" : `HTTP ${status}`));
    });
    wire.write(["POST /graphql HTTP/1.1", ...Object.entries(all).map((header) => header.join(": "))].join("\r\n"));
    if (!body) return;
    wire.write("\r\n\r\n");
    wire.write(body);
  }

  /**
   * Opens a WebSocket that throws away what comes, and signs in if there is a caller. Null if it is closed first.
   * @param {Caller} caller
   * @returns {Promise<OpenSocket | null>}
   */
  async openSocket(caller) {
    const { signal } = this.#stop;
    if (signal.aborted) return null;
    // A mask of zeros lets every socket send the same buffer without copying it.
    const options = { generateMask: (/** @type {Buffer} */ mask) => void mask.fill(0), skipUTF8Validation: true };
    const socket = new WebSocket(`${this.#server.url.replace("http", "ws")}/graphql`, "graphql-transport-ws", options);
    const terminate = () => socket.terminate();
    signal.addEventListener("abort", terminate);
    // A close follows every error.
    socket.on("error", () => {});
    const closed = new Promise((resolve) => socket.on("close", resolve)).then((code) => {
      signal.removeEventListener("abort", terminate);
      this.#count(`closed with ${code}`);
    });
    /** @type {(event: string) => Promise<any>} */
    const next = (event) => Promise.race([new Promise((resolve) => socket.once(event, resolve)), closed]);

    const [response] = await Promise.all([next("upgrade"), next("open")]);
    if (caller && socket.readyState === WebSocket.OPEN) {
      socket.send(JSON.stringify({ type: "connection_init", payload: this.#credential(caller) }));
      await next("message");
    }
    if (socket.readyState !== WebSocket.OPEN) return null;
    this.#count("opened");
    socket.on("message", (/** @type {Buffer} */ bytes) => {
      if (bytes.includes('"payload"')) this.#count(errorCode(bytes) ?? "answered");
    });
    return { socket, wire: response.socket, closed };
  }

  /**
   * Opens a WebSocket and starts so many copies of an operation on it.
   * @param {string} caller
   * @param {number} copies
   * @param {string} query
   */
  async subscribe(caller, copies, query) {
    const open = await this.openSocket(caller);
    for (let id = 0; id < copies; id++) {
      open?.socket.send(JSON.stringify({ type: "subscribe", id: String(id), payload: { query } }));
    }
    return open;
  }

  /** @param {Caller} caller */
  #credential(caller) {
    if (!caller) return {};
    if (!this.#tokens.has(caller)) this.#tokens.set(caller, this.#server.user(caller).token);
    return { authorization: `Bearer ${this.#tokens.get(caller)}` };
  }

  /** @param {string} outcome */
  #count(outcome) {
    this.#outcomes.set(outcome, (this.#outcomes.get(outcome) ?? 0) + 1);
  }
}

/**
 * Found without parsing, since an answer may be a hundred megabytes.
 * @param {Buffer} bytes
 */
function errorCode(bytes) {
  const at = bytes.indexOf(CODE);
  return at < 0 ? undefined : bytes.toString("latin1", at + CODE.length, at + 40).split('"')[0];
}
