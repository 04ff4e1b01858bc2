// Makes a custom element from a function that sets it up and returns how to draw it.

import { h, render } from "./dom.js";

/** @import { Operation, Root } from "../client/graphql.js" */
/** @import { Watched, WatchOptions } from "../client/watch.js" */
/** @import { Child } from "./dom.js" */
/** @import { Session } from "./session.js" */
/** @typedef {{ subscribe(listener: () => void): () => void }} Followed */

/** What a component can do with its own element. It lasts while that is in the page. */
export class Self {
  #ending = new AbortController();
  #queued = false;
  /** @type {Set<() => void>} What closes each of `live`'s watches. */
  #watches = new Set();
  /** @type {Set<() => void>} */
  #unused = new Set();
  signal = this.#ending.signal;
  /** @type {() => Child} */
  view = () => null;
  /** Wraps each drawing, for a component that measures before and after. */
  around = (/** @type {() => void} */ draw) => draw();

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  draw() {
    this.#queued = false;
    if (this.signal.aborted) return;
    this.#unused = new Set(this.#watches);
    this.around(() => render(this.element, this.view()));
    for (const close of this.#unused) close();
  }

  update = () => {
    if (!this.#queued) queueMicrotask(() => this.draw());
    this.#queued = true;
  };

  /** @param {() => void} cleanUp */
  onEnd(cleanUp) {
    this.signal.addEventListener("abort", cleanUp);
  }

  end() {
    this.#ending.abort();
  }

  /**
   * State of its own: setting a field draws it again.
   * @template {object} T
   * @param {T} fields
   * @returns {T}
   */
  state(fields) {
    return new Proxy(fields, {
      set: (target, name, value) => {
        this.update();
        return Reflect.set(target, name, value);
      },
    });
  }

  /**
   * Draws again whenever the store changes.
   * @param {Followed} store
   */
  follow(store) {
    this.onEnd(store.subscribe(this.update));
  }

  /**
   * Draws again only when a change of the store changes `part`.
   * @param {Followed} store
   * @param {() => string} part
   */
  followPart(store, part) {
    let seen = part();
    this.onEnd(
      store.subscribe(() => {
        const now = part();
        if (now !== seen) this.update();
        seen = now;
      }),
    );
  }

  /**
   * Follows it, and closes it in the end.
   * @template {Followed & { close(): void }} S
   * @param {S} store
   */
  own(store) {
    this.follow(store);
    this.onEnd(() => store.close());
    return store;
  }

  /**
   * Returns a function to call while drawing. It watches the query with the variables that it was last given, until a
   * drawing does without it.
   * @template Result, Variables
   * @template [Value=Root<Result>]
   * @param {Session} client
   * @param {Operation<Result, Variables>} query
   * @param {WatchOptions<Result, Value>} [options]
   */
  live(client, query, options) {
    /** @type {{ key: string, watch: Watched<Value> } | undefined} */
    let current;
    const close = () => {
      current?.watch.close();
      current = undefined;
    };
    this.#watches.add(close);
    this.onEnd(close);
    return (/** @type {Variables} */ variables) => {
      const key = JSON.stringify(variables);
      this.#unused.delete(close);
      if (current?.key !== key) {
        close();
        current = { key, watch: client.watch(query, variables, options) };
        current.watch.subscribe(this.update);
      }
      return current.watch;
    };
  }

  /**
   * Shows a failure in the nearest frame. Resolves to whether it went well.
   * @param {Promise<unknown>} work
   */
  async attempt(work) {
    try {
      await work;
      return true;
    } catch (detail) {
      this.element.dispatchEvent(new CustomEvent("dengon-failure", { detail, bubbles: true }));
      return false;
    } finally {
      this.update();
    }
  }
}

/**
 * @template {object} P
 * @param {string} tag
 * @param {(props: P, self: Self) => () => Child} setUp `props` is kept current. Change the `key` to start afresh.
 * @returns {(props: P & { key?: string }) => import("./dom.js").Tree}
 */
export function component(tag, setUp) {
  class Component extends HTMLElement {
    #props = /** @type {P} */ ({});
    /** @type {Self | undefined} */
    #self;

    /** @param {P} props */
    set props(props) {
      for (const name of Object.keys(this.#props)) if (!(name in props)) Reflect.deleteProperty(this.#props, name);
      Object.assign(this.#props, props);
      this.#self?.draw();
    }

    connectedCallback() {
      this.#self = new Self(this);
      this.#self.view = setUp(this.#props, this.#self);
      this.#self.draw();
    }

    disconnectedCallback() {
      this.#self?.end();
    }
  }
  customElements.define(tag, Component);
  return (props) => h(tag, { key: props.key, props });
}
