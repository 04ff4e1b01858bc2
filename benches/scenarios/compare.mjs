// dengon on both databases beside PostGraphile, under the same load. It fails where its lead is under a floor.
//
//   npm run compare                      everything, in about ten minutes
//   npm run compare -- sqlite send live  only these sides and phases
//
// DENGON_BENCH_RESULTS names a file for every round's figures as JSON, and DENGON_BENCH_PLOT one for the plot as SVG.
// DENGON_BENCH_SCALE shortens it for a trial, whose ratios flatter dengon, since the peer has no time to warm up.

import { writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { CLIENTS } from "./compare/callers.mjs";
import { CONVERSATIONS, MESSAGES, USERS } from "./compare/data.mjs";
import { checkpoint, inspectDatabase } from "./compare/database.mjs";
import { startDengon } from "./compare/dengon.mjs";
import { plot } from "./compare/plot.mjs";
import { preparePeer } from "./compare/postgraphile.mjs";
import { ratios, shortfalls, table, unsteady } from "./compare/ratios.mjs";
import { describe, measureRounds, TIMING } from "./compare/rounds.mjs";
import { PHASES, Workload } from "./compare/workload.mjs";

/** @import { Bench } from "../run.mjs" */
/** @import { Run } from "./compare/ratios.mjs" */
/** @import { Chat } from "./compare/workload.mjs" */

/** The peer runs first and last, so that it shows if the machine's speed changed meanwhile. */
const ORDER = ["postgraphile", "sqlite", "postgres", "postgraphile"];
const SIDES = [...new Set(ORDER)];
const { DENGON_BENCH_RESULTS, DENGON_BENCH_PLOT } = process.env;

/** @param {Bench} bench */
export default async function compare(bench) {
  const { server, signal, progress, report } = bench;
  const { sides, phases } = choose(bench.chosen);
  const database = inspectDatabase();
  const peer = sides.includes("postgraphile") ? preparePeer(progress) : undefined;
  const setup = {
    cores: `${cpus().length} of ${cpus()[0]?.model}`,
    postgres: database.version,
    peer: peer?.version,
    users: USERS,
    messages: CONVERSATIONS * MESSAGES,
    clients: CLIENTS,
    ...TIMING,
  };
  report("setup", JSON.stringify(setup));

  /** @type {Run[]} */
  const runs = [];
  for (const side of sides) {
    await server.stop();
    signal.throwIfAborted();
    checkpoint();
    progress(`starting ${side} and filling it`);
    const chat = await (peer && side === "postgraphile" ? peer.start(server) : startDengon(server, side === "sqlite"));
    runs.push({ side, phases: await runSide(bench, side, chat, phases, database.pid) });
    if (DENGON_BENCH_RESULTS) writeFileSync(DENGON_BENCH_RESULTS, `${JSON.stringify({ setup, runs }, null, 2)}\n`);
  }
  judge(runs, report);
}

/**
 * Where no side or no phase is named, all are meant.
 * @param {string[]} chosen
 */
function choose(chosen) {
  const known = [...SIDES, ...PHASES];
  const unknown = chosen.filter((name) => !known.includes(name));
  if (unknown.length > 0) {
    throw new Error(`there is no side or phase named ${unknown.join(" or ")}. Choose from: ${known.join(", ")}.`);
  }
  const isChosen = (/** @type {string} */ name) => chosen.includes(name);
  const [sides, phases] = [SIDES.filter(isChosen), PHASES.filter(isChosen)];
  return {
    sides: sides.length > 1 ? ORDER.filter(isChosen) : sides.length > 0 ? sides : ORDER,
    phases: phases.length > 0 ? phases : PHASES,
  };
}

/**
 * @param {Bench} bench
 * @param {string} side
 * @param {Chat} chat
 * @param {typeof PHASES} names
 * @param {number} databasePid
 */
async function runSide({ server, progress, report }, side, chat, names, databasePid) {
  /** @type {Run["phases"]} */
  const phases = {};
  const workload = new Workload(server, chat);
  try {
    await workload.checkBefore();
    for (const name of names) {
      progress(`${side}, ${name}`);
      phases[name] = await measureRounds(await workload[name](), server.pid, databasePid);
      report(`${side}, ${name}`, describe(phases[name]));
    }
    await workload.checkAfter();
    return phases;
  } finally {
    workload.close();
  }
}

/**
 * @param {Run[]} runs
 * @param {Bench["report"]} report
 */
function judge(runs, report) {
  const rows = ratios(runs);
  if (rows.length === 0) return report("no ratios", "they need both postgraphile and dengon");
  console.log(`\n${table(rows)}\n`);
  if (DENGON_BENCH_PLOT) writeFileSync(DENGON_BENCH_PLOT, plot(rows));
  for (const line of unsteady(rows)) report("the peer is unsteady, so run it again on idle cores", line);
  const short = shortfalls(rows);
  if (short.length > 0) throw new Error(`under the floor:\n  ${short.join("\n  ")}`);
  report("passed", "no ratio is under its floor");
}
