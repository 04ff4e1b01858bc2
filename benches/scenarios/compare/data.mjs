// What each side holds at the start: 100 users, each in 20 DMs of 100 messages. The two members take turns, side 0 last.

import { scaled } from "../../harness/scale.mjs";

export const HISTORY_PAGE = 50;
export const LIST_PAGE = 20;
/** Scaling down leaves enough for full pages. */
export const USERS = Math.max(LIST_PAGE + 1, scaled(100));
export const MESSAGES = Math.max(HISTORY_PAGE, scaled(100));
export const CONVERSATIONS = (USERS * LIST_PAGE) / 2;
export const BODY = "x".repeat(100);

/**
 * The user on side 0 or 1 of a conversation. Both are numbered from 0.
 * @param {number} conversation
 * @param {number} side
 */
export function member(conversation, side) {
  return (conversation + side * (1 + Math.floor(conversation / USERS))) % USERS;
}
