// The servers under test, and the faults that can be done to them. SQLite has one node, and PostgreSQL two.

import { exec } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { mutation } from "../../benches/harness/client.mjs";
import { Server } from "../../benches/harness/server.mjs";

const GIVE_UP_MS = 90_000;

/** Stands between one node and its database. */
class Relay {
  isCut = false;
  #sockets = new Set();

  /** Returns the URL that leads through it. */
  async open(databaseUrl) {
    const url = new URL(databaseUrl);
    const [port, host] = [Number(url.port || 5432), url.hostname];
    const listener = createServer({ noDelay: true }, (near) => {
      if (this.isCut) return near.destroy();
      const far = connect({ port, host, noDelay: true });
      for (const [one, other] of [
        [near, far],
        [far, near],
      ]) {
        this.#sockets.add(one);
        one
          .on("error", () => {})
          .on("close", () => this.#sockets.delete(one) && other.destroy())
          .pipe(other);
      }
    });
    await once(listener.listen(0, "127.0.0.1").unref(), "listening");
    return Object.assign(url, { host: `127.0.0.1:${listener.address().port}` }).href;
  }

  async cut(ms) {
    this.isCut = true;
    for (const socket of this.#sockets) socket.destroy();
    await sleep(ms);
    this.isCut = false;
  }
}

export class Cluster {
  nodes = [new Server()];
  /** Each takes a node's number and a strength from 0 to 1. */
  faults = {
    kill: async (n, strength) => {
      await this.nodes[n].kill();
      await sleep(strength * 500);
      // It does not start until it has its database.
      await this.nodes[n].launch();
    },
    // Some last longer than a node may keep the write lock.
    freeze: async (n, strength) => {
      process.kill(this.nodes[n].pid, "SIGSTOP");
      await sleep(strength ** 2 * 8000);
      process.kill(this.nodes[n].pid, "SIGCONT");
    },
  };

  async start() {
    const [first] = this.nodes;
    first.prepare();
    const settings = { ...first.settings, RUST_LOG: process.env.RUST_LOG ?? "error" };
    first.settings = settings;
    if (settings.DENGON_DATABASE_URL) {
      this.nodes.push(new Server());
      const relays = this.nodes.map(() => new Relay());
      for (const [n, node] of this.nodes.entries()) {
        node.settings = { ...settings, DENGON_DATABASE_URL: await relays[n].open(settings.DENGON_DATABASE_URL) };
      }
      this.faults.cut = (n, strength) => relays[n].cut(strength * 2000);
      const restart = process.env.DENGON_TEST_POSTGRES_RESTART;
      if (restart) this.faults["restart PostgreSQL"] = () => promisify(exec)(restart);
    }
    await Promise.all(this.nodes.map((node) => node.launch()));
  }

  async stop() {
    for (const node of this.nodes.toReversed()) await node.stop();
  }

  #turn = 0;

  /** A user's client, or the backend's, on each node in turn. */
  client(user) {
    const node = this.nodes[this.#turn++ % this.nodes.length];
    return user ? node.user(user) : node.backend();
  }

  retries = 0;

  /** Repeats a request for as long as its outcome is unknown. Any other refusal is thrown, with its `code`. */
  async call(user, query, variables) {
    for (const deadline = Date.now() + GIVE_UP_MS; ; this.retries++) {
      try {
        return Object.values(await this.client(user).graphql(query, variables))[0];
      } catch (error) {
        const code = error.message.match(/"code":"(\w+)"/)?.[1];
        if ((code && code !== "UNAVAILABLE") || Date.now() > deadline) throw Object.assign(error, { code });
        await sleep(50);
      }
    }
  }

  mutate(user, name, input, selection) {
    return this.call(user, mutation(name, selection), { input });
  }
}
