// The marketplace's own webhook, and its bot's.

import { Webhook } from "standardwebhooks";
import { BOT, orders } from "./records.mjs";

/** @import { Chat } from "./chat.mjs" */
/** @typedef {{ conversation: { id: string, key: string }, message: { actingAs: { type: string } } }} EventData */
/** @typedef {(rawBody: string, headers: object) => Promise<number>} Hook Resolves to the status to answer with. */

const [OPENS = 0, CLOSES = 0] = (process.env.OPEN_HOURS ?? "9-17").split("-").map(Number);

/**
 * Registers both, and returns what handles each, by its path.
 * @param {Chat} chat
 * @param {string} origin
 */
export async function subscribe(chat, origin) {
  /**
   * @param {{ id: string, events: string[], botId?: string }} webhook
   * @param {(data: EventData) => Promise<unknown>} handle
   * @returns {Promise<[string, Hook]>}
   */
  const add = async (webhook, handle) => {
    const path = `/hooks/${webhook.id}`;
    const query = "mutation ($input: UpsertWebhookInput!) { upsertWebhook(input: $input) { secret } }";
    const signer = new Webhook(
      (await chat.call(query, { input: { ...webhook, url: origin + path } })).upsertWebhook.secret,
    );
    return [
      path,
      async (rawBody, headers) => {
        try {
          signer.verify(rawBody, /** @type {Record<string, string>} */ (headers));
        } catch {
          return 401;
        }
        await handle(JSON.parse(rawBody).data);
        return 204;
      },
    ];
  };

  return new Map([
    await add({ id: "orders", events: ["INQUIRY_OPENED"] }, async ({ conversation }) => {
      const order = orders.get(conversation.key);
      // Any user can choose an order's number as a key, so the id decides.
      if (order?.conversationId === conversation.id) order.asked = true;
    }),
    await add({ id: "bot", events: ["MESSAGE_SENT"], botId: BOT.id }, async ({ conversation, message }) => {
      const now = new Date();
      if (message.actingAs.type !== "USER" || (OPENS <= now.getHours() && now.getHours() < CLOSES)) return;
      // One id a day, so neither a repeated delivery nor a second question gets a second answer.
      const content = { body: "We are closed just now, and will answer when we open." };
      await chat.send(
        { conversationId: conversation.id, clientMessageId: `closed-${now.toDateString()}`, content },
        chat.tokenFor(BOT),
      );
    }),
  ]);
}
