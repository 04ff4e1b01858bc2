// The speed and memory of each command, how their times grow, and how long search takes to follow an import.

import { MIB } from "../../harness/measure.mjs";

/** @import { Usage } from "../../harness/command.mjs" */
/** @import { Case } from "../custody.mjs" */
/** @import { Estate } from "./estate.mjs" */
/** @typedef {(estate: Estate) => Promise<Map<string, Usage>>} Runs */

const MIN_IMPORTED_PER_SECOND = 10_000;
const MIN_MOVED_PER_SECOND = 20_000;
export const MAX_MIB = 200;
const MAX_GROWTH = 12;

/** @type {Runs} */
const imports = async (estate) => new Map([["import", await estate.imported()]]);
/** @type {Runs} */
const exports = async (estate) => new Map([["export", await estate.exported()]]);
/** @type {Runs} */
const copies = (estate) => estate.copied();

/**
 * @param {Runs} runs
 * @param {number} minPerSecond
 * @returns {Case}
 */
function speedOf(runs, minPerSecond) {
  return async ({ report }, { whole }) => {
    const misses = [];
    for (const [name, { seconds, peakBytes }] of await runs(whole)) {
      const [perSecond, mib] = [whole.history.messages / seconds, peakBytes / MIB];
      report(name, `${perSecond.toFixed(0)} messages a second, ${seconds.toFixed(1)} s, peak ${mib.toFixed(0)} MiB`);
      if (perSecond < minPerSecond) misses.push(`${name} did under ${minPerSecond} a second`);
      if (mib >= MAX_MIB) misses.push(`${name} took ${MAX_MIB} MiB or more`);
    }
    if (misses.length > 0) throw new Error(misses.join("; "));
  };
}

/** @type {Case} */
async function growth({ report }, { whole, tenth }) {
  const misses = [];
  for (const runs of [imports, exports, copies]) {
    const small = await runs(tenth);
    for (const [name, { seconds }] of await runs(whole)) {
      const before = Number(small.get(name)?.seconds);
      const times = seconds / before;
      report(name, `${times.toFixed(1)} times the time, from ${before.toFixed(1)} s to ${seconds.toFixed(1)} s`);
      if (times > MAX_GROWTH) misses.push(name);
    }
  }
  if (misses.length > 0) throw new Error(`over ${MAX_GROWTH} times the time: ${misses.join(", ")}`);
}

/** @type {Case} */
async function index({ report }, { whole }) {
  const seconds = await whole.indexed();
  report("all searchable", `after ${seconds.toFixed(1)} s, ${(whole.history.messages / seconds).toFixed(0)} a second`);
}

export default {
  import: speedOf(imports, MIN_IMPORTED_PER_SECOND),
  export: speedOf(exports, MIN_MOVED_PER_SECOND),
  copy: speedOf(copies, MIN_MOVED_PER_SECOND),
  growth,
  index,
};
