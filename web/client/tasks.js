// What the outbox can be asked to do, and the request that does each. All are safe to repeat.

import { ADD_NOTE, EDIT_MESSAGE, OPEN_INQUIRY, SEND } from "./operations.js";

/** @import { Change, Client } from "./client.js" */
/** @import { Operation } from "./graphql.js" */
/** @import { DetailsFragment, MessageContentInput, MessageFragment, SendInput } from "./operations.js" */

/**
 * A note for the team alone is a kind, not a flag: a tab that still runs an earlier release would ignore a flag, and post it to the shop.
 * @typedef {{ kind: "message", content: MessageContentInput, actingAs?: SendInput["actingAs"] }
 *   | { kind: "inquiry", content: MessageContentInput, inboxId: string, key?: string, subject?: string }
 *   | { kind: "note" | "team-note", content: MessageContentInput }
 *   | { kind: "edit", content: MessageContentInput, messageId: string }
 *   | { kind: "action", query: string, input: unknown, label: string }} Task
 */

/** @typedef {Record<string, { conversation?: DetailsFragment | null, message?: MessageFragment }>} ActionResult */

/**
 * Resolves to what the answer says has changed.
 * @param {Client} client
 * @param {{ id: string, conversationId?: string, task: Task }} job
 * @param {string[]} uploadIds
 * @returns {Promise<Change>}
 */
export async function perform(client, { id, conversationId = "", task }, uploadIds) {
  /** @type {(message?: MessageFragment, details?: DetailsFragment | null) => Change} */
  const changed = (message, details) => ({
    reason: message ? "MESSAGE_CHANGED" : "UPDATED",
    conversationId,
    revision: message?.revision,
    message,
    details,
  });
  if (task.kind === "action") {
    const query = /** @type {Operation<ActionResult, { input: unknown }>} */ (task.query);
    const [payload] = Object.values(await client.request(query, { input: task.input }));
    return changed(payload?.message, payload?.conversation);
  }
  const content = { ...task.content, uploadIds: [task.content.uploadIds ?? [], uploadIds].flat() };
  const body = content.body ?? "";
  switch (task.kind) {
    case "message": {
      const input = { conversationId, clientMessageId: id, content, actingAs: task.actingAs };
      return changed((await client.request(SEND, { input })).send.message);
    }
    case "inquiry": {
      const input = { inboxId: task.inboxId, key: task.key, subject: task.subject, clientMessageId: id, content };
      const { openInquiry } = await client.request(OPEN_INQUIRY, { input });
      return { ...changed(), conversationId: openInquiry.conversation.id };
    }
    case "note":
    case "team-note": {
      const input = { conversationId, clientNoteId: id, body, teamOnly: task.kind === "team-note" };
      const { addNote } = await client.request(ADD_NOTE, { input });
      return { ...changed(), entry: addNote.entry };
    }
    case "edit": {
      const { editMessage } = await client.request(EDIT_MESSAGE, { input: { messageId: task.messageId, body } });
      return changed(editMessage.message);
    }
  }
}
