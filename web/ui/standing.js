// Whether the viewer is suspended, and which inbox takes reports and appeals.

import { STANDING } from "./operations.js";

/** @import { Self } from "./component.js" */
/** @import { Session } from "./session.js" */

/** The key of a user's appeal. There is one such inquiry, so they can find it again. */
export const APPEAL_KEY = "appeal";

/** @type {WeakMap<Session, ReturnType<typeof watch>>} */
const watches = new WeakMap();

/** @param {Session} client A suspension's start and end come as a RESYNC, which fetches every watch again. */
const watch = (client) =>
  client.watch(
    STANDING,
    {},
    {
      pick: ({ viewer, moderationInbox }) => ({ suspension: viewer.user.suspension, moderationInbox }),
      when: () => false,
    },
  );

/**
 * Returns a function to call while drawing.
 * @param {Session} client
 * @param {Self} self
 */
export function useStanding(client, self) {
  const standing = watches.get(client) ?? watch(client);
  watches.set(client, standing);
  self.follow(standing);
  return () => standing.state.data ?? { suspension: null, moderationInbox: null };
}
