// A transfer is a removal for the old staff, and moves an inquiry's key from one inbox to another in one step.

import assert from "node:assert/strict";
import { test } from "node:test";
import { auditInbox } from "../faults/inbox.mjs";
import { history, logOf } from "../faults/stored.mjs";
import { fresh, unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";
import { listen } from "./stream.mjs";

const NOTIFIED = "{ notifications { nodes { conversation { id } } } }";
const KEY_TAKEN = "CONFLICT/KEY_TAKEN";

const transfer = (node, user, conversationId, inboxId) =>
  node.mutate(user, "transferInquiry", { conversationId, inboxId });

onTwoNodes("a transfer against", (pair) => {
  const ask = async (node, user, inboxId) =>
    (await node.openInquiry(user, inboxId, fresh("question"), { key: "order" })).conversation.id;

  /** An inquiry with the team `from`, of which `agent` is the one member. */
  async function setUp() {
    const [customer, agent] = await pair.near.users("customer", "agent");
    const [from, to] = [await pair.near.team(agent), await pair.near.team()];
    return { customer, agent, from, to, id: await ask(pair.near, customer, from) };
  }

  /** Takes each inbox with the ids that it must list, and holds its counts against those. */
  async function assertListed(expected) {
    for (const [inboxId, ids] of Object.entries(expected)) {
      const { inquiries, problems } = await auditInbox(pair.near, inboxId);
      assert.deepEqual([inquiries.map(({ id }) => id), problems], [ids, []], inboxId);
    }
  }

  test("the requester's send", (t) =>
    race(t, pair, async () => {
      const { customer, agent, to, id } = await setUp();
      const aside = await pair.near.direct(customer, agent);
      const streams = await Promise.all(pair.nodes.map((node) => listen(node, agent)));
      return {
        calls: {
          send: (node) => node.send(customer, id, fresh("racing words")),
          transfer: (node) => transfer(node, agent, id, to),
        },
        async check({ send: { message } }) {
          const { afterSequence } = (await logOf(pair.near, id)).find(({ kind }) => kind === "TRANSFERRED");
          const isAfter = message.sequence > afterSequence;
          await pair.far.send(customer, id, fresh("later words"));
          const last = await pair.near.send(customer, aside, fresh("that is all"));
          for (const { events, indexOf, reach } of streams) {
            await reach(last.message);
            const reasons = events.filter(({ conversationId }) => conversationId === id).map(({ reason }) => reason);
            assert.deepEqual(reasons.slice(reasons.indexOf("ACCESS_LOST")), ["ACCESS_LOST"]);
            if (isAfter) assert.equal(indexOf(message), -1, "a message from after the transfer was announced");
          }
          // The list hides what they may not read, so only joining the new team shows what was left for them.
          await pair.near.mutate(null, "setInboxMember", { inboxId: to, userId: agent, role: "AGENT" });
          assert.deepEqual((await pair.near.call(agent, NOTIFIED)).nodes, [{ conversation: { id: aside } }]);
          return isAfter ? "transfer" : "send";
        },
        close() {
          for (const { close } of streams) close();
        },
      };
    }));

  test("a question with its key in the new inbox", (t) =>
    race(t, pair, async () => {
      const { customer, agent, from, to, id } = await setUp();
      return {
        calls: {
          question: (node) => ask(node, customer, to),
          transfer: (node) => unlessRefused(KEY_TAKEN, transfer(node, agent, id, to)),
        },
        async check({ question, transfer }) {
          await assertListed(transfer ? { [from]: [], [to]: [id] } : { [from]: [id], [to]: [question] });
          assert.equal((await history(pair.near, customer, id)).length, transfer ? 2 : 1);
          return transfer ? "transfer" : "question";
        },
      };
    }));

  test("a question with its key in the old inbox", (t) =>
    race(t, pair, async () => {
      const { customer, agent, from, to, id } = await setUp();
      return {
        calls: { question: (node) => ask(node, customer, from), transfer: (node) => transfer(node, agent, id, to) },
        async check({ question }) {
          await assertListed({ [from]: question === id ? [] : [question], [to]: [id] });
          const { afterSequence } = (await logOf(pair.near, id)).find(({ kind }) => kind === "TRANSFERRED");
          assert.equal(afterSequence, question === id ? 2 : 1, "the question followed the inquiry to another team");
          return question === id ? "question" : "transfer";
        },
      };
    }));

  test("another of the same inquiry", (t) =>
    race(t, pair, async () => {
      const { customer, agent, from, to, id } = await setUp();
      const teams = { one: to, other: await pair.near.team() };
      const towards = (inboxId) => (node) => unlessRefused("NOT_FOUND", transfer(node, agent, id, inboxId));
      return {
        calls: { one: towards(teams.one), other: towards(teams.other) },
        async check({ one, other }) {
          assert.notEqual(Boolean(one), Boolean(other), "not exactly one succeeded");
          const [winner, loser] = one ? ["one", "other"] : ["other", "one"];
          await assertListed({ [from]: [], [teams[winner]]: [id], [teams[loser]]: [] });
          assert.equal(await ask(pair.near, customer, teams[winner]), id, "its key is not where it is");
          return winner;
        },
      };
    }));

  // Each needs the key that the other would free, so they take the same two locks.
  test("the opposite one of an inquiry with the same key", (t) =>
    race(t, pair, async () => {
      const { customer, from, to, id } = await setUp();
      const twin = await ask(pair.near, customer, to);
      return {
        calls: {
          there: (node) => unlessRefused(KEY_TAKEN, transfer(node, null, id, to)),
          back: (node) => unlessRefused(KEY_TAKEN, transfer(node, null, twin, from)),
        },
        async check(answers) {
          assert.deepEqual(answers, { there: null, back: null });
          await assertListed({ [from]: [id], [to]: [twin] });
        },
      };
    }));
});
