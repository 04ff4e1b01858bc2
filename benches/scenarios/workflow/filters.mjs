// What ten times the inquiries do to each filter and count. Two servers take turns, so that noise falls on both alike.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openInquiry } from "../../harness/load.mjs";
import { percentile, timed } from "../../harness/measure.mjs";
import { Server } from "../../harness/server.mjs";
import { backlog, fill, isOverdue, ORDERS, usual } from "./queues.mjs";
import { MANAGER, SHOP, SUPERVISOR } from "./shop.mjs";

/** @import { Case } from "../workflow.mjs" */
/** @import { Queue, Shape } from "./queues.mjs" */
/** @import { Inquiry } from "./shop.mjs" */
/** @typedef {{ name: string, ask: (queue: Queue) => Promise<any>, check: (queue: Queue, answer: any) => unknown }} Call */

const INQUIRIES = 2000;
const [WARM_UP, RUNS] = [20, 100];
const MAX_RATIO = 1.5;
const PAGE = 20;
const ROW =
  "key title unreadCount inquiry { status labels { name } snoozedUntil replyDueAt lastPersonalMessage { body } }";

/** @type {(name: string) => (inquiry: Inquiry) => unknown} */
const hasLabel = (name) => (inquiry) => inquiry.labels?.some((label) => label.name === name);

/** @type {[name: string, user: string, filter: object, matches: (inquiry: Inquiry) => unknown][]} */
const FILTERS = [
  ["no filter", MANAGER, {}, () => true],
  ["a common label", MANAGER, { label: "common" }, hasLabel("common")],
  ["a rare label", MANAGER, { label: "rare" }, hasLabel("rare")],
  ["the team's label", SUPERVISOR, { label: "watched" }, hasLabel("watched")],
  ["snoozed", MANAGER, { snoozed: true }, ({ snoozedUntil }) => snoozedUntil],
  ["not snoozed", MANAGER, { snoozed: false }, ({ snoozedUntil }) => !snoozedUntil],
  ["overdue", MANAGER, { overdueOnly: true }, isOverdue],
  [
    "unsolved and not snoozed",
    MANAGER,
    { statuses: ["WAITING", "RECOGNISED"], snoozed: false },
    ({ status, snoozedUntil }) => status !== "SOLVED" && !snoozedUntil,
  ],
  [
    "a common label and not snoozed",
    MANAGER,
    { label: "common", snoozed: false },
    (inquiry) => hasLabel("common")(inquiry) && !inquiry.snoozedUntil,
  ],
  [
    "overdue and not snoozed",
    MANAGER,
    { overdueOnly: true, snoozed: false },
    (inquiry) => isOverdue(inquiry) && !inquiry.snoozedUntil,
  ],
];

/** @type {(filter: (typeof FILTERS)[number], order: string) => Call} */
const firstPage = ([name, user, filter, matches], order) => ({
  name: `${name}, ${order}`,
  ask: ({ server }) =>
    server.user(user).graphql(
      `query ($filter: InquiryFilter) {
        inquiryInbox(inboxId: "${SHOP}", filter: $filter, order: ${order}, first: ${PAGE}) { nodes { ${ROW} } } }`,
      { filter },
    ),
  check({ inOrder }, { inquiryInbox: { nodes } }) {
    const keys = (/** @type {{ key: string }[]} */ list = []) => list.map(({ key }) => key);
    assert.equal(nodes.length, PAGE, "the page is not full");
    assert.deepEqual(keys(nodes), keys(inOrder.get(order)?.filter(matches).slice(0, PAGE)));
  },
});

/** @type {Call[]} */
const CALLS = [
  ...FILTERS.flatMap((filter) => ORDERS.map((order) => firstPage(filter, order))),
  {
    name: "the count of the snoozed",
    ask: ({ server }) => server.user(MANAGER).graphql(`{ inbox(id: "${SHOP}") { counts { snoozed } } }`),
    check: ({ inquiries }, { inbox }) =>
      assert.equal(inbox.counts.snoozed, inquiries.filter(({ snoozedUntil }) => snoozedUntil).length),
  },
  {
    name: "the suggested labels",
    ask: ({ server }) => server.user(MANAGER).graphql(`{ inbox(id: "${SHOP}") { labels } }`),
    check: ({ suggestions }, { inbox }) => assert.deepEqual(inbox.labels, suggestions),
  },
  // Last, since it adds to the queue. The manager starts with no inquiry, and never catches up with an agent.
  {
    name: "opening one that is assigned automatically",
    ask: ({ server }) => openInquiry(server.user("requester-0"), SHOP),
    async check({ server }, id) {
      const query = `{ conversation(id: "${id}") { inquiry { assignee { id } } } }`;
      assert.deepEqual((await server.backend().graphql(query)).conversation.inquiry.assignee, { id: MANAGER });
    },
  },
];

/**
 * The median milliseconds on each queue.
 * @param {Queue[]} queues
 * @param {Call} call
 */
async function measure(queues, { name, ask, check }) {
  const sides = queues.map((queue) => ({ queue, times: /** @type {number[]} */ ([]), answer: undefined }));
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    for (const side of run % 2 ? sides : sides.toReversed()) {
      const { value, seconds } = await timed(() => ask(side.queue));
      side.times.push(seconds * 1000);
      side.answer = value;
    }
  }
  for (const { queue, answer } of sides) {
    try {
      await check(queue, answer);
    } catch (error) {
      throw new Error(`${name}: a wrong answer among ${queue.inquiries.length} inquiries: ${error}`);
    }
  }
  return sides.map(({ times }) => percentile(times.slice(WARM_UP), 50));
}

/** @type {(shape: Shape) => Case} */
const growthOf =
  (shape) =>
  async ({ server, signal, progress, report }) => {
    const other = new Server();
    try {
      await other.start();
      progress(`storing ${INQUIRIES} and ${10 * INQUIRIES} inquiries`);
      const queues = [await fill(server, shape, INQUIRIES, signal), await fill(other, shape, 10 * INQUIRIES, signal)];
      // For the search index to catch up.
      await sleep(3000);
      const misses = [];
      for (const call of CALLS) {
        const [small = 0, large = 0] = await measure(queues, call);
        report(call.name, `${small.toFixed(2)} to ${large.toFixed(2)} ms, ${(large / small).toFixed(2)} times`);
        if (large / small > MAX_RATIO) misses.push(call.name);
      }
      if (misses.length > 0) throw new Error(`over ${MAX_RATIO} times the time: ${misses.join("; ")}`);
    } finally {
      await other.stop();
    }
  };

export default { usual: growthOf(usual), backlog: growthOf(backlog) };
