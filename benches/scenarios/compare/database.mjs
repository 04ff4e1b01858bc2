// The PostgreSQL server that the sides use in turn, each with a new database.

import { readFileSync } from "node:fs";
import { psql } from "../../harness/sql.mjs";

const { DENGON_TEST_POSTGRES = "" } = process.env;

/** Throws unless it has the settings of postgresql.conf, without which the figures would mean something else. */
export function inspectDatabase() {
  if (!DENGON_TEST_POSTGRES) throw new Error("it needs PostgreSQL: use `npm run compare`");
  const ask = (/** @type {string} */ sql) => psql(DENGON_TEST_POSTGRES, sql).trim();
  const settings = readFileSync(new URL("postgresql.conf", import.meta.url), "utf8");
  for (const [line, name, value] of settings.matchAll(/^(\w+) = (.+)$/gm)) {
    if (ask(`SHOW ${name}`) !== value) throw new Error(`it needs PostgreSQL with ${line}: use \`npm run compare\``);
  }
  return {
    version: ask("SHOW server_version"),
    pid: Number.parseInt(ask("SELECT pg_read_file('postmaster.pid')"), 10),
  };
}

/** So that no side pays for writing out what the one before it left. */
export function checkpoint() {
  psql(DENGON_TEST_POSTGRES, "CHECKPOINT");
}
