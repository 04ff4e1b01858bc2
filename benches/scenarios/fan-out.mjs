// From the start of a send in a group of 1,000 connected members until the last of them has it, and what such a send
// adds to the change log, which every node reads.

import { setTimeout as sleep } from "node:timers/promises";
import { eachCase } from "../harness/cases.mjs";
import { listen } from "../harness/listeners.mjs";
import { createGroup, createUsers, ids, send } from "../harness/load.mjs";
import { percentile, timed } from "../harness/measure.mjs";
import { selectNumbers } from "../harness/sql.mjs";

/** @import { Bench } from "../run.mjs" */

const MEMBERS = 1000;
const [WARM_UP, RUNS] = [5, 30];
const MAX_LOG_BYTES = 4000;
const CASES = {
  plain: { alsoSelected: "", maxMs: 100 },
  badges: { alsoSelected: "viewer { unreadMessageCount unreadNotificationCount }", maxMs: 250 },
};

/** @param {Bench} bench */
export default function fanOut(bench) {
  const { server, progress, report } = bench;
  return eachCase(bench, CASES, async ({ alsoSelected, maxMs }, name) => {
    progress(`connecting ${MEMBERS} members`);
    const memberIds = ids("member", MEMBERS);
    await createUsers(server.backend(), memberIds);
    const conversationId = await createGroup(server.backend(), memberIds);
    let arrive = () => {};
    const close = await listen(server, memberIds, () => arrive(), alsoSelected);
    const sendToAll = () => {
      let waiting = MEMBERS;
      const arrived = new Promise((resolve) => {
        arrive = () => void (--waiting || resolve(null));
      });
      return Promise.all([arrived, send(server.user("member-0"), conversationId, "Hello, all")]);
    };

    // Measured while warming up, so that the database's client disturbs no timing.
    let bytes = 0;
    for (let run = 0; run < WARM_UP; run++) bytes = Math.max(bytes, await loggedBy(server, sendToAll));
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      await sleep(50);
      times.push((await timed(sendToAll)).seconds * 1000);
    }
    close();

    const median = percentile(times, 50);
    report(
      `${name}, to the last member`,
      `median ${median.toFixed(0)} ms, slowest ${Math.max(...times).toFixed(0)} ms`,
    );
    report(`${name}, added to the change log`, `at most ${bytes} bytes a message`);
    const missed = [
      median > maxMs && `it takes more than ${maxMs} ms`,
      bytes > MAX_LOG_BYTES && `it logs more than ${MAX_LOG_BYTES} bytes`,
    ].filter(Boolean);
    if (missed.length > 0) throw new Error(missed.join("; "));
  });
}

/**
 * The size of the events in the commits that `work` makes, and of any new roster of their audience.
 * @param {Bench["server"]} server
 * @param {() => Promise<unknown>} work
 */
async function loggedBy(server, work) {
  const [last] = selectNumbers(server, "SELECT max(n) FROM change_log");
  const rosters = () => selectNumbers(server, "SELECT coalesce(sum(length(users)), 0) FROM dengon_roster")[0] ?? 0;
  const before = rosters();
  await work();
  const logged = `SELECT sum(length(events) + coalesce(length(rostered), 0)) FROM change_log WHERE n > ${last}`;
  const [bytes] = selectNumbers(server, logged);
  if (!bytes) throw new Error("the change log shows nothing of the message");
  return bytes + rosters() - before;
}
