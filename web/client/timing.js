// Waiting, backing off, and folding many requests for the same work into one.

const LONGEST_BACKOFF_MS = 10_000;

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {number} failures */
export function backoff(failures, longestMs = LONGEST_BACKOFF_MS) {
  return Math.min(longestMs, 400 * 2 ** failures) * (0.5 + Math.random() / 2);
}

/**
 * Runs `work` at once, and once more after a pause if it was asked for again meanwhile.
 * @param {() => Promise<void>} work
 */
export function coalesced(work, pauseMs = 200) {
  let [running, wanted] = [false, false];
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
        await sleep(pauseMs);
      }
    } finally {
      running = false;
    }
  };
}
