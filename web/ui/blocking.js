// The viewer's block of a person, and an inbox's block of a customer.

import { BLOCKED, SET_INBOX_BLOCK } from "./operations.js";
import { t } from "./words.js";

/** @import { Self } from "./component.js" */
/** @import { Session } from "./session.js" */

/**
 * Returns a function to call while drawing, whose answer is undefined until it is known. `sendRefusal` cannot tell,
 * since a freeze or a suspension comes before a block.
 * @param {Session} client
 * @param {Self} self
 */
export function useBlocked(client, self) {
  const blocked = self.live(client, BLOCKED, {
    pick: ({ viewer }) => viewer.blockedUsers,
    whole: true,
    when: ({ reason }) => reason === "UPDATED",
  });
  return (/** @type {string} */ userId) => blocked({}).state.data?.nodes.some(({ id }) => id === userId);
}

/**
 * Asks before it blocks.
 * @param {Session} client
 * @param {string} inboxId
 * @param {{ id: string, name: string }} user
 * @param {boolean} blocked
 */
export async function setInboxBlock(client, inboxId, { id: userId, name }, blocked) {
  if (blocked && !confirm(t("Block {0}? They and this inbox will be unable to write to each other.", name))) return;
  await client.request(SET_INBOX_BLOCK, { input: { inboxId, userId, blocked } });
}
