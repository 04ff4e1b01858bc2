// What is asked of every side. Each answer is checked, and the first wrong one ends the run.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { overWebSocket } from "../../harness/subscribe.mjs";
import { CLIENTS } from "./callers.mjs";
import { BODY, CONVERSATIONS, HISTORY_PAGE, LIST_PAGE, MESSAGES, member, USERS } from "./data.mjs";

/** @import { Server } from "../../harness/server.mjs" */
/** @import { Operation, Subscription } from "../../harness/subscribe.mjs" */
/** @import { Load } from "./rounds.mjs" */

/**
 * A side's way of doing each thing.
 * @typedef {object} Chat
 * @property {(conversation: number, user: number, clientId: string) => Promise<number>} send Gives the sequence.
 * @property {(conversation: number, user: number) => Promise<unknown[]>} history The newest page.
 * @property {(user: number) => Promise<any[]>} list The user's conversations, latest first, each with `unread`.
 * @property {(row: any) => string} lastBody Of a row of that list.
 * @property {(conversation: number) => Operation} subscription
 * @property {(data: any) => number | undefined} delivered The sequence in a subscription's result, if it has a message.
 * @property {() => Promise<number>} stored How many messages there are.
 */

/**
 * Reads come first, so that every side reads the same data. `live` is last, since its sockets stay open.
 * @type {("history" | "list" | "send" | "live")[]}
 */
export const PHASES = ["history", "list", "send", "live"];
/** PostGraphile does not say when a subscription has begun. */
const SUBSCRIBE_MS = 2000;
const DELIVER_WITHIN_MS = 30_000;

const random = (/** @type {number} */ below) => Math.floor(Math.random() * below);

export class Workload {
  #server;
  #chat;
  #acknowledged = CONVERSATIONS * MESSAGES;
  /** @type {Subscription[]} */
  #subscriptions = [];
  /** @type {unknown[]} */
  #failedResults = [];
  /** @type {NodeJS.Timeout | undefined} */
  #overdue;

  /**
   * @param {Server} server
   * @param {Chat} chat
   */
  constructor(server, chat) {
    this.#server = server;
    this.#chat = chat;
  }

  /** A side must really do the work. Conversation 0 is between users 0 and 1. */
  async checkBefore() {
    const [chat, id, stranger] = [this.#chat, randomUUID(), 2];
    assert.equal(await chat.send(0, 0, id), await chat.send(0, 0, id), "a retry made another message");
    this.#acknowledged++;
    assert.equal((await chat.list(1))[0].unread, 2, "the unread count is wrong");
    assert(JSON.stringify(await chat.history(0, 0)).includes(id), "history lacks the newest message");
    assert.deepEqual(await chat.history(0, stranger).catch(() => []), [], "a stranger could read");
    await assert.rejects(chat.send(0, stranger, randomUUID()), "a stranger could send");
  }

  async checkAfter() {
    assert.deepEqual(this.#failedResults, []);
    assert.equal(await this.#chat.stored(), this.#acknowledged, "the messages stored are not those acknowledged");
  }

  close() {
    clearTimeout(this.#overdue);
    for (const { close } of this.#subscriptions) close();
  }

  /** @returns {Load} */
  history() {
    const call = async () => {
      const c = random(CONVERSATIONS);
      assert.equal((await this.#chat.history(c, member(c, random(2)))).length, HISTORY_PAGE);
    };
    return { clients: CLIENTS, call };
  }

  /** @returns {Load} */
  list() {
    const call = async () => {
      const rows = await this.#chat.list(random(USERS));
      assert.equal(this.#chat.lastBody(rows[LIST_PAGE - 1]), BODY);
    };
    return { clients: CLIENTS, call };
  }

  /** @returns {Load} */
  send() {
    const call = async () => assert((await this.#send(random(CONVERSATIONS), random(2))) > MESSAGES);
    return { clients: CLIENTS, call };
  }

  /**
   * One message in flight and a socket for each user: from the start of the send to its arrival.
   * @returns {Promise<Load>}
   */
  async live() {
    /** @type {(arrival: { at: number, sequence?: number }) => void} */
    let arrive = () => {};
    const onResult = (/** @type {any} */ result) => {
      if (result.errors || !result.data) return this.#failedResults.push(result);
      const sequence = this.#chat.delivered(result.data);
      if (sequence) arrive({ at: performance.now(), sequence });
    };
    this.#subscriptions = Array.from({ length: USERS }, (_, c) =>
      overWebSocket(this.#server.user(String(member(c, 1))), this.#chat.subscription(c), onResult),
    );
    await sleep(SUBSCRIBE_MS);

    this.#overdue = setTimeout(() => arrive({ at: Number.NaN }), DELIVER_WITHIN_MS);
    const call = async () => {
      this.#overdue?.refresh();
      /** @type {Promise<Parameters<typeof arrive>[0]>} */
      const arriving = new Promise((resolve) => {
        arrive = resolve;
      });
      const [arrival, sequence] = await Promise.all([arriving, this.#send(random(USERS), 0)]);
      assert.equal(arrival.sequence, sequence, "the message did not reach its subscriber");
      return arrival.at;
    };
    return { clients: 1, call };
  }

  /**
   * @param {number} conversation
   * @param {number} side
   */
  async #send(conversation, side) {
    const sequence = await this.#chat.send(conversation, member(conversation, side), randomUUID());
    this.#acknowledged++;
    return sequence;
  }
}
