// What ten times the groups do to a search of all one's conversations. Two users take turns, so that noise falls on
// both alike.

import { awaitIndex, createGroup, createUsers, ids, repeat, send } from "../harness/load.mjs";
import { percentile, timed } from "../harness/measure.mjs";

/** @import { Bench } from "../run.mjs" */

const [FEW, MANY] = [200, 2000];
const MESSAGES_PER_GROUP = 5;
/** For each user. */
const RARE_MESSAGES = 5;
const [WARM_UP, RUNS] = [10, 50];
const MAX_RATIO = 2;
/** What each is called, its query, and the number of hits on its first page. */
const QUERIES = /** @type {const} */ ([
  ["common", "order", 20],
  ["rare", "umbrella", RARE_MESSAGES],
  ["absent", "giraffe", 0],
]);

/** @param {Bench} bench */
export default async function searchGroups({ server, progress, report }) {
  progress(`filling ${FEW + MANY} groups`);
  await fill(server);

  const users = [FEW, MANY].map((groups) => server.user(`in-${groups}`));
  const query = `query ($text: String!) {
    searchMessages(query: $text) { nodes { message { id body createdAt } conversation { id title } } } }`;
  let worst = 0;
  for (const [name, text, expected] of QUERIES) {
    /** @type {number[][]} */
    const times = [[], []];
    for (let run = 0; run < WARM_UP + RUNS; run++) {
      for (const [n, user] of users.entries()) {
        const { value, seconds } = await timed(() => user.graphql(query, { text }));
        const hits = value.searchMessages.nodes.length;
        if (hits !== expected) throw new Error(`${text} found ${hits}, not ${expected}`);
        times[n]?.push(seconds * 1000);
      }
    }
    const [few = 0, many = 0] = times.map((all) => percentile(all.slice(WARM_UP), 50));
    const figures = `${few.toFixed(2)} to ${many.toFixed(2)} ms, ${(many / few).toFixed(2)} times`;
    report(`${name}, from ${FEW} to ${MANY} groups`, figures);
    worst = Math.max(worst, many / few);
  }
  if (worst > MAX_RATIO) throw new Error(`ten times the groups cost more than ${MAX_RATIO} times the time`);
}

/**
 * The users share no group. Their messages are mixed evenly, so that neither has all the newest.
 * @param {Bench["server"]} server
 */
async function fill(server) {
  const writers = ids("writer", 32);
  await createUsers(server.backend(), [`in-${FEW}`, `in-${MANY}`, ...writers]);
  const plan = [FEW, MANY]
    .flatMap((count) => Array.from({ length: count }, (_, n) => ({ count, n })))
    .sort((a, b) => a.n / a.count - b.n / b.count);

  /** @type {(import("../harness/load.mjs").Sender & { hasRare: boolean })[]} */
  const groups = [];
  await repeat(plan.length, writers.length, async (at) => {
    const [{ count = 0, n = 0 } = {}, writer = ""] = [plan[at], writers[at % writers.length]];
    const conversationId = await createGroup(server.backend(), [`in-${count}`, writer]);
    groups[at] = { client: server.user(writer), conversationId, hasRare: n % (count / RARE_MESSAGES) === 0 };
  });
  await repeat(groups.length * MESSAGES_PER_GROUP, 64, async (n) => {
    const group = groups[n % groups.length];
    const item = group?.hasRare && n < groups.length ? "umbrella" : "parcel";
    if (group) await send(group.client, group.conversationId, `Is the ${item} of order ${n} ready to collect?`);
  });
  if (groups[0]) await awaitIndex(groups[0]);
}
