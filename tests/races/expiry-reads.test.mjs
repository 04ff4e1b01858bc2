// A read takes several statements, and an expiry may come between any two.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Archive, RECENT, RETENTION, wholeHistory } from "../custody/archive.mjs";
import { command, restart } from "../custody/stage.mjs";
import { onTwoNodes } from "./pair.mjs";
import { allOf } from "./race.mjs";
import { until } from "./until.mjs";

const [LENGTH, PINNED] = [1200, 600];
/** Started a little apart, so that one of them is always between two statements. */
const READERS = 12;
const DELAY_MS = 30;

const PAGE = "nodes { sequence } pageInfo { hasPreviousPage hasNextPage }";

onTwoNodes("reading during an expiry", (pair) => {
  /** Has `check` see each answer that the far node gives to `field`, from before the expiry until after it. */
  async function readThroughout(t, field, check) {
    await restart(pair.near, { DENGON_RETENTION: undefined });
    const archive = new Archive(t, LENGTH);
    await command(pair.near, "import", archive.folder);
    const id = await archive.find(pair.near, archive.group);
    const messageId = (await wholeHistory(pair.near, id))[PINNED - 1].id;
    await pair.near.mutate(archive.reader, "pinMessage", { conversationId: id, messageId });
    const query = `query ($id: ID!) { start: conversation(id: $id) { firstSequence } answer: ${field} }`;
    const isOver = async () => {
      const { start, answer } = await pair.far.client(archive.reader).graphql(query, { id });
      check(answer);
      return start.firstSequence > LENGTH - RECENT;
    };
    assert.equal(await isOver(), false);
    const read = async (_, n) => {
      await sleep((n * DELAY_MS) / 4);
      await until("the expiry", isOver, { longestPauseMs: 2 });
    };
    await pair.delayed(DELAY_MS, () =>
      allOf([...Array.from({ length: READERS }, read), restart(pair.near, { DENGON_RETENTION: RETENTION })]),
    );
  }

  test("a pin goes with its message, and the conversation is still found", async (t) => {
    const seen = new Set();
    await readThroughout(t, "conversation(id: $id) { pin { message { sequence } } }", ({ pin }) =>
      seen.add(pin?.message.sequence ?? null),
    );
    assert.deepEqual([...seen], [PINNED, null]);
  });

  test("a page forwards has the oldest that are left", (t) =>
    readThroughout(t, `messages(conversationId: $id, first: 10) { ${PAGE} }`, ({ nodes, pageInfo }) => {
      assert.ok(nodes.length > 0, "it is empty, and so has no cursor to go on from");
      assert.equal(nodes.at(-1).sequence - nodes[0].sequence, nodes.length - 1);
      assert.deepEqual(pageInfo, { hasPreviousPage: false, hasNextPage: true });
    }));

  test("a page backwards promises earlier ones only if it is whole", (t) =>
    readThroughout(t, `messages(conversationId: $id, last: 10, beforeSequence: ${PINNED}) { ${PAGE} }`, (page) =>
      assert.ok(page.nodes.length === 10 || !page.pageInfo.hasPreviousPage, JSON.stringify(page)),
    ));
});
