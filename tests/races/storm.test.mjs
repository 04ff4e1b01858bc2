// After a storm of mixed writes on both nodes, the books balance and everyone has heard the same story.

import assert from "node:assert/strict";
import { test } from "node:test";
import { auditInbox } from "../faults/inbox.mjs";
import { seeded } from "../faults/seeded.mjs";
import { history } from "../faults/stored.mjs";
import { onTwoNodes } from "./pair.mjs";
import { allOf } from "./race.mjs";
import { startReceiver } from "./receiver.mjs";
import { FEWER_SEEDS, labelled } from "./seeds.mjs";
import { Storm } from "./storm.mjs";
import { listen } from "./stream.mjs";
import { until } from "./until.mjs";

const CLIENTS = 12;
const CALLS_EACH = 25;
const POSITION = "query ($id: ID!) { conversation(id: $id) { lastReadSequence unreadCount } }";
const BADGES = `query ($inboxId: ID!) {
  viewer { unreadMessageCount unreadConversationCount unreadNotificationCount }
  notifications(first: 100) { nodes { read message { sequence deletedAt } conversation { lastReadSequence } } }
  inbox(id: $inboxId) { counts { unread } } }`;

const nameOf = ({ conversationId, revision }) => `${conversationId} revision ${revision}`;
const ownBy = (storm, user) => storm.conversations.filter(({ people }) => people.includes(user));

async function checkMessages(node, { id, people, messages }) {
  const brief = ({ id, sequence, body }) => ({ id, sequence, body });
  const stored = (await history(node, people[0], id)).map(brief);
  assert.ok(
    stored.every(({ sequence }, n) => sequence === n + 1),
    `${id} has a gap in its sequences`,
  );
  assert.deepEqual(
    stored,
    messages.map(brief).sort((a, b) => a.sequence - b.sequence),
  );
}

async function checkUnread(node, storm, user, unsolved) {
  const [isStaff, listed, atWork] = [storm.staff.includes(user), [], []];
  for (const { id, messages, isInquiry } of ownBy(storm, user)) {
    const lastReadSequence = storm.readPositions.get(`${user} ${id}`) ?? 0;
    const unreadCount = messages.filter(({ sequence, body }) => sequence > lastReadSequence && body).length;
    assert.deepEqual(await node.call(user, POSITION, { id }), { lastReadSequence, unreadCount });
    if (!(isStaff && isInquiry)) listed.push(unreadCount);
    else if (unsolved.includes(id)) atWork.push(unreadCount);
  }
  const { viewer, notifications, inbox } = await node.client(user).graphql(BADGES, { inboxId: storm.inboxId });
  const unread = notifications.nodes.filter(({ read }) => !read);
  assert.deepEqual(viewer, {
    unreadMessageCount: listed.reduce((sum, count) => sum + count),
    unreadConversationCount: listed.filter(Boolean).length,
    unreadNotificationCount: unread.length,
  });
  if (isStaff) assert.equal(inbox.counts.unread, atWork.filter(Boolean).length);
  for (const { message, conversation } of unread.filter(({ message }) => message)) {
    assert.ok(message.sequence > conversation.lastReadSequence && !message.deletedAt, "a badge stands for nothing");
  }
}

/** Returns the stream's message events, by name. */
async function checkStream(node, storm, { user, events }) {
  const heard = () => events.filter(({ reason }) => reason.startsWith("MESSAGE_"));
  for (const { id } of ownBy(storm, user)) {
    const { revision } = await node.call(user, "query ($id: ID!) { conversation(id: $id) { revision } }", { id });
    const revisions = () => heard().flatMap((event) => (event.conversationId === id ? event.revision : []));
    await until(`revision ${revision} of ${id} to reach ${user}`, () => revisions().includes(revision));
    // The first message is older than the stream.
    assert.deepEqual(
      revisions(),
      Array.from({ length: revision - 1 }, (_, n) => n + 2),
    );
  }
  const names = heard().map(nameOf);
  const calls = new Map(storm.timeline.map((call) => [nameOf(call), call]));
  let latest = { made: 0 };
  for (const call of names.flatMap((name) => calls.get(name) ?? [])) {
    assert.ok(call.answered > latest.made, `${nameOf(call)} was answered before ${nameOf(latest)}, and came after it`);
    if (call.made > latest.made) latest = call;
  }
  return names;
}

onTwoNodes("a storm", (pair) => {
  async function weather(seed, storm, streams) {
    const client = async (_, n) => {
      const random = seeded(seed, `client ${n}`);
      for (let call = 0; call < CALLS_EACH; call++) await storm.act(pair.nodes[n % 2], random);
    };
    // A short delay widens the far node's windows, and still lets it make many calls.
    await pair.delayed(1 + (seed % 3), () => allOf(Array.from({ length: CLIENTS }, client)));

    for (const conversation of storm.conversations) await checkMessages(pair.near, conversation);
    const { inquiries, problems } = await auditInbox(pair.near, storm.inboxId);
    assert.deepEqual(problems, []);
    const unsolved = inquiries.filter(({ inquiry }) => inquiry.status !== "SOLVED").map(({ id }) => id);
    for (const [n, user] of storm.users.entries()) await checkUnread(pair.nodes[n % 2], storm, user, unsolved);

    const stories = await allOf(streams.map((stream) => checkStream(pair.near, storm, stream)));
    for (const [one, other] of stories.flatMap((one, n) => stories.slice(0, n).map((other) => [one, other]))) {
      const shared = (story) => story.filter((name) => one.includes(name) && other.includes(name));
      assert.deepEqual(shared(one), shared(other), "two subscribers heard the same events in different orders");
    }
  }

  test("refuses nobody, keeps every count, and has one order", async (t) => {
    const receiver = await startReceiver(t);
    const events = ["MESSAGE_SENT", "INQUIRY_STATUS_CHANGED"];
    await pair.near.mutate(null, "upsertWebhook", { id: "crm", url: `${receiver.url}/webhook`, events });
    for (const seed of FEWER_SEEDS) {
      await labelled(`seed ${seed}`, async () => {
        const storm = new Storm();
        await storm.open(pair.near, receiver.url);
        const listeners = [storm.users[1], storm.staff[0]];
        const streams = await allOf(listeners.flatMap((user) => pair.nodes.map((node) => listen(node, user))));
        t.after(() => streams.map(({ close }) => close()));
        await weather(seed, storm, streams);
      });
    }
    assert.ok(
      receiver.requests.some(({ path }) => path.startsWith("/device")),
      "no push was part of the storm",
    );
  });
});
