// Many users, each with a subscribed WebSocket.

import { repeat } from "./load.mjs";
import { overWebSocket } from "./subscribe.mjs";

const SELECTION = "reason conversationId revision message { id sequence body createdAt actingAs { name } }";

/**
 * Resolves once each has had its RESYNC, to a function that closes them all.
 * @param {import("./server.mjs").Server} server
 * @param {string[]} users
 * @param {() => void} onMessage
 * @param {string} [alsoSelected]
 */
export async function listen(server, users, onMessage, alsoSelected = "") {
  const query = `subscription { conversationChanged { ${SELECTION} ${alsoSelected} } }`;
  /** @type {(() => void)[]} */
  const closers = [];
  await repeat(
    users.length,
    50,
    (n) =>
      new Promise((resolve, reject) => {
        const { closed, close } = overWebSocket(server.user(users[n] ?? ""), query, ({ data }) =>
          data.conversationChanged.message ? onMessage() : resolve(null),
        );
        closers.push(close);
        closed.then(() => reject(new Error("a socket was closed")));
      }),
  );
  return () => {
    for (const close of closers) close();
  };
}
