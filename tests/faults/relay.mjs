// Stands between one node and its database, and can cut the line or lengthen it.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export class Relay {
  /** How long each of the database's answers is held back. */
  delayMs = 0;
  #isCut = false;
  #sockets = new Set();

  /** Returns the URL that leads through it. */
  async open(databaseUrl) {
    const url = new URL(databaseUrl);
    const [port, host] = [Number(url.port || 5432), url.hostname];
    const listener = createServer({ noDelay: true }, (near) => {
      if (this.#isCut) return near.destroy();
      this.#join(near, connect({ port, host, noDelay: true }));
    });
    await once(listener.listen(0, "127.0.0.1").unref(), "listening");
    return Object.assign(url, { host: `127.0.0.1:${listener.address().port}` }).href;
  }

  #join(near, far) {
    for (const socket of [near, far]) {
      this.#sockets.add(socket);
      socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket));
    }
    // Keeps the answers in order when the delay shrinks, and a close behind the last of them.
    let queue = Promise.resolve();
    far.on("data", (bytes) => {
      const due = this.delayMs > 0 && sleep(this.delayMs);
      queue = queue.then(() => due).then(() => near.write(bytes));
    });
    far.on("close", () => queue.then(() => near.destroy()));
    near.on("close", () => far.destroy()).pipe(far);
  }

  async cut(ms) {
    this.#isCut = true;
    for (const socket of this.#sockets) socket.destroy();
    await sleep(ms);
    this.#isCut = false;
  }
}
