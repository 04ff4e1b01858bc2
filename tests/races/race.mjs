// Races two calls. One is made on the far node, where each statement takes long enough to aim at, and the other on
// the near node, somewhere in the course of the first. Each seed is run both ways round.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { seeded } from "../faults/seeded.mjs";
import { labelled, SEEDS } from "./seeds.mjs";

const REHEARSAL_DELAY_MS = 10;
/** Steps of this size, wrapped round, cover a range evenly however many are taken. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Waits for all of them even when one fails, so that none runs on into the next test. */
export async function allOf(calls) {
  await Promise.allSettled(calls);
  return Promise.all(calls);
}

/** How many round trips a call takes by itself. The first run prepares its statements, which takes more. */
async function countTrips(pair, stage, name) {
  const rehearse = async (delay) => {
    const { calls, close } = await stage(0);
    const start = performance.now();
    await pair.delayed(delay, () => calls[name](pair.far)).finally(close);
    return performance.now() - start;
  };
  await rehearse(0);
  return (await rehearse(REHEARSAL_DELAY_MS)) / REHEARSAL_DELAY_MS;
}

async function run(pair, { calls, check, close }, slow, delay, offset) {
  const [fast] = Object.keys(calls).filter((name) => name !== slow);
  let [isSlowOver, overlapped] = [false, false];
  const runSlow = async () => {
    const answer = await calls[slow](pair.far);
    isSlowOver = true;
    return answer;
  };
  const runFast = async () => {
    await sleep(offset);
    overlapped = !isSlowOver;
    return calls[fast](pair.near);
  };
  try {
    const answers = await pair.delayed(delay, () => allOf([runSlow(), runFast()]));
    return { overlapped, first: await check?.({ [slow]: answers[0], [fast]: answers[1] }) };
  } finally {
    close?.();
  }
}

/**
 * `stage(seed)` sets up a round, and returns:
 * - `calls`: two functions by name, each of which takes the node to call;
 * - `check`, optionally: takes their answers by name, and returns the name of the one that came first, if that shows;
 * - `later`, optionally: a check that waits for background work, and so is left until every round has run;
 * - `close`, optionally.
 */
export async function race(t, pair, stage) {
  const { calls, close } = await stage(0);
  close?.();
  const [names, firsts, postponed] = [Object.keys(calls), [], []];
  for (const slow of names) {
    const trips = await labelled(`${slow} alone`, () => countTrips(pair, stage, slow));
    const start = seeded(0, `${t.name} ${slow}`)();
    for (const seed of SEEDS) {
      const delay = 10 + Math.floor(seeded(seed, t.name)() * 11);
      const offset = Math.round(((start + seed * GOLDEN_RATIO) % 1) * trips * delay);
      const label = `seed ${seed} (${slow} at ${delay} ms a trip, the other ${offset} ms later)`;
      const round = await labelled(label, () => stage(seed));
      const { overlapped, first } = await labelled(label, () => run(pair, round, slow, delay, offset));
      if (overlapped) firsts.push(first);
      if (round.later) postponed.push([label, round.later]);
    }
  }
  for (const [label, later] of postponed) await labelled(label, later);

  // Without these, a race that had stopped being one would pass.
  assert.ok(firsts.length >= SEEDS.length / 2, `the calls overlapped in only ${firsts.length} rounds`);
  if (!firsts.some(Boolean)) return t.diagnostic(`${firsts.length} rounds overlapped`);
  const wins = names.map((name) => [name, firsts.filter((first) => first === name).length]);
  t.diagnostic(`first in overlapping rounds: ${wins.map((win) => win.join(" ")).join(", ")}`);
  for (const [name, count] of wins) assert.ok(count > 0, `${name} never came first`);
}
