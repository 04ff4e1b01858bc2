// What a request is rejected with.

/** @import { Failure } from "./types.js" */
/** @typedef {{ message?: string, extensions?: Partial<Pick<Failure, "code" | "reason" | "id" | "retryAfterMs" | "notice" | "field">> }} Refusal */

/**
 * @param {Refusal} [error] Omitted when no answer came.
 * @returns {Failure}
 */
export function failure(error) {
  const { code = "UNAVAILABLE", reason, id, retryAfterMs, notice, field } = error?.extensions ?? {};
  const message = error?.message ?? "The server cannot be reached.";
  return Object.assign(new Error(message), { code, reason, id, retryAfterMs, notice, field });
}

/**
 * One that the client has found by itself.
 * @param {string} code
 * @param {string} reason
 */
export const ownFailure = (code, reason) =>
  failure({
    message: code === "UNAVAILABLE" ? undefined : "It cannot be sent as it is.",
    extensions: { code, reason },
  });

/** @param {unknown} thrown */
export function asFailure(thrown) {
  const coded = thrown instanceof Error && "code" in thrown && typeof thrown.code === "string";
  return coded ? /** @type {Failure} */ (thrown) : failure();
}

/** Whether the same request may succeed later, with nothing changed. */
export const isPassing = (/** @type {Failure} */ { code }) =>
  ["UNAVAILABLE", "INTERNAL", "RATE_LIMITED"].includes(code);

export const signedOut = () => failure({ message: "The sign-in has ended.", extensions: { code: "UNAUTHENTICATED" } });
