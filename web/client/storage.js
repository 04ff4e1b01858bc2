/**
 * Undefined where storage is blocked or full.
 * @template T
 * @param {(storage: Storage) => T} use
 * @param {"localStorage" | "sessionStorage"} [which]
 */
export function stored(use, which = "localStorage") {
  try {
    return use(globalThis[which]);
  } catch {
    return undefined;
  }
}
