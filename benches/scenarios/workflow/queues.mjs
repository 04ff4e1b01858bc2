// Two shapes of queue, each at any size, and a server that holds one.

import { mutation } from "../../harness/client.mjs";
import { ids, repeat } from "../../harness/load.mjs";
import {
  applyLimits,
  awaitTimers,
  configure,
  DAY_MS,
  importShop,
  inquiriesOf,
  listAll,
  MANAGER,
  SET_UP_CLIENTS,
  SHOP,
} from "./shop.mjs";

/** @import { Server } from "../../harness/server.mjs" */
/** @import { Inquiry } from "./shop.mjs" */
/** @typedef {(n: number, size: number) => { status: Inquiry["status"], isOld: boolean, isSnoozed: boolean }} Shape */
/**
 * @typedef {object} Queue
 * @property {Server} server
 * @property {Inquiry[]} inquiries
 * @property {Map<string, Inquiry[]>} inOrder As the list without a filter has them.
 * @property {string[]} suggestions The labels that were applied last, by name.
 */

export const ORDERS = ["LATEST_FIRST", "LONGEST_WAITING_FIRST"];
/** So many have what is rare, whatever the size: enough to fill a page. */
const FEW = 100;
const REPLY_WITHIN_MS = DAY_MS;
const AGENTS = 5;
const SUGGESTED = 200;
const OWN_LABEL_EVERY = 8;

/**
 * Half are solved, one in ten is snoozed, and few are overdue.
 * @type {Shape}
 */
export const usual = (n) => ({
  status: n % 2 ? "SOLVED" : n % 4 ? "RECOGNISED" : "WAITING",
  isOld: n < 4 * FEW,
  isSnoozed: n % 10 === 0,
});

/**
 * All are waiting, nine in ten are overdue, and the fifth at the head of either order is snoozed.
 * @type {Shape}
 */
export const backlog = (n, size) => ({
  status: "WAITING",
  isOld: n < 0.9 * size,
  isSnoozed: n < 0.2 * size || n >= 0.8 * size,
});

/** @param {Inquiry} inquiry */
export const isOverdue = ({ status, askedAt }) => status === "WAITING" && askedAt + REPLY_WITHIN_MS < Date.now();

/**
 * Oldest first.
 * @param {Shape} shape
 * @param {number} size
 */
function describe(shape, size) {
  const now = Date.now();
  return inquiriesOf(size, (n) => {
    const { status, isOld, isSnoozed } = shape(n, size);
    const labels = [
      ...(n % 3 === 0 ? [{ name: "common" }] : []),
      ...(n % (size / FEW) === 0 ? [{ name: "rare" }] : []),
      ...(n % 7 === 0 ? [{ name: "watched", teamOnly: true }] : []),
    ];
    return {
      status,
      labels,
      askedAt: now - (isOld ? 2 * REPLY_WITHIN_MS : 0) - (size - n + 1) * 1000,
      assigneeId: `agent-${n % AGENTS}`,
      ...(isSnoozed && { snoozedUntil: new Date(now + DAY_MS) }),
    };
  });
}

/**
 * @param {Server} server
 * @param {Shape} shape
 * @param {number} size
 * @param {AbortSignal} signal
 * @returns {Promise<Queue>}
 */
export async function fill(server, shape, size, signal) {
  const inquiries = describe(shape, size);
  await importShop(server, inquiries, signal);
  const byKey = new Map(inquiries.map((inquiry) => [inquiry.key, inquiry]));
  const listed = await listAll(server, "LONGEST_WAITING_FIRST");

  await configure(server, { inboxId: SHOP, replyWithinSeconds: REPLY_WITHIN_MS / 1000, autoAssign: true });
  const waiting = listed.filter(({ key }) => byKey.get(key)?.status === "WAITING").map(({ id }) => id);
  await applyLimits(server, waiting);
  const labelled = listed.filter((_, n) => n % OWN_LABEL_EVERY === 0).map(({ id }) => id);
  const suggestions = await giveOwnLabels(server, labelled);
  await awaitTimers(server, `SELECT 1 FROM inquiry WHERE reply_due_at < ${Date.now() * 1000} AND NOT overdue`, signal);

  const inOrder = new Map();
  for (const order of ORDERS) {
    const all = (await listAll(server, order)).flatMap(({ key }) => byKey.get(key) ?? []);
    if (all.length !== size || new Set(all).size !== size) throw new Error(`${order} does not list each inquiry once`);
    inOrder.set(order, all);
  }
  return { server, inquiries, inOrder, suggestions };
}

/**
 * Gives each a label that no other has, so that the names grow with the inquiries. Returns those to be suggested.
 * @param {Server} server
 * @param {string[]} conversationIds
 */
async function giveOwnLabels(server, conversationIds) {
  const [names, manager] = [ids("order", conversationIds.length), server.user(MANAGER)];
  const apply = (/** @type {number} */ n) =>
    manager.graphql(mutation("setLabel"), {
      input: { conversationId: conversationIds[n], name: names[n], applied: true },
    });
  const earlier = names.length - SUGGESTED;
  await repeat(earlier, SET_UP_CLIENTS, apply);
  await repeat(SUGGESTED, SET_UP_CLIENTS, (n) => apply(earlier + n));
  return names.slice(earlier).sort();
}
