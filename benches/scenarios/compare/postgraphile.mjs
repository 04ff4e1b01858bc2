// The peer's side: its operations, and starting the server that is in the folder of the same name.

import { join } from "node:path";
import { psql, selectNumbers } from "../../harness/sql.mjs";
import { connect } from "./callers.mjs";
import { BODY, CONVERSATIONS, HISTORY_PAGE, LIST_PAGE, MESSAGES, USERS } from "./data.mjs";
import { findNode, installPeer, PEER_FOLDER } from "./install.mjs";

/** @import { Server } from "../../harness/server.mjs" */

const MESSAGE = "seq senderId clientId body createdAt";
const SEND =
  "mutation($c:Int!,$id:String!,$body:String!){send(input:{conversation:$c,client:$id,content:$body}){message{seq createdAt}}}";
const HISTORY = `query($c:Int!){allMessagesList(condition:{conversationId:$c},orderBy:PRIMARY_KEY_DESC,first:${HISTORY_PAGE}){${MESSAGE}}}`;
const LIST = `{inboxList(first:${LIST_PAGE}){id unread lastSeq lastSenderId lastBody lastAt}}`;
const LIVE = `subscription($c:Int!){delivered(conversation:$c){message{${MESSAGE}}}}`;

/** @param {import("../../run.mjs").Bench["progress"]} progress */
export function preparePeer(progress) {
  const node = findNode(progress);
  return {
    version: `PostGraphile ${installPeer(progress)} on Node.js ${node.version}`,
    start: (/** @type {Server} */ server) => start(server, node.path),
  };
}

/**
 * @param {Server} server
 * @param {string} node
 * @returns {Promise<import("./workload.mjs").Chat>}
 */
async function start(server, node) {
  server.prepare();
  const variables = { ON_ERROR_STOP: "on", users: USERS, conversations: CONVERSATIONS, messages: MESSAGES, body: BODY };
  psql(
    server.settings.DENGON_DATABASE_URL ?? "",
    ...Object.entries(variables).map(([name, value]) => `\\set ${name} ${value}`),
    "SET client_min_messages = warning",
    ...["schema.sql", "send.sql", "seed.sql"].map((file) => `\\include '${join(PEER_FOLDER, file)}'`),
  );
  Object.assign(server.settings, { NODE_ENV: "production", GRAPHILE_ENV: "production" });
  // A larger young generation trades memory for less time spent collecting garbage.
  await server.launch(node, ["--max-semi-space-size=64", join(PEER_FOLDER, "server.mjs")]);

  const graphql = connect(server);
  return {
    send: async (c, user, id) => (await graphql(user, SEND, { c, id, body: BODY })).send.message.seq,
    history: async (c, user) => (await graphql(user, HISTORY, { c })).allMessagesList,
    list: async (user) => (await graphql(user, LIST)).inboxList,
    lastBody: (row) => row.lastBody,
    subscription: (c) => ({ query: LIVE, variables: { c } }),
    delivered: (data) => data.delivered.message.seq,
    stored: async () => Number(selectNumbers(server, "SELECT count(*) FROM chat.messages")[0]),
  };
}
