// Changes to a conversation. They take their turn in the outbox, behind whatever was written there before.

/** @import { Operation } from "../client/graphql.js" */
/** @import { KeptJob } from "../client/outbox.js" */
/** @import { Details, Session } from "./session.js" */

/**
 * @param {{ client: Session, details: Details }} where
 * @param {KeptJob["task"]} task
 * @param {Partial<Pick<KeptJob, "files" | "draft">>} [more]
 */
export function enqueue({ client, details: { id, title } }, task, more) {
  client.keeping.outbox.add({ lane: id, conversationId: id, title, task, ...more });
}

/** Two messages, notes or people can have one label. */
function targetOf(/** @type {unknown} */ input) {
  const { messageId, entryId, userId } = /** @type {Record<string, unknown>} */ (input);
  return messageId ?? entryId ?? userId;
}

/**
 * It takes the place of an earlier attempt that was refused.
 * @template Result, Input
 * @param {{ client: Session, details: Details }} where
 * @param {Operation<Result, { input: Input }>} query It must be safe to repeat.
 * @param {NoInfer<Input>} input
 * @param {string} label Says what it is and whom it is about, while it waits or if it is refused.
 */
export function act(where, query, input, label) {
  const { outbox } = where.client.keeping;
  for (const { id, task, refusal } of outbox.of(where.details.id)) {
    const isSame = task.kind === "action" && task.label === label && targetOf(task.input) === targetOf(input);
    if (refusal && isSame) outbox.discard(id);
  }
  enqueue(where, { kind: "action", query, input, label });
}

/**
 * Such changes that have not been confirmed, oldest first.
 * @template Result, Input
 * @param {{ client: Session, details: Details }} where
 * @param {Operation<Result, { input: Input }>} query
 */
export const unconfirmed = ({ client, details }, query) =>
  client.keeping.outbox
    .of(details.id)
    .flatMap(({ id, task, refusal }) =>
      task.kind === "action" && task.query === query ? [{ id, refusal, input: /** @type {Input} */ (task.input) }] : [],
    );

/**
 * The input of the last such change that is still on its way, which a control shows in place of what is stored.
 * @template Result, Input
 * @param {{ client: Session, details: Details }} where
 * @param {Operation<Result, { input: Input }>} query
 */
export const intended = (where, query) => unconfirmed(where, query).findLast(({ refusal }) => !refusal)?.input;
