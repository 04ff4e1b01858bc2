// An ordinary user who lists conversations and sends, in turn.
// It has a thread of its own, so that its waits are the server's doing and not the load generator's.

import { once } from "node:events";
import { Agent } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { Client } from "./client.mjs";
import { send } from "./load.mjs";
import { timed } from "./measure.mjs";

/** @typedef {{ worstMs: number, errors: string[] }} Experience */

const PAUSE_MS = 100;
const GIVE_UP_MS = 20_000;
/** The longest body, so that the request needs room where the server bounds large ones. */
const BODY = "あ".repeat(10_000);

/**
 * Resolves once it is under way, to a function that lets its last call end and says how it fared.
 * @param {import("./load.mjs").Sender} sender
 * @returns {Promise<() => Promise<Experience>>}
 */
export async function startBystander({ client: { url, token }, conversationId }) {
  const bystander = { url, token, conversationId };
  const worker = new Worker(new URL(import.meta.url), { workerData: { bystander }, execArgv: [] });
  await once(worker, "message");
  return async () => {
    worker.postMessage("stop");
    const [experience] = await once(worker, "message");
    await worker.terminate();
    return experience;
  };
}

/**
 * @param {{ url: string, token: string, conversationId: string }} who
 * @param {import("node:worker_threads").MessagePort} parent
 */
async function standBy({ url, token, conversationId }, parent) {
  const client = new Client(url, token, new Agent({ keepAlive: true }));
  const list = () => client.graphql("{ conversations { nodes { title unreadCount } } }");
  const giveUp = () => sleep(GIVE_UP_MS).then(() => Promise.reject(new Error(`no answer in ${GIVE_UP_MS} ms`)));
  let stopped = false;
  parent.on("message", () => {
    stopped = true;
  });
  parent.postMessage("started");

  /** @type {Experience} */
  const experience = { worstMs: 0, errors: [] };
  for (let turn = 0; !stopped; turn++) {
    const call = () => Promise.race([turn % 2 ? send(client, conversationId, BODY) : list(), giveUp()]);
    const { seconds } = await timed(() => call().catch((error) => experience.errors.push(error.message)));
    experience.worstMs = Math.max(experience.worstMs, seconds * 1000);
    await sleep(PAUSE_MS);
  }
  parent.postMessage(experience);
}

if (!isMainThread && parentPort && workerData?.bystander) await standBy(workerData.bystander, parentPort);
