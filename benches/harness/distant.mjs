// Nodes that reach PostgreSQL across a network, each through a relay of its own.

import { percentile } from "./measure.mjs";
import { startRelay } from "./relay.mjs";
import { Server } from "./server.mjs";
import { psql } from "./sql.mjs";

/** @import { Relay } from "./relay.mjs" */
/** @typedef {{ server: Server, relay: Relay }} Node */
/** @typedef {(settings?: Record<string, string>) => Promise<Node>} StartNode */

const ROUND_TRIPS = 41;

/**
 * Lets `work` start nodes on the database of `owner`, and stops them after it.
 * @param {Server} owner Its process is ended, since it would do the nodes' background work from close by.
 * @param {(startNode: StartNode) => Promise<unknown>} work
 */
export async function withDistantNodes(owner, work) {
  await owner.kill();
  /** @type {Node[]} */
  const nodes = [];
  try {
    await work(async (settings) => {
      const node = { server: new Server(), relay: await startRelay(owner.settings.DENGON_DATABASE_URL ?? "") };
      nodes.push(node);
      node.server.settings = { ...owner.settings, ...settings, DENGON_DATABASE_URL: node.relay.url };
      await node.server.launch();
      return node;
    });
  } finally {
    for (const { server, relay } of nodes) await server.stop().finally(relay.stop);
  }
}

/**
 * The median of what a round trip takes now. Timers are coarse, so it is not quite the delay that was asked for.
 * @param {Relay} relay
 */
export function roundTripMs(relay) {
  const printed = psql(relay.url, "\\timing on", ...Array(ROUND_TRIPS).fill("SELECT 1"));
  const times = Array.from(printed.matchAll(/Time: ([\d.]+) ms/g), ([, ms]) => Number(ms));
  if (times.length !== ROUND_TRIPS) throw new Error(`psql gave no timings: ${printed}`);
  return percentile(times, 50);
}
