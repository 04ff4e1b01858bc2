// Every frequent kind of write at once, by a few people in a few conversations, and the record of their answers.

import { createECDH } from "node:crypto";
import { pick } from "../faults/seeded.mjs";
import { fresh, unlessRefused } from "./node.mjs";

const browser = createECDH("prime256v1");
browser.setPrivateKey(Buffer.alloc(32, 1));
const PUSH_KEYS = { p256dh: browser.getPublicKey("base64url"), auth: Buffer.alloc(16, 2).toString("base64url") };

export class Storm {
  /** Each has an `id`, its `people`, whether it `isInquiry`, and the `messages` acknowledged, as they should be now. */
  conversations = [];
  /** The calls that sent or changed a message: its `conversationId` and `revision`, and when `made` and `answered`. */
  timeline = [];
  /** By "user conversation". */
  readPositions = new Map();

  async open(node, pushUrl) {
    const customers = await node.users("alice", "bob", "carol", "dave");
    this.staff = await node.users("agent", "agent");
    this.users = [...customers, ...this.staff];
    this.inboxId = await node.inbox(...this.staff);
    this.devices = [1, 2, 3].map(() => `${pushUrl}/${fresh("device")}`);
    const add = (id, people, isInquiry) => this.conversations.push({ id, people, isInquiry, messages: [] });
    // In opposite orders, in case rows are locked as they are listed.
    for (const people of [this.users, this.users.toReversed()]) add(await node.group(...people), people, false);
    for (const people of [customers.slice(0, 2), customers.slice(1, 3)])
      add(await node.direct(...people), people, false);
    for (const requesterId of customers.slice(1)) {
      const input = { inboxId: this.inboxId, requesterId, key: "order" };
      const { conversation } = await node.mutate(null, "ensureInquiry", input, "conversation { id }");
      add(conversation.id, [requesterId, ...this.staff], true);
    }
    for (const conversation of this.conversations) await this.send(node, conversation.people[0], conversation);
  }

  async #timed(conversationId, call) {
    const made = performance.now();
    const { message } = await call();
    this.timeline.push({ conversationId, revision: message.revision, made, answered: performance.now() });
    return message;
  }

  #hasRead(user, id, sequence) {
    this.readPositions.set(`${user} ${id}`, Math.max(sequence, this.readPositions.get(`${user} ${id}`) ?? 0));
  }

  async send(node, user, { id, messages }) {
    const body = fresh("words");
    const message = await this.#timed(id, () => node.send(user, id, body));
    messages.push({ id: message.id, sequence: message.sequence, body, user });
    this.#hasRead(user, id, message.sequence);
  }

  /** Each message is changed by one call at a time, so that its last body is known. */
  async #change(node, user, { id, messages }, name, body) {
    const message = messages.findLast((one) => one.user === user && one.body && !one.isBusy);
    if (!message) return;
    message.isBusy = true;
    const input = { messageId: message.id, ...(body && { body }) };
    await this.#timed(id, () => node.mutate(user, name, input, "message { revision }"));
    Object.assign(message, { body, isBusy: false });
  }

  act(node, random) {
    const conversation = pick(random, this.conversations);
    const { id: conversationId, people, isInquiry, messages } = conversation;
    const [user, agent, latest] = [pick(random, people), pick(random, this.staff), messages.at(-1)];
    const send = () => this.send(node, user, conversation);
    const markRead = async () => {
      await node.mutate(user, "markRead", { conversationId, sequence: latest.sequence });
      this.#hasRead(user, conversationId, latest.sequence);
    };
    const reaction = { messageId: latest.id, emoji: "👍", reacted: random() < 0.7 };
    const device = { provider: "WEB_PUSH", token: pick(random, this.devices), ...PUSH_KEYS };
    const anywhere = [
      ...[send, send, send, send, markRead, markRead],
      () => node.mutate(user, "markNotificationsRead", {}),
      // The message may have been deleted meanwhile.
      () => unlessRefused("NOT_FOUND", node.mutate(user, "react", reaction)),
      () => node.mutate(user, "registerDevice", device),
    ];
    const inInquiries = [
      () =>
        node.mutate(agent, "setStatus", { conversationId, status: pick(random, ["WAITING", "RECOGNISED", "SOLVED"]) }),
      () => node.mutate(people[0], "setStatus", { conversationId, status: "SOLVED" }),
      () => node.mutate(agent, "assign", { conversationId, assigneeId: pick(random, [...this.staff, null]) }),
    ];
    const elsewhere = [
      () => this.#change(node, user, conversation, "editMessage", fresh("other words")),
      () => this.#change(node, user, conversation, "deleteMessage", ""),
    ];
    return pick(random, [...anywhere, ...(isInquiry ? inInquiries : elsewhere)])();
  }
}
