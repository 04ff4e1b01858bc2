// All that the marketplace's backend says to dengon.

import { createHmac } from "node:crypto";
import { ACCOUNTS, BOT, SHOP } from "./records.mjs";

export class Chat {
  /**
   * @param {string} url
   * @param {string} jwtSecret
   * @param {string} backendKey
   */
  constructor(url, jwtSecret, backendKey) {
    this.url = url;
    this.jwtSecret = jwtSecret;
    this.backendKey = backendKey;
  }

  /** @param {{ id: string, name: string }} user */
  tokenFor({ id, name }, seconds = 600) {
    const now = Math.floor(Date.now() / 1000);
    const parts = [
      { alg: "HS256", typ: "JWT" },
      { sub: id, name, iat: now, exp: now + seconds },
    ];
    const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${signed}.${createHmac("sha256", this.jwtSecret).update(signed).digest("base64url")}`;
  }

  /**
   * @param {string} query
   * @param {object} variables
   */
  async call(query, variables, credential = this.backendKey) {
    const headers = { authorization: `Bearer ${credential}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/graphql`, {
      method: "POST",
      headers,
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = await response.json();
    if (errors) throw new Error(errors[0].message);
    return data;
  }

  /**
   * @param {{ conversationId: string, clientMessageId: string, content: { body: string } }} input
   * @param {string} [token] Without one, it is written as SYSTEM.
   */
  send(input, token) {
    return this.call("mutation ($input: SendInput!) { send(input: $input) { replayed } }", { input }, token);
  }

  /** Call it whenever the staff change: whoever is left out loses access at once. */
  syncShop() {
    const staff = ACCOUNTS.filter(({ role }) => role);
    const members = [...staff.map(({ id, role }) => ({ userId: id, role })), { userId: BOT.id, role: "AGENT" }];
    return this.call(
      `mutation ($users: [UserInput!]!, $inbox: UpsertInboxInput!) {
        upsertUsers(input: { users: $users }) { users { id } }
        upsertInbox(input: $inbox) { inbox { id } }
      }`,
      { users: [...staff.map(({ id, name }) => ({ id, name })), BOT], inbox: { ...SHOP, kind: "SHOP", members } },
    );
  }

  /**
   * Safe to repeat: the order is both the inquiry's key and the message's client id. Returns the inquiry's id.
   * @param {import("./records.mjs").Order} order
   * @param {import("./records.mjs").Account} buyer
   */
  async confirm(order, { id, name }) {
    const { ensureInquiry } = await this.call(
      `mutation ($user: UserInput!, $inquiry: EnsureInquiryInput!) {
        upsertUsers(input: { users: [$user] }) { users { id } }
        ensureInquiry(input: $inquiry) { conversation { id } }
      }`,
      {
        user: { id, name },
        inquiry: { inboxId: SHOP.id, requesterId: id, key: order.id, subject: `Order ${order.id}` },
      },
    );
    const content = { body: `Thank you. Order ${order.id} is confirmed.` };
    const conversationId = String(ensureInquiry.conversation.id);
    await this.send({ conversationId, clientMessageId: `confirm-${order.id}`, content });
    return conversationId;
  }
}
