// An import, a copy, an expiry and a deletion are each killed when some of their rows are done and some are not.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { renameSync } from "node:fs";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../races/until.mjs";
import { Archive, assertUnread, positionOf, RECENT, RETENTION, wholeHistory } from "./archive.mjs";
import { assertAlike, command, copyInto, DAY, indexed, prepared, restart, rowsIn, storedFiles } from "./stage.mjs";

const LENGTH = 2400;
const SLICE_MS = 25;

/** A process that was stopped while it opened, closed or committed to SQLite can shut readers out until it runs again. */
function unlessLocked(look) {
  try {
    return look();
  } catch (error) {
    if (/database is locked|locking protocol/.test(error.stderr)) return false;
    throw error;
  }
}

/** Lets a process run a slice at a time until `isTime`, and leaves it stopped. A slow look then cannot miss the moment. */
async function stopWhen(pid, isTime) {
  const deadline = Date.now() + 120_000;
  do {
    assert.ok(Date.now() < deadline, "the moment to kill it never came");
    process.kill(pid, "SIGCONT");
    await sleep(SLICE_MS);
    process.kill(pid, "SIGSTOP");
  } while (!unlessLocked(isTime));
}

async function killCommand(running, isTime) {
  const stopped = stopWhen(running.child.pid, isTime).finally(() => running.child.kill("SIGKILL"));
  await Promise.all([stopped, running.catch((error) => assert.equal(error.signal, "SIGKILL", error))]);
}

function assertBetween(t, low, count, high) {
  t.diagnostic(`killed at ${count} messages, between ${low} and ${high}`);
  assert.ok(low < count && count < high, `it was not killed in the middle: ${count} messages`);
}

async function withArchive(t) {
  const [archive, node] = [new Archive(t, LENGTH), prepared(t)];
  await command(node, "import", archive.folder);
  return { archive, node, total: archive.messages.length };
}

/** Holds the long conversations against the file, less the messages that have `expired`. */
async function assertHolds(node, archive, { expired = false } = {}) {
  const { group, inquiry, writers, reader, clerk } = archive;
  for (const [key, others] of [
    [group, writers],
    [inquiry, [clerk]],
  ]) {
    const [id, { length }] = [await archive.find(node, key), archive.linesOf(key)];
    const [messages, firstSequence] = [await wholeHistory(node, id), expired ? length - RECENT + 1 : 1];
    archive.assertStored(key, messages, { firstSequence });
    await assertUnread(node, [reader, ...others], id, messages);
    const position = await positionOf(node, reader, id);
    assert.deepEqual([position.firstSequence, position.lastSequence], [firstSequence, length]);
    assert.equal(position.lastReadSequence, key === group ? length / 3 : length - 5);
    for (const { body, attachments } of messages) {
      for (const { url } of attachments) assert.equal(await text(await node.client(reader).request("GET", url)), body);
    }
  }
}

/** Everyone's lists and counts, without ids. */
async function overview(node, { writers, reader, clerk, inboxId }) {
  const list = `(first: 10) { nodes { kind lastSequence lastReadSequence unreadCount lastActivityAt
    readReceipts { reader { subjectId } lastReadSequence } inquiry { status statusChangedAt } } }`;
  const query = `{ conversations ${list} inquiryInbox ${list} viewer { unreadMessageCount unreadConversationCount }
    inbox(id: "${inboxId}") { counts { waiting recognised solved unread } }
    searchMessages(query: "00 said", first: 100) { nodes { message { body } } } }`;
  await indexed(node);
  return Promise.all([...writers, reader, clerk].map((user) => node.client(user).graphql(query)));
}

const filesIn = (lines) => lines.filter(({ files }) => files).length;
const swept = (node, files) => until(`just ${files} files to be left`, () => storedFiles(node).length === files);

test("an import that is killed twice and run again ends as one that was left alone", async (t) => {
  const [{ archive, node: undisturbed, total }, node] = [await withArchive(t), prepared(t)];
  await command(node, "migrate");
  for (const least of [1, total / 2]) {
    await killCommand(command(node, "import", archive.folder), () => rowsIn(node, "message") > least);
    assertBetween(t, least, rowsIn(node, "message"), total);
  }
  await command(node, "import", archive.folder);

  // Late enough for the sweep to take the files that a kill left without their messages.
  await Promise.all([node, undisturbed].map((one) => restart(one, { DENGON_TEST_CLOCK_AHEAD: String(2 * DAY) })));
  await swept(node, filesIn(archive.messages));
  await assertHolds(node, archive);
  assertAlike(await overview(node, archive), await overview(undisturbed, archive));
  for (const table of ["message", "log_entry", "participant"]) {
    assert.equal(rowsIn(node, table), rowsIn(undisturbed, table), table);
  }
});

test("a copy that is killed among its rows or its files cannot be served, and can be made again", async (t) => {
  const [{ archive, node: source, total }, target] = [await withArchive(t), prepared(t)];
  const killWhile = async (stage, isTime = () => true) => {
    const copying = command(source, ...copyInto(target));
    let progress = "";
    copying.child.stdout.on("data", (more) => {
      progress += more;
    });
    await killCommand(copying, () => progress.includes(stage) && isTime());
    await assert.rejects(command(target, "serve"), { killed: false, stderr: /copy/ });
  };
  await killWhile("Copying rows");
  assert.ok(rowsIn(target, "message") < total, "it was not killed among the rows");

  // The files take too short a time to aim at, so one of them becomes a pipe, on which the copy waits.
  const [file] = storedFiles(source);
  renameSync(file, `${file}.aside`);
  execFileSync("mkfifo", [file]);
  await killWhile("Copying files", () => storedFiles(target).length > 0);
  assert.equal(rowsIn(target, "message"), total);
  renameSync(`${file}.aside`, file);

  await command(source, ...copyInto(target));
  await target.server.launch();
  await assertHolds(target, archive);
  // A half-written file stays under such a name until the whole one is deleted.
  assert.equal(storedFiles(target).length, filesIn(archive.messages));
});

test("an expiry that is killed finishes after the restart", async (t) => {
  const { archive, node, total } = await withArchive(t);
  const recent = archive.messages.filter(({ createdAt }) => createdAt > Date.now() / 1000 - 30 * DAY);
  await restart(node, { DENGON_RETENTION: RETENTION });
  await stopWhen(node.server.pid, () => rowsIn(node, "message") < total);
  await node.server.kill();
  assertBetween(t, recent.length, rowsIn(node, "message"), total);

  await node.server.launch();
  await until("the expiry", () => rowsIn(node, "message") === recent.length && rowsIn(node, "log_entry") === 0);
  await swept(node, filesIn(recent));
  await assertHolds(node, archive, { expired: true });
});

test("a deletion that is killed stays done, and finishes after the restart", async (t) => {
  const { archive, node, total } = await withArchive(t);
  await node.server.launch();
  const ids = await Promise.all([archive.inquiry, archive.group].map((key) => archive.find(node, key)));
  await Promise.all(ids.map((conversationId) => node.mutate(null, "deleteConversation", { conversationId })));
  await stopWhen(node.server.pid, () => rowsIn(node, "message") < total);
  await node.server.kill();
  assertBetween(t, 1, rowsIn(node, "message"), total);

  const assertOnlyTheDirect = async () => {
    const query = "{ conversations { nodes { kind } } viewer { unreadMessageCount } }";
    const { conversations, viewer } = await node.client(archive.reader).graphql(query);
    assert.deepEqual([conversations.nodes, viewer.unreadMessageCount], [[{ kind: "DIRECT" }], 1]);
    const { counts } = await node.call(
      archive.clerk,
      `{ inbox(id: "${archive.inboxId}") { counts { waiting unread } } }`,
    );
    assert.deepEqual(counts, { waiting: 0, unread: 0 });
    for (const id of ids) await assert.rejects(positionOf(node, archive.reader, id), /NOT_FOUND/);
  };
  await node.server.launch();
  await assertOnlyTheDirect();
  await until("the deletion", () => rowsIn(node, "dengon_job WHERE kind = 'DELETION'") === 0);
  await swept(node, 1);
  await assertOnlyTheDirect();
  const left = ["conversation", "message", "participant", "inquiry", "log_entry"].map((table) => rowsIn(node, table));
  assert.deepEqual(left, [1, 1, 2, 0, 0]);
});
