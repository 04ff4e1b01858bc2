// A supervised shop with many inquiries, which an import is the quickest way to store.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { mutation } from "../../harness/client.mjs";
import { runCommand } from "../../harness/command.mjs";
import { ids, repeat, send } from "../../harness/load.mjs";
import { watchUntilNone } from "../../harness/sql.mjs";

/** @import { Server } from "../../harness/server.mjs" */
/**
 * All but `askedAt` go into its line as they are. One that is not waiting was answered a second later.
 * @typedef {object} Inquiry
 * @property {string} key It is its requester's id too.
 * @property {number} askedAt
 * @property {"WAITING" | "RECOGNISED" | "SOLVED"} status
 * @property {string} assigneeId
 * @property {{ name: string, teamOnly?: boolean }[]} [labels]
 * @property {Date} [snoozedUntil]
 */

export const SHOP = "shop";
const TEAM = "team";
/** The shop's manager, and the team's one member. */
export const [MANAGER, SUPERVISOR] = ["manager", "supervisor"];
export const DAY_MS = 86_400_000;
/** How many set-up calls are under way at once. Only sends share their commits, so only they gain from many. */
const SENDING_CLIENTS = 64;
export const SET_UP_CLIENTS = 8;
const GIVE_UP_MS = 120_000;

/**
 * Resolves once the server has nothing of it left to index.
 * @param {Server} server
 * @param {Inquiry[]} inquiries
 * @param {AbortSignal} signal
 */
export async function importShop(server, inquiries, signal) {
  const agents = [...new Set(inquiries.map(({ assigneeId }) => assigneeId))];
  const members = [{ userId: MANAGER, role: "MANAGER" }, ...agents.map((userId) => ({ userId, role: "AGENT" }))];
  const lines = [
    ...[MANAGER, SUPERVISOR, ...agents].map((id) => ({ type: "user", id })),
    { type: "inbox", id: TEAM, kind: "TEAM", name: "Team", members: [{ userId: SUPERVISOR, role: "AGENT" }] },
    { type: "inbox", id: SHOP, kind: "SHOP", name: "Shop", supervisorId: TEAM, members },
    ...inquiries.flatMap(linesOf),
  ];
  const file = join(String(server.settings.DENGON_DATA_DIR), "shop.jsonl");
  writeFileSync(file, lines.map((line) => JSON.stringify(line)).join("\n"));
  await runCommand(server, ["import", file], signal);
  await watchUntilNone(server, "SELECT 1 FROM dengon_unindexed", signal);
}

/** @param {Inquiry} inquiry */
function linesOf({ askedAt, ...fields }) {
  const { key, status, assigneeId } = fields;
  const message = { type: "message", conversation: key };
  const reply = { senderId: assigneeId, inboxId: SHOP, body: "At nine." };
  return [
    { type: "user", id: key },
    { type: "conversation", ref: key, kind: "INQUIRY", inboxId: SHOP, requesterId: key, ...fields },
    { ...message, ref: "question", createdAt: new Date(askedAt), senderId: key, body: "When do you open?" },
    ...(status === "WAITING" ? [] : [{ ...message, ref: "reply", createdAt: new Date(askedAt + 1000), ...reply }]),
  ];
}

/**
 * @param {number} count
 * @param {(n: number) => Omit<Inquiry, "key">} describe
 * @returns {Inquiry[]}
 */
export function inquiriesOf(count, describe) {
  return ids("requester", count).map((key, n) => ({ key, ...describe(n) }));
}

/**
 * The shop's whole queue.
 * @param {Server} server
 * @param {string} order
 * @returns {Promise<{ id: string, key: string }[]>}
 */
export async function listAll(server, order) {
  const query = `query ($after: String) { inquiryInbox(inboxId: "${SHOP}", order: ${order}, first: 100, after: $after) {
    pageInfo { hasNextPage endCursor } nodes { id key } } }`;
  const all = [];
  for (let after = null; ; ) {
    /** @type {{ nodes: { id: string, key: string }[], pageInfo: { hasNextPage: boolean, endCursor: string } }} */
    const { nodes, pageInfo } = (await server.backend().graphql(query, { after })).inquiryInbox;
    all.push(...nodes);
    if (!pageInfo.hasNextPage) return all;
    after = pageInfo.endCursor;
  }
}

/**
 * @param {Server} server
 * @param {{ inboxId: string } & Record<string, unknown>} input
 */
export function configure(server, input) {
  return server.backend().graphql(mutation("configureInbox"), { input });
}

/**
 * Like `watchUntilNone`, but soon gives up on timers that do not run.
 * @param {Server} server
 * @param {string} pending A query for what they have yet to do.
 * @param {AbortSignal} signal
 */
export function awaitTimers(server, pending, signal) {
  const patience = AbortSignal.timeout(GIVE_UP_MS);
  return watchUntilNone(server, pending, AbortSignal.any([signal, patience])).catch((error) => {
    throw patience.aborted ? new Error(`the timers were not done after ${GIVE_UP_MS} ms`) : error;
  });
}

/**
 * A time limit applies from an inquiry's next message. The backend's moves none of the times that a limit counts from.
 * @param {Server} server
 * @param {string[]} conversationIds
 */
export function applyLimits(server, conversationIds) {
  return repeat(conversationIds.length, SENDING_CLIENTS, (n) =>
    send(server.backend(), String(conversationIds[n]), "Your order is on its way."),
  );
}
