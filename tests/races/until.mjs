import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 30_000;

/** Waits for something that happens in the background. */
export async function until(what, hasHappened, { longestPauseMs = 100 } = {}) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 2; !(await hasHappened()); pause = Math.min(2 * pause, longestPauseMs)) {
    assert.ok(Date.now() < deadline, `waited in vain for ${what}`);
    await sleep(pause);
  }
}
