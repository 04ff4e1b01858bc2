// Two nodes cannot together pass an inbox's limits on labels and saved replies, nor keep a time limit that is cleared.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ids, repeat } from "../../benches/harness/load.mjs";
import { fresh, unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";

const [LABELS, SAVED_REPLIES] = [20, 200];

onTwoNodes("an inbox's limits", (pair) => {
  /** `list` resolves to the names that it has, and the other two take a node and a name. */
  async function raceForLastPlace(t, { limit, add, remove, list }) {
    const kept = ids("kept", limit - 1);
    await repeat(kept.length, 8, (n) => add(pair.near, kept[n]));
    const added = async () => (await list()).filter((name) => !kept.includes(name));
    const adding = (name) => (node) => unlessRefused("BAD_USER_INPUT", add(node, name));
    await race(t, pair, async () => {
      for (const name of await added()) await remove(pair.near, name);
      return {
        calls: { one: adding("one"), other: adding("other") },
        async check(answers) {
          const accepted = Object.keys(answers).filter((name) => answers[name]);
          assert.deepEqual(await added(), accepted);
          assert.equal((await list()).length, limit);
          return accepted[0];
        },
      };
    });
  }

  test("the last label of an inquiry", async (t) => {
    const [customer, agent] = await pair.near.users("customer", "agent");
    const { id } = await pair.near.inquiry(customer, agent);
    const set = (applied) => (node, name) => node.mutate(agent, "setLabel", { conversationId: id, name, applied });
    const query = `{ conversation(id: "${id}") { inquiry { labels { name } } } }`;
    const list = async () => (await pair.near.call(agent, query)).inquiry.labels.map(({ name }) => name);
    await raceForLastPlace(t, { limit: LABELS, add: set(true), remove: set(false), list });
  });

  test("the last saved reply", async (t) => {
    const [agent] = await pair.near.users("agent");
    const inboxId = await pair.near.inbox(agent);
    const query = `{ inbox(id: "${inboxId}") { savedReplies { title } } }`;
    await raceForLastPlace(t, {
      limit: SAVED_REPLIES,
      add: (node, title) => node.mutate(agent, "upsertSavedReply", { inboxId, title, body: "Thank you" }),
      remove: (node, title) => node.mutate(agent, "deleteSavedReply", { inboxId, title }),
      list: async () => (await pair.near.call(agent, query)).savedReplies.map(({ title }) => title),
    });
  });

  /** A shop and its team with one limit, and a send that starts it. The API shows only a reply's deadline. */
  async function withLimit({ field, column, of, sender }) {
    const [customer, agent] = await pair.near.users("customer", "agent");
    const [{ id, inboxId: shop }, team] = [await pair.near.inquiry(customer, agent), await pair.near.team()];
    await pair.near.mutate(null, "upsertInbox", { id: shop, kind: "SHOP", name: "Shop", supervisorId: team });
    const set = (node, seconds) =>
      node.mutate(null, "configureInbox", { inboxId: { shop, team }[of], [field]: seconds });
    await set(pair.near, 3600);
    return {
      send: (node) => node.send({ customer, agent }[sender], id, fresh("racing words")),
      clear: (node) => set(node, null),
      deadlines: () => pair.sql(`SELECT count(${column}) FROM inquiry WHERE inbox_id = '${shop}'`),
    };
  }

  for (const limit of [
    { field: "replyWithinSeconds", column: "reply_due_at", of: "shop", sender: "customer" },
    { field: "solveAfterSeconds", column: "solve_at", of: "shop", sender: "agent" },
    { field: "escalateAfterSeconds", column: "escalate_at", of: "team", sender: "customer" },
  ]) {
    test(`clearing ${limit.field}, against a send`, async (t) => {
      const alone = await withLimit(limit);
      await alone.send(pair.near);
      assert.equal(await alone.deadlines(), "1", "the send sets no deadline even by itself");
      await race(t, pair, async () => {
        const { send, clear, deadlines } = await withLimit(limit);
        return { calls: { send, clear }, check: async () => assert.equal(await deadlines(), "0") };
      });
    });
  }
});
