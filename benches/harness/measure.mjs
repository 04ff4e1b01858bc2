// Time, memory and percentiles. A process's figures come from Linux's /proc.

import { readdirSync, readFileSync } from "node:fs";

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
  const fields = stat(pid);
  if (!fields) throw new Error(`process ${pid} has exited`);
  return sum(fields.slice(11, 13)) / TICKS_PER_SECOND;
}

/**
 * The same of a process and all its descendants, with those that have ended.
 * @param {number} root
 */
export function treeCpuSeconds(root) {
  return sum(processTree(root).flatMap((pid) => stat(pid)?.slice(11, 15) ?? [])) / TICKS_PER_SECOND;
}

/** The time for which the machine's cores have been busy, or taken away by its host. */
export function machineCpuSeconds() {
  const [user, nice, system, , , irq, softirq, steal] = readFileSync("/proc/stat", "utf8").split(/\s+/).slice(1);
  return sum([user, nice, system, irq, softirq, steal].map(Number)) / TICKS_PER_SECOND;
}

/**
 * A process and its descendants.
 * @param {number} root
 */
export function processTree(root) {
  const all = readdirSync("/proc").map(Number).filter(Boolean);
  const parents = new Map(all.map((pid) => [pid, stat(pid)?.[1]]));
  const tree = [root];
  for (const parent of tree) tree.push(...all.filter((pid) => parents.get(pid) === parent));
  return tree;
}

/**
 * The fields after the program's name, which may hold spaces, or none if the process has ended.
 * @param {number} pid
 */
function stat(pid) {
  try {
    const line = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = line.slice(line.lastIndexOf(")") + 2).split(" ");
    return fields.map(Number);
  } catch {
    return undefined;
  }
}

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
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
