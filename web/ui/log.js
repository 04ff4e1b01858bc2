// An inquiry's notes and handling, which only staff have.

import { LOG } from "./operations.js";
import { isStaff } from "./session.js";

/** @import { Self } from "./component.js" */
/** @import { EntryFragment } from "./operations.js" */
/** @import { Details, Session } from "./session.js" */

/**
 * Returns a function to call while drawing.
 * @param {Session} client
 * @param {Self} self
 * @param {{ details: Details }} props
 */
export function useLog(client, self, props) {
  const log = self.live(client, LOG, { whole: true });
  /** @type {EntryFragment[]} A note leaves the outbox before the log has been fetched again. */
  let written = [];
  const follower = client.follow({
    hear: ({ conversationId, entry }) => entry && conversationId === props.details.id && written.push(entry),
    refresh: () => {},
    forget: () => {},
  });
  self.onEnd(() => client.followers.delete(follower));

  return () => {
    if (!isStaff(props.details)) return [];
    const fetched = log({ conversationId: props.details.id }).state.data?.nodes ?? [];
    written = written.filter(({ id }) => fetched.every((entry) => entry.id !== id));
    return [...fetched, ...written];
  };
}
