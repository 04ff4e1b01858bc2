// A folder to import, with two long conversations that are old but for their ends, and a short one that is recent.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fresh } from "../races/node.mjs";
import { assertAlike, DAY, nowInSeconds, scratchFolder } from "./stage.mjs";

/** This many messages at the end of each long conversation are within `RETENTION`. */
export const RECENT = 20;
export const RETENTION = "30d";

const HISTORY = `query ($id: ID!, $after: String) { messages(conversationId: $id, first: 100, after: $after) {
  pageInfo { hasNextPage endCursor } nodes { id sequence body createdAt deletedAt sender { userId }
    replyTo { quote { sequence excerpt } } reactions { count } attachments { name url } } } }`;
const POSITION = `query ($id: ID!) { conversation(id: $id) {
  firstSequence lastSequence lastReadSequence unreadCount pin { message { sequence } } } }`;

export class Archive {
  /** What each old message, note and file holds. */
  oldWords = fresh("bygone");
  writers = ["ann", "ben", "cho"].map(fresh);
  reader = fresh("reader");
  clerk = fresh("clerk");
  inboxId = fresh("shop");
  /** The refs and keys of the long conversations, in which `reader` has read a third and all but five messages. */
  group = fresh("group");
  inquiry = fresh("order");
  messages = [];

  /** The group gets `length` messages, and the inquiry a quarter of that. */
  constructor(t, length) {
    const { writers, reader, clerk, inboxId, group, inquiry, oldWords } = this;
    this.folder = scratchFolder(t);
    const [direct, longAgo] = [fresh("direct"), nowInSeconds() - 40 * DAY];
    const conversation = (ref, kind, more) => ({ type: "conversation", ref, kind, ...more });
    const lines = [
      ...[...writers, reader, clerk].map((id) => ({ type: "user", id, name: `Name of ${id}` })),
      { type: "inbox", id: inboxId, kind: "SHOP", name: "Shop", members: [{ userId: clerk, role: "AGENT" }] },
      conversation(group, "GROUP", { key: group, title: "Club", managed: true, memberIds: [...writers, reader] }),
      conversation(inquiry, "INQUIRY", { key: inquiry, inboxId, requesterId: reader, status: "WAITING" }),
      conversation(direct, "DIRECT", { memberIds: [reader, writers[0]] }),
      { type: "read", conversation: group, userId: reader, upTo: Math.floor(length / 3) },
      { type: "read", conversation: inquiry, userId: reader, upTo: length / 4 - 5 },
      { type: "read", conversation: direct, userId: reader },
      { type: "note", conversation: inquiry, ref: "note", createdAt: longAgo + 9, senderId: clerk, body: oldWords },
    ];
    this.#fill(group, length, longAgo, writers);
    // No two at one time, whose order in a search would go by their ids.
    this.#fill(inquiry, length / 4, longAgo + 0.5, [reader, clerk]);
    this.#fill(direct, 1, longAgo + 0.25, writers.slice(0, 1));
    const text = [...lines, ...this.messages].map((line) => `${JSON.stringify(line)}\n`);
    writeFileSync(join(this.folder, "dengon.jsonl"), text.join(""));
  }

  #fill(conversation, length, longAgo, senders) {
    for (let ref = 1; ref <= length; ref++) {
      const [isOld, senderId] = [ref <= length - RECENT, senders[ref % senders.length]];
      const createdAt = longAgo + ref + (isOld ? 0 : 39 * DAY);
      const line = { type: "message", conversation, ref, createdAt, senderId };
      this.messages.push(line);
      if (ref % 17 === 3) {
        line.deletedAt = createdAt + 1;
        continue;
      }
      line.body = `${isOld ? this.oldWords : "lately"} ${ref} said ${senderId}.`;
      // Far enough back to be in another transaction.
      if (ref % 5 === 0) line.replyTo = Math.ceil(ref / 2);
      if (ref % 7 === 0) line.reactions = [{ emoji: "👍", userId: senders[0] }];
      if (ref % 200 === 1 || ref === length) {
        line.files = [{ path: `${conversation}-${ref}.txt` }];
        writeFileSync(join(this.folder, line.files[0].path), line.body);
      }
    }
  }

  linesOf(conversation) {
    return this.messages.filter((line) => line.conversation === conversation);
  }

  /** The id of `group` or `inquiry`, of which there must be just one. */
  async find(node, key) {
    const { nodes } = await node.call(null, `{ findConversations(key: "${key}") { nodes { id } } }`);
    assert.equal(nodes.length, 1);
    return nodes[0].id;
  }

  /** Holds the stored messages against the file's, from `firstSequence` on. */
  assertStored(conversation, messages, { firstSequence = 1, erased = [] } = {}) {
    const lines = this.linesOf(conversation);
    const isThere = (line) => line.ref >= firstSequence && !line.deletedAt && !erased.includes(line.senderId);
    const expected = lines.slice(firstSequence - 1).map((line) => {
      const { ref, createdAt, body, replyTo, reactions = [], files = [] } = line;
      if (!isThere(line)) return [ref, createdAt, "", null, 0, []];
      const quote = replyTo && isThere(lines[replyTo - 1]) ? lines[replyTo - 1].body : null;
      const reactors = reactions.filter(({ userId }) => !erased.includes(userId));
      return [ref, createdAt, body, quote, reactors.length, files.map(({ path }) => path)];
    });
    const stored = messages.map(({ sequence, createdAt, body, replyTo, reactions, attachments }) => [
      ...[sequence, Date.parse(createdAt) / 1000, body, replyTo?.quote?.excerpt ?? null],
      ...[reactions[0]?.count ?? 0, attachments.map(({ name }) => name)],
    ]);
    assertAlike(stored, expected);
  }
}

export async function wholeHistory(node, id) {
  const messages = [];
  for (let after = null; ; ) {
    const { nodes, pageInfo } = await node.call(null, HISTORY, { id, after });
    messages.push(...nodes);
    if (!pageInfo.hasNextPage) return messages;
    after = pageInfo.endCursor;
  }
}

export const positionOf = (node, user, id) => node.call(user, POSITION, { id });

/** Holds each user's unread count against the messages after their read position. */
export async function assertUnread(node, users, id, messages) {
  for (const user of users) {
    const { lastReadSequence, unreadCount } = await positionOf(node, user, id);
    const unread = messages.filter(({ sequence, deletedAt }) => sequence > lastReadSequence && !deletedAt);
    assert.equal(unreadCount, unread.length, `the unread count of ${user}, who has read to ${lastReadSequence}`);
  }
}
