// The numbers on a queue's segments. The server counts the snoozed under their status too, but the queue sets them apart.

import { SNOOZED_COUNTS } from "./operations.js";

/** @import { Self } from "../ui/component.js" */
/** @import { Session } from "../ui/session.js" */
/** @import { DeskFragment, SnoozedCountsQuery } from "./operations.js" */
/** @typedef {Partial<Record<"waiting" | "recognised" | "snoozed" | "solved", number>>} Counts */

/**
 * @param {SnoozedCountsQuery} result
 * @returns {Counts | null}
 */
function apart({ inbox, inquiryInbox: snoozedWaiting }) {
  if (!inbox?.counts || !snoozedWaiting) return null;
  const { waiting, recognised, snoozed, solved } = inbox.counts;
  // Past a page of them, no number is better than a wrong one.
  if (snoozedWaiting.pageInfo.hasNextPage) return { snoozed, solved };
  const { length } = snoozedWaiting.nodes;
  return {
    waiting: Math.max(0, waiting - length),
    recognised: Math.max(0, recognised - (snoozed - length)),
    snoozed,
    solved,
  };
}

/**
 * Returns a function to call while drawing.
 * @param {Session} client
 * @param {Self} self
 * @param {{ polled: boolean }} watching
 * @returns {(desk: DeskFragment) => Counts | null}
 */
export function useCounts(client, self, watching) {
  const corrected = self.live(client, SNOOZED_COUNTS, { ...watching, pick: apart });
  return ({ id, counts }) =>
    counts?.snoozed ? (corrected({ id }).state.data ?? { snoozed: counts.snoozed, solved: counts.solved }) : counts;
}
