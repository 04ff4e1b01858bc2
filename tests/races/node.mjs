// Calls to one node. Nothing is retried, so that a race cannot hide behind a second attempt.

import { mutation } from "../../benches/harness/client.mjs";
import { codeOf } from "../faults/cluster.mjs";

let made = 0;

/** A name that nothing else in this run has. */
export const fresh = (prefix) => `${prefix}-${made++}`;

export class Node {
  constructor(server, relay) {
    Object.assign(this, { server, relay });
  }

  /** A user's client, or for null the backend's. */
  client(user) {
    return user ? this.server.user(user) : this.server.backend();
  }

  async call(user, query, variables) {
    return Object.values(await this.client(user).graphql(query, variables))[0];
  }

  mutate(user, name, input, selection) {
    return this.call(user, mutation(name, selection), { input });
  }

  /** The body is the client id too, so sending the same one again is a retry. */
  send(user, conversationId, body, content) {
    const input = { conversationId, clientMessageId: body, content: { body, ...content } };
    return this.mutate(user, "send", input, "replayed message { id sequence revision attachments { url } }");
  }

  openInquiry(user, inboxId, body, more) {
    const input = { inboxId, clientMessageId: body, content: { body }, ...more };
    return this.mutate(user, "openInquiry", input, "replayed conversation { id } message { id sequence }");
  }

  /** Makes a new user for each name, and returns their ids. */
  async users(...names) {
    const users = names.map((name) => ({ id: fresh(name) }));
    await this.mutate(null, "upsertUsers", { users });
    // A first sign-in is a write of its own, which would stand in front of the call that is to be raced.
    await Promise.all(users.slice(0, 10).map(({ id }) => this.call(id, "{ viewer { id } }")));
    return users.map(({ id }) => id);
  }

  async #inbox(kind, name, staff) {
    const [id, members] = [fresh(name.toLowerCase()), staff.map((userId) => ({ userId, role: "AGENT" }))];
    await this.mutate(null, "upsertInbox", { id, kind, name, members });
    return id;
  }

  inbox(...staff) {
    return this.#inbox("SHOP", "Shop", staff);
  }

  team(...staff) {
    return this.#inbox("TEAM", "Team", staff);
  }

  async direct(user, userId) {
    return (await this.mutate(user, "openDirect", { userId }, "conversation { id }")).conversation.id;
  }

  async group(owner, ...memberIds) {
    const input = { key: fresh("group"), title: "Group", memberIds };
    return (await this.mutate(owner, "createGroup", input, "conversation { id }")).conversation.id;
  }

  async arranged(...userIds) {
    return (await this.mutate(null, "arrangeChat", { userIds, key: "listing" }, "conversation { id }")).conversation.id;
  }

  /** A new shop, and its empty inquiry with this customer. */
  async inquiry(requesterId, ...staff) {
    const input = { inboxId: await this.inbox(...staff), requesterId, key: "order" };
    const { conversation } = await this.mutate(null, "ensureInquiry", input, "conversation { id }");
    return { inboxId: input.inboxId, id: conversation.id };
  }

  /** Makes a new team the moderation inbox, and returns its id. */
  async moderation() {
    const id = fresh("trust");
    await this.mutate(null, "upsertInbox", { id, kind: "TEAM", name: "Trust" });
    await this.mutate(null, "setModerationInbox", { inboxId: id });
    return id;
  }

  /** The comment is the client id too, so making the same one again is a retry. */
  report(user, about, comment = fresh("complaint")) {
    const input = { clientReportId: comment, category: "SCAM", comment, ...about };
    return this.mutate(user, "reportAbuse", input, "replayed conversation { id }");
  }
}

/** Resolves to the call's answer, or to null if it is refused with this `CODE` or `CODE/REASON`. */
export function unlessRefused(refusal, call) {
  const [code, reason] = refusal.split("/");
  return call.catch((error) => {
    if (codeOf(error) !== code || (reason && !error.message.includes(`"reason":"${reason}"`))) throw error;
    return null;
  });
}
