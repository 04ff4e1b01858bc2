// Answers that are far larger than their cost says, or that nobody takes.

import { mutation } from "../../harness/client.mjs";
import { aliased, createGroup, createUsers, ids, openDirect, repeat, send } from "../../harness/load.mjs";

/** @import { Server } from "../../harness/server.mjs" */

const AT_ONCE = 4;

/**
 * Gives the caller a DM of 100 messages, and returns the field that selects from all of them.
 * @param {Server} server
 * @param {string} body
 * @param {string} selection
 */
async function fullPage(server, body, selection) {
  const { client, conversationId } = await openDirect(server, "caller");
  await repeat(100, 32, () => send(client, conversationId, body));
  return `messages(conversationId: "${conversationId}", last: 100) { nodes { ${selection} } }`;
}

/**
 * A query whose answer is 9 MB, which is more than the kernel holds for a connection.
 * @param {Server} server
 */
async function largeQuery(server) {
  return `{ ${aliased(3, await fullPage(server, "あ".repeat(10_000), "body"))} }`;
}

/**
 * A page of messages with 50 reactions of 10 people each. The cost takes them to have 2 of 2.
 * @param {Server} server
 * @param {number} size
 */
async function muchReactedTo(server, size) {
  const members = ["caller", ...ids("member", 9)];
  await createUsers(server.backend(), members);
  const owner = server.user("caller");
  const conversationId = await createGroup(owner, members.slice(1));
  await repeat(size, size, async () => {
    const messageId = (await send(owner, conversationId, "Vote")).send.message.id;
    await repeat(500, 4, (n) => {
      const input = { messageId, emoji: String.fromCodePoint(0x1f600 + (n % 50)), reacted: true };
      return server.user(members[Math.floor(n / 50)] ?? "").graphql(mutation("react"), { input });
    });
  });
  return `messages(conversationId: "${conversationId}", last: ${size}) { nodes { reactions { reactors { name } } } }`;
}

/** @type {Record<string, import("../fairness.mjs").Case>} */
export default {
  async reactions(server) {
    const query = `{ ${aliased(100, await muchReactedTo(server, 10))} }`;
    return (crowd) => crowd.withoutPause(AT_ONCE, () => crowd.post("caller", query));
  },

  // Each is just small enough to run in one go.
  async "small-reactions"(server) {
    const query = `{ ${await muchReactedTo(server, 4)} }`;
    return (crowd) => crowd.withoutPause(200, () => crowd.post("caller", query));
  },

  // Repeats of a field are no more in the answer, but each is resolved.
  async typenames(server) {
    const query = `{ ${(await muchReactedTo(server, 1)).replace("name", "__typename ".repeat(19_000))} }`;
    return (crowd) => crowd.withoutPause(AT_ONCE, () => crowd.post("caller", query));
  },

  // A hundred wide objects get their rows from one look-up, and so could all begin at once.
  async "wide-objects"(server) {
    const readers = ids("reader", 100);
    await createUsers(server.backend(), ["caller", ...readers]);
    const id = await createGroup(server.user("caller"), readers);
    for (const reader of readers) await send(server.user(reader), id, "Here");
    const query = `{ conversation(id: "${id}") { readReceipts { reader { ${aliased(8000, "name")} } } } }`;
    return (crowd) => crowd.withoutPause(AT_ONCE, () => crowd.post("caller", query));
  },

  // A name costs 1, and this one is 1,020 bytes. One more alias would pass the limit on cost.
  async "long-names"(server) {
    const users = [{ id: "caller", name: "😀".repeat(255) }];
    await server.backend().graphql(mutation("upsertUsers"), { input: { users } });
    const query = `{ ${await fullPage(server, "Hello", aliased(1244, "actingAs { name }"))} }`;
    return (crowd) => crowd.withoutPause(AT_ONCE, () => crowd.post("caller", query));
  },

  // An alias costs nothing, and is written once for each item.
  async "long-alias"(server) {
    const query = `{ ${await fullPage(server, "Hello", `${"a".repeat(900_000)}: id`)} }`;
    return (crowd) => crowd.withoutPause(AT_ONCE, () => crowd.post("caller", query));
  },

  async "unread-http"(server) {
    const body = Buffer.from(JSON.stringify({ query: await largeQuery(server) }));
    return (crowd) => {
      for (let n = 0; n < 80; n++) crowd.postAndStall("caller", { "content-length": body.length }, body);
    };
  },

  async "unread-sockets"(server) {
    const query = await largeQuery(server);
    return (crowd) => repeat(40, 40, async () => (await crowd.subscribe("caller", 5, query))?.socket.pause());
  },
};
