// Uploads the shelf's files: once each, a few at a time, and never for ever.

import { asFailure, failure, ownFailure } from "./failure.js";
import { Store } from "./store.js";

/** @import { KeptFile } from "./kept-files.js" */
/** @import { Item, Shelf } from "./shelf.js" */
/** @import { Transport } from "./transport.js" */
/** @import { Failure } from "./types.js" */
/** @typedef {{ share: number, error: Failure | null }} Progress */

/** More would leave none of a browser's six connections for messages. */
const AT_ONCE = 2;
const STALLED_MS = 30_000;
/** After the last byte the server still has to store it, and says nothing meanwhile. */
const STORED_BYTES_PER_MS = 200;
/** The server sweeps an upload that has not been sent in a day. */
const GOOD_FOR_MS = 12 * 3600 * 1000;

const RECEIPT = "upload ";

/** @type {WeakMap<Shelf, Uploads>} They outlast a client, so that a new token does not start a long one again. */
const byShelf = new WeakMap();

/** @extends {Store<Record<string, Progress | undefined>>} */
export class Uploads extends Store {
  /** @type {Map<string, { done: Promise<string>, stop: AbortController }>} */
  #running = new Map();
  /** @type {Set<() => void>} */
  #waiting = new Set();
  #free = AT_ONCE;
  #shelf;

  /** @param {Shelf} shelf */
  static of(shelf) {
    const uploads = byShelf.get(shelf) ?? new Uploads(shelf);
    byShelf.set(shelf, uploads);
    return uploads;
  }

  /** @param {Shelf} shelf */
  constructor(shelf) {
    super({});
    this.#shelf = shelf;
    shelf.subscribe(() => {
      const named = shelf.named();
      for (const [id, { stop }] of this.#running) if (!named.has(id)) stop.abort();
      shelf.removeAll((_, key) => key.startsWith(RECEIPT) && !named.has(key.slice(RECEIPT.length)));
    });
  }

  /**
   * The id of its upload, if that is done.
   * @param {KeptFile} file
   */
  idOf(file) {
    const { uploadId, savedAt = 0 } = /** @type {Item & { uploadId?: string }} */ (
      this.#shelf.get(RECEIPT + file.id) ?? {}
    );
    return Date.now() - savedAt < GOOD_FOR_MS ? uploadId : undefined;
  }

  /**
   * Resolves to the id of its upload. It stops when the file leaves the shelf.
   * @param {KeptFile} file
   * @param {Transport} transport
   */
  async upload(file, transport) {
    const known = this.idOf(file) ?? this.#running.get(file.id)?.done;
    if (known) return known;
    const stop = new AbortController();
    const done = this.#inTurn(stop.signal, () => this.#transfer(file, transport, stop));
    this.#running.set(file.id, { done, stop });
    this.set({ [file.id]: { share: 0, error: null } });
    try {
      const uploadId = await done;
      this.#shelf.put(RECEIPT + file.id, /** @type {Item} */ ({ uploadId }));
      return uploadId;
    } catch (thrown) {
      this.set({ [file.id]: transport.credential.ended ? undefined : { share: 0, error: asFailure(thrown) } });
      throw thrown;
    } finally {
      this.#running.delete(file.id);
    }
  }

  /**
   * One that is stopped leaves the line at once, since its conversation's later messages wait for it.
   * @param {AbortSignal} stopped
   * @param {() => Promise<string>} work
   */
  async #inTurn(stopped, work) {
    if (--this.#free < 0) {
      await new Promise((resolve, reject) => {
        const begin = () => resolve(null);
        this.#waiting.add(begin);
        stopped.addEventListener("abort", () => {
          if (!this.#waiting.delete(begin)) return;
          this.#free++;
          reject(failure());
        });
      });
    }
    return work().finally(() => {
      this.#free++;
      const [begin] = this.#waiting;
      if (begin && this.#waiting.delete(begin)) begin();
    });
  }

  /**
   * @param {KeptFile} kept
   * @param {Transport} transport
   * @param {AbortController} stop
   */
  async #transfer(kept, transport, stop) {
    const file = await this.#shelf.files.get(kept);
    if (!file) throw ownFailure("BAD_USER_INPUT", "FILE_LOST");
    const stalled = ownFailure("UNAVAILABLE", "UPLOAD_STALLED");
    const watchdog = (/** @type {number} */ ms) => setTimeout(() => stop.abort(stalled), ms);
    let timer = watchdog(STALLED_MS);
    const onProgress = (/** @type {number} */ share) => {
      clearTimeout(timer);
      timer = watchdog(STALLED_MS + (share < 1 ? 0 : file.size / STORED_BYTES_PER_MS));
      this.set({ [kept.id]: { share, error: null } });
    };
    let uploadId = "";
    try {
      await transport.credential.authorized(async (authorization) => {
        uploadId = (await transport.transfer(authorization, file, { onProgress, signal: stop.signal })).id;
      });
      return uploadId;
    } catch (thrown) {
      if (uploadId) return uploadId;
      // That its sign-in has ended is no refusal to the next one, which may be waiting for it.
      throw stop.signal.reason === stalled ? stalled : transport.credential.ended ? failure() : thrown;
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * It will be uploaded anew, since the server may no longer have it.
   * @param {KeptFile} file
   */
  distrust(file) {
    this.#shelf.remove(RECEIPT + file.id);
  }
}
