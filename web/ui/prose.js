// Someone's words as they are shown: always as text, with addresses as links and mentions marked.

import { h } from "./dom.js";
import { findLinks } from "./links.js";
import { said } from "./parts.js";
import { t } from "./words.js";

/** @import { Child } from "./dom.js" */

/**
 * What a list shows of a message.
 * @param {{ body?: string | null, deletedAt?: string | null, removedByModerator?: boolean, sticker?: { altText: string } | null, attachments?: { name: string }[] }} message
 */
export function summary({ body, deletedAt, removedByModerator, sticker, attachments }) {
  return deletedAt
    ? t(removedByModerator ? "A moderator removed this message." : "This message was deleted.")
    : body || sticker?.altText || attachments?.[0]?.name || t("Attachment");
}

const QUOTED_LENGTH = 100;

/**
 * Asks about a message or a note, with enough of it to tell which.
 * @param {string} question
 * @param {Parameters<typeof summary>[0]} message
 */
export function confirmAbout(question, message) {
  const letters = [...summary(message).replace(/\s+/g, " ")];
  const quote = letters.slice(0, QUOTED_LENGTH).join("") + (letters.length > QUOTED_LENGTH ? "…" : "");
  return confirm(`${question}\n\n“${quote}”`);
}

/**
 * @param {string} text
 * @param {string[]} tags Longest first.
 * @returns {Child}
 */
function marked(text, [tag, ...rest]) {
  if (!tag) return text;
  return text.split(tag).map((part, index) => [index > 0 && h("span.mention", null, tag), marked(part, rest)]);
}

/**
 * A mention that the body does not spell out stands before it.
 * @param {string} body
 * @param {{ name: string }[]} [mentions]
 */
export function prose(body, mentions = []) {
  const tags = mentions.map(({ name }) => `@${name}`).sort((a, b) => b.length - a.length);
  const pieces = findLinks(body).map(({ text, isLink }) =>
    isLink ? h("a", { href: text, target: "_blank", rel: "noopener noreferrer nofollow" }, text) : marked(text, tags),
  );
  return [
    mentions.map(({ name }) => !body.includes(`@${name}`) && h("span.mention", null, "@", said(name))),
    body && h("p.text", { dir: "auto" }, pieces),
  ];
}

/**
 * What a row says in place of a last message.
 * @param {number} firstSequence
 */
export const whyEmpty = (firstSequence) =>
  t(firstSequence > 1 ? "Its messages have expired." : "Nothing has been written yet.");
