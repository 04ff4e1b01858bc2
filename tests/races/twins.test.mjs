// What two nodes are asked to make at the same time is made once.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { auditInbox } from "../faults/inbox.mjs";
import { history } from "../faults/stored.mjs";
import { fresh } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";

const SUBJECT = "query ($id: ID!) { conversation(id: $id) { subject } }";

/** The name of the one answer that says it came first. */
function onlyOne(answers, isFirst) {
  const names = Object.keys(answers).filter((name) => isFirst(answers[name]));
  assert.equal(names.length, 1, `not exactly one came first: ${JSON.stringify(answers)}`);
  return names[0];
}

function signIn(node, claims) {
  const parts = [{ alg: "HS256" }, { ...claims, exp: claims.iat + 3600 }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const signature = createHmac("sha256", node.server.settings.DENGON_JWT_SECRET).update(signed).digest("base64url");
  return Object.assign(node.client(claims.sub), { token: `${signed}.${signature}` }).graphql("{ viewer { id } }");
}

onTwoNodes("both nodes are asked for the same", (pair) => {
  async function assertOneInquiry(inboxId, answers, messages) {
    const { inquiries, problems } = await auditInbox(pair.near, inboxId);
    assert.deepEqual(problems, []);
    for (const { conversation } of Object.values(answers)) {
      assert.deepEqual(
        inquiries.map(({ id, lastSequence }) => [id, lastSequence]),
        [[conversation.id, messages]],
      );
    }
  }

  async function customer() {
    const [[user], inboxId] = [await pair.near.users("customer"), await pair.near.inbox()];
    const input = { inboxId, requesterId: user, key: "order" };
    const ensure = (node) => node.mutate(null, "ensureInquiry", input, "created conversation { id }");
    const open = (node) => node.openInquiry(user, inboxId, fresh("question"), { key: "order" });
    return { user, inboxId, ensure, open };
  }

  test("DM, from its two sides", (t) =>
    race(t, pair, async () => {
      const [alice, bob] = await pair.near.users("alice", "bob");
      return {
        calls: { alice: (node) => node.direct(alice, bob), bob: (node) => node.direct(bob, alice) },
        check: (ids) => assert.equal(ids.alice, ids.bob),
      };
    }));

  test("keyed inquiry, with two questions", (t) =>
    race(t, pair, async () => {
      const { inboxId, open } = await customer();
      return {
        calls: { one: open, other: open },
        async check(answers) {
          await assertOneInquiry(inboxId, answers, 2);
          return onlyOne(answers, ({ message }) => message.sequence === 1);
        },
      };
    }));

  test("keyed inquiry, by its requester and the backend", (t) =>
    race(t, pair, async () => {
      const { inboxId, open, ensure } = await customer();
      return {
        calls: { open, ensure },
        async check(answers) {
          await assertOneInquiry(inboxId, answers, 1);
          return answers.ensure.created ? "ensure" : "open";
        },
      };
    }));

  test("keyed inquiry, by the backend twice", (t) =>
    race(t, pair, async () => {
      const { ensure } = await customer();
      return {
        calls: { one: ensure, other: ensure },
        check(answers) {
          assert.equal(answers.one.conversation.id, answers.other.conversation.id);
          return onlyOne(answers, ({ created }) => created);
        },
      };
    }));

  test("inquiry without a key, as a retry", (t) =>
    race(t, pair, async () => {
      const { user, inboxId } = await customer();
      const open = (node) => node.openInquiry(user, inboxId, "Hello");
      return {
        calls: { one: open, other: open },
        async check(answers) {
          await assertOneInquiry(inboxId, answers, 1);
          return onlyOne(answers, ({ replayed }) => !replayed);
        },
      };
    }));

  test("group key", (t) =>
    race(t, pair, async (seed) => {
      const [owner, member] = await pair.near.users("owner", "member");
      const [creator, key] = [seed % 2 ? owner : null, fresh("key")];
      const create = (title) => (node) =>
        node.mutate(creator, "createGroup", { key, title, memberIds: [member] }, "created conversation { id title }");
      return {
        calls: { one: create("one"), other: create("other") },
        check(answers) {
          const first = onlyOne(answers, ({ created }) => created);
          assert.deepEqual(answers.one.conversation, answers.other.conversation);
          assert.equal(answers.one.conversation.title, first);
          return first;
        },
      };
    }));

  test("arranged chat, with its people in either order", (t) =>
    race(t, pair, async () => {
      const people = await pair.near.users("buyer", "seller");
      const arrange = (userIds, subject) => (node) =>
        node.mutate(null, "arrangeChat", { userIds, key: "listing", subject }, "created conversation { id }");
      return {
        calls: { one: arrange(people, "one"), other: arrange(people.toReversed(), "other") },
        async check(answers) {
          const [first, { id }] = [onlyOne(answers, ({ created }) => created), answers.one.conversation];
          assert.equal(answers.other.conversation.id, id);
          const { subject } = await pair.near.call(null, SUBJECT, { id });
          assert.equal(subject, first === "one" ? "other" : "one", "the later call's subject was lost");
          return first;
        },
      };
    }));

  /** On odd seeds a message is reported, and on even ones its sender. */
  async function offence(seed) {
    const [[reporter, userId], inboxId] = [await pair.near.users("reporter", "offender"), await pair.near.moderation()];
    const { message } = await pair.near.send(userId, await pair.near.direct(userId, reporter), "Send me a gift card");
    const about = seed % 2 ? { messageId: message.id } : { userId };
    return { inboxId, report: (comment) => (node) => node.report(reporter, about, comment) };
  }

  test("report, as a retry", (t) =>
    race(t, pair, async (seed) => {
      const { inboxId, report } = await offence(seed);
      return {
        calls: { one: report("A scam"), other: report("A scam") },
        async check(answers) {
          await assertOneInquiry(inboxId, answers, 1);
          return onlyOne(answers, ({ replayed }) => !replayed);
        },
      };
    }));

  test("report, with two comments", (t) =>
    race(t, pair, async (seed) => {
      const { inboxId, report } = await offence(seed);
      return {
        calls: { one: report("one"), other: report("other") },
        async check(answers) {
          await assertOneInquiry(inboxId, answers, 2);
          return (await history(pair.near, null, answers.one.conversation.id))[0].body;
        },
      };
    }));

  test("first sign-in, with an older and a newer token", (t) =>
    race(t, pair, async () => {
      const [sub, iat] = [fresh("newcomer"), Math.floor(Date.now() / 1000)];
      return {
        calls: {
          older: (node) => signIn(node, { sub, iat: iat - 10, name: "Older" }),
          newer: (node) => signIn(node, { sub, iat, name: "Newer" }),
        },
        async check() {
          const user = await pair.near.call(null, "query ($sub: ID!) { user(id: $sub) { name } }", { sub });
          assert.equal(user.name, "Newer");
        },
      };
    }));

  test("send, as a retry", (t) =>
    race(t, pair, async () => {
      const [alice, bob] = await pair.near.users("alice", "bob");
      const id = await pair.near.direct(alice, bob);
      const send = (node) => node.send(alice, id, "Hello");
      return {
        calls: { one: send, other: send },
        async check(answers) {
          const stored = (await history(pair.near, bob, id)).map(({ id }) => id);
          for (const { message } of Object.values(answers)) assert.deepEqual(stored, [message.id]);
          return onlyOne(answers, ({ replayed }) => !replayed);
        },
      };
    }));
});
