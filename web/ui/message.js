// One message.

import { AttachmentView } from "./attachment.js";
import { cardView } from "./card.js";
import { h } from "./dom.js";
import { timeOf } from "./entries.js";
import { avatar, button, iconButton, said } from "./parts.js";
import { prose, summary } from "./prose.js";
import { Reactions } from "./reactions.js";
import { listed, t } from "./words.js";

/** @import { Message, Session } from "./session.js" */

const QUICK_REACTIONS = ["👍", "❤️", "😂", "🎉", "🙏", "👀"];

/**
 * @typedef {object} Actions
 * @property {(message: Message | null) => void} menu
 * @property {(message: Message, emoji: string) => void} react
 * @property {(message: Message) => void} reply
 * @property {(message: Message) => void} pin
 * @property {(message: Message) => void} edit
 * @property {(message: Message) => void} remove
 * @property {((message: Message) => void) | undefined} report Nothing, where reports are not taken.
 * @property {(message: Message, label: string) => void} answer With one of its card's buttons.
 * @property {(note: import("./operations.js").EntryFragment) => void} removeNote
 * @property {(sequence: number) => void} jump
 */

/**
 * @typedef {object} Setting
 * @property {Session} client
 * @property {string} conversationId
 * @property {Actions} actions
 * @property {boolean} ours Whether it is from the viewer's side.
 * @property {boolean} continued Whether the one before is from the same person.
 * @property {boolean} writable
 * @property {boolean} pinned
 * @property {boolean} menuOpen
 * @property {string[]} readers Those who have read this far and no further.
 */

/** @type {(message: Message, actions: Actions) => boolean} */
const isReportable = ({ viewerIsSender }, { report }) => Boolean(report) && !viewerIsSender;

/**
 * @param {Message} message
 * @param {Setting} setting
 */
export function messageView(message, setting) {
  const { actingAs, sender, deletedAt } = message;
  const { client, conversationId, ours, continued, readers, actions, menuOpen, writable } = setting;
  const author = actingAs.type === "INBOX" && sender;
  const hasChoices = !deletedAt && (writable || message.viewerCanDelete || isReportable(message, actions));
  const hasMenu = hasChoices || (!deletedAt && message.reactions.length > 0);
  return h(
    "article.message",
    {
      key: message.id,
      "data-sequence": message.sequence,
      class: `${ours ? "ours" : ""} ${continued ? "continued" : ""}`,
    },
    !ours && avatar(actingAs),
    h(
      "div.said",
      null,
      h(
        "div.byline",
        { class: (continued || (ours && !author && !message.automated && !message.broadcastId)) && "unseen" },
        said(actingAs.name),
        author && h("span", null, t("written by {0}", author.name)),
        message.automated && h("span.tag", null, t("Automated")),
        message.broadcastId && h("span.tag", null, t("Broadcast")),
      ),
      h(
        "div.line",
        null,
        deletedAt ? h("p.bubble.deleted", null, summary(message)) : content(message, setting),
        h(
          "div.meta",
          null,
          hasMenu &&
            iconButton("more", t("Actions"), () => actions.menu(menuOpen ? null : message), {
              "aria-expanded": menuOpen,
            }),
          message.editedAt && h("span", null, t("edited")),
          timeOf(message.createdAt),
        ),
      ),
      message.reactions.length > 0 &&
        Reactions({
          client,
          conversationId,
          message,
          named: menuOpen,
          onPick: writable ? (emoji) => actions.react(message, emoji) : undefined,
        }),
      menuOpen && hasChoices && menu(message, setting),
      readers.length > 0 &&
        h(
          "small.receipt",
          { "aria-live": "off" },
          readers.length > 3 ? t("Read by {0} people", readers.length) : t("Read by {0}", listed(readers)),
        ),
    ),
  );
}

/**
 * @param {Message} message
 * @param {Setting} setting
 */
function content(message, { client, actions, writable }) {
  const { body, card, replyTo, mentions, sticker, attachments } = message;
  const quote = replyTo?.quote;
  return h(
    "div.bubble",
    { class: (card || !body) && !replyTo && "bare" },
    quote &&
      button(
        [said(quote.actingAs.name, "strong"), said(quote.excerpt || t("Attachment"), "span.clip")],
        () => actions.jump(quote.sequence),
        { class: "quote" },
      ),
    replyTo && !quote && h("p.quote", null, t("Reply to a deleted message")),
    card ? cardView(card, writable ? (label) => actions.answer(message, label) : undefined) : prose(body, mentions),
    sticker && h("img.sticker", { src: sticker.imageUrl, alt: sticker.altText, referrerpolicy: "no-referrer" }),
    attachments.map((file) => AttachmentView({ key: file.id, client, file })),
  );
}

/**
 * @param {Message} message
 * @param {Setting} setting
 */
function menu(message, { actions, writable, pinned }) {
  return h(
    "div.menu",
    { role: "group", "aria-label": t("Actions"), "aria-live": "off" },
    writable && [
      h(
        "div",
        null,
        QUICK_REACTIONS.map((emoji) => button(emoji, () => actions.react(message, emoji))),
      ),
      button(t("Reply"), () => actions.reply(message)),
      button(t(pinned ? "Unpin" : "Pin"), () => actions.pin(message)),
    ],
    writable && message.viewerCanEdit && button(t("Edit"), () => actions.edit(message)),
    message.viewerCanDelete && button(t("Delete"), () => actions.remove(message), { class: "error" }),
    isReportable(message, actions) && button(t("Report…"), () => actions.report?.(message)),
  );
}
