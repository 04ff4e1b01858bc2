// The server's CPU for an ordinary send, with no content rules and with 100.

import { awaitIndex, createGroup, ids, openDirect, send } from "../../harness/load.mjs";
import { cpuSeconds, percentile, rate } from "../../harness/measure.mjs";
import { Prose } from "../../harness/prose.mjs";
import { expectRefusal, hundredRules, setRules } from "../../harness/rules.mjs";

/** @import { Rule } from "../../harness/rules.mjs" */

const SENDERS = 64;
const ROUNDS = 5;
const ROUND_MS = 3000;
const MAX_ADDED_PERCENT = 20;
const BODIES = 20_000;

/** @param {import("../../run.mjs").Bench} bench */
export default async function cpu({ server, progress, report }) {
  const prose = new Prose(1);
  const words = prose.wordList(340);
  const [english, japanese] = [prose.writer("English", { avoid: words }), prose.writer("Japanese", { avoid: words })];
  const bodies = Array.from({ length: BODIES }, (_, n) => (n % 2 ? japanese(20 + (n % 80)) : english(40 + (n % 160))));
  const senders = await Promise.all(ids("sender", SENDERS).map((id) => openDirect(server, id)));
  const offender = await openDirect(server, "offender");
  const unjudged = { client: server.backend(), conversationId: await createGroup(server.backend(), ["offender"]) };

  let sent = 0;
  async function cpuMsPerSend() {
    const [sentBefore, cpuBefore] = [sent, cpuSeconds(server.pid)];
    const { unavailable } = await rate(senders, ROUND_MS, ({ client, conversationId }) =>
      send(client, conversationId, bodies[sent++ % BODIES] ?? ""),
    );
    if (unavailable > 0) throw new Error(`${unavailable} sends were UNAVAILABLE`);
    // Indexing is part of a send's cost. The backend waits for it, since its random text could pass for a phone number.
    await awaitIndex(unjudged);
    return ((cpuSeconds(server.pid) - cpuBefore) * 1000) / (sent - sentBefore);
  }

  /** @type {(rules: Rule[]) => { rules: Rule[], costs: number[] }} */
  const arm = (rules) => ({ rules, costs: [] });
  const [bare, judged] = [arm([]), arm(hundredRules(words))];
  await cpuMsPerSend();
  for (let round = 1; round <= ROUNDS; round++) {
    progress(`round ${round} of ${ROUNDS}`);
    // Each goes first in turn, since the database grows.
    for (const { rules, costs } of round % 2 ? [bare, judged] : [judged, bare]) {
      await setRules(server, rules);
      costs.push(await cpuMsPerSend());
      if (rules.length > 0) await expectRefusal(offender, "Add me on Telegram");
    }
  }

  for (const { rules, costs } of [bare, judged]) {
    const range = `${Math.min(...costs).toFixed(3)} to ${Math.max(...costs).toFixed(3)}`;
    report(`${rules.length} rules`, `median ${percentile(costs, 50).toFixed(3)} ms a send (${range})`);
  }
  const added = (percentile(judged.costs, 50) / percentile(bare.costs, 50) - 1) * 100;
  report("added by the rules", `${added.toFixed(1)}%`);
  if (added > MAX_ADDED_PERCENT) throw new Error(`the rules added more than ${MAX_ADDED_PERCENT}%`);
}
