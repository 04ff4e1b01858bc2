// One of dengon's commands, run to its end with a server's settings.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { memory, timed } from "./measure.mjs";
import { BINARY } from "./server.mjs";

/** @typedef {{ seconds: number, peakBytes: number }} Usage */

const LOOK_MS = 100;

/**
 * Rejects unless it succeeds. The peak is the kernel's high-water mark, as last seen before the exit.
 * @param {import("./server.mjs").Server} server
 * @param {string[]} args
 * @param {AbortSignal} signal
 * @returns {Promise<Usage>}
 */
export async function runCommand({ settings }, args, signal) {
  const child = spawn(BINARY, args, { env: settings, stdio: ["ignore", "ignore", "inherit"], signal });
  let peakBytes = 0;
  const looking = setInterval(() => {
    try {
      peakBytes = memory(Number(child.pid), "VmHWM");
    } catch {
      // It has just exited.
    }
  }, LOOK_MS);
  const { value, seconds } = await timed(() => once(child, "exit")).finally(() => clearInterval(looking));
  if (value[0] !== 0) throw new Error(`dengon ${args[0]} ended with ${value[0] ?? value[1]}`);
  return { seconds, peakBytes };
}
