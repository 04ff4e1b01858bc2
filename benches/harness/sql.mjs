// A look into a server's database, through the database's own command-line client.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

const PSQL = process.env.POSTGRES_BIN ? join(process.env.POSTGRES_BIN, "psql") : "psql";

/**
 * Runs the commands on one connection, and returns what they print, in English and without headings.
 * @param {string} url
 * @param {string[]} commands
 */
export function psql(url, ...commands) {
  const options = ["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--dbname", url];
  const env = { ...process.env, LC_ALL: "C" };
  return execFileSync(PSQL, [...options, ...commands.flatMap((sql) => ["--command", sql])], { env, encoding: "utf8" });
}

/**
 * The one row of a query for numbers.
 * @param {import("./server.mjs").Server} server
 * @param {string} sql
 */
export function selectNumbers({ settings: { DENGON_DATABASE_URL, DENGON_DATA_DIR = "" } }, sql) {
  const options = ["-readonly", "-list", "-noheader", "-cmd", ".timeout 5000"];
  const row = DENGON_DATABASE_URL
    ? psql(DENGON_DATABASE_URL, sql)
    : execFileSync("sqlite3", [...options, join(DENGON_DATA_DIR, "dengon.db"), sql], { encoding: "utf8" });
  return row.split("|").map(Number);
}
