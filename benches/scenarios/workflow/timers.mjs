// Timers of one kind that all fall due at one instant: they must be done soon, and must not hold up other users' sends.
// Escalation is not among them: it counts from a question that was not imported, and no two of those share an instant.

import { setTimeout as sleep } from "node:timers/promises";
import { mutation } from "../../harness/client.mjs";
import { ids, openDirect, repeat } from "../../harness/load.mjs";
import { percentile, timed } from "../../harness/measure.mjs";
import { selectNumbers } from "../../harness/sql.mjs";
import { startSteadySends } from "../../harness/steady.mjs";
import {
  applyLimits,
  awaitTimers,
  configure,
  DAY_MS,
  importShop,
  inquiriesOf,
  listAll,
  MANAGER,
  SET_UP_CLIENTS,
  SHOP,
} from "./shop.mjs";

/** @import { Server } from "../../harness/server.mjs" */
/** @import { Case } from "../workflow.mjs" */
/**
 * @typedef {object} Timer
 * @property {"WAITING" | "RECOGNISED"} status That of the inquiries beforehand.
 * @property {(server: Server, conversationIds: string[], since: number, due: number) => Promise<unknown>} set
 *   `since` is the time of their last personal message, a whole number of seconds before `due`.
 * @property {string} trace The rows that it leaves when it acts, one each time.
 */

const TIMERS = 10_000;
const MAX_SECONDS = 10;
const MAX_P99_MS = 250;
const [SENDERS, PER_SECOND] = [20, 200];
/** Enough for each to keep all their notifications. */
const AGENTS = 20;
/** So many are set first, to find how far ahead the instant must be. */
const REHEARSED = 1000;
const SLACK = 1.5;
const WARM_UP_MS = 2000;

/** @type {Timer["set"]} */
const snooze = (server, conversationIds, _since, due) =>
  repeat(conversationIds.length, SET_UP_CLIENTS, (n) => {
    const input = { conversationId: conversationIds[n], until: new Date(due) };
    return server.user(MANAGER).graphql(mutation("snooze"), { input });
  });

/** @type {(field: string) => Timer["set"]} */
const limit = (field) => async (server, conversationIds, since, due) => {
  await configure(server, { inboxId: SHOP, [field]: (due - since) / 1000 });
  await applyLimits(server, conversationIds);
};

/**
 * Returns when they fall due, which leaves time to warm up.
 * @param {Server} server
 * @param {Timer} timer
 * @param {number} since
 */
async function setAll(server, { set }, since) {
  const all = (await listAll(server, "LATEST_FIRST")).map(({ id }) => id);
  const { seconds } = await timed(() => set(server, all.slice(0, REHEARSED), since, since + 2 * DAY_MS));
  const earliest = Date.now() + (SLACK * seconds * 1000 * TIMERS) / REHEARSED + WARM_UP_MS;
  const due = since + Math.ceil((earliest - since) / 1000) * 1000;
  await set(server, all, since, due);
  if (Date.now() > due - WARM_UP_MS) throw new Error("setting the timers took longer than its rehearsal foretold");
  return due;
}

/**
 * Returns when the last one acted.
 * @param {Server} server
 * @param {Timer} timer
 * @param {number} due
 */
function expectEachActedOnce(server, { trace }, due) {
  const figures = "count(*), count(DISTINCT conversation_id), min(created_at) / 1000, max(created_at) / 1000";
  const [acts, inquiries, first = 0, last = 0] = selectNumbers(server, `SELECT ${figures} FROM ${trace}`);
  if (acts !== TIMERS || inquiries !== TIMERS) throw new Error(`they acted ${acts} times, on ${inquiries} inquiries`);
  if (first < due) throw new Error(`one acted ${due - first} ms early`);
  return last;
}

/** @type {(timer: Timer) => Case} */
const together =
  (timer) =>
  async ({ server, signal, progress, report }) => {
    progress(`setting ${TIMERS} timers`);
    const [{ status }, since] = [timer, Date.now() - DAY_MS];
    const askedAt = status === "WAITING" ? since : since - 1000;
    const inquiries = inquiriesOf(TIMERS, (n) => ({ status, askedAt, assigneeId: `agent-${n % AGENTS}` }));
    await importShop(server, inquiries, signal);
    const senders = await Promise.all(ids("sender", SENDERS).map((id) => openDirect(server, id)));
    const due = await setAll(server, timer, since);

    progress(`sending ${PER_SECOND} a second while they fall due`);
    await sleep(due - WARM_UP_MS - Date.now(), undefined, { signal });
    const stop = await startSteadySends(server.url, senders, PER_SECOND);
    const lastSeen = await sleep(due - Date.now())
      .then(() => awaitTimers(server, "SELECT 1 FROM dengon_job WHERE kind = 'TIMERS'", signal))
      .catch(async (error) => {
        await stop();
        throw error;
      });
    const sends = await stop();
    const done = Math.max(lastSeen, expectEachActedOnce(server, timer, due));

    const seconds = (done - due) / 1000;
    const times = sends.filter((send) => send.due >= due && send.due <= done).map(({ ms }) => ms);
    const spread = [50, 99, 100].map((percent) => `p${percent} ${percentile(times, percent).toFixed(1)} ms`).join(", ");
    report(`${TIMERS} done in ${seconds.toFixed(1)} s`, `${times.length} other sends, ${spread}`);
    const failed = sends.filter(({ error }) => error);
    if (failed.length > 0) throw new Error(`${failed.length} sends failed, the first with ${failed[0]?.error}`);
    if (seconds > MAX_SECONDS) throw new Error(`they took more than ${MAX_SECONDS} s`);
    if (!(percentile(times, 99) < MAX_P99_MS)) throw new Error(`other sends took ${MAX_P99_MS} ms or more at p99`);
  };

export default {
  wake: together({ status: "WAITING", set: snooze, trace: "log_entry WHERE kind = 'SNOOZE_ENDED'" }),
  // It logs nothing, and a second notification would replace the first, so only a missing or early one shows here.
  overdue: together({
    status: "WAITING",
    set: limit("replyWithinSeconds"),
    trace: "notification WHERE kind = 'OVERDUE'",
  }),
  solve: together({
    status: "RECOGNISED",
    set: limit("solveAfterSeconds"),
    trace: "log_entry WHERE kind = 'STATUS_CHANGED' AND status = 'SOLVED'",
  }),
};
