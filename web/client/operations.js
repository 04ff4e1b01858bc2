// Everything that the client asks of the server by itself.

import { mutation, operation } from "./graphql.js";

export const VIEWER = "query Viewer { viewer { id } }";

export const ACCESS = "query Access($conversationId: ID!) { conversation(id: $conversationId) { id firstSequence } }";

export const DETAILS = operation("query Details($id: ID!) { conversation(id: $id) { ...Details } }");

export const HISTORY = operation(`query History($id: ID!, $first: Int, $after: Int, $last: Int, $before: Int) {
  messages(conversationId: $id, first: $first, afterSequence: $after, last: $last, beforeSequence: $before) {
    revision pageInfo { hasNextPage } nodes { ...Message } } }`);

export const CATCH_UP = operation(`query CatchUp($id: ID!, $revision: Int!) {
  messageChanges(conversationId: $id, afterRevision: $revision, first: 100) { revision hasMore messages { ...Message } } }`);

export const CHANGES = operation(`subscription Changes($id: ID) {
  conversationChanged(conversationId: $id) { reason conversationId inboxId revision message { ...Message } } }`);

export const TYPING = operation(
  "subscription Typing($id: ID!) { typing(conversationId: $id) { typist { ...Identity } expiresInMs } }",
);

export const SEND = mutation("send", "message { ...Message }");
export const OPEN_INQUIRY = mutation("openInquiry", "conversation { id }");
export const EDIT_MESSAGE = mutation("editMessage", "message { ...Message }");
export const ADD_NOTE = mutation("addNote", "entry { ...Entry }");
export const MARK_READ = mutation("markRead");
export const SEND_TYPING = mutation("sendTyping", "repeatAfterMs");
