// All that the marketplace's backend says to dengon.

import { createHmac } from "node:crypto";
import { ACCOUNTS, BOT, LISTING, SHOP } from "./records.mjs";
import { RULES } from "./rules.mjs";

/** @import { Account, Order } from "./records.mjs" */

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
   * @param {{ conversationId: string, clientMessageId: string, silent?: boolean, content: { body: string, card?: object } }} input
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

  setRules() {
    const query = "mutation ($input: SetContentRulesInput!) { setContentRules(input: $input) { rules { id } } }";
    return this.call(query, { input: { rules: RULES } });
  }

  /**
   * Safe to repeat: the order is both the inquiry's key and the message's client id. Returns the inquiry's id.
   * @param {Order} order
   * @param {Account} buyer
   */
  async confirm(order, { id, name }) {
    const { ensureInquiry } = await this.call(
      `mutation ($user: UserInput!, $inquiry: EnsureInquiryInput!) {
        upsertUsers(input: { users: [$user] }) { users { id } }
        ensureInquiry(input: $inquiry) { conversation { id } }
      }`,
      {
        user: { id, name },
        // Giving the metadata makes the inquiry `managed`, even if the buyer had opened it first.
        inquiry: { inboxId: SHOP.id, requesterId: id, key: order.id, subject: `Order ${order.id}`, metadata: null },
      },
    );
    const content = { body: `Thank you. Order ${order.id} is confirmed.` };
    const conversationId = String(ensureInquiry.conversation.id);
    await this.send({ conversationId, clientMessageId: `confirm-${order.id}`, content });
    return conversationId;
  }

  /**
   * Puts the buyer in touch with the private seller, and is as safe to repeat. Returns the chat's id.
   * @param {Order} order
   * @param {Account} buyer
   * @param {string} orderUrl
   */
  async arrange(order, buyer, orderUrl) {
    const users = [buyer, LISTING.seller].map(({ id, name }) => ({ id, name }));
    const subject = `Order ${order.id}: ${LISTING.title}`;
    const { arrangeChat } = await this.call(
      `mutation ($users: [UserInput!]!, $chat: ArrangeChatInput!) {
        upsertUsers(input: { users: $users }) { users { id } }
        arrangeChat(input: $chat) { conversation { id } }
      }`,
      { users, chat: { userIds: users.map(({ id }) => id), key: order.id, subject } },
    );
    const card = {
      title: `Order ${order.id} is paid`,
      text: `${LISTING.title}, ${LISTING.price}`,
      buttons: [{ label: "View the order", url: orderUrl }, { label: "When shall we meet?" }],
    };
    const content = { body: `${card.title}: ${card.text}.`, card };
    const conversationId = String(arrangeChat.conversation.id);
    await this.send({ conversationId, clientMessageId: `paid-${order.id}`, content });
    return conversationId;
  }

  /**
   * Freezes first, so that the notice is the last word. It is silent, since there is nothing left to answer.
   * @param {Order} order
   */
  async close({ id, conversationId = "" }) {
    const query = "mutation ($input: SetFrozenInput!) { setFrozen(input: $input) { conversation { id } } }";
    await this.call(query, { input: { conversationId, frozen: true } });
    const content = { body: `Order ${id} is complete.` };
    await this.send({ conversationId, clientMessageId: `close-${id}`, silent: true, content });
  }
}
