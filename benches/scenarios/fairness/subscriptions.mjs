// Small events that subscriptions multiply.

import { mutation } from "../../harness/client.mjs";
import { aliased, openDirect, repeat } from "../../harness/load.mjs";

/** About 20 MB for one message of the longest. */
const WIDE = `subscription { conversationChanged { ${aliased(2000, "message { body }")} } }`;
const BADGES =
  "subscription { conversationChanged { message { body } viewer { unreadMessageCount unreadNotificationCount } } }";
const LONGEST = "x".repeat(10_000);

/**
 * Sent by the caller's friend, so that it does not wait behind the caller's own share.
 * @param {import("../../harness/crowd.mjs").Crowd} crowd
 * @param {number} ms
 * @param {string} conversationId
 * @param {string} body
 */
function sendLater(crowd, ms, conversationId, body) {
  const input = { conversationId, clientMessageId: `at-${ms}`, content: { body } };
  crowd.later(ms, () => crowd.post("caller-friend", mutation("send"), { input }));
}

/** @type {Record<string, import("../fairness.mjs").Case>} */
export default {
  async "wide-subscriptions"(server) {
    const { conversationId } = await openDirect(server, "caller");
    return async (crowd) => {
      await crowd.subscribe("caller", 100, WIDE);
      sendLater(crowd, 3000, conversationId, LONGEST);
    };
  },

  async "many-subscriptions"(server) {
    const { conversationId } = await openDirect(server, "caller");
    return async (crowd) => {
      await repeat(100, 32, () => crowd.subscribe("caller", 100, BADGES));
      for (let n = 0; n < 50; n++) sendLater(crowd, 2000 + n * 100, conversationId, "Hello");
    };
  },

  async "unread-sse"(server) {
    const { conversationId } = await openDirect(server, "caller");
    const body = Buffer.from(JSON.stringify({ query: WIDE }));
    const headers = { accept: "text/event-stream", "content-length": body.length };
    return (crowd) => {
      for (let n = 0; n < 100; n++) crowd.postAndStall("caller", headers, body);
      for (const ms of [3000, 4000, 5000]) sendLater(crowd, ms, conversationId, LONGEST);
    };
  },
};
