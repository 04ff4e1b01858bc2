// Who is in a DM or a group, and who has come or gone while it has been open.

import { Store } from "../client/store.js";
import { MEMBERS } from "./operations.js";
import { t } from "./words.js";

/** @import { Root } from "../client/graphql.js" */
/** @import { MembersQuery } from "./operations.js" */
/** @import { Conversation, Session } from "./session.js" */
/** @typedef {Root<MembersQuery>["members"]["nodes"][number]} Member */
/** @typedef {{ id: string, afterSequence: number, createdAt: string, text: string }} Passage */

/** @typedef {{ members: Member[] | null, passages: Passage[] }} State */

/** @extends {Store<State>} */
export class Roster extends Store {
  /**
   * @param {Session} client
   * @param {string} conversationId
   * @param {Conversation} conversation
   */
  constructor(client, conversationId, conversation) {
    super({ members: null, passages: [] });
    const watch = client.watch(
      MEMBERS,
      { conversationId },
      { pick: (result) => result.conversation?.members, whole: true, when: ({ reason }) => reason === "UPDATED" },
    );
    this.close = () => watch.close();
    watch.subscribe(() => {
      const [members, before] = [watch.state.data?.nodes, this.state.members];
      if (!members) return;
      const texts = before && [
        ...missing(members, before).map(({ user }) => t("{0} joined", user.name)),
        ...missing(before, members).map(({ user }) => t("{0} left", user.name)),
      ];
      const { details, messages } = conversation.state;
      const afterSequence = Math.max(details?.lastSequence ?? 0, messages.at(-1)?.sequence ?? 0);
      const passages = [...this.state.passages];
      for (const text of texts ?? [])
        passages.push({ id: `passage ${passages.length}`, afterSequence, createdAt: new Date().toISOString(), text });
      this.set({ members, passages });
    });
  }
}

/**
 * @param {Member[]} some
 * @param {Member[]} from
 */
function missing(some, from) {
  const present = new Set(from.map(({ user }) => user.id));
  return some.filter(({ user }) => !present.has(user.id));
}
