// PostgreSQL across a network. Every figure is a ratio within one run, so the machine's speed matters little.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { eachCase } from "../harness/cases.mjs";
import { mutation } from "../harness/client.mjs";
import { Crowd } from "../harness/crowd.mjs";
import { roundTripMs, withDistantNodes } from "../harness/distant.mjs";
import { aliased, createShop, ids, openDirect, openInquiry, send } from "../harness/load.mjs";
import { percentile, rate, timeEach } from "../harness/measure.mjs";
import { DATABASE } from "../harness/server.mjs";

/** @import { StartNode } from "../harness/distant.mjs" */
/** @import { Sender } from "../harness/load.mjs" */
/** @import { Bench } from "../run.mjs" */
/** @typedef {(startNode: StartNode, report: Bench["report"]) => Promise<void>} Case */

/** The half is for the time that a send takes apart from its round trips. */
const MAX_ROUND_TRIPS = 10.5;
const MIN_GAIN = 10;
const MIN_NEAR_SHARE = 0.5;
const MAX_NEW_TOKEN_RATIO = 1.5;
const MAX_SLOWDOWN = 10;
const CLIENTS = 64;
const [WARM_UP, RUNS] = [50, 21];

/** @param {Bench} bench */
export default async function distance(bench) {
  if (DATABASE !== "PostgreSQL") return bench.report("skipped", "it needs PostgreSQL");
  const cases = {
    "round-trips": roundTrips,
    "many-clients": manyClients,
    "far-node": farNode,
    "new-token": newToken,
    mutations,
  };
  await eachCase(bench, cases, (run) => withDistantNodes(bench.server, (startNode) => run(startNode, bench.report)));
}

/** @type {Case} */
async function roundTrips(startNode, report) {
  const { server, relay } = await startNode();
  await createShop(server.backend(), "shop", "manager");
  const direct = await openDirect(server, "sender");
  const inquiry = { ...direct, conversationId: await openInquiry(direct.client, "shop") };
  const senders = Object.entries({ "a DM": direct, "an inquiry": inquiry });
  for (const [, sender] of senders) await timeEach(WARM_UP, () => greet(sender));

  await relay.delay(20);
  const tripMs = roundTripMs(relay);
  let most = 0;
  for (const [place, sender] of senders) {
    const trips = (await medianMs(() => greet(sender))) / tripMs;
    report(`a lone send in ${place}`, `${trips.toFixed(1)} round trips`);
    most = Math.max(most, trips);
  }
  if (most > MAX_ROUND_TRIPS) throw new Error(`a send takes more than ${Math.floor(MAX_ROUND_TRIPS)} round trips`);
}

/**
 * Clients who write to conversations of their own need not wait for each other's round trips.
 * @type {Case}
 */
async function manyClients(startNode, report) {
  const { server, relay } = await startNode();
  await createShop(server.backend(), "shop", "manager");
  const manager = server.user("manager");
  const people = await Promise.all(
    ids("person", CLIENTS).map(async (id) => {
      const sender = await openDirect(server, id);
      const messageId = (await greet(sender)).send.message.id;
      return { ...sender, messageId, inquiryId: await openInquiry(sender.client, "shop"), turn: 0 };
    }),
  );
  /** @type {Record<string, (person: (typeof people)[number]) => Promise<unknown>>} */
  const writes = {
    send: greet,
    react: ({ client, messageId }) => client.graphql(mutation("react"), { input: { messageId, emoji: "👍" } }),
    setStatus(person) {
      const input = { conversationId: person.inquiryId, status: person.turn++ % 2 ? "WAITING" : "SOLVED" };
      return manager.graphql(mutation("setStatus"), { input });
    },
    openInquiry: ({ client }) => openInquiry(client, "shop"),
    "a first sign-in": () => server.user(randomUUID(), { name: "Newcomer", iat: now() }).graphql("{ viewer { id } }"),
  };

  await relay.delay(5);
  const slow = [];
  for (const [name, write] of Object.entries(writes)) {
    const [one, many] = [await perSecond(people.slice(0, 1), 2000, write), await perSecond(people, 4000, write)];
    const figures = `${one.toFixed(0)} a second alone, ${many.toFixed(0)} from ${CLIENTS} clients`;
    report(`at 5 ms, ${name}`, `${figures}, ${(many / one).toFixed(1)} times`);
    if (many / one < MIN_GAIN) slow.push(name);
  }
  if (slow.length > 0) throw new Error(`less than ${MIN_GAIN} times one client's rate for ${slow.join(", ")}`);
}

/** @type {Case} */
async function farNode(startNode, report) {
  const [near, far] = [await startNode(), await startNode()];
  const [here, there] = [await openDirect(near.server, "near"), await openDirect(far.server, "far")];
  await timeEach(WARM_UP, () => greet(there));

  await far.relay.delay(100);
  const alone = await perSecond([here], 4000, greet);
  const [beside] = await Promise.all([perSecond([here], 8000, greet), perSecond([there], 8000, greet)]);
  const figures = `${alone.toFixed(0)} sends a second alone, ${beside.toFixed(0)} beside a far one`;
  report("a near node", `${figures}, ${(beside / alone).toFixed(2)} of its rate`);
  if (beside / alone < MIN_NEAR_SHARE) throw new Error(`the near node keeps less than ${MIN_NEAR_SHARE} of its rate`);
}

/**
 * Many apps sign a token for each request.
 * @type {Case}
 */
async function newToken(startNode, report) {
  const { server, relay } = await startNode();
  const claims = { name: "Same", iat: now() - 100, exp: now() + 3600 };
  const read = () => server.user("reader", claims).graphql("{ conversations { nodes { id } } }");
  await timeEach(WARM_UP, read);

  await relay.delay(10);
  const fresh = await medianMs(() => {
    claims.iat++;
    return read();
  });
  const ratio = fresh / (await medianMs(read));
  report("a read with a new token", `${ratio.toFixed(1)} times one with a kept token`);
  if (ratio > MAX_NEW_TOKEN_RATIO) throw new Error(`a new token costs more than ${MAX_NEW_TOKEN_RATIO} times the time`);
}

/** @type {Case} */
async function mutations(startNode, report) {
  const { server, relay } = await startNode({ DENGON_RATE_LIMIT: "20" });
  const [busy, bystander] = [await openDirect(server, "busy"), await openDirect(server, "bystander")];
  const messageId = (await greet(busy)).send.message.id;
  const fields = aliased(249, `react(input: { messageId: "${messageId}", emoji: "👍" }) { __typename }`);

  await relay.delay(5);
  const usual = await medianMs(() => greet(bystander));
  const crowd = new Crowd(server);
  try {
    for (let n = 0; n < 8; n++) crowd.post("busy", `mutation { ${fields} }`);
    await sleep(500);
    const ratio = Math.max(...(await timeEach(10, () => greet(bystander)))) / usual;
    const figures = `${ratio.toFixed(1)} times the usual (the caller: ${crowd.outcomes})`;
    report("the slowest send beside documents full of mutations", figures);
    if (ratio > MAX_SLOWDOWN) throw new Error(`a send takes more than ${MAX_SLOWDOWN} times its usual time`);
  } finally {
    crowd.stop();
  }
}

/** @param {Sender} sender */
function greet({ client, conversationId }) {
  return send(client, conversationId, "Hello");
}

/** @param {() => Promise<unknown>} work */
async function medianMs(work) {
  return percentile(await timeEach(RUNS, work), 50);
}

/**
 * @template Caller
 * @param {Caller[]} callers
 * @param {number} ms
 * @param {(caller: Caller) => Promise<unknown>} work
 */
async function perSecond(callers, ms, work) {
  const { perSecond, unavailable } = await rate(callers, ms, work);
  if (unavailable > 0) throw new Error(`${unavailable} calls were answered UNAVAILABLE`);
  return perSecond;
}

function now() {
  return Math.floor(Date.now() / 1000);
}
