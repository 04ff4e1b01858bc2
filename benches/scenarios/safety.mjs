// What content rules and the send check cost.

import { eachCase } from "../harness/cases.mjs";
import cpu from "./safety/cpu.mjs";
import longTexts from "./safety/long-texts.mjs";
import slowCheck from "./safety/slow-check.mjs";

/** @import { Bench } from "../run.mjs" */
/** @typedef {(bench: Bench) => Promise<void>} Case */

/** @param {Bench} bench */
export default function safety(bench) {
  return eachCase(bench, { cpu, ...longTexts, ...slowCheck }, (run, name) =>
    run({
      ...bench,
      progress: (line) => bench.progress(`${name}: ${line}`),
      report: (label, value) => bench.report(`${name}: ${label}`, value),
    }),
  );
}
