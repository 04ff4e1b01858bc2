// Sharing things out among a browser's tabs. A page that is served over plain http has no locks.

import { stored } from "./storage.js";
import { sleep } from "./timing.js";

/** Longer than a request may take. */
const LEASE_MS = 25_000;
const ASK_AGAIN_MS = 300;

/**
 * The nearest thing to a lock. Two tabs that ask in the same instant can both get it.
 * @template T
 * @param {string} name
 * @param {() => Promise<T>} work
 */
async function leased(name, work) {
  const key = `dengon.lease ${name}`;
  const remaining = () => Number(stored((storage) => storage.getItem(key)) ?? 0) - Date.now();
  while (remaining() > 0 && remaining() <= LEASE_MS) await sleep(ASK_AGAIN_MS);
  stored((storage) => storage.setItem(key, String(Date.now() + LEASE_MS)));
  const release = () => stored((storage) => storage.removeItem(key));
  addEventListener("pagehide", release);
  // Not at once, as with a lock.
  const result = await Promise.resolve().then(work);
  removeEventListener("pagehide", release);
  release();
  return result;
}

/**
 * Runs `work` while nothing else does under that name, in any tab.
 * @template T
 * @param {string} name
 * @param {() => Promise<T>} work It must not reject.
 * @returns {Promise<T>}
 */
export function exclusively(name, work) {
  // Locks are also refused where the user has blocked the site's storage.
  return navigator.locks?.request(name, work).catch(() => leased(name, work)) ?? leased(name, work);
}

/**
 * Runs `work` if fewer than `slots` tabs are doing so. Null where that cannot be known.
 * @param {string} name
 * @param {number} slots
 * @param {() => Promise<void>} work It must not reject.
 * @returns {Promise<boolean | null>} Whether it ran.
 */
export async function inSlot(name, slots, work) {
  const run = async (/** @type {Lock | null} */ lock) => lock !== null && work().then(() => true);
  for (let slot = 0; slot < slots; slot++) {
    const ran = await navigator.locks?.request(`${name} ${slot}`, { ifAvailable: true }, run).catch(() => null);
    if (ran !== false) return ran ?? null;
  }
  return false;
}
