// A send against a call that takes away the right to make it.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { history } from "../faults/stored.mjs";
import { fresh, unlessRefused } from "./node.mjs";

/**
 * A round in which `sender` writes to the conversation `id`, which `reader` can read throughout. The send is either
 * refused with `code` and stores nothing, or is there by the time `barrier(node)` has been answered.
 */
export function sendAgainst(pair, { id, sender, reader, code, barrier }) {
  const words = randomUUID();
  // On the near node, so that the look is over before the far one's next statement.
  const look = () => history(pair.near, reader, id);
  const ids = (messages) => messages.map(({ id }) => id);
  return {
    words,
    calls: {
      send: (node) => unlessRefused(code, node.send(sender, id, fresh("racer"), { body: words })),
      barrier: (node) => barrier(node).then(look),
    },
    async check({ send, barrier: seen }) {
      assert.deepEqual(ids(await look()), ids(seen), "a message appeared after the barrier was answered");
      assert.deepEqual(ids(seen), send ? [send.message.id] : [], "what is stored is not what the sender was told");
      return send ? "send" : "barrier";
    },
  };
}
