// A message by its sequence, whether or not its page is loaded.

import { ONE_MESSAGE } from "./operations.js";

/** @import { Change } from "../client/client.js" */
/** @import { Self } from "./component.js" */
/** @import { Session } from "./session.js" */

/**
 * Returns a function to call while drawing. That gives undefined while it loads, and null if the message has expired.
 * @param {Session} client
 * @param {Self} self
 * @param {{ when: (change: Change) => boolean }} [options]
 */
export function useOneMessage(client, self, options) {
  const live = self.live(client, ONE_MESSAGE, options);
  return (/** @type {string} */ conversationId, /** @type {number} */ sequence) => {
    // With no upper bound, the oldest that is left would come in place of one that has expired.
    const { data } = live({ conversationId, afterSequence: sequence - 1, beforeSequence: sequence + 1 }).state;
    return data ? (data.nodes[0] ?? null) : undefined;
  };
}
