// There is no directory of users: a person can choose only among those whom they have met.

/** @import { Root } from "../client/graphql.js" */
/** @import { AcquaintancesQuery } from "./operations.js" */

/**
 * @template {{ id: string, name: string }} T
 * @param {T[]} all
 */
const distinct = (all) =>
  [...new Map(all.map((one) => [one.id, one])).values()].sort((a, b) => a.name.localeCompare(b.name));

/**
 * @param {Root<AcquaintancesQuery>} conversations
 * @param {string | null} viewerId
 */
export const acquaintances = ({ nodes }, viewerId) => ({
  people: distinct(nodes.flatMap(({ members }) => members.nodes.map(({ user }) => user))).filter(
    ({ id }) => id !== viewerId,
  ),
  inboxes: distinct(nodes.flatMap(({ inquiry }) => inquiry?.inbox ?? [])),
});
