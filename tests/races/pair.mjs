// Two nodes on one PostgreSQL database, for the length of a suite.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { Cluster } from "../faults/cluster.mjs";
import { Node } from "./node.mjs";
import { until } from "./until.mjs";

const { DENGON_TEST_POSTGRES, POSTGRES_BIN } = process.env;
assert.ok(DENGON_TEST_POSTGRES, "these need PostgreSQL: run `.ci/with-postgres npm run test:races`");

class Pair {
  cluster = new Cluster();

  async start(settings) {
    // Files go to a folder, where a test can see them go, and pushes to a receiver on loopback.
    await this.cluster.start({ DENGON_STORAGE_URL: undefined, DENGON_ALLOW_PRIVATE_PUSH: "true", ...settings });
    this.nodes = this.cluster.nodes.map((server, n) => new Node(server, this.cluster.relays[n]));
    [this.near, this.far] = this.nodes;
  }

  /** Runs `work` while the database's answers reach the far node late. */
  async delayed(ms, work) {
    this.far.relay.delayMs = ms;
    try {
      return await work();
    } finally {
      this.far.relay.delayMs = 0;
    }
  }

  /** Returns the one value that the statement selects. */
  async sql(statement) {
    const psql = POSTGRES_BIN ? join(POSTGRES_BIN, "psql") : "psql";
    const database = this.near.server.settings.DENGON_DATABASE_URL;
    const options = ["--no-psqlrc", "--tuples-only", "--no-align", "--dbname", database, "--command", statement];
    return (await promisify(execFile)(psql, options, { maxBuffer: 2 ** 28 })).stdout.trim();
  }
}

/** `define` gets the pair, which is running by the time its tests are. */
export function onTwoNodes(name, define, settings) {
  describe(name, () => {
    const pair = new Pair();
    before(() => pair.start(settings));
    after(() => pair.cluster.stop());
    define(pair);

    // A server could retry a deadlock and show the caller nothing but a second's wait.
    test("none of that deadlocked", async () => {
      // Only a connection that has ended is sure to have reported its statistics.
      for (const { server } of pair.nodes) await server.kill();
      const here = "WHERE datname = current_database()";
      const connections = `SELECT count(*) FROM pg_stat_activity ${here} AND backend_type = 'client backend'`;
      await until("the connections to end", async () => (await pair.sql(connections)) === "1");
      assert.equal(await pair.sql(`SELECT deadlocks FROM pg_stat_database ${here}`), "0");
    });
  });
}
