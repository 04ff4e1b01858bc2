// Measuring one phase: a warm-up, then rounds in which every client calls without pause.

import {
  cpuSeconds,
  MIB,
  machineCpuSeconds,
  memory,
  percentile,
  processTree,
  rate,
  sum,
  treeCpuSeconds,
} from "../../harness/measure.mjs";
import { scaled } from "../../harness/scale.mjs";

/** @typedef {{ clients: number, call: () => Promise<unknown> }} Load A call may give the time at which it counts as done. */
/** @typedef {Awaited<ReturnType<typeof measureRounds>>} Figures Those of the median round by rate, and all the `rounds`. */

/** A shorter round would be lost in the clock ticks by which CPU time is counted. */
const MIN_ROUND_MS = 200;
export const TIMING = { warmUpMs: scaled(5000), rounds: 3, roundMs: Math.max(MIN_ROUND_MS, scaled(8000)) };

/**
 * @param {Load} load
 * @param {number} serverPid
 * @param {number} databasePid
 */
export async function measureRounds(load, serverPid, databasePid) {
  await drive(load, TIMING.warmUpMs);
  const rounds = [];
  while (rounds.length < TIMING.rounds) rounds.push(await measureRound(load, serverPid, databasePid));
  const median = rounds.toSorted((a, b) => a.perSecond - b.perSecond)[TIMING.rounds >> 1];
  if (!median) throw new Error("there were no rounds");
  return { ...median, memoryMiB: sum(processTree(serverPid).map((pid) => memory(pid, "VmRSS"))) / MIB, rounds };
}

/**
 * @param {Load} load
 * @param {number} serverPid
 * @param {number} databasePid
 */
async function measureRound(load, serverPid, databasePid) {
  const look = () => ({
    server: treeCpuSeconds(serverPid),
    database: treeCpuSeconds(databasePid),
    load: cpuSeconds(process.pid),
    machine: machineCpuSeconds(),
    clock: performance.now() / 1000,
  });
  const before = look();
  const { perSecond, times } = await drive(load, TIMING.roundMs);
  const after = look();
  const used = (/** @type {keyof typeof before} */ what) => after[what] - before[what];
  const msPerCall = (/** @type {number} */ seconds) => (seconds * 1000) / times.length;
  return {
    perSecond,
    p50Ms: percentile(times, 50),
    p99Ms: percentile(times, 99),
    cpuMs: msPerCall(used("server") + used("database")),
    databaseCpuMs: msPerCall(used("database")),
    loadCpuMs: msPerCall(used("load")),
    // Much above 0.1, something else was running and the round is not to be trusted.
    otherCores: Math.max(0, used("machine") - used("server") - used("database") - used("load")) / used("clock"),
  };
}

/**
 * @param {Load} load
 * @param {number} ms
 */
async function drive({ clients, call }, ms) {
  /** @type {number[]} */
  const times = [];
  const { perSecond, unavailable } = await rate(Array(clients).fill(null), ms, async () => {
    const start = performance.now();
    const doneAt = await call();
    times.push((typeof doneAt === "number" ? doneAt : performance.now()) - start);
  });
  if (unavailable > 0) throw new Error(`${unavailable} calls were answered UNAVAILABLE`);
  return { perSecond, times };
}

/** @param {Figures} figures */
export function describe({ rounds, p50Ms, p99Ms, cpuMs, databaseCpuMs, loadCpuMs, memoryMiB, otherCores }) {
  return [
    `${rounds.map(({ perSecond }) => perSecond.toFixed(0)).join(" / ")} a second`,
    `p50 ${p50Ms.toFixed(2)} ms, p99 ${p99Ms.toFixed(1)} ms`,
    `CPU ${cpuMs.toFixed(3)} ms, of which PostgreSQL ${databaseCpuMs.toFixed(3)}`,
    `${memoryMiB.toFixed(0)} MiB`,
    `load generator ${loadCpuMs.toFixed(3)} ms, other work ${otherCores.toFixed(2)} cores`,
  ].join("; ");
}
