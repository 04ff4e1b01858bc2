// One history's file and the database that it is imported into. Each step is taken once, by the first case that needs it.

import { createReadStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { runCommand } from "../../harness/command.mjs";
import { timed } from "../../harness/measure.mjs";
import { DATABASE, Server } from "../../harness/server.mjs";
import { selectNumbers, watchUntilNone } from "../../harness/sql.mjs";
import { History } from "./history.mjs";

/** @import { Usage } from "../../harness/command.mjs" */
/** @import { Bench } from "../../run.mjs" */

export class Estate {
  /** It is not running, except while a case needs it. */
  server = new Server();
  #bench;
  #folder = mkdtempSync(join(tmpdir(), "dengon-bench-"));

  /**
   * @param {Bench} bench
   * @param {number} messages
   */
  constructor(bench, messages) {
    this.#bench = bench;
    this.history = new History(messages);
  }

  file = onlyOnce(async () => {
    this.#say("writing");
    const path = join(this.#folder, "dengon.jsonl");
    await this.history.write(path);
    return path;
  });

  imported = onlyOnce(async () => {
    const file = await this.file();
    this.#say("importing");
    this.server.prepare();
    const usage = await runCommand(this.server, ["import", file], this.#bench.signal);
    this.#expectAllIn(this.server);
    return usage;
  });

  exported = onlyOnce(async () => {
    await this.imported();
    this.#say("exporting");
    const folder = join(this.#folder, "export");
    const usage = await runCommand(this.server, ["export", folder], this.#bench.signal);
    let messages = 0;
    for await (const line of createInterface(createReadStream(join(folder, "dengon.jsonl")))) {
      if (line.includes('"type":"message"')) messages++;
    }
    rmSync(folder, { recursive: true });
    this.#expectAll(messages);
    return usage;
  });

  /** By direction. From PostgreSQL it goes into SQLite, and from there back. */
  copied = onlyOnce(async () => {
    await this.imported();
    const [sqlite, postgres] = [new Server(), new Server()];
    try {
      sqlite.prepare({ sqlite: true });
      const copies = new Map([[`${DATABASE} to SQLite`, await this.#copy(this.server, sqlite)]]);
      if (DATABASE === "PostgreSQL") {
        postgres.prepare();
        copies.set("SQLite to PostgreSQL", await this.#copy(sqlite, postgres));
      }
      return copies;
    } finally {
      await sqlite.stop();
      await postgres.stop();
    }
  });

  /** The seconds from a server's start until search has every message. */
  indexed = onlyOnce(async () => {
    await this.imported();
    this.#say("indexing");
    const { seconds } = await timed(async () => {
      await this.server.launch();
      await watchUntilNone(this.server, "SELECT 1 FROM dengon_unindexed", this.#bench.signal);
    }).finally(() => this.server.kill());
    return seconds;
  });

  async clear() {
    await this.server.stop();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /**
   * @param {Server} from
   * @param {Server} to
   * @returns {Promise<Usage>}
   */
  async #copy(from, to) {
    this.#say("copying");
    const url = to.settings.DENGON_DATABASE_URL ?? `sqlite://${to.settings.DENGON_DATA_DIR}/dengon.db`;
    const usage = await runCommand(from, ["copy", "--to-database", url], this.#bench.signal);
    this.#expectAllIn(to);
    return usage;
  }

  /** @param {Server} server */
  #expectAllIn(server) {
    this.#expectAll(selectNumbers(server, "SELECT count(*) FROM message")[0]);
  }

  /** @param {number | undefined} messages */
  #expectAll(messages) {
    if (messages !== this.history.messages) throw new Error(`${messages} of ${this.history.messages} messages arrived`);
  }

  /** @param {string} doing */
  #say(doing) {
    this.#bench.progress(`${doing} ${this.history.messages} messages in ${this.history.conversations} conversations`);
  }
}

/**
 * @template T
 * @param {() => Promise<T>} step
 */
function onlyOnce(step) {
  /** @type {Promise<T> | undefined} */
  let result;
  return () => {
    result ??= step();
    return result;
  };
}
