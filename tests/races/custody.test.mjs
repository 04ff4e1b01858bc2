// Deleting a conversation, expiry, revoking sessions and importing, against the writes that they could cross.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { overWebSocket } from "../../benches/harness/subscribe.mjs";
import { Archive, assertUnread, positionOf, RECENT, RETENTION, wholeHistory } from "../custody/archive.mjs";
import { command, erased, nowInSeconds, restart } from "../custody/stage.mjs";
import { auditInbox } from "../faults/inbox.mjs";
import { seeded } from "../faults/seeded.mjs";
import { history } from "../faults/stored.mjs";
import { DEVICES } from "../promises/endpoints.mjs";
import { evidenceOf } from "./evidence.mjs";
import { sentFile, sweep } from "./files.mjs";
import { fresh, unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { allOf, race } from "./race.mjs";
import { startReceiver } from "./receiver.mjs";
import { SEEDS } from "./seeds.mjs";
import { listen } from "./stream.mjs";
import { until } from "./until.mjs";

const VIEWER = "{ viewer { id } }";
const BADGES = "{ viewer { unreadMessageCount unreadConversationCount unreadNotificationCount } }";
const ONE_NOTIFICATION = `query ($after: String) { notifications(first: 1, after: $after) {
  nodes { conversation { id } } pageInfo { hasNextPage endCursor } } }`;

const count = async (pair, rows) => Number(await pair.sql(`SELECT count(*) FROM ${rows}`));

/** `kept` shows that the tables are being searched. */
async function assertInNoTable(pair, words, kept) {
  const everything = await pair.sql("SELECT schema_to_xml(current_schema(), true, false, '')");
  assert.ok(everything.includes(kept), `the search of the tables does not even find ${kept}`);
  for (const gone of words) assert.ok(!everything.includes(gone), `"${gone}" is still in the database`);
}

onTwoNodes("the deletion of a conversation against", (pair) => {
  /** A shop's inquiry, in which its requester has written `words`. */
  async function stage() {
    const [[user, agent], words] = [await pair.near.users("customer", "agent"), randomUUID()];
    const { id, inboxId } = await pair.near.inquiry(user, agent);
    await pair.near.send(user, id, words);
    const remove = (node) => node.mutate(null, "deleteConversation", { conversationId: id });
    /** The inbox has just these inquiries, by its list and by its counts. */
    const assertLeft = async (...ids) => {
      const { inquiries, problems } = await auditInbox(pair.near, inboxId);
      assert.deepEqual([inquiries.map(({ id }) => id), problems], [ids, []]);
      await assert.rejects(positionOf(pair.near, null, id), /NOT_FOUND/);
    };
    const assertNoBadge = async (...users) => {
      for (const one of users) assert.deepEqual(Object.values(await pair.near.call(one, BADGES)), [0, 0, 0]);
    };
    const purged = async () => {
      await until("the deletions", async () => (await count(pair, "dengon_job WHERE kind = 'DELETION'")) === 0);
      const tables = ["message", "participant", "inquiry", "log_entry", "notification"];
      const rows = tables.map(
        (table) => `SELECT 1 FROM ${table} WHERE conversation_id = ${BigInt(`0x${id.slice(2)}`)}`,
      );
      assert.equal(await count(pair, `(${rows.join(" UNION ALL ")}) AS remains`), 0, "it has left rows behind");
    };
    return { user, agent, id, inboxId, words, remove, assertLeft, assertNoBadge, purged };
  }

  test("a send", (t) =>
    race(t, pair, async (seed) => {
      const { user, agent, id, remove, assertLeft, assertNoBadge, purged } = await stage();
      const send = (node) => unlessRefused("NOT_FOUND", node.send(seed % 2 ? user : agent, id, fresh("racer")));
      return {
        calls: { send, remove },
        async check(answers) {
          await assertLeft();
          await assertNoBadge(user, agent);
          return answers.send ? "send" : "remove";
        },
        later: purged,
      };
    }));

  test("a page of notifications that has only its own", (t) =>
    race(t, pair, async () => {
      const [{ user, agent, id, remove }, [friend]] = [await stage(), await pair.near.users("friend")];
      const direct = await pair.near.direct(friend, user);
      await pair.near.send(friend, direct, fresh("earlier"));
      await pair.near.send(agent, id, fresh("later"));
      const page = (node, after) => node.call(user, ONE_NOTIFICATION, { after });
      return {
        calls: { page, remove },
        async check({ page: { nodes, pageInfo } }) {
          assert.ok(pageInfo.endCursor, "there is no cursor to go on from");
          const rest = pageInfo.hasNextPage ? (await page(pair.near, pageInfo.endCursor)).nodes : [];
          const others = [...nodes, ...rest].map(({ conversation }) => conversation.id).filter((one) => one !== id);
          assert.deepEqual(others, [direct]);
        },
      };
    }));

  test("its requester's list", (t) =>
    race(t, pair, async () => {
      const { user, remove } = await stage();
      return {
        calls: { list: (node) => node.call(user, "{ conversations { nodes { kind inquiry { status } } } }"), remove },
        check({ list: { nodes } }) {
          for (const node of nodes) assert.deepEqual(node, { kind: "INQUIRY", inquiry: { status: "WAITING" } });
        },
      };
    }));

  // Each either finds the old inquiry, and goes with it, or makes a new one.
  test("an openInquiry with its key", (t) =>
    race(t, pair, async () => {
      const { user, id, inboxId, remove, assertLeft, purged } = await stage();
      const question = fresh("question");
      let opened;
      return {
        calls: { open: (node) => node.openInquiry(user, inboxId, question, { key: "order" }), remove },
        async check({ open }) {
          opened = open.conversation.id === id ? [] : [open.conversation.id];
          await assertLeft(...opened);
          return opened[0] ? "remove" : "open";
        },
        async later() {
          await purged();
          for (const id of opened) {
            const messages = await history(pair.near, user, id);
            assert.deepEqual([messages.length, messages[0].body], [1, question]);
          }
        },
      };
    }));

  test("an ensureInquiry with its key", (t) =>
    race(t, pair, async () => {
      const { user, id, inboxId, remove, assertLeft, purged } = await stage();
      const input = { inboxId, requesterId: user, key: "order", subject: fresh("subject") };
      const ensure = (node) => node.mutate(null, "ensureInquiry", input, "created conversation { id }");
      return {
        calls: { ensure, remove },
        async check({ ensure: { created, conversation } }) {
          assert.equal(created, conversation.id !== id);
          await assertLeft();
          const again = await ensure(pair.near);
          assert.deepEqual([again.created, again.conversation.id === conversation.id], [!created, created]);
          return created ? "remove" : "ensure";
        },
        later: purged,
      };
    }));

  // The call lasts until the delivery has ended, so that the deletion falls within that too.
  test("a broadcast", (t) =>
    race(t, pair, async () => {
      const { user, inboxId, remove, assertNoBadge, purged } = await stage();
      const [other] = await pair.near.users("other");
      const kept = (await pair.near.openInquiry(other, inboxId, fresh("question"))).conversation.id;
      const progress = `{ broadcasts(inboxId: "${inboxId}") { nodes { deliveredCount finishedAt } } }`;
      const latest = async () => (await pair.near.call(null, progress)).nodes[0];
      const broadcast = async (node) => {
        await node.mutate(null, "broadcast", { inboxId, clientBroadcastId: "news", content: { body: "News" } });
        await until("the broadcast", async () => (await latest()).finishedAt);
      };
      return {
        calls: { broadcast, remove },
        async check() {
          assert.deepEqual((await history(pair.near, other, kept)).map(({ body }) => body).slice(1), ["News"]);
          await assertNoBadge(user);
          const { counts } = await pair.near.call(null, `{ inbox(id: "${inboxId}") { counts { waiting solved } } }`);
          assert.deepEqual(counts, { waiting: 1, solved: 0 });
          return (await latest()).deliveredCount === 2 ? "broadcast" : "remove";
        },
        later: purged,
      };
    }));

  test("a report of its message, which has a file", (t) => {
    let lastSweep;
    return race(t, pair, async () => {
      const [{ user, agent, id, remove, assertLeft, purged }] = [await stage(), await pair.near.moderation()];
      const { message, content, swept } = await sentFile(pair, agent, id, { body: "Pay here" });
      let report;
      return {
        calls: { report: (node) => unlessRefused("NOT_FOUND", node.report(user, { messageId: message.id })), remove },
        async check(answers) {
          report = answers.report;
          await assertLeft();
          return report ? "report" : "remove";
        },
        async later() {
          await purged();
          if (!report) return swept();
          lastSweep ??= sweep(pair);
          await lastSweep;
          const { body, attachments } = (await evidenceOf(pair.near, report)).at(-1);
          assert.equal(body, "Pay here");
          assert.equal(await text(await pair.near.client(null).request("GET", attachments[0].url)), content);
        },
      };
    });
  });

  // Both go on after their answers, which therefore do not show which came first.
  test("the erasure of its requester", (t) =>
    race(t, pair, async () => {
      const { user, agent, id, words, remove, assertLeft, assertNoBadge, purged } = await stage();
      const { swept } = await sentFile(pair, user, id);
      return {
        calls: { erase: (node) => node.mutate(null, "eraseUser", { userId: user }), remove },
        async later() {
          await allOf([erased(pair.near, user), purged(), swept()]);
          await assertLeft();
          await assertNoBadge(agent);
          await assertInNoTable(pair, [words], user);
        },
      };
    }));
});

onTwoNodes("revoking a user's sessions against", (pair) => {
  const CHANGES = "subscription { conversationChanged { reason } }";
  const signedInNow = (node, user) => node.server.user(user, { iat: nowInSeconds() });

  /** The answer waits for the next second, so the call that is raced ends as soon as the old token is refused. */
  async function stage() {
    const [user] = await pair.near.users("user");
    const iat = nowInSeconds();
    const old = (node) => node.server.user(user, { iat });
    await old(pair.near).graphql(VIEWER);
    const revoke = async (node) => {
      const answered = node.mutate(null, "revokeSessions", { userId: user });
      const refused = async () => {
        while (await unlessRefused("UNAUTHENTICATED", old(pair.near).graphql(VIEWER))) await sleep(5);
      };
      await Promise.race([answered, refused()]);
      round.answered = answered;
    };
    const round = { user, old, revoke };
    return round;
  }

  test("a new device", async (t) => {
    const { url } = await startReceiver(t);
    await race(t, pair, async () => {
      const round = await stage();
      const input = { ...DEVICES[0], token: `${url}/${round.user}` };
      const query = "mutation ($input: RegisterDeviceInput!) { registerDevice(input: $input) { created } }";
      const register = (node) => unlessRefused("UNAUTHENTICATED", round.old(node).graphql(query, { input }));
      return {
        calls: { register, revoke: round.revoke },
        check: (answers) => (answers.register ? "register" : "revoke"),
        async later() {
          await round.answered;
          assert.equal(await count(pair, `device WHERE user_id = '${round.user}'`), 0, "the device is still there");
        },
      };
    });
  });

  // Each of these two is a single look-up, too short to aim at. So they go on being made while it is under way.
  test("cookies and streams that are opened meanwhile, on the other node", async () => {
    const attempt = async (seed) => {
      const [{ user, old }, cookies, streams] = [await stage(), [], []];
      let isAnswered = false;
      const revoke = async () => {
        await until("a first cookie and stream", () => cookies[0] && streams[0]?.isLive);
        await sleep(seeded(seed, "revoke")() * 1000);
        await pair.near.mutate(null, "revokeSessions", { userId: user });
      };
      const open = async () => {
        while (!isAnswered) {
          const stream = {};
          overWebSocket(old(pair.far), CHANGES, () => Object.assign(stream, { isLive: true })).closed.then(() => {
            stream.hasEnded = true;
          });
          streams.push(stream);
          const response = await unlessRefused("UNAUTHENTICATED", old(pair.far).request("POST", "/session"));
          if (!response) return;
          cookies.push(response.resume().headers["set-cookie"][0].split(";")[0]);
        }
      };
      await allOf([revoke().finally(() => (isAnswered = true)), open()]);
      for (const cookie of [cookies[0], cookies.at(-1)]) {
        for (const { server } of pair.nodes) {
          const response = await fetch(`${server.url}/graphql?query=${VIEWER}`, { headers: { cookie } });
          assert.match(await response.text(), /UNAUTHENTICATED/);
        }
      }
      await until("every stream to end", () => streams.every(({ hasEnded }) => hasEnded));
    };
    await pair.delayed(40, () => allOf(SEEDS.slice(0, 6).map(attempt)));
  });

  // The far node stands still until the new token's connection is waiting, so that it hears of both at once.
  test("a stream with a new token, on a node that has yet to hear of it", async () => {
    const users = await pair.near.users(...SEEDS.map(() => "user"));
    const id = await pair.near.group(null, ...users);
    const ended = [];
    for (const user of users) {
      await new Promise((live) =>
        overWebSocket(pair.far.client(user), CHANGES, live).closed.then(() => ended.push(user)),
      );
    }
    const renewed = { client: (user) => signedInNow(pair.far, user) };
    process.kill(pair.far.server.pid, "SIGSTOP");
    let opening;
    try {
      await allOf(users.map((userId) => pair.near.mutate(null, "revokeSessions", { userId })));
      opening = users.map((user) => listen(renewed, user));
      await sleep(50);
    } finally {
      process.kill(pair.far.server.pid, "SIGCONT");
    }
    const streams = await allOf(opening);
    await until("the old streams to end", () => ended.length === users.length);
    for (const body of ["One", "Two"]) {
      const { message } = await pair.near.send(null, id, body);
      await allOf(streams.map(({ reach }) => reach(message)));
    }
    for (const { close } of streams) close();
  });
});

onTwoNodes("an import against", (pair) => {
  const LENGTH = 2000;

  async function assertHolds(archive, gone = []) {
    const { group, inquiry, writers, reader, clerk, inboxId } = archive;
    for (const [key, others] of [
      [group, writers.filter((user) => !gone.includes(user))],
      [inquiry, [clerk]],
    ]) {
      const id = await archive.find(pair.near, key);
      const messages = await wholeHistory(pair.near, id);
      archive.assertStored(key, messages, { erased: gone });
      await assertUnread(pair.near, [reader, ...others], id, messages);
      const { lastReadSequence } = await positionOf(pair.near, reader, id);
      assert.equal(lastReadSequence, key === group ? Math.floor(LENGTH / 3) : messages.length - 5);
    }
    const { counts } = await pair.near.call(
      null,
      `{ inbox(id: "${inboxId}") { counts { waiting recognised solved } } }`,
    );
    assert.deepEqual(counts, { waiting: 1, recognised: 0, solved: 0 });
  }

  test("another of the same file", async (t) => {
    const archive = new Archive(t, LENGTH);
    const storing = new Set();
    const run = async () => {
      const running = command(pair.far, "import", archive.folder);
      running.child.stdout.on("data", (progress) => progress.includes("Storing") && storing.add(running));
      const { stdout } = await running;
      assert.equal(storing.size, 2, "one was over before the other began");
      return Number(stdout.match(/(\d+) messages$/m)[1]);
    };
    const [one, other] = await pair.delayed(10, () => allOf([run(), run()]));
    assert.equal(one + other, archive.messages.length, "their summaries do not add up");
    await assertHolds(archive);
    assert.equal(await count(pair, `log_entry WHERE body = '${archive.oldWords}'`), 1);
  });

  test("the erasure of two of its writers", async (t) => {
    const archive = new Archive(t, LENGTH);
    const leaving = archive.writers.slice(0, 2);
    const erasures = async () => {
      for (const [n, userId] of leaving.entries()) {
        const last = `SELECT max(last_sequence) FROM conversation WHERE key = '${archive.group}'`;
        await until("the import to get that far", async () => Number(await pair.sql(last)) > (n * LENGTH) / 4);
        await pair.near.mutate(null, "eraseUser", { userId });
        assert.ok(Number(await pair.sql(last)) < LENGTH, "the import was over before the erasure began");
      }
    };
    await pair.delayed(30, () => allOf([command(pair.far, "import", archive.folder), erasures()]));
    for (const userId of leaving) await erased(pair.near, userId);
    await assertHolds(archive, leaving);
    const words = leaving.flatMap((user) => [`said ${user}.`, `Name of ${user}`]);
    await assertInNoTable(pair, words, `said ${archive.writers[2]}.`);
  });
});

onTwoNodes("an expiry against", (pair) => {
  const LENGTH = 3000;

  /** Calls that aim at the messages which are about to go. The reader only reads, and so keeps unread messages. */
  async function stage(archive, key, reader, writers) {
    const id = await archive.find(pair.near, key);
    const old = (await wholeHistory(pair.near, id)).slice(0, -RECENT);
    const [sent, stages, random] = [[], new Set(), seeded(1, "expiry")];
    const send = async (user, content) => {
      const body = fresh("live");
      sent.push([(await pair.near.send(user, id, body, content)).message.sequence, body, null]);
    };
    const isOver = async () => {
      const { firstSequence } = await positionOf(pair.near, reader, id);
      if (firstSequence > old.length) return true;
      stages.add(firstSequence);
      const within = (reach) => old[firstSequence - 1 + Math.floor(random() * reach)] ?? old.at(-1);
      const pin = { conversationId: id, messageId: within(50).id };
      await allOf([
        ...writers.flatMap((user) => [send(user), send(user, { replyToId: within(50).id })]),
        unlessRefused("NOT_FOUND", pair.near.mutate(writers[0], "pinMessage", pin)),
        pair.near.mutate(reader, "markRead", { conversationId: id, sequence: within(300).sequence }),
      ]);
    };
    const check = async () => {
      const messages = await wholeHistory(pair.near, id);
      archive.assertStored(key, messages.slice(0, RECENT), { firstSequence: old.length + 1 });
      assert.deepEqual(
        messages.slice(RECENT).map(({ sequence, body, replyTo }) => [sequence, body, replyTo?.quote ?? null]),
        sent.sort(([one], [other]) => one - other),
      );
      await assertUnread(pair.near, [reader, ...writers], id, messages);
      assert.equal((await positionOf(pair.near, reader, id)).pin, null);
    };
    return { sent, stages, isOver, check };
  }

  test("sends, read marks, replies and pins", async (t) => {
    const archive = new Archive(t, LENGTH);
    const { group, inquiry, writers, reader, clerk } = archive;
    await command(pair.near, "import", archive.folder);
    const rounds = [await stage(archive, group, reader, writers), await stage(archive, inquiry, clerk, [reader])];
    await restart(pair.far, { DENGON_RETENTION: RETENTION });
    await pair.delayed(10, () => allOf(rounds.map(({ isOver }) => until("the expiry", isOver))));

    for (const { sent, stages } of rounds) t.diagnostic(`${sent.length} sends, at ${stages.size} stages of the expiry`);
    assert.ok(rounds[0].stages.size > 2, "no call was made in the middle of the expiry");
    for (const { check } of rounds) await check();
    await until("the note to expire", async () => (await count(pair, "log_entry WHERE kind = 'NOTE'")) === 0);
    await assertInNoTable(pair, [archive.oldWords], "lately");
  });
});
