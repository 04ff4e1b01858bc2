// The passing of time, for what must change with it though nothing has happened.

/** For `followPart`. */
export const eachSecond = {
  /** @param {() => void} listener */
  subscribe(listener) {
    const timer = setInterval(listener, 1000);
    return () => clearInterval(timer);
  },
};

export const hasPassed = (/** @type {string} */ instant) => Date.parse(instant) <= Date.now();
