// Small answers that take much work, of the server or of its database.

import { once } from "node:events";
import { createServer } from "node:http";
import { mutation } from "../../harness/client.mjs";
import {
  aliased,
  awaitIndex,
  createGroup,
  createUsers,
  ids,
  openDirect,
  openInquiry,
  repeat,
  send,
} from "../../harness/load.mjs";
import { Prose } from "../../harness/prose.mjs";
import { asWholeWords, expectRefusal, hundredRules, rule, setRules } from "../../harness/rules.mjs";

/** Nearly all that the limit on cost allows. */
const MUTATIONS = 248;

/** @param {string} text */
function searches(text) {
  return `{ ${aliased(200, `searchMessages(query: "${text}", first: 1) { nodes { message { id } } }`)} }`;
}

/**
 * @param {string} key
 * @param {string} memberIds
 */
function newGroup(key, memberIds) {
  return `createGroup(input: { key: "${key}", title: "A group", memberIds: ${memberIds} }) { created }`;
}

/** @type {Record<string, import("../fairness.mjs").Case>} */
export default {
  async searches(server) {
    const caller = await openDirect(server, "caller");
    await repeat(2000, 32, (n) => send(caller.client, caller.conversationId, `Is order ${n} ready to collect?`));
    await awaitIndex(caller);
    const query = searches("order");
    return (crowd) => crowd.withoutPause(40, () => crowd.post("caller", query));
  },

  // The index proposes every message for its pairs of letters, and each must be folded and read to its end.
  async "near-misses"(server) {
    const caller = await openDirect(server, "caller");
    await repeat(800, 32, () => send(caller.client, caller.conversationId, "Sö ör ré ".repeat(1111)));
    await awaitIndex(caller);
    const query = searches("sore");
    return (crowd) => crowd.withoutPause(8, () => crowd.post("caller", query));
  },

  async "anonymous-documents"() {
    const types = "__schema { types { name description fields { name description type { name } } } }";
    // Close to the limits on cost, on tokens and on selections.
    const selections = [
      aliased(47, types),
      `serverInfo { ${aliased(16_000, "version")} }`,
      `serverInfo { ${"version ".repeat(19_900)} }`,
    ];
    // Each has a new name, so that no cache of documents can help.
    return (crowd) =>
      crowd.withoutPause(300, (n) => crowd.post(null, `query Q${n} { ${selections[n % selections.length]} }`));
  },

  async mutations(server) {
    await createUsers(server.backend(), ["caller", "other"]);
    const block = (/** @type {number} */ n) =>
      `setBlocked(input: { userId: "other", blocked: ${n % 2 === 0} }) { __typename }`;
    return (crowd) =>
      crowd.withoutPause(40, (turn) => {
        const fields = aliased(MUTATIONS, turn % 2 ? block : (n) => newGroup(`${turn}-${n}`, "[]"));
        return crowd.post("caller", `mutation { ${fields} }`);
      });
  },

  // Each of these mutations writes a thousand rows.
  async "large-groups"(server) {
    const members = ids("member", 999);
    await createUsers(server.backend(), ["caller", ...members]);
    return (crowd) =>
      crowd.withoutPause(40, (turn) => {
        const fields = aliased(190, (n) => newGroup(`${turn}-${n}`, "$members"));
        return crowd.post("caller", `mutation ($members: [ID!]!) { ${fields} }`, { members });
      });
  },

  // Each of these fields runs a statement of its own, yet none is a root field.
  async "nested-lists"(server) {
    await createUsers(server.backend(), ["caller"]);
    const query = `{ viewer { ${aliased(2000, "inboxes(first: 1) { __typename }")} } }`;
    return (crowd) => crowd.withoutPause(40, () => crowd.post("caller", query));
  },

  // Each send queues a webhook call for every member.
  async deliveries(server) {
    const members = ids("member", 999);
    await createUsers(server.backend(), ["caller", ...members]);
    const conversationId = await createGroup(server.user("caller"), members);
    const receiver = createServer((request, response) => request.resume().on("end", () => response.end())).unref();
    await once(receiver.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (receiver.address());
    const webhook = { id: "host", url: `http://127.0.0.1:${port}/`, events: ["NOTIFICATION_CREATED"] };
    await server.backend().graphql(mutation("upsertWebhook"), { input: webhook });
    return (crowd) => {
      for (const clientMessageId of ids("burst", 100)) {
        const input = { conversationId, clientMessageId, content: { body: "Hello" } };
        crowd.later(500, () => crowd.post("caller", mutation("send", "message { id }"), { input }));
      }
    };
  },

  // Every rule must read each text to its end, past listed words that are not whole. NFKC makes 18 characters of each ﷺ.
  async "long-texts"(server) {
    const caller = await openDirect(server, "caller");
    const prose = new Prose(1);
    const words = prose.wordList(1000);
    await setRules(server, [...hundredRules(prose.wordList(340)).slice(0, -1), rule("long", asWholeWords(words))]);
    await expectRefusal(caller, "Add me on Telegram");
    const bodies = Array.from({ length: 40 }, (_, n) => {
      const nearMisses = words.slice(n * 20, n * 20 + 100).map((word) => `pay お${word}です`);
      return nearMisses.map((text) => text.padEnd(100, n % 2 ? "ﷺ" : "㌖")).join("");
    });
    return (crowd) =>
      crowd.withoutPause(40, (turn) => {
        const content = { body: bodies[turn % bodies.length] };
        const input = { conversationId: caller.conversationId, clientMessageId: `long-${turn}`, content };
        return crowd.post("caller", mutation("send", "replayed"), { input });
      });
  },

  // Not one caller but one inbox: 300 customers write at once to 1,000 staff.
  async rush(server) {
    const staff = ids("agent", 1000);
    await createUsers(server.backend(), staff);
    const members = staff.map((userId) => ({ userId, role: "AGENT" }));
    const team = { id: "support", kind: "TEAM", name: "Support", members };
    await server.backend().graphql(mutation("upsertInbox"), { input: team });
    /** @type {Map<string, string>} */
    const inquiries = new Map();
    await repeat(300, 32, async (n) => {
      inquiries.set(`customer-${n}`, await openInquiry(server.user(`customer-${n}`), team.id));
    });
    return (crowd) => {
      for (const [customer, conversationId] of inquiries) {
        const input = { conversationId, clientMessageId: "again", content: { body: "Is the site still down?" } };
        crowd.later(500, () => crowd.post(customer, mutation("send", "message { id }"), { input }));
      }
    };
  },
};
