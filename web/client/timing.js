// Waiting, backing off, and folding many requests for the same work into one.

const LONGEST_BACKOFF_MS = 10_000;
const LONGEST_EASING_MS = 5_000;

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {number} failures */
export function backoff(failures, longestMs = LONGEST_BACKOFF_MS) {
  return Math.min(longestMs, 400 * 2 ** failures) * (0.5 + Math.random() / 2);
}

/**
 * Runs `work` at once, and once more after a pause if it was asked for again meanwhile.
 * @param {() => Promise<void> | void} work
 * @param {number} [longestMs] The pause doubles up to this, for as long as the asking goes on.
 */
export function coalesced(work, pauseMs = 200, longestMs = pauseMs) {
  let [running, wanted] = [false, false];
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      for (let pause = pauseMs; wanted; pause = Math.min(longestMs, pause * 2)) {
        wanted = false;
        await work();
        await sleep(pause);
      }
    } finally {
      running = false;
    }
  };
}

/**
 * For much work that a flood of events would set off: an import sends many RESYNCs a second, for minutes.
 * @param {() => void} work
 */
export const easing = (work) => coalesced(work, 200, LONGEST_EASING_MS);
