// `npm run bench -- [NAME...]` runs the named files of `scenarios`, or all but `compare`, each on a new server.
// Of a scenario that has cases, `NAME:CASE,CASE` runs only those.

import { readdir } from "node:fs/promises";
import { availableParallelism, cpus } from "node:os";
import { basename } from "node:path";
import { BINARY, DATABASE, FILE_STORE, Server } from "./harness/server.mjs";

/**
 * What a scenario's default export is given. It throws to fail.
 * @typedef {object} Bench
 * @property {Server} server
 * @property {string[]} chosen The cases that the command line names, if any.
 * @property {AbortSignal} signal Aborted by Ctrl-C.
 * @property {(line: string) => void} progress Says what is under way, on standard error.
 * @property {(label: string, value: string) => void} report Prints a result, on standard output.
 */

const folder = new URL("scenarios/", import.meta.url);
const known = (await readdir(folder)).filter((file) => file.endsWith(".mjs")).map((file) => basename(file, ".mjs"));
// `compare` installs another server and needs a PostgreSQL of its own, so it has `npm run compare`.
const usual = known.filter((name) => name !== "compare").sort();
const asked = (process.argv.length > 2 ? process.argv.slice(2) : usual).map((word) => word.split(/[:,]/));
const unknown = asked.map(([name = ""]) => name).filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no scenario named ${unknown.join(" or ")}. Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

// Ctrl-C fails the scenario under way, so that its server and data are still cleared away.
const interrupt = new AbortController();
const interruption = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve)).then(() => {
  interrupt.abort();
  throw new Error("interrupted");
});
interruption.catch(() => {});

console.log(`${BINARY}, ${DATABASE}, files in ${FILE_STORE}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const [name, ...chosen] of asked) {
  if (interrupt.signal.aborted) break;
  const server = new Server();
  /** @type {Bench} */
  const bench = {
    server,
    chosen,
    signal: interrupt.signal,
    progress: (line) => console.error(`${name}: ${line}...`),
    report: (label, value) => console.log(`${name}: ${label}: ${value}`),
  };
  try {
    const scenario = await import(new URL(`${name}.mjs`, folder).href);
    bench.progress("starting the server");
    await server.start();
    await Promise.race([scenario.default(bench), interruption]);
  } catch (error) {
    console.error(`${name}: FAILED: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  } finally {
    await server.stop();
  }
}
