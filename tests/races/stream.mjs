// Everything that one user's subscription on one node was told.

import { overWebSocket } from "../../benches/harness/subscribe.mjs";
import { until } from "./until.mjs";

const EVENTS = "subscription { conversationChanged { reason conversationId revision message { id } } }";

/** Resolves once the stream is live. */
export async function listen(node, user) {
  const events = [];
  const { close } = overWebSocket(node.client(user), EVENTS, ({ data }) => events.push(data.conversationChanged));
  await until(`the first RESYNC of ${user}`, () => events.length > 0);
  const indexOf = ({ id }) => events.findIndex(({ message }) => message?.id === id);
  /** Once a message has come, so has all that was committed before it. */
  const reach = (message) => until(`message ${message.id} to reach ${user}`, () => indexOf(message) >= 0);
  return { user, events, indexOf, reach, close };
}
