// Time, memory and percentiles. A process's figures come from Linux's /proc.

import { readFileSync } from "node:fs";

export const MIB = 1024 * 1024;
/** USER_HZ, the unit of the times in /proc. */
const TICKS_PER_SECOND = 100;

/**
 * In bytes: what a process has resident now (`VmRSS`), or the most that it has had (`VmHWM`), which misses no spike.
 * @param {number} pid
 * @param {"VmRSS" | "VmHWM"} figure
 */
export function memory(pid, figure) {
  const kibibytes = readFileSync(`/proc/${pid}/status`, "utf8").match(`${figure}:\\s*(\\d+) kB`)?.[1];
  if (!kibibytes) throw new Error(`process ${pid} has exited`);
  return Number(kibibytes) * 1024;
}

/**
 * User and system time, of all threads.
 * @param {number} pid
 */
export function cpuSeconds(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  // Counted from the end of the program's name, which may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

/**
 * @template T
 * @param {() => Promise<T>} work
 */
export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { value, seconds: (performance.now() - start) / 1000 };
}

/**
 * By nearest rank, so it is always one of the samples.
 * @param {number[]} samples
 * @param {number} percent
 */
export function percentile(samples, percent) {
  const rank = Math.max(1, Math.ceil((samples.length * percent) / 100));
  return samples.toSorted((a, b) => a - b)[rank - 1] ?? Number.NaN;
}

/**
 * In milliseconds, for so many calls one after another.
 * @param {number} count
 * @param {() => Promise<unknown>} work
 */
export async function timeEach(count, work) {
  const times = [];
  while (times.length < count) times.push((await timed(work)).seconds * 1000);
  return times;
}

/**
 * Calls a second, by callers who each go on without pause for `ms`. Those answered UNAVAILABLE are counted apart.
 * @template Caller
 * @param {Caller[]} callers
 * @param {number} ms
 * @param {(caller: Caller) => Promise<unknown>} work
 */
export async function rate(callers, ms, work) {
  let [done, unavailable] = [0, 0];
  const end = performance.now() + ms;
  const run = async (/** @type {Caller} */ caller) => {
    while (performance.now() < end) {
      try {
        await work(caller);
        done++;
      } catch (error) {
        if (!String(error).includes('"UNAVAILABLE"')) throw error;
        unavailable++;
      }
    }
  };
  const { seconds } = await timed(() => Promise.all(callers.map(run)));
  return { perSecond: done / seconds, unavailable };
}
