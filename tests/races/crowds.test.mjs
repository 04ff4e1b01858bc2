// Many calls at once on both nodes, none of which may take another's place.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { auditInbox } from "../faults/inbox.mjs";
import { pick, seeded } from "../faults/seeded.mjs";
import { history } from "../faults/stored.mjs";
import { fresh, unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { allOf } from "./race.mjs";
import { startReceiver } from "./receiver.mjs";
import { FEWER_SEEDS, labelled } from "./seeds.mjs";
import { until } from "./until.mjs";

const DELAY_MS = 10;
const EMOJI = ["👍", "🎉", "👀"];

const assertDistinct = (ids, what) => assert.equal(new Set(ids).size, ids.length, `two ${what} share an id`);

onTwoNodes("at once on both nodes", (pair) => {
  /** Spread over about one slow call, so that the near node's calls fall inside the far one's. */
  function together(random, calls) {
    const make = (call, n) => sleep(random() * 15 * DELAY_MS).then(() => call(pair.nodes[n % 2]));
    return pair.delayed(DELAY_MS, () => allOf(calls.map(make)));
  }

  async function createMany(random, inboxId) {
    const [host, ...users] = await pair.near.users(...Array(25).fill("user"));
    const greet = async (node, user, id) => ({ id, user, ...(await node.send(user, id, fresh("hello"))) });
    const kinds = [
      async (node, user) => greet(node, user, await node.direct(user, host)),
      async (node, user) => greet(node, user, await node.group(user, host)),
      async (node, user) => {
        const { conversation, message } = await node.openInquiry(user, inboxId, fresh("hello"));
        return { id: conversation.id, user, message, isInquiry: true };
      },
    ];
    const made = await together(
      random,
      users.map((user, n) => (node) => kinds[n % 3](node, user)),
    );
    for (const { id, user, message } of made) {
      assert.deepEqual(
        (await history(pair.near, user, id)).map(({ id }) => id),
        [message.id],
      );
    }
    return made;
  }

  test("new conversations, messages and webhook calls each get an id of their own", async (t) => {
    const { url, requests } = await startReceiver(t);
    const events = ["MESSAGE_SENT", "INQUIRY_OPENED", "NOTIFICATION_CREATED"];
    await pair.near.mutate(null, "upsertWebhook", { id: "crm", url, events });
    t.after(() => pair.near.mutate(null, "deleteWebhook", { id: "crm" }));
    const [inboxId, made] = [await pair.near.inbox(), []];
    for (const seed of FEWER_SEEDS) {
      await labelled(`seed ${seed}`, async () => {
        made.push(...(await createMany(seeded(seed, t.name), inboxId)));
        assertDistinct(
          made.map(({ id }) => id),
          "conversations",
        );
        assertDistinct(
          made.map(({ message }) => message.id),
          "messages",
        );
        assert.deepEqual((await auditInbox(pair.near, inboxId)).problems, []);

        const isDrained = async () =>
          (await pair.near.call(null, "{ webhooks { pendingCount } }"))[0].pendingCount === 0;
        await until("the webhook's calls", isDrained);
        // As a receiver would, this drops a call whose id it has seen: one that shares another's is then missing.
        const calls = new Map(requests.map(({ headers, body }) => [headers["webhook-id"], JSON.parse(body)]));
        const heard = [...calls.values()].map(({ type, data }) => `${type} ${data.message?.id ?? "in private"}`);
        const due = made.flatMap(({ isInquiry, message }) =>
          isInquiry
            ? [`message.sent ${message.id}`, `inquiry.opened ${message.id}`]
            : "notification.created in private",
        );
        assert.deepEqual(heard.sort(), due.sort());
      });
    }
  });

  test("one person's reports stop at 20 unsolved", async (t) => {
    for (const seed of FEWER_SEEDS) {
      await labelled(`seed ${seed}`, async () => {
        const inboxId = await pair.near.moderation();
        const [reporter, ...users] = await pair.near.users(...Array(31).fill("user"));
        const report = (userId) => (node) =>
          unlessRefused("BAD_USER_INPUT/TOO_MANY", node.report(reporter, { userId }));
        // Close enough to the limit that the near node reaches it while the far one has a report under way.
        const earlier = await allOf(users.slice(0, 16).map((userId) => report(userId)(pair.near)));
        const rushed = await together(seeded(seed, t.name), users.slice(16).map(report));

        const told = [...earlier, ...rushed].filter(Boolean).map(({ conversation }) => conversation.id);
        const { inquiries, problems } = await auditInbox(pair.near, inboxId);
        assert.deepEqual(problems, []);
        assert.deepEqual(inquiries.map(({ id }) => id).sort(), told.sort());
        assert.equal(told.length, 20);
      });
    }
  });

  test("reactions to one message lose none", async (t) => {
    for (const seed of FEWER_SEEDS) {
      await labelled(`seed ${seed}`, async () => {
        const random = seeded(seed, t.name);
        // A reaction names only its first ten.
        const users = await pair.near.users(...Array(10).fill("user"));
        const id = await pair.near.group(...users);
        const { message } = await pair.near.send(users[0], id, "React to this");
        const react = (node, user, emoji, reacted) =>
          node.mutate(user, "react", { messageId: message.id, emoji, reacted });
        const [undone, added] = [[], []];
        for (const user of users) {
          const old = pick(random, EMOJI);
          await react(pair.near, user, old, true);
          undone.push([user, old]);
          added.push(...EMOJI.filter((emoji) => emoji !== old).map((emoji) => [user, emoji]));
        }
        const setting = (reacted) => (reaction) => (node) => react(node, ...reaction, reacted);
        await together(random, [...added.map(setting(true)), ...undone.map(setting(false))]);

        const [{ reactions, revision }] = await history(pair.far, users[0], id);
        const stored = reactions.flatMap(({ emoji, reactors }) => reactors.map(({ subjectId }) => [subjectId, emoji]));
        assert.deepEqual(stored.sort(), added.sort());
        for (const { count, reactors } of reactions) assert.equal(count, reactors.length);
        assert.equal(revision, 1 + added.length + 2 * undone.length, "each change takes one revision");
      });
    }
  });
});
