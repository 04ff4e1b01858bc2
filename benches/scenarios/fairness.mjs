// One caller does their worst within the limits, while a bystander lists and sends. The caller may be slowed or refused.

import { setTimeout as sleep } from "node:timers/promises";
import { startBystander } from "../harness/bystander.mjs";
import { eachCase } from "../harness/cases.mjs";
import { Crowd } from "../harness/crowd.mjs";
import { openDirect } from "../harness/load.mjs";
import { MIB, memory } from "../harness/measure.mjs";
import answers from "./fairness/answers.mjs";
import requests from "./fairness/requests.mjs";
import subscriptions from "./fairness/subscriptions.mjs";
import work from "./fairness/work.mjs";

/** @import { Bench } from "../run.mjs" */
/**
 * Makes its data with no rate limit, and returns what the caller does once the server has restarted with the default.
 * @typedef {(server: Bench["server"]) => Promise<(crowd: Crowd) => unknown>} Case
 */

const [MAX_MS, MAX_MIB] = [1000, 400];
const WATCH_MS = 8000;
/** The server may keep a caller waiting to connect, so the watch does not wait for them for ever. */
const CONNECT_MS = 10_000;

/** @param {Bench} bench */
export default function fairness(bench) {
  const { server, report } = bench;
  return eachCase(bench, { ...subscriptions, ...answers, ...requests, ...work }, async (prepare, name) => {
    const { conversationId } = await openDirect(server, "bystander");
    const act = await prepare(server);
    // The new process also starts the peak anew.
    await server.kill();
    delete server.settings.DENGON_RATE_LIMIT;
    await server.launch();

    const crowd = new Crowd(server);
    try {
      const { worstMs, errors } = await watch(bench, conversationId, () => act(crowd));
      const peak = memory(server.pid, "VmHWM") / MIB;
      const wait = `worst wait ${worstMs.toFixed(0)} ms${errors.length > 0 ? ` and ${errors.length} failed` : ""}`;
      report(name, `${wait}, peak ${peak.toFixed(0)} MiB (the caller: ${crowd.outcomes})`);
      const missed = [
        worstMs > MAX_MS && `the bystander waited more than ${MAX_MS} ms`,
        peak > MAX_MIB && `the server took more than ${MAX_MIB} MiB`,
        errors.length > 0 && `the bystander got ${errors[0]}`,
      ].filter(Boolean);
      if (missed.length > 0) throw new Error(missed.join("; "));
    } finally {
      crowd.stop();
    }
  });
}

/**
 * How the bystander fares from the start of `act` until a while after it.
 * @param {Bench} bench
 * @param {string} conversationId
 * @param {() => unknown} act
 */
async function watch({ server, signal }, conversationId, act) {
  const finish = await startBystander({ client: server.user("bystander"), conversationId });
  try {
    await Promise.race([act(), sleep(CONNECT_MS, null, { ref: false })]);
    await sleep(WATCH_MS, null, { signal });
  } catch (error) {
    await finish();
    throw error;
  }
  return finish();
}
