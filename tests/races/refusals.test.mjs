// No send crosses a block, a change of policy or a deactivation.

import { test } from "node:test";
import { sendAgainst } from "./barrier.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";

const deactivate = (node, id) => node.mutate(null, "upsertUsers", { users: [{ id, active: false }] });

onTwoNodes("a direct message against", (pair) => {
  const against = (name, code, barrier) =>
    test(name, (t) =>
      race(t, pair, async () => {
        const [sender, recipient] = await pair.near.users("sender", "recipient");
        const id = await pair.near.direct(sender, recipient);
        const reader = code === "UNAUTHENTICATED" ? recipient : sender;
        return sendAgainst(pair, { id, sender, reader, code, barrier: (node) => barrier(node, sender, recipient) });
      }),
    );

  against("a block", "FORBIDDEN", (node, sender, recipient) =>
    node.mutate(recipient, "setBlocked", { userId: sender, blocked: true }),
  );
  against("a policy of NOBODY", "FORBIDDEN", (node, _, recipient) =>
    node.mutate(recipient, "setDirectMessagePolicy", { policy: "NOBODY" }),
  );
  against("its sender's deactivation", "UNAUTHENTICATED", (node, sender) => deactivate(node, sender));
  against("its recipient's deactivation", "FORBIDDEN", (node, _, recipient) => deactivate(node, recipient));
});
