// A report's evidence is whole whatever is deleted meanwhile, and only one report takes a reporter's last place.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { inquiriesOf } from "../faults/stored.mjs";
import { evidenceOf } from "./evidence.mjs";
import { sentFile, sweep } from "./files.mjs";
import { fresh, unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";

const MAX_UNSOLVED = 20;

onTwoNodes("a report against", (pair) => {
  /** The message with the file is either copied, and its file outlives a sweep, or leaves nothing behind. */
  function againstDeletion(t, isReported) {
    let lastSweep;
    return race(t, pair, async () => {
      const [[author, reporter], inboxId] = [await pair.near.users("author", "reporter"), await pair.near.moderation()];
      const id = await pair.near.direct(author, reporter);
      const { message, content, remove, swept } = await sentFile(pair, author, id, { body: "Pay here" });
      const reported = isReported ? message : (await pair.near.send(author, id, fresh("hurry"))).message;
      let copy;
      return {
        calls: {
          report: (node) => unlessRefused("NOT_FOUND", node.report(reporter, { messageId: reported.id })),
          delete: (node) => remove(node),
        },
        async check({ report }) {
          assert.equal((await inquiriesOf(pair.near, inboxId)).length, report ? 1 : 0);
          const evidence = report ? await evidenceOf(pair.near, report) : [];
          if (report || !isReported) assert.equal(evidence.at(-1)?.messageId, reported.id);
          copy = evidence.find(({ messageId }) => messageId === message.id);
          return copy ? "report" : "delete";
        },
        async later() {
          if (!copy) return swept();
          assert.deepEqual([copy.body, copy.attachments.length], ["Pay here", 1]);
          lastSweep ??= sweep(pair);
          await lastSweep;
          for (const node of pair.nodes) {
            assert.equal(await text(await node.client(null).request("GET", copy.attachments[0].url)), content);
          }
        },
      };
    });
  }

  test("the deletion of its message, which has a file", (t) => againstDeletion(t, true));
  test("the deletion of the message before, which has a file", (t) => againstDeletion(t, false));

  test("another, for the reporter's last place", async (t) => {
    await pair.near.moderation();
    const [reporter, ...earlier] = await pair.near.users(...Array(MAX_UNSOLVED).fill("user"));
    for (const userId of earlier) await pair.near.report(reporter, { userId });
    const last = [];
    const report = (userId) => async (node) => {
      const answer = await unlessRefused("BAD_USER_INPUT/TOO_MANY", node.report(reporter, { userId }));
      if (answer) last.push(answer.conversation.id);
      return answer;
    };
    await race(t, pair, async () => {
      for (const conversationId of last.splice(0)) {
        await pair.near.mutate(null, "setStatus", { conversationId, status: "SOLVED" });
      }
      const [one, other] = (await pair.near.users("one", "other")).map(report);
      return {
        calls: { one, other },
        check(answers) {
          assert.equal(last.length, 1, "not exactly one was accepted");
          return answers.one ? "one" : "other";
        },
      };
    });
  });
});
