// What someone writes while they are being erased is refused, or is erased too.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { history, inquiriesOf } from "../faults/stored.mjs";
import { sendAgainst } from "./barrier.mjs";
import { evidenceOf } from "./evidence.mjs";
import { sentFile } from "./files.mjs";
import { fresh, unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";
import { until } from "./until.mjs";

const ERASED_AT = "query ($id: ID!) { user(id: $id) { erasedAt } }";

onTwoNodes("an erasure against", (pair) => {
  const erase = (node, userId) => node.mutate(null, "eraseUser", { userId });
  const erased = (id) =>
    until(`the erasure of ${id}`, async () => (await pair.near.call(null, ERASED_AT, { id })).erasedAt);

  async function assertInNoTable(words, user) {
    const everything = await pair.sql("SELECT schema_to_xml(current_schema(), true, false, '')");
    assert.ok(everything.includes(user), "the search of the tables does not even find the user's id, which is kept");
    assert.ok(!everything.includes(words), "their words are still in the database");
  }

  test("a send", (t) =>
    race(t, pair, async (seed) => {
      const [sender, reader] = await pair.near.users("sender", "reader");
      const id = await (seed % 2 ? pair.near.direct(reader, sender) : pair.near.group(reader, sender));
      const barrier = (node) => erase(node, sender);
      const round = sendAgainst(pair, { id, sender, reader, code: "UNAUTHENTICATED", barrier });
      const later = async () => {
        await erased(sender);
        for (const { body, deletedAt } of await history(pair.near, reader, id)) {
          assert.ok(deletedAt && body === "", "their message is no tombstone");
        }
        await assertInNoTable(round.words, sender);
      };
      return { ...round, later };
    }));

  // The erasure cannot lock a conversation that does not exist yet.
  test("a new inquiry", (t) =>
    race(t, pair, async () => {
      const [[user], inboxId, words] = [await pair.near.users("customer"), await pair.near.inbox(), randomUUID()];
      const look = async () => (await inquiriesOf(pair.near, inboxId)).map(({ id }) => id);
      const input = { subject: words, content: { body: words } };
      return {
        calls: {
          open: (node) => unlessRefused("UNAUTHENTICATED", node.openInquiry(user, inboxId, fresh("question"), input)),
          erase: (node) => erase(node, user).then(look),
        },
        async check({ open, erase: seen }) {
          assert.deepEqual(await look(), seen, "an inquiry appeared after the erasure was answered");
          assert.deepEqual(seen, open ? [open.conversation.id] : [], "what is stored is not what the user was told");
          return open ? "open" : "erase";
        },
        later: () => erased(user).then(() => assertInNoTable(words, user)),
      };
    }));

  // The erasure cannot lock a report that does not exist yet. On even seeds another's later message is the one reported.
  test("a report that copies their message", async (t) => {
    let copies = 0;
    await race(t, pair, async (seed) => {
      await pair.near.moderation();
      const [[author, other, reporter], words] = [await pair.near.users("author", "other", "reporter"), randomUUID()];
      await pair.near.mutate(null, "upsertUsers", { users: [{ id: author, name: `Name ${words}` }] });
      const id = await pair.near.group(reporter, author, other);
      const { message, swept } = await sentFile(pair, author, id, { body: words });
      const reported = seed % 2 ? message : (await pair.near.send(other, id, fresh("me too"))).message;
      let report;
      return {
        calls: {
          report: (node) => unlessRefused("NOT_FOUND", node.report(reporter, { messageId: reported.id })),
          erase: (node) => erase(node, author),
        },
        // The erasure goes on after its answer, so the answers do not show which came first.
        check(answers) {
          report = answers.report;
          assert.ok(report || reported === message, "a message that is still there could not be reported");
        },
        async later() {
          await erased(author);
          const copy = report && (await evidenceOf(pair.near, report)).find((one) => one.messageId === message.id);
          if (copy) {
            copies++;
            assert.deepEqual([copy.body, copy.attachments, copy.actingAs.name], ["", [], "Deleted user"]);
          }
          await assertInNoTable(words, author);
          await swept();
        },
      };
    });
    assert.ok(copies > 0, "no report was in time to copy the message");
  });
});
