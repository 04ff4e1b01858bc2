// How operations are written. `npm run typecheck` validates and types those that an `operations.js` exports.

/**
 * A plain string does not fit, so that no operation escapes that check.
 * @template Result, Variables
 * @typedef {string & { readonly types: (variables: Variables) => Result }} Operation
 */

/**
 * The value of a result's one root field.
 * @template Result
 * @typedef {NonNullable<Result[keyof Result]>} Root
 */

/** @type {Record<string, string>} */
const SHARED = {
  Identity: "Identity { type subjectId name avatarUrl }",
  Message: `Message { id sequence revision clientMessageId body metadata automated broadcastId createdAt editedAt deletedAt
    actingAs { ...Identity } sender { userId name } mentions { ...Identity } viewerIsSender viewerCanEdit viewerCanDelete
    attachments { id name contentType size width height url thumbnailUrl } sticker { id imageUrl altText }
    replyTo { messageId quote { sequence excerpt actingAs { ...Identity } } } reactions { emoji count viewerHasReacted }
    removedByModerator card { title text imageUrl buttons { label url } } }`,
  Details: `Conversation { id kind title subject frozen avatarUrl firstSequence lastSequence lastReadSequence unreadCount
    notificationLevel sendRefusal sendableIdentities { ...Identity }
    readReceipts { reader { ...Identity } lastReadSequence readAt } pin { message { id sequence body } }
    inquiry { status statusChangedAt selectableStatuses subject escalated requester { id name } assignee { id name }
      labels { name teamOnly } snoozedUntil replyDueAt rating { score comment } viewerCanRate requesterBlocked
      abuseReport { category } inbox { id kind name viewerRole supervisor { id name viewerRole } } } }`,
  Entry: `LogEntry { id kind afterSequence createdAt actor { userId name } body teamOnly deletedAt status
    assignee { id name } label until inbox { name } }`,
  Paging: "PageInfo { hasNextPage endCursor }",
};

/**
 * Adds the fragments that an operation uses.
 * @param {string} source
 * @param {Record<string, string>} [own] By name, each as its type and selection.
 */
export function operation(source, own) {
  const fragments = { ...SHARED, ...own };
  /** @type {(text: string) => string[]} */
  const spreads = (text) =>
    (text.match(/(?<=\.\.\.)\w+/g) ?? []).flatMap((name) => [name, ...spreads(fragments[name] ?? "")]);
  return [source, ...[...new Set(spreads(source))].map((name) => `fragment ${name} on ${fragments[name]}`)].join("\n");
}

/**
 * A mutation of one field, with the variable `input`.
 * @param {string} field
 */
export function mutation(field, selection = "__typename") {
  const name = field.charAt(0).toUpperCase() + field.slice(1);
  return operation(`mutation ${name}($input: ${name}Input!) { ${field}(input: $input) { ${selection} } }`);
}
