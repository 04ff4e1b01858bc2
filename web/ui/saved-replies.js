// The saved replies that typing / offers.

import { isPassing } from "../client/failure.js";
import { SAVED_REPLIES } from "./operations.js";
import { t } from "./words.js";

/** @import { Self } from "./component.js" */
/** @import { Source } from "./picker.js" */
/** @import { Session } from "./session.js" */

/** Only at the start of a line, and only until a space or another slash, so that dates and paths are left alone. */
const BEGUN = /(?<=^|\n)[/／][^\s/／]{0,40}$/u;

/**
 * Returns a function to call while drawing, with the inbox that is being written as.
 * @param {Session} client
 * @param {Self} self
 * @param {string} conversationId
 * @returns {(inboxId: string | null) => Source}
 */
export function useSavedReplies(client, self, conversationId) {
  const replies = self.live(client, SAVED_REPLIES, { when: () => false });
  return (inboxId) => {
    const watch = replies({ conversationId });
    const { data, error } = watch.state;
    const own = data?.filter((reply) => reply.inboxId === inboxId);
    return {
      begun: BEGUN,
      label: t("Saved replies"),
      choices:
        own?.map(({ title, body }) => ({ name: title, detail: body, text: body })) ??
        (error && !isPassing(error) ? [] : null),
      // A colleague's changes make no event.
      onOpen: watch.refresh,
    };
  };
}
