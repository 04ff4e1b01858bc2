// The server's CPU for an ordinary send, with no content rules and with 100. A shared machine's speed drifts by more than
// the rules cost, so two servers take short turns and the drift falls on both alike.

import { awaitIndex, createGroup, ids, openDirect, send } from "../../harness/load.mjs";
import { cpuSeconds, rate } from "../../harness/measure.mjs";
import { Prose } from "../../harness/prose.mjs";
import { expectRefusal, hundredRules, setRules } from "../../harness/rules.mjs";
import { Server } from "../../harness/server.mjs";

/** @import { Rule } from "../../harness/rules.mjs" */
/** @typedef {Awaited<ReturnType<typeof prepare>>} Site */

const SENDERS = 64;
/** Each server has the rules in half of them. */
const ROUNDS = 4;
const TURNS = 20;
const TURN_MS = 300;
const MAX_ADDED_PERCENT = 20;
const BODIES = 20_000;

/** @param {import("../../run.mjs").Bench} bench */
export default async function cpu({ server, progress, report }) {
  const prose = new Prose(1);
  const words = prose.wordList(340);
  const [english, japanese] = [prose.writer("English", { avoid: words }), prose.writer("Japanese", { avoid: words })];
  const bodies = Array.from({ length: BODIES }, (_, n) => (n % 2 ? japanese(20 + (n % 80)) : english(40 + (n % 160))));

  const other = new Server();
  const rounds = [];
  try {
    await other.start();
    let [first, second] = [await prepare(server, bodies), await prepare(other, bodies)];
    for (let round = 1; round <= ROUNDS; round++) {
      progress(`round ${round} of ${ROUNDS}`);
      rounds.push(await compare(first, second, hundredRules(words)));
      [first, second] = [second, first];
    }
  } finally {
    await other.stop();
  }

  const bare = rounds.reduce((sum, round) => sum + round.bare, 0) / ROUNDS;
  const judged = rounds.reduce((sum, round) => sum + round.judged, 0) / ROUNDS;
  const added = addedPercent({ bare, judged });
  report("a send", `${bare.toFixed(3)} ms without rules, ${judged.toFixed(3)} ms with 100`);
  report(
    "added by the rules",
    `${added.toFixed(1)}% (${rounds.map((one) => addedPercent(one).toFixed(1)).join(", ")})`,
  );
  if (added > MAX_ADDED_PERCENT) throw new Error(`the rules added more than ${MAX_ADDED_PERCENT}%`);
}

/** @param {{ bare: number, judged: number }} costs */
const addedPercent = ({ bare, judged }) => (judged / bare - 1) * 100;

/**
 * @param {Server} server
 * @param {string[]} bodies
 */
async function prepare(server, bodies) {
  const senders = await Promise.all(ids("sender", SENDERS).map((id) => openDirect(server, id)));
  const offender = await openDirect(server, "offender");
  // The backend waits for the index, since its random text could pass for a phone number.
  const unjudged = { client: server.backend(), conversationId: await createGroup(server.backend(), ["offender"]) };
  let sent = 0;

  const takeTurn = async () => {
    const { unavailable } = await rate(senders, TURN_MS, ({ client, conversationId }) =>
      send(client, conversationId, bodies[sent++ % bodies.length] ?? ""),
    );
    if (unavailable > 0) throw new Error(`${unavailable} sends were UNAVAILABLE`);
  };
  /** Returns the function that gives the milliseconds of CPU for each send since, its indexing included. */
  const startMeter = () => {
    const [sentBefore, cpuBefore] = [sent, cpuSeconds(server.pid)];
    return async () => {
      await awaitIndex(unjudged);
      return ((cpuSeconds(server.pid) - cpuBefore) * 1000) / (sent - sentBefore);
    };
  };
  await takeTurn();
  return { server, offender, takeTurn, startMeter };
}

/**
 * @param {Site} bare
 * @param {Site} judged
 * @param {Rule[]} rules
 */
async function compare(bare, judged, rules) {
  await Promise.all([setRules(bare.server, []), setRules(judged.server, rules)]);
  await expectRefusal(judged.offender, "Add me on Telegram");
  const [bareCost, judgedCost] = [bare.startMeter(), judged.startMeter()];
  for (let turn = 0; turn < TURNS; turn++) {
    await bare.takeTurn();
    await judged.takeTurn();
  }
  return { bare: await bareCost(), judged: await judgedCost() };
}
