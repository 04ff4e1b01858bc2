// A broadcast to every requester of a large shop: it must finish soon, and must not hold up other users' sends.

import { setTimeout as sleep } from "node:timers/promises";
import { createShop, createUsers, ids, openDirect, openInquiry, repeat, send } from "../harness/load.mjs";
import { percentile, timed } from "../harness/measure.mjs";

/** @import { Client } from "../harness/client.mjs" */
/** @import { Sender } from "../harness/load.mjs" */
/** @import { Bench } from "../run.mjs" */

const REQUESTERS = 10_000;
const SENDERS = 8;
const MAX_SECONDS = 10;
const MAX_P99_MS = 250;

const SET_UP_CLIENTS = 32;
const POLL_MS = 50;
const GIVE_UP_MS = 120_000;
const SHOP = "shop";
const MANAGER = "manager";

/** @param {Bench} bench */
export default async function broadcast({ server, progress, report }) {
  progress(`opening ${REQUESTERS} inquiries`);
  await openShop(server);
  const senders = await Promise.all(ids("sender", SENDERS).map((id) => openDirect(server, id)));

  progress(`broadcasting while ${SENDERS} clients send DMs`);
  const over = new AbortController();
  const [{ value: deliveredCount, seconds }, ...times] = await Promise.all([
    timed(() => broadcastToAll(server.user(MANAGER))).finally(() => over.abort()),
    ...senders.map((sender) => sendUntil(over.signal, sender)),
  ]);

  const sends = times.flat();
  const [p50, p99] = [percentile(sends, 50), percentile(sends, 99)];
  report("broadcast", `${deliveredCount} delivered in ${seconds.toFixed(2)} s`);
  report("other sends", `${sends.length} in all, p50 ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms`);
  if (deliveredCount !== REQUESTERS) throw new Error(`deliveredCount is ${deliveredCount}, not ${REQUESTERS}`);
  if (seconds > MAX_SECONDS) throw new Error(`the broadcast took more than ${MAX_SECONDS} s`);
  if (p99 > MAX_P99_MS) throw new Error(`other sends took more than ${MAX_P99_MS} ms at p99`);
}

/**
 * Makes the shop, its manager, and the requesters with an inquiry each.
 * @param {Bench["server"]} server
 */
async function openShop(server) {
  const requesters = ids("requester", REQUESTERS);
  await createUsers(server.backend(), requesters);
  await createShop(server.backend(), SHOP, MANAGER);
  await repeat(REQUESTERS, SET_UP_CLIENTS, (n) => openInquiry(server.user(`requester-${n}`), SHOP));
}

/**
 * @param {Client} manager
 * @returns {Promise<number>} The broadcast's `deliveredCount`, once it has a `finishedAt`.
 */
async function broadcastToAll(manager) {
  const input = { inboxId: SHOP, clientBroadcastId: "sale", content: { body: "Our sale starts tomorrow." } };
  await manager.graphql("mutation ($input: BroadcastInput!) { broadcast(input: $input) { replayed } }", { input });

  const query =
    "query ($inboxId: ID!) { broadcasts(inboxId: $inboxId, first: 1) { nodes { deliveredCount finishedAt } } }";
  const deadline = performance.now() + GIVE_UP_MS;
  for (;;) {
    const [{ deliveredCount, finishedAt }] = (await manager.graphql(query, { inboxId: SHOP })).broadcasts.nodes;
    if (finishedAt) return deliveredCount;
    if (performance.now() > deadline) throw new Error(`unfinished after ${GIVE_UP_MS} ms: ${deliveredCount} delivered`);
    await sleep(POLL_MS);
  }
}

/**
 * Sends one message after another, each as soon as the last is acknowledged.
 * @param {AbortSignal} signal
 * @param {Sender} sender
 * @returns {Promise<number[]>} How long each took, in milliseconds.
 */
async function sendUntil(signal, { client, conversationId }) {
  const times = [];
  while (!signal.aborted)
    times.push((await timed(() => send(client, conversationId, "Are you there?"))).seconds * 1000);
  return times;
}
