// Once a removal is answered, that person writes nothing more and hears of nothing more.

import assert from "node:assert/strict";
import { test } from "node:test";
import { history } from "../faults/stored.mjs";
import { sendAgainst } from "./barrier.mjs";
import { fresh, unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";
import { listen } from "./stream.mjs";

const NOTIFIED = "{ notifications { nodes { message { id } } } }";
const ASSIGNEE = "query ($id: ID!) { conversation(id: $id) { inquiry { assignee { id } } } }";

onTwoNodes("a removal", (pair) => {
  let crowd;

  /** On even seeds the group is a large audience, whose events are logged in another form. */
  async function inGroup(seed) {
    const [stayer, leaver] = await pair.near.users("owner", "member");
    crowd ??= await pair.near.users(...Array(80).fill("one-of-the-crowd-with-a-rather-long-id"));
    const id = await pair.near.group(stayer, leaver, ...(seed > 0 && seed % 2 === 0 ? crowd : []));
    const input = { conversationId: id, userId: leaver };
    const remove = (node) => node.mutate(stayer, "removeGroupMember", input);
    const restore = () => pair.near.mutate(stayer, "setGroupMember", { ...input, role: "MEMBER" });
    return { id, stayer, leaver, remove, restore };
  }

  async function onStaff() {
    const [stayer, leaver] = await pair.near.users("customer", "agent");
    const { id, inboxId } = await pair.near.inquiry(stayer, leaver);
    const input = { inboxId, userId: leaver };
    const remove = (node) => node.mutate(null, "removeInboxMember", input);
    const restore = () => pair.near.mutate(null, "setInboxMember", { ...input, role: "AGENT" });
    return { id, stayer, leaver, remove, restore };
  }

  async function againstAnothersSend({ id, stayer, leaver, remove, restore }) {
    const aside = await pair.near.direct(stayer, leaver);
    const streams = await Promise.all(pair.nodes.map((node) => listen(node, leaver)));
    return {
      calls: {
        send: (node) => node.send(stayer, id, fresh("racing words")),
        removal: (node) => remove(node).then(() => history(pair.near, stayer, id)),
      },
      async check({ send: { message }, removal: seen }) {
        const isAfter = seen.length === 0;
        const last = await pair.near.send(stayer, aside, fresh("that is all"));
        for (const { events, indexOf, reach } of streams) {
          await reach(last.message);
          const lost = events.findIndex(({ reason }) => reason === "ACCESS_LOST");
          assert.ok(lost >= 0, "no ACCESS_LOST came");
          const leaked = events.slice(lost + 1).filter(({ conversationId }) => conversationId === id);
          assert.deepEqual(leaked, [], "events came after ACCESS_LOST");
          if (isAfter) assert.equal(indexOf(message), -1, "a message from after the removal was announced");
        }
        const isNotified = async () =>
          (await pair.near.call(leaver, NOTIFIED)).nodes.some((one) => one.message?.id === message.id);
        assert.ok(!(await isNotified()), "a notification outlived the access");
        // The list hides what they may not read, so only their return shows what was stored for them.
        await restore();
        if (isAfter) assert.ok(!(await isNotified()), "a message from after the removal notified them");
        if (streams[0].indexOf(message) >= 0) return "send";
        return "removal";
      },
      close() {
        for (const { close } of streams) close();
      },
    };
  }

  for (const [place, setUp] of Object.entries({ "from a group": inGroup, "of staff": onStaff })) {
    test(`${place}, against that person's send`, (t) =>
      race(t, pair, async (seed) => {
        const { id, stayer, leaver, remove } = await setUp(seed);
        return sendAgainst(pair, { id, sender: leaver, reader: stayer, code: "NOT_FOUND", barrier: remove });
      }));

    test(`${place}, against another's send`, (t) =>
      race(t, pair, async (seed) => againstAnothersSend(await setUp(seed))));
  }

  test("of staff, against their being assigned", (t) =>
    race(t, pair, async () => {
      const { id, leaver, remove } = await onStaff();
      const input = { conversationId: id, assigneeId: leaver };
      return {
        calls: { assign: (node) => unlessRefused("BAD_USER_INPUT", node.mutate(null, "assign", input)), remove },
        async check({ assign }) {
          assert.equal((await pair.near.call(null, ASSIGNEE, { id })).inquiry.assignee, null);
          return assign ? "assign" : "remove";
        },
      };
    }));
});
