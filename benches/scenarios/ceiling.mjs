// How many writes a second to expect with PostgreSQL at some distance, from one node and from two. It has no limit.

import { eachCase } from "../harness/cases.mjs";
import { roundTripMs, withDistantNodes } from "../harness/distant.mjs";
import { createGroup, ids, openDirect, send } from "../harness/load.mjs";
import { rate } from "../harness/measure.mjs";
import { DATABASE } from "../harness/server.mjs";

/** @import { StartNode } from "../harness/distant.mjs" */
/** @import { Sender } from "../harness/load.mjs" */
/** @import { Bench } from "../run.mjs" */
/** @typedef {(sender: Sender) => Promise<unknown>} Write */

const DELAYS_MS = [0, 1, 5];
const CLIENTS = 64;
const [WARM_UP_MS, RUN_MS] = [500, 3000];
/** @type {Record<string, Write>} */
const WRITES = {
  send: ({ client, conversationId }) => send(client, conversationId, "Hello"),
  // Unlike a send, it takes a transaction of its own.
  "create-group": ({ client }) => createGroup(client, []),
};

/** @param {Bench} bench */
export default async function ceiling(bench) {
  if (DATABASE !== "PostgreSQL") return bench.report("skipped", "it needs PostgreSQL");
  await eachCase(bench, WRITES, (write, name) =>
    withDistantNodes(bench.server, (startNode) => measure(startNode, name, write, bench.report)),
  );
}

/**
 * @param {StartNode} startNode
 * @param {string} name
 * @param {Write} write
 * @param {Bench["report"]} report
 */
async function measure(startNode, name, write, report) {
  const nodes = [];
  // The second starts only once the first has been measured, since even an idle node follows every commit.
  for (const label of ["one node", "two nodes"]) {
    const { server, relay } = await startNode();
    const users = ids(`node-${nodes.length}`, CLIENTS);
    const senders = await Promise.all(users.map((id) => openDirect(server, id)));
    await rate(senders, WARM_UP_MS, write);
    nodes.push({ relay, senders });

    for (const ms of DELAYS_MS) {
      await Promise.all(nodes.map((node) => node.relay.delay(ms)));
      const trip = `a round trip of ${roundTripMs(relay).toFixed(2)} ms`;
      const figures = [];
      for (const clients of [1, CLIENTS]) {
        const writers = nodes.flatMap((node) => node.senders.slice(0, clients));
        const { perSecond, unavailable } = await rate(writers, RUN_MS, write);
        const refused = unavailable > 0 ? ` (${unavailable} UNAVAILABLE)` : "";
        figures.push(`${perSecond.toFixed(0)} a second from ${clients} a node${refused}`);
      }
      report(`${name}, ${label}, at ${ms} ms (${trip})`, figures.join(", "));
    }
  }
}
