// A made-up history in the import format, with its lines shuffled. The same size gives the same lines.
//
// There is a conversation for every 20 messages: half are DMs, three in ten inquiries, and the rest groups.
// One managed group holds a tenth of the messages. Half of all messages, none of them that group's, are past RETENTION.

import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { ids } from "../../harness/load.mjs";
import { Prose } from "../../harness/prose.mjs";

export const RETENTION = "365d";
export const LARGE_GROUP_KEY = "everyone";

const DAY_MS = 86_400_000;
/** In days before now: when the old and the recent messages start. Each lot is spread over `SPAN_DAYS`. */
const [OLD_DAYS, RECENT_DAYS, SPAN_DAYS] = [700, 301, 300];
const SHOPS = 20;
const GROUP_SIZE = 8;
const LARGE_GROUP_SIZE = 200;
/** Bodies are drawn from so many, since writing each anew would take longer than importing it. */
const BODIES = 50_021;
const [REPLY_EVERY, REACTION_EVERY] = [11, 13];
const LINES_PER_WRITE = 1000;

export class History {
  #users;
  #now = Date.now();

  /** @param {number} messages A multiple of 10. */
  constructor(messages) {
    this.messages = messages;
    this.conversations = Math.ceil(messages / 20);
    this.inLargeGroup = messages / 10;
    this.pastRetention = messages / 2;
    this.#users = Math.max(LARGE_GROUP_SIZE, Math.ceil(this.conversations * 0.4));
  }

  /** @param {string} path */
  write(path) {
    return pipeline(this.#text(), createWriteStream(path));
  }

  *#text() {
    const bodies = writeBodies(Math.min(BODIES, this.messages));
    const others = [
      ...ids("user", this.#users).map((id, n) => ({ type: "user", id, name: `User ${n}` })),
      ...ids("shop", SHOPS).flatMap((id) => [
        { type: "user", id: `${id}-agent`, name: "Agent" },
        { type: "inbox", id, kind: "SHOP", name: id, members: [{ userId: `${id}-agent`, role: "AGENT" }] },
      ]),
      ...Array.from({ length: this.conversations }, (_, n) => this.#conversation(n).line),
    ];
    const line = (/** @type {number} */ n) => others[n - this.messages] ?? this.#message(n, bodies);
    const order = shuffled(this.messages + others.length);
    for (let start = 0; start < order.length; start += LINES_PER_WRITE) {
      yield Array.from(order.subarray(start, start + LINES_PER_WRITE), (n) => `${JSON.stringify(line(n))}\n`).join("");
    }
  }

  /**
   * Its line, and those who write in it.
   * @param {number} n
   * @returns {{ line: object, writers: { senderId: string, inboxId?: string }[] }}
   */
  #conversation(n) {
    const user = (/** @type {number} */ offset) => `user-${(n + offset) % this.#users}`;
    const line = { type: "conversation", ref: `c${n}` };
    /** @type {(memberIds: string[], fields: object) => { line: object, writers: { senderId: string }[] }} */
    const among = (memberIds, fields) => ({
      line: { ...line, memberIds, ...fields },
      writers: memberIds.map((senderId) => ({ senderId })),
    });
    if (n === 0) {
      const fields = { kind: "GROUP", title: "Everyone", managed: true, key: LARGE_GROUP_KEY };
      return among(ids("user", LARGE_GROUP_SIZE), fields);
    }
    if (n % 10 < 2) {
      const memberIds = Array.from({ length: GROUP_SIZE }, (_, place) => user(place * 7));
      return among(memberIds, { kind: "GROUP", title: `Group ${n}`, ownerIds: [user(0)] });
    }
    if (n % 10 < 5) {
      const inboxId = `shop-${Math.floor(n / 10) % SHOPS}`;
      return {
        line: { ...line, kind: "INQUIRY", inboxId, requesterId: user(0), key: `order-${n}`, subject: `Order ${n}` },
        writers: [{ senderId: user(0) }, { senderId: `${inboxId}-agent`, inboxId }],
      };
    }
    // The second person moves on with each lap of the users, so that no pair comes twice.
    return among([user(0), user(1 + Math.floor(n / this.#users))], { kind: "DIRECT" });
  }

  /**
   * The old messages come first, then the other recent ones, then the large group's. The small conversations take turns.
   * @param {number} n
   * @param {string[]} bodies
   */
  #message(n, bodies) {
    const [small, inSmall] = [this.conversations - 1, this.messages - this.inLargeGroup];
    const [conversation, turn, previous] =
      n < inSmall ? [1 + (n % small), Math.floor(n / small), n - small] : [0, n - inSmall, n - 1];
    const { writers } = this.#conversation(conversation);
    const writer = (/** @type {number} */ offset) => writers[(turn + offset) % writers.length];
    const start = n < this.pastRetention ? OLD_DAYS : RECENT_DAYS;
    const daysAgo = start - (SPAN_DAYS * (n % this.pastRetention)) / this.pastRetention;
    return {
      type: "message",
      conversation: `c${conversation}`,
      ref: `m${n}`,
      createdAt: new Date(this.#now - daysAgo * DAY_MS),
      ...writer(0),
      body: bodies[n % bodies.length],
      ...(turn > 0 && n % REPLY_EVERY === 0 && { replyTo: `m${previous}` }),
      ...(n % REACTION_EVERY === 0 && { reactions: [{ emoji: "👍", userId: writer(1)?.senderId }] }),
    };
  }
}

/**
 * Half in each language. Most are a line long, and one in sixteen is a paragraph.
 * @param {number} count
 */
function writeBodies(count) {
  const prose = new Prose(1);
  const avoid = prose.wordList(2);
  const [english, japanese] = [prose.writer("English", { avoid }), prose.writer("Japanese", { avoid })];
  return Array.from({ length: count }, (_, n) => {
    const length = n % 32 < 2 ? 200 + (n % 301) : 20 + (n % 101);
    return n % 2 ? japanese(Math.ceil(length / 2)) : english(length);
  });
}

/**
 * The numbers below `count`.
 * @param {number} count
 */
function shuffled(count) {
  const order = new Uint32Array(count);
  for (let n = 1, state = 1; n < count; n++) {
    state = (state * 48_271) % 2_147_483_647;
    const place = state % (n + 1);
    order.copyWithin(n, place, place + 1);
    order[place] = n;
  }
  return order;
}
