// No send crosses a freeze, a suspension, a shop's block, or a block in an arranged chat.

import { test } from "node:test";
import { sendAgainst } from "./barrier.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";

onTwoNodes("a send against", (pair) => {
  /** `setUp` takes the sender, another user and the seed, and returns the conversation's `id` and the `barrier`. */
  const against = (name, reason, setUp) =>
    test(name, (t) =>
      race(t, pair, async (seed) => {
        const [sender, other] = await pair.near.users("sender", "other");
        const { id, barrier } = await setUp(sender, other, seed);
        return sendAgainst(pair, { id, sender, reader: other, code: `FORBIDDEN/${reason}`, barrier });
      }),
    );

  async function blockedByShop(userId, agent) {
    const { id, inboxId } = await pair.near.inquiry(userId, agent);
    return { id, barrier: (node) => node.mutate(null, "setInboxBlock", { inboxId, userId, blocked: true }) };
  }

  against("a freeze", "FROZEN", async (sender, other, seed) => {
    const id = await (seed % 2 ? pair.near.arranged(sender, other) : pair.near.group(null, sender, other));
    return { id, barrier: (node) => node.mutate(null, "setFrozen", { conversationId: id, frozen: true }) };
  });

  against("its sender's suspension", "SUSPENDED", async (sender, other, seed) => {
    const places = [
      () => pair.near.direct(sender, other),
      () => pair.near.group(other, sender),
      async () => (await pair.near.inquiry(other, sender)).id,
    ];
    const id = await places[seed % places.length]();
    return { id, barrier: (node) => node.mutate(null, "setSuspension", { userId: sender, suspended: true }) };
  });

  against("a shop's block, by the customer", "RECIPIENT_UNAVAILABLE", (sender, other) => blockedByShop(sender, other));
  against("a shop's block, by its staff", "RECIPIENT_UNAVAILABLE", (sender, other) => blockedByShop(other, sender));

  against("a block in an arranged chat", "RECIPIENT_UNAVAILABLE", async (sender, other) => ({
    id: await pair.near.arranged(sender, other),
    barrier: (node) => node.mutate(other, "setBlocked", { userId: sender, blocked: true }),
  }));
});
