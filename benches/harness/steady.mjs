// Sends at a steady rate, whether or not the earlier ones have been answered, so that a stall counts against every send
// that falls due in it. They have a thread of their own, which the scenario's blocking calls do not hold up.

import { once } from "node:events";
import { Agent } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { Client } from "./client.mjs";
import { send } from "./load.mjs";

/** @typedef {{ due: number, ms: number, error?: string }} Send `due` is as `Date.now()`, and `ms` counts from then. */
/** @typedef {{ url: string, perSecond: number, senders: { token: string, conversationId: string }[] }} Plan */

/**
 * Resolves once they are under way, to a function that ends them and waits for the last answers.
 * @param {string} url
 * @param {import("./load.mjs").Sender[]} senders They take turns.
 * @param {number} perSecond
 * @returns {Promise<() => Promise<Send[]>>}
 */
export async function startSteadySends(url, senders, perSecond) {
  /** @type {Plan} */
  const steady = {
    url,
    perSecond,
    senders: senders.map(({ client, conversationId }) => ({ token: client.token, conversationId })),
  };
  const worker = new Worker(new URL(import.meta.url), { workerData: { steady }, execArgv: [] });
  await once(worker, "message");
  return async () => {
    worker.postMessage("stop");
    const [sends] = await once(worker, "message");
    await worker.terminate();
    return sends;
  };
}

/**
 * @param {Plan} plan
 * @param {import("node:worker_threads").MessagePort} parent
 */
async function sendSteadily({ url, perSecond, senders }, parent) {
  // The timeout closes idle connections before the server does.
  const agent = new Agent({ keepAlive: true, timeout: 20_000 });
  const now = () => performance.timeOrigin + performance.now();
  let stopped = false;
  parent.on("message", () => {
    stopped = true;
  });
  parent.postMessage("started");

  /** @type {Promise<Send>[]} */
  const sends = [];
  const start = now();
  while (!stopped) {
    for (const { token, conversationId } of senders) {
      const due = start + (sends.length * 1000) / perSecond;
      while (now() < due) await sleep(due - now());
      sends.push(
        send(new Client(url, token, agent), conversationId, "Are you there?").then(
          () => ({ due, ms: now() - due }),
          (error) => ({ due, ms: now() - due, error: error.message }),
        ),
      );
    }
  }
  parent.postMessage(await Promise.all(sends));
}

if (!isMainThread && parentPort && workerData?.steady) await sendSteadily(workerData.steady, parentPort);
