// The bytes of files that are waiting to be sent. They are in IndexedDB, and in memory where that cannot take them.

import { newId } from "./ids.js";

/** @typedef {{ id: string, name: string, type: string, size: number }} KeptFile */

const STORE = "files";
/** Until then, what names a file may not have reached the other tabs. */
const NEW_FOR_MS = 5_000;

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const answer = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

function open() {
  const request = indexedDB.open("dengon");
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  return answer(request);
}

/**
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} use
 * @returns {Promise<T | undefined>} Undefined where storage is blocked or full.
 */
async function inDatabase(use) {
  try {
    database ??= open();
    return await answer(use((await database).transaction(STORE, "readwrite").objectStore(STORE)));
  } catch {
    return undefined;
  }
}

export class KeptFiles {
  /** @type {Map<string, File>} */
  #held = new Map();

  /**
   * Something on the shelf must name it at once: it is removed when the last of those goes.
   * @param {File} file
   * @returns {KeptFile}
   */
  add(file) {
    const id = `${Date.now()} ${newId()}`;
    this.#held.set(id, file);
    inDatabase((store) => store.put(file, id));
    return { id, name: file.name, type: file.type, size: file.size };
  }

  /** @param {KeptFile} file */
  inMemory({ id }) {
    return this.#held.get(id);
  }

  /**
   * @param {KeptFile} file
   * @returns {Promise<File | undefined>}
   */
  async get({ id }) {
    return this.#held.get(id) ?? inDatabase((store) => store.get(id));
  }

  /** @param {{ id: string }} file */
  remove({ id }) {
    this.#held.delete(id);
    inDatabase((store) => store.delete(id));
  }

  removeHeld() {
    for (const id of this.#held.keys()) this.remove({ id });
  }

  /** @param {() => KeptFile[]} wanted */
  async sweep(wanted) {
    const ids = (await inDatabase((store) => store.getAllKeys()))?.map(String) ?? [];
    const kept = new Set(wanted().map(({ id }) => id));
    for (const id of ids) {
      if (!kept.has(id) && Date.now() - Number.parseInt(id, 10) > NEW_FOR_MS) inDatabase((store) => store.delete(id));
    }
  }
}
