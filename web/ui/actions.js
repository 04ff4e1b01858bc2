// Changes to a conversation. They take their turn in the outbox, behind whatever was written there before.

/** @import { Operation } from "../client/graphql.js" */
/** @import { Details, Session } from "./session.js" */

/**
 * @template Result, Input
 * @param {{ client: Session, details: Details }} where
 * @param {Operation<Result, { input: Input }>} query It must be safe to repeat.
 * @param {NoInfer<Input>} input
 * @param {string} label Says what it is and whom it is about, while it waits or if it is refused.
 */
export function act({ client, details: { id, title } }, query, input, label) {
  const { outbox } = client.keeping;
  for (const { id: earlier, task, refusal } of outbox.of(id)) {
    if (refusal && task.kind === "action" && task.label === label) outbox.discard(earlier);
  }
  outbox.add({ lane: id, conversationId: id, title, task: { kind: "action", query, input, label } });
}

/**
 * The input of the last such change that is still on its way, which a control shows in place of what is stored.
 * @template Result, Input
 * @param {{ client: Session, details: Details }} where
 * @param {Operation<Result, { input: Input }>} query
 */
export function intended({ client, details }, query) {
  const inputs = client.keeping.outbox
    .of(details.id)
    .flatMap(({ task, refusal }) => (task.kind === "action" && task.query === query && !refusal ? [task.input] : []));
  return /** @type {Input | undefined} */ (inputs.at(-1));
}
