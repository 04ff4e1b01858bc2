// dengon's side: its operations, and its data, which goes in through the API.

import { randomUUID } from "node:crypto";
import { directWith, repeat } from "../../harness/load.mjs";
import { sum } from "../../harness/measure.mjs";
import { CLIENTS, connect } from "./callers.mjs";
import { BODY, CONVERSATIONS, HISTORY_PAGE, LIST_PAGE, MESSAGES, member, USERS } from "./data.mjs";

/** @import { Chat } from "./workload.mjs" */

const MESSAGE = "sequence actingAs{subjectId} clientMessageId body createdAt";
const SEND =
  "mutation($c:ID!,$id:String!,$body:String!){send(input:{conversationId:$c,clientMessageId:$id,content:{body:$body}}){message{sequence createdAt}}}";
const HISTORY = `query($c:ID!){messages(conversationId:$c,last:${HISTORY_PAGE}){nodes{${MESSAGE}}}}`;
const LIST = `{conversations(first:${LIST_PAGE}){nodes{id unread:unreadCount lastSequence lastMessage{actingAs{subjectId} body createdAt}}}}`;
const LIVE = `subscription($c:ID){conversationChanged(conversationId:$c){message{${MESSAGE}}}}`;

/**
 * @param {import("../../harness/server.mjs").Server} server
 * @param {boolean} sqlite
 * @returns {Promise<Chat>}
 */
export async function startDengon(server, sqlite) {
  server.prepare({ sqlite });
  await server.launch();
  const graphql = connect(server);
  /** @type {string[]} */
  const ids = [];
  /** @type {Chat} */
  const chat = {
    send: async (c, user, id) => (await graphql(user, SEND, { c: ids[c], id, body: BODY })).send.message.sequence,
    history: async (c, user) => (await graphql(user, HISTORY, { c: ids[c] })).messages.nodes,
    list: async (user) => (await graphql(user, LIST)).conversations.nodes,
    lastBody: (row) => row.lastMessage.body,
    subscription: (c) => ({ query: LIVE, variables: { c: ids[c] } }),
    delivered: (data) => data.conversationChanged.message?.sequence,
    async stored() {
      const lists = await Promise.all(Array.from({ length: USERS }, (_, user) => chat.list(user)));
      // Each conversation is in two lists.
      return sum(lists.flat().map((row) => row.lastSequence)) / 2;
    },
  };

  // A first request makes the user.
  for (let user = 0; user < USERS; user++) await graphql(user, "{viewer{id}}");
  for (let c = 0; c < CONVERSATIONS; c++) {
    ids.push(await directWith(server.user(String(member(c, 0))), String(member(c, 1))));
  }
  for (let left = MESSAGES - 1; left >= 0; left--) {
    await repeat(CONVERSATIONS, CLIENTS, (c) => chat.send(c, member(c, left % 2), randomUUID()));
  }
  return chat;
}
