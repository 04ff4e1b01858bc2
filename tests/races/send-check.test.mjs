// While the send check is answering, nothing waits for it, and what changes meanwhile decides about its message.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startSendCheck } from "../../benches/harness/send-check.mjs";
import { history } from "../faults/stored.mjs";
import { fresh, unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { allOf } from "./race.mjs";

/** By a message's body, what happens before the check allows it. */
const pending = new Map();
const check = await startSendCheck(async ({ body }) => pending.get(body)?.());
after(check.stop);

/**
 * Makes `write(body)`, and all of `meanwhile()` before its check answers. If that has to wait for a lock which the
 * write holds, the check times out and the write is UNAVAILABLE.
 */
async function whileChecking(write, meanwhile) {
  const body = fresh("held");
  let work;
  pending.set(body, () => {
    pending.delete(body);
    work = meanwhile(body);
    return work.catch(() => {});
  });
  const answer = await write(body);
  assert.ok(work, "the check was not asked");
  await work;
  return answer;
}

function define(pair) {
  /** Each is run with the other call on the writer's node, and on the other node. */
  const onEitherNode = (name, run) =>
    test(name, async () => {
      for (const node of pair.nodes) await run(node, ...(await pair.near.users("sender", "other")));
    });

  async function assertRefused(refusal, { id, sender, reader }, barrier) {
    const send = (body) => unlessRefused(refusal, pair.near.send(sender, id, body));
    assert.equal(await whileChecking(send, barrier), null, "the send was accepted");
    assert.deepEqual(await history(pair.near, reader, id), []);
  }

  onEitherNode("its sender is removed from the group", async (node, sender, reader) => {
    const id = await pair.near.group(reader, sender);
    await assertRefused("NOT_FOUND", { id, sender, reader }, () =>
      node.mutate(reader, "removeGroupMember", { conversationId: id, userId: sender }),
    );
  });

  onEitherNode("its sender is removed from the staff", async (node, sender, reader) => {
    const { id, inboxId } = await pair.near.inquiry(reader, sender);
    await assertRefused("NOT_FOUND", { id, sender, reader }, () =>
      node.mutate(null, "removeInboxMember", { inboxId, userId: sender }),
    );
  });

  onEitherNode("its sender is suspended", async (node, sender, reader) => {
    const id = await pair.near.direct(sender, reader);
    await assertRefused("FORBIDDEN/SUSPENDED", { id, sender, reader }, () =>
      node.mutate(null, "setSuspension", { userId: sender, suspended: true }),
    );
  });

  onEitherNode("its chat is frozen", async (node, sender, reader) => {
    const id = await pair.near.arranged(sender, reader);
    await assertRefused("FORBIDDEN/FROZEN", { id, sender, reader }, () =>
      node.mutate(null, "setFrozen", { conversationId: id, frozen: true }),
    );
  });

  onEitherNode("a moderator removes the message that is being edited", async (node, sender, reader) => {
    await pair.near.moderation();
    const id = await pair.near.direct(sender, reader);
    const messageId = (await pair.near.send(sender, id, "Send me a gift card")).message.id;
    const { conversation } = await pair.near.report(reader, { messageId });
    const edited = await whileChecking(
      (body) => unlessRefused("NOT_FOUND", pair.near.mutate(sender, "editMessage", { messageId, body })),
      () => node.mutate(null, "removeReportedMessage", { conversationId: conversation.id, messageId }),
    );
    assert.equal(edited, null, "the edit was accepted");
    const [{ body, deletedAt }] = await history(pair.near, reader, id);
    assert.ok(deletedAt && body === "", "the message is no tombstone");
  });

  onEitherNode("later messages overtake it, its sender's too", async (node, sender, other) => {
    const id = await pair.near.direct(sender, other);
    const { message } = await whileChecking(
      (body) => pair.near.send(sender, id, body),
      () => allOf([sender, other].map((user) => node.send(user, id, fresh("quick")))),
    );
    assert.equal(message.sequence, 3);
  });

  onEitherNode("its own retry overtakes it", async (node, sender, reader) => {
    const id = await pair.near.direct(sender, reader);
    const { message, replayed } = await whileChecking(
      (body) => pair.near.send(sender, id, body),
      (body) => node.send(sender, id, body),
    );
    const stored = (await history(pair.near, reader, id)).map(({ id }) => id);
    assert.deepEqual([replayed, stored], [true, [message.id]]);
  });
}

onTwoNodes("while a message's check is answering", define, check.settings);
