// What ten times the data does to each everyday call. Two servers take turns, so that noise falls on both alike.

import { setTimeout as sleep } from "node:timers/promises";
import { createShop, createUsers, ids, openInquiry, repeat, send } from "../harness/load.mjs";
import { percentile, timed } from "../harness/measure.mjs";
import { scaled } from "../harness/scale.mjs";
import { Server } from "../harness/server.mjs";

/** @import { Bench } from "../run.mjs" */
/** @typedef {{ server: Server, inquiries: number, long: string }} Site */

const INQUIRIES = scaled(2000);
/** In all, for each inquiry of an inbox: 100,000 messages, and 1,000,000. */
const MESSAGES_PER_INQUIRY = 50;
const [WARM_UP, RUNS] = [20, 100];
const MAX_RATIO = 1.5;
/** Each has a manager of the same name. The inquiries of `one` are all from `regular`. */
const INBOXES = ["many", "one"];
const ROWS = "nodes { id title unreadCount lastMessage { body createdAt } inquiry { status } }";
const BADGES = "{ viewer { unreadMessageCount unreadConversationCount unreadNotificationCount } }";

/** @type {(user: string, query: string) => (site: Site) => Promise<unknown>} */
const ask =
  (user, query) =>
  ({ server, long }) =>
    server.user(user).graphql(query.replace("$long", long));

/** @type {[string, (site: Site) => Promise<unknown>][]} */
const CALLS = [
  ["send", ({ server, long }) => send(server.user("regular"), long, "One more thing")],
  [
    "old history",
    ask("one", '{ messages(conversationId: "$long", beforeSequence: 500) { nodes { id body createdAt } } }'),
  ],
  ["conversation list", ask("regular", `{ conversations { ${ROWS} } }`)],
  ["badges, requester", ask("regular", BADGES)],
  ["badges, staff", ask("one", BADGES)],
];
for (const id of INBOXES) {
  const queue = (/** @type {string} */ how) => ask(id, `{ inquiryInbox(inboxId: "${id}", ${how}) { ${ROWS} } }`);
  CALLS.push(
    [`queue by latest, ${id}`, queue("order: LATEST_FIRST")],
    [`queue by wait, ${id}`, queue("order: LONGEST_WAITING_FIRST")],
    [`unread filter, ${id}`, queue("filter: { unreadOnly: true }")],
    [`counts, ${id}`, ask(id, `{ inbox(id: "${id}") { counts { waiting recognised solved unread } } }`)],
  );
}

/** @param {Bench} bench */
export default async function growth({ server, progress, report }) {
  const other = new Server();
  try {
    await other.start();
    const sites = await Promise.all([open(server, INQUIRIES, progress), open(other, 10 * INQUIRIES, progress)]);
    const worst = [await compare(sites, "inquiries", report)];
    await Promise.all(sites.map((site) => topUp(site, progress)));
    worst.push(await compare(sites, "messages", report));
    report("worst ratio", Math.max(...worst).toFixed(2));
    if (Math.max(...worst) > MAX_RATIO)
      throw new Error(`ten times the data costs more than ${MAX_RATIO} times the time`);
  } finally {
    await other.stop();
  }
}

/**
 * Gives each inbox its inquiries, and one of them as many messages. Staff read nothing.
 * @param {Server} server
 * @param {number} inquiries
 * @param {Bench["progress"]} progress
 * @returns {Promise<Site>}
 */
async function open(server, inquiries, progress) {
  for (const id of INBOXES) await createShop(server.backend(), id, id);
  await createUsers(server.backend(), ids("requester", inquiries));
  const regular = server.user("regular");
  await repeat(inquiries, 8, async (n) => {
    if (n % 5000 === 0) progress(`opening inquiries, ${n} of ${inquiries} in each inbox`);
    await Promise.all([openInquiry(server.user(`requester-${n}`), "many"), openInquiry(regular, "one")]);
  });
  const long = await openInquiry(regular, "one");
  await repeat(inquiries, 64, (n) => send(regular, long, `Message ${n}`));
  return { server, inquiries, long };
}

/**
 * By broadcasts, which are the quickest way to store real messages.
 * @param {Site} site
 * @param {Bench["progress"]} progress
 */
async function topUp({ server, inquiries }, progress) {
  const manager = server.user("many");
  for (let held = 3; held < MESSAGES_PER_INQUIRY; held++) {
    if (held % 10 === 0) progress(`sending messages, ${held * inquiries} of ${MESSAGES_PER_INQUIRY * inquiries}`);
    const input = { inboxId: "many", clientBroadcastId: `${held}`, content: { body: "Our sale starts tomorrow." } };
    await manager.graphql("mutation ($input: BroadcastInput!) { broadcast(input: $input) { replayed } }", { input });
    const newest = '{ broadcasts(inboxId: "many", first: 1) { nodes { finishedAt } } }';
    while (!(await manager.graphql(newest)).broadcasts.nodes[0].finishedAt) await sleep(100);
  }
}

/**
 * Returns the worst ratio.
 * @param {Site[]} sites
 * @param {string} grown
 * @param {Bench["report"]} report
 */
async function compare(sites, grown, report) {
  // For the search index to catch up.
  await sleep(3000);
  let worst = 0;
  for (const [name, call] of CALLS) {
    /** @type {number[][]} */
    const times = [[], []];
    for (let run = 0; run < WARM_UP + RUNS; run++) {
      for (const [n, site] of sites.entries()) times[n]?.push((await timed(() => call(site))).seconds * 1000);
    }
    const [small = 0, large = 0] = times.map((all) => percentile(all.slice(WARM_UP), 50));
    report(
      `10 times the ${grown}, ${name}`,
      `${small.toFixed(2)} to ${large.toFixed(2)} ms, ${(large / small).toFixed(2)} times`,
    );
    worst = Math.max(worst, large / small);
  }
  return worst;
}
