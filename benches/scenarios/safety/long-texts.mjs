// The time to judge the longest text by a list of 1,000 words and the manual's patterns: what they add to its send.

import { setTimeout as sleep } from "node:timers/promises";
import { openDirect, send } from "../../harness/load.mjs";
import { percentile, timed } from "../../harness/measure.mjs";
import { Prose } from "../../harness/prose.mjs";
import { anywhere, asWholeWords, expectRefusal, manualRules, rule, setRules } from "../../harness/rules.mjs";

const WORDS = 1000;
const CODE_POINTS = 10_000;
const ROUNDS = 3;
const TEXTS = 20;
const MAX_MS = 10;
/** For the search index to take in one text before the next is timed. */
const PAUSE_MS = 50;

/**
 * @param {import("../../harness/prose.mjs").Language} language
 * @param {typeof anywhere} patternOf
 * @returns {import("../safety.mjs").Case}
 */
function judging(language, patternOf) {
  return async ({ server, progress, report }) => {
    const [sender, prose] = [await openDirect(server, "sender"), new Prose(1)];
    /** @param {string[]} texts */
    async function timeSends(texts) {
      const times = [];
      for (const text of texts) {
        times.push((await timed(() => send(sender.client, sender.conversationId, text))).seconds * 1000);
        await sleep(PAUSE_MS);
      }
      return times;
    }

    /** @type {Record<"bare" | "added" | "firsts", number[]>} */
    const { bare, added, firsts } = { bare: [], added: [], firsts: [] };
    for (let round = 1; round <= ROUNDS; round++) {
      progress(`round ${round} of ${ROUNDS}`);
      // A new list each round, so that its first call is cold.
      const words = prose.wordList(WORDS);
      const write = prose.writer(language, { avoid: words, embed: patternOf === asWholeWords });
      const texts = Array.from({ length: TEXTS }, () => write(CODE_POINTS));
      await timeSends(["The first send prepares its statements."]);

      await setRules(server, []);
      const without = await timeSends(texts);
      await setRules(server, [rule("words", patternOf(words)), ...manualRules()]);
      const differences = (await timeSends(texts)).map((ms, n) => ms - Number(without[n]));
      await expectRefusal(sender, `${write(CODE_POINTS - 20)} ${words.at(-1)}`);
      bare.push(...without);
      added.push(...differences);
      firsts.push(...differences.slice(0, 1));
    }

    report("a send without rules", spread(bare));
    report("added by the rules", spread(added));
    report("added to the first call", `${firsts.map((ms) => ms.toFixed(1)).join(", ")} ms`);
    // Not the very worst, which may be a slow flush to disk.
    if (percentile(added, 90) > MAX_MS) throw new Error(`judging took more than ${MAX_MS} ms at p90`);
    if (percentile(firsts, 50) > MAX_MS) throw new Error(`most first calls took more than ${MAX_MS} ms`);
  };
}

/** @param {number[]} times */
function spread(times) {
  const [median, p90, worst] = [50, 90, 100].map((percent) => percentile(times, percent).toFixed(1));
  return `median ${median} ms, p90 ${p90} ms, worst ${worst} ms`;
}

export default {
  english: judging("English", anywhere),
  japanese: judging("Japanese", anywhere),
  "english-whole-words": judging("English", asWholeWords),
  "japanese-whole-words": judging("Japanese", asWholeWords),
};
