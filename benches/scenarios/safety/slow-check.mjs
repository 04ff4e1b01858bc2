// 500 messages wait at once on a send check that takes a second. Reads and the backend's sends must not notice.

import { setTimeout as sleep } from "node:timers/promises";
import { createGroup, ids, openDirect, repeat, send } from "../../harness/load.mjs";
import { percentile, timed } from "../../harness/measure.mjs";
import { startSendCheck } from "../../harness/send-check.mjs";

/** @import { Bench } from "../../run.mjs" */
/** @import { Sender } from "../../harness/load.mjs" */
/** @typedef {{ name: string, call: () => Promise<unknown>, alone: number[], meanwhile: number[], worst: number }} Probe */

const WAITING = 500;
const CHECK_MS = 1000;
const WAVES = 5;
/** A median may grow by half, and by this much more, since a call that takes a millisecond varies by as much. */
const [MAX_RATIO, NOISE_MS] = [1.5, 1];
const PAUSE_MS = 5;
const LIST = "{ conversations { nodes { title unreadCount lastMessage { body } } } }";

/**
 * @param {number} users How many the messages come from.
 * @returns {import("../safety.mjs").Case}
 */
function waitingFrom(users) {
  return async (bench) => {
    const held = { now: 0, most: 0 };
    const check = await startSendCheck(async () => {
      held.most = Math.max(held.most, ++held.now);
      await sleep(CHECK_MS);
      held.now--;
    });
    try {
      await bench.server.kill();
      Object.assign(bench.server.settings, check.settings);
      await bench.server.launch();
      await measure(bench, users, held);
    } finally {
      check.stop();
    }
  };
}

/**
 * @param {Bench} bench
 * @param {number} users
 * @param {{ now: number, most: number }} held The messages that the check has not answered.
 */
async function measure({ server, progress, report }, users, held) {
  /** @type {Sender[]} */
  const senders = [];
  await repeat(users, 32, async (n) => senders.push(await openDirect(server, `sender-${n}`)));
  const wave = () =>
    Promise.all(
      senders.flatMap(({ client, conversationId }) =>
        ids("Message", WAITING / users).map((body) => send(client, conversationId, body)),
      ),
    );
  const probes = await createProbes(server);
  // This opens the connections, and gives the senders something to read.
  await wave();

  const peaks = [];
  for (let number = 1; number <= WAVES; number++) {
    progress(`wave ${number} of ${WAVES}`);
    await probeDuring(sleep(CHECK_MS), probes, ({ alone }, ms) => alone.push(ms));
    held.most = 0;
    const record = (/** @type {Probe} */ probe, /** @type {number} */ ms, /** @type {boolean} */ allWere) => {
      probe.worst = Math.max(probe.worst, ms);
      if (allWere) probe.meanwhile.push(ms);
    };
    await probeDuring(wave(), probes, record, () => held.now === WAITING);
    peaks.push(held.most);
    // The wave is indexed before the next quiet second.
    await sleep(CHECK_MS);
  }

  report("held by the check at once, in each wave", peaks.join(", "));
  for (const { name, alone, meanwhile, worst } of probes) {
    const rush = `worst ${worst.toFixed(0)} ms as they arrive or are stored`;
    report(name, `alone ${spread(alone)}; while all wait ${spread(meanwhile)}; ${rush}`);
  }
  if (Math.min(...peaks) < WAITING) throw new Error(`the check did not hold ${WAITING} at once`);
  for (const { name, alone, meanwhile } of probes) {
    // A call that stood behind the wave began before all of it was waiting, and leaves no sample.
    if (meanwhile.length < WAVES) throw new Error(`${name} hardly ran while the messages waited`);
    if (percentile(meanwhile, 50) > percentile(alone, 50) * MAX_RATIO + NOISE_MS) throw new Error(`${name} slowed`);
  }
}

/**
 * @param {Bench["server"]} server
 * @returns {Promise<Probe[]>}
 */
async function createProbes(server) {
  const [backend, bystander, waiter] = [server.backend(), server.user("bystander"), server.user("sender-0")];
  await openDirect(server, "bystander");
  const group = await createGroup(backend, ["bystander"]);
  return Object.entries({
    "a bystander's reads": () => bystander.graphql(LIST),
    "a waiting sender's reads": () => waiter.graphql(LIST),
    "the backend's sends": () => send(backend, group, "Your order has shipped."),
  }).map(([name, call]) => ({ name, call, alone: [], meanwhile: [], worst: 0 }));
}

/**
 * Makes the probes' calls in turn until `work` is over. `record` is also told what `observe` said as each began.
 * @param {Promise<unknown>} work
 * @param {Probe[]} probes
 * @param {(probe: Probe, ms: number, observed: boolean) => void} record
 */
async function probeDuring(work, probes, record, observe = () => false) {
  const over = new AbortController();
  const probeAll = async () => {
    while (!over.signal.aborted) {
      for (const probe of probes) {
        const observed = observe();
        record(probe, (await timed(probe.call)).seconds * 1000, observed);
        await sleep(PAUSE_MS);
      }
    }
  };
  await Promise.all([work.finally(() => over.abort()), probeAll()]);
}

/** @param {number[]} times */
function spread(times) {
  return `median ${percentile(times, 50).toFixed(1)} ms, p90 ${percentile(times, 90).toFixed(1)} ms of ${times.length}`;
}

export default { "check-many-users": waitingFrom(WAITING), "check-few-users": waitingFrom(5) };
