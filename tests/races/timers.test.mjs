// Each timer acts once, though a message comes at the same moment or the node that runs it dies.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { repeat } from "../../benches/harness/load.mjs";
import { timed } from "../../benches/harness/measure.mjs";
import { psql } from "../../benches/harness/sql.mjs";
import { fresh } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { allOf } from "./race.mjs";
import { startReceiver } from "./receiver.mjs";
import { until } from "./until.mjs";

const HOUR = 3600;
const TRIP_MS = 15;
/** On a busy machine, more would wait so long for the writer that they were refused. */
const SNOOZED_AT_ONCE = 4;
const [SNOOZES, ROUNDS] = [60, 5];
/** The nodes look for due jobs twice a second, so sends that are spread over this long surround that moment. */
const [EARLY_MS, SPREAD_MS] = [100, 900];
/** All four kinds together are more than both nodes take in two steps. */
const OF_EACH_KIND = 120;

const LOG = "query ($id: ID!) { inquiryLog(conversationId: $id) { nodes { kind actor { userId } } } }";
const anHourOn = () => new Date(Date.now() + HOUR * 1000);

onTwoNodes("timers", (pair) => {
  async function openMany(count, customer, inboxId) {
    const open = async () => (await pair.near.openInquiry(customer, inboxId, fresh("question"))).conversation.id;
    return allOf(Array.from({ length: count }, open));
  }

  const snoozeAll = (agent, ids, until) =>
    repeat(ids.length, SNOOZED_AT_ONCE, (n) => pair.near.mutate(agent, "snooze", { conversationId: ids[n], until }));

  function delayBoth(ms) {
    for (const { relay } of pair.nodes) relay.delayMs = ms;
  }

  /** It blocks this process and so the relays, which keeps the nodes from getting ahead of a slow look. */
  function count(rows) {
    const { pathname } = new URL(pair.near.server.settings.DENGON_DATABASE_URL);
    const direct = Object.assign(new URL(process.env.DENGON_TEST_POSTGRES), { pathname }).href;
    return Number(psql(direct, `SELECT count(*) FROM ${rows}`));
  }

  const noneLeft = () => until("the timers", () => count("dengon_job WHERE kind = 'TIMERS'") === 0);

  /** Returns how many of the snoozes their timer ended. */
  async function writeAsSnoozesEnd() {
    const [customer, agent] = await pair.near.users("customer", "agent");
    const ids = await openMany(SNOOZES, customer, await pair.near.inbox(agent));
    // Setting them once shows how long this machine needs for that.
    const { seconds } = await timed(() => snoozeAll(agent, ids, anHourOn()));
    const end = Date.now() + 1000 + 2000 * seconds;
    await snoozeAll(agent, ids, new Date(end));

    delayBoth(TRIP_MS);
    const write = async (id, n) => {
      await sleep(end - EARLY_MS + (n * SPREAD_MS) / SNOOZES - Date.now());
      await pair.nodes[n % 2].send(customer, id, fresh("racing words"));
    };
    await allOf(ids.map(write)).finally(() => delayBoth(0));
    await noneLeft();

    let byTimer = 0;
    for (const id of ids) {
      const ends = (await pair.near.call(null, LOG, { id })).nodes.filter(({ kind }) => kind === "SNOOZE_ENDED");
      assert.equal(ends.length, 1, `the ends of the snooze of ${id}`);
      if (ends[0].actor?.userId !== customer) byTimer++;
    }
    const told = count(`notification WHERE kind = 'SNOOZE_ENDED' AND user_id = '${agent}'`);
    assert.equal(told, byTimer, "only a snooze that ran out is notified");
    return byTimer;
  }

  test("a snooze's end, against the requester's message", async (t) => {
    // On a busy machine one side may win every time, which shows nothing.
    for (let round = 0; round < ROUNDS; round++) {
      const byTimer = await writeAsSnoozesEnd();
      t.diagnostic(`first: the timer ${byTimer}, the message ${SNOOZES - byTimer}`);
      if (byTimer > 0 && byTimer < SNOOZES) return;
    }
    assert.fail("the messages never met the timers");
  });

  test("of every kind, due together, while a node is killed", async (t) => {
    const { near, far } = pair;
    const [customer, agent] = await near.users("customer", "agent");
    const shopWith = async (settings, supervisorId) => {
      const inboxId = await near.inbox(agent);
      await near.mutate(null, "upsertInbox", { id: inboxId, kind: "SHOP", name: "Shop", supervisorId });
      await near.mutate(null, "configureInbox", { inboxId, ...settings });
      return { inboxId, ids: await openMany(OF_EACH_KIND, customer, inboxId) };
    };
    const team = await near.team();
    await near.mutate(null, "configureInbox", { inboxId: team, escalateAfterSeconds: HOUR });
    const [waking, overdue] = [await shopWith({}), await shopWith({ replyWithinSeconds: HOUR })];
    const [escalating, solving] = [await shopWith({}, team), await shopWith({ solveAfterSeconds: HOUR })];
    await snoozeAll(agent, waking.ids, anHourOn());
    await allOf(solving.ids.map((id) => near.send(agent, id, fresh("answer"))));
    // A second notification would replace the first, but not its call, which stays queued while it is refused.
    const { url } = await startReceiver(t, 503);
    await near.mutate(null, "upsertWebhook", { id: "refusing", url, events: ["NOTIFICATION_CREATED"] });

    const within = ({ inboxId }) =>
      `conversation_id IN (SELECT conversation_id FROM inquiry WHERE inbox_id = '${inboxId}')`;
    const traces = [
      `log_entry WHERE kind = 'SNOOZE_ENDED' AND ${within(waking)}`,
      `notification WHERE kind = 'OVERDUE' AND ${within(overdue)}`,
      `log_entry WHERE kind = 'ESCALATED' AND ${within(escalating)}`,
      `log_entry WHERE status = 'SOLVED' AND ${within(solving)}`,
    ];
    const acts = () => count(`(${traces.map((rows) => `SELECT 1 FROM ${rows}`).join(" UNION ALL ")}) AS acts`);

    for (const { server } of pair.nodes) {
      await server.kill();
      server.settings.DENGON_TEST_CLOCK_AHEAD = String(2 * HOUR);
    }
    delayBoth(TRIP_MS);
    await allOf(pair.nodes.map(({ server }) => server.launch()));
    await until("the first timers", () => acts() > 0, { longestPauseMs: TRIP_MS });
    await far.server.kill();
    const beforeKill = acts();
    delayBoth(0);
    assert.ok(beforeKill < traces.length * OF_EACH_KIND, "the kill came too late");
    await noneLeft();

    for (const rows of traces) {
      const inquiries = count(`(SELECT DISTINCT conversation_id FROM ${rows}) AS inquiries`);
      assert.deepEqual([count(rows), inquiries], [OF_EACH_KIND, OF_EACH_KIND], rows);
    }
    // Only waking and being overdue notify anyone here, since the team has no members.
    assert.deepEqual(await near.call(null, "{ webhooks { pendingCount } }"), [{ pendingCount: 2 * OF_EACH_KIND }]);
    const counts = (id) => near.call(null, `{ inbox(id: "${id}") { counts { waiting solved snoozed } } }`);
    assert.deepEqual(await counts(waking.inboxId), { counts: { waiting: OF_EACH_KIND, solved: 0, snoozed: 0 } });
    assert.deepEqual(await counts(team), { counts: { waiting: OF_EACH_KIND, solved: 0, snoozed: 0 } });
    assert.deepEqual(await counts(solving.inboxId), { counts: { waiting: 0, solved: OF_EACH_KIND, snoozed: 0 } });
    t.diagnostic(`${beforeKill} had acted by the kill`);
  });
});
