// The token of one sign-in: it is renewed when the server refuses it, and is never anyone else's.

import { asFailure, ownFailure, signedOut } from "./failure.js";
import { backoff, sleep } from "./timing.js";

/** @import { Options } from "./types.js" */
/**
 * Why a sign-in ended. After `lapsed` and `replaced` its user may be back.
 * @typedef {"signed-out" | "deactivated" | "lapsed" | "replaced"} Ending
 */

const JWT = /^[\w-]+\.[\w-]+\.[\w-]+$/;
const ANSWER_WITHIN_MS = 20_000;
/** A revocation also refuses the tokens that are made in the rest of its second. */
const REVOKED_FOR_MS = 1_000;
/** Nothing else tells a deactivation from an expiry. If these words changed, drafts would be kept rather than lost. */
const DEACTIVATED = "This account is not active.";

export class Credential {
  ended = false;
  /** @type {string | null} */
  userId = null;
  /** @type {Promise<string> | undefined} */
  #held;
  #fetching = false;
  #verified = "";
  #failures = 0;
  #options;
  #identify;
  #onEnd;

  /**
   * @param {Options} options
   * @param {(authorization: string) => Promise<string>} identify Asks the server whose it is.
   * @param {(ending: Ending) => void} onEnd
   */
  constructor(options, identify, onEnd) {
    this.#options = options;
    this.#identify = identify;
    this.#onEnd = onEnd;
  }

  /** The next request asks for a token again, unless one is on its way: asking twice over would undo the backoff. */
  forget() {
    if (!this.#fetching) this.#held = undefined;
  }

  /**
   * Runs `call`, and once more with a fresh token if it is refused. A function then has one more chance, after a pause.
   * The last refusal ends the sign-in.
   * @template T
   * @param {(authorization: string) => Promise<T>} call
   * @returns {Promise<T>}
   */
  async authorized(call) {
    let refusal = "";
    for (let attempt = 0; attempt < 3 && !this.ended; attempt++) {
      if (attempt === 2) {
        if (typeof this.#options.token !== "function" || refusal === DEACTIVATED) break;
        await sleep(REVOKED_FOR_MS);
        if (this.ended) break;
      }
      this.#held ??= this.#fetch();
      const held = this.#held;
      const forget = () => this.#held === held && this.forget();
      held.catch(forget);
      try {
        const authorization = await held;
        if (this.ended) break;
        const result = await call(authorization);
        if (!this.ended) return result;
      } catch (thrown) {
        const { code, message } = asFailure(thrown);
        if (code !== "UNAUTHENTICATED") throw asFailure(thrown);
        [refusal, this.#verified] = [message, ""];
        forget();
      }
    }
    throw this.#end(refusal === DEACTIVATED ? "deactivated" : "lapsed");
  }

  async #fetch() {
    this.#fetching = true;
    try {
      return await this.#fresh();
    } finally {
      this.#fetching = false;
    }
  }

  async #fresh() {
    const token = await this.#ask();
    if (!token) throw this.#end(token === null ? "signed-out" : "lapsed");
    const authorization = `Bearer ${token}`;
    if (authorization === this.#verified || this.ended) return authorization;
    // The host's own sign-in may have changed hands, and nothing may be read or written as the next person.
    const userId = await this.#identify(authorization);
    this.userId ??= userId;
    if (userId !== this.userId) throw this.#end("replaced");
    this.#verified = authorization;
    return authorization;
  }

  /** A host that cannot be reached, or that answers with an error page, has not signed anyone out. */
  async #ask() {
    const { token: source, keep } = this.#options;
    if (typeof source !== "function") return source;
    if (keep && this.#failures > 0) await sleep(backoff(this.#failures - 1));
    try {
      const silence = () => sleep(ANSWER_WITHIN_MS).then(() => "no answer");
      const token = await (keep ? Promise.race([source(), silence()]) : source());
      // An error page may be empty, but so is what some hosts give for a visitor who never signed in.
      const meantAsToken = token || (token !== null && this.userId);
      if (keep && meantAsToken && !JWT.test(String(token).trim())) throw new TypeError("That is no token.");
      this.#failures = 0;
      return token;
    } catch {
      this.#failures++;
      throw ownFailure("UNAVAILABLE", "NO_TOKEN");
    }
  }

  /** @param {Ending} ending */
  #end(ending) {
    if (!this.ended) this.#onEnd(ending);
    return signedOut();
  }
}
