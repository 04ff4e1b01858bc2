// The subscription. A notification carries only the sequence, and the message is read under the subscriber's row security.

import { context, lambda, listen, object } from "postgraphile/grafast";
import { extendSchema, gql } from "postgraphile/utils";

/** @import { FieldArgs, ObjectStep, Step } from "postgraphile/grafast" */

export const delivered = extendSchema((build) => ({
  typeDefs: gql`
    type Delivery { message: Message }
    extend type Subscription { delivered(conversation: Int!): Delivery }`,
  objects: {
    Subscription: {
      plans: {
        delivered: {
          /** @type {($root: Step, args: FieldArgs) => Step} */
          subscribePlan: (_, args) =>
            listen(
              context().get("pgSubscriber"),
              lambda(args.getRaw("conversation"), (id) => `conversation:${id}`),
              ($event) => lambda($event, (text) => JSON.parse(String(text)).seq),
            ),
          /** @type {($seq: Step, args: FieldArgs) => Step} */
          plan: ($seq, args) => object({ conversation: args.getRaw("conversation"), seq: $seq }),
        },
      },
    },
    Delivery: {
      plans: {
        /** @param {ObjectStep<{ conversation: Step, seq: Step }>} $event */
        message($event) {
          const { messages } = build.input.pgRegistry.pgResources;
          if (!messages) throw new Error("the database has no table of messages");
          return messages.get({ conversation_id: $event.get("conversation"), seq: $event.get("seq") });
        },
      },
    },
  },
}));
