// A network between a server and its database: a TCP relay on loopback that holds back each answer.
// It has a thread of its own, so that a busy load generator does not lengthen the delay.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

/**
 * @typedef {object} Relay
 * @property {string} url The same URL, through the relay.
 * @property {(ms: number) => Promise<unknown>} delay Adds so much to every round trip from now on. It starts at 0.
 * @property {() => Promise<unknown>} stop
 */

/**
 * @param {string} url
 * @returns {Promise<Relay>}
 */
export async function startRelay(url) {
  const { hostname, port } = new URL(url);
  const relayTo = { host: hostname, port: Number(port || 5432) };
  const worker = new Worker(new URL(import.meta.url), { workerData: { relayTo }, execArgv: [] });
  const [host] = await once(worker, "message");
  return {
    url: Object.assign(new URL(url), { host }).href,
    delay(ms) {
      worker.postMessage(ms);
      return once(worker, "message");
    },
    stop: () => worker.terminate(),
  };
}

/**
 * @param {{ host: string, port: number }} target
 * @param {import("node:worker_threads").MessagePort} parent
 */
function relay(target, parent) {
  let delay = 0;
  parent.on("message", (ms) => {
    delay = ms;
    parent.postMessage(null);
  });
  const listener = createServer({ noDelay: true }, (near) => {
    const far = connect({ ...target, noDelay: true });
    // Keeps the bytes in order when the delay shrinks, and a close behind the last of them.
    /** @type {Promise<unknown>} */
    let queue = Promise.resolve();
    near.pipe(far);
    far.on("data", (bytes) => {
      const due = delay > 0 ? sleep(delay) : undefined;
      queue = queue.then(() => due).then(() => near.write(bytes));
    });
    near.on("error", () => {}).on("close", () => far.destroy());
    far.on("error", () => {}).on("close", () => queue.then(() => near.destroySoon()));
  });
  listener.listen(0, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
    parent.postMessage(`127.0.0.1:${port}`);
  });
}

if (!isMainThread && parentPort && workerData?.relayTo) relay(workerData.relayTo, parentPort);
