// Requests over HTTP.

import { Credential } from "./credential.js";
import { failure, ownFailure } from "./failure.js";
import { VIEWER } from "./operations.js";

/** @import { Ending } from "./credential.js" */
/** @import { Operation } from "./graphql.js" */
/** @import { Client, Options, Upload } from "./types.js" */

const TIMEOUT_MS = 20_000;

export class Transport {
  /** @type {WeakMap<File, Promise<Upload>>} */
  uploads = new WeakMap();

  /**
   * @param {Options} options
   * @param {(ending: Ending) => void} onEnd
   */
  constructor(options, onEnd) {
    this.base = new URL(String(options.url).replace(/\/*$/, "/"), globalThis.location?.href);
    this.graphql = new URL("graphql", this.base);
    const identify = async (/** @type {string} */ authorization) =>
      (await this.#ask(authorization, VIEWER, {})).viewer.id;
    this.credential = new Credential(options, identify, onEnd);
  }

  /**
   * @param {object} body
   * @param {{ authorization: string, accept: string }} headers
   * @param {AbortSignal} signal
   */
  post(body, headers, signal) {
    const all = { ...headers, "content-type": "application/json" };
    return fetch(this.graphql, {
      method: "POST",
      credentials: "omit",
      headers: all,
      body: JSON.stringify(body),
      signal,
    });
  }

  /**
   * @template Result, Variables
   * @param {string} authorization
   * @param {Operation<Result, Variables>} query
   * @param {NoInfer<Variables>} variables
   * @returns {Promise<Result>}
   */
  async #ask(authorization, query, variables) {
    const headers = { authorization, accept: "application/json" };
    const response = await this.post({ query, variables }, headers, AbortSignal.timeout(TIMEOUT_MS));
    const { data, errors } = await response.json();
    if (errors || !data) throw failure(errors?.[0]);
    return data;
  }

  /**
   * @template Result, Variables
   * @param {Operation<Result, Variables>} query
   * @param {NoInfer<Variables>} variables
   */
  request(query, variables) {
    return this.credential.authorized((authorization) => this.#ask(authorization, query, variables));
  }

  /** @param {string} url */
  download(url) {
    // Only its path counts, so that the token goes to this server alone.
    const own = new URL(url.slice(url.lastIndexOf("/attachments/") + 1), this.base);
    return this.credential.authorized(async (authorization) => {
      if (own.origin !== this.base.origin)
        throw failure({ message: "That is no attachment.", extensions: { code: "NOT_FOUND" } });
      const response = await fetch(own, { credentials: "omit", cache: "no-store", headers: { authorization } });
      if (!response.ok) throw failure((await response.json()).errors?.[0]);
      return response.blob();
    });
  }

  /**
   * A file that is under way, or waiting to be sent, is not uploaded again.
   * @type {Client["upload"]}
   */
  upload(file, options) {
    const upload =
      this.uploads.get(file) ??
      this.credential.authorized((authorization) => this.transfer(authorization, file, options));
    this.uploads.set(file, upload);
    upload.catch(() => this.uploads.delete(file));
    return upload;
  }

  /**
   * `fetch` cannot report an upload's progress.
   * @param {string} authorization
   * @param {File} file
   * @param {Parameters<Client["upload"]>[1]} [options]
   * @returns {Promise<Upload>}
   */
  transfer(authorization, file, { onProgress, signal } = {}) {
    const form = new FormData();
    form.append("file", file);
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const request = new XMLHttpRequest();
      request.open("POST", new URL("attachments", this.base));
      request.setRequestHeader("authorization", authorization);
      request.responseType = "json";
      request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
      request.onloadend = () => {
        const refusal = request.response?.errors?.[0];
        if (request.status === 201) resolve(request.response);
        // A proxy with a lower limit answers in its own words.
        else if (request.status === 413 && !refusal) reject(ownFailure("BAD_USER_INPUT", "FILE_TOO_LARGE"));
        else reject(failure(refusal));
      };
      signal?.addEventListener("abort", () => request.abort());
      request.send(form);
    });
  }
}
