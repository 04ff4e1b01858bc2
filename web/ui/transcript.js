// Lays a conversation's messages out in order, with its days, its receipts and whatever stands among them.

import { h } from "./dom.js";
import { entryView } from "./entries.js";
import { messageView } from "./message.js";
import { isStaff } from "./session.js";
import { day, t } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Actions } from "./message.js" */
/** @import { Conversation, Details, Message, Session } from "./session.js" */
/** @typedef {Parameters<typeof entryView>[0]} Entry */

/** @param {Message} message */
const writerOf = ({ actingAs, sender, automated, broadcastId }) =>
  JSON.stringify([actingAs.type, actingAs.subjectId, sender?.userId, automated, broadcastId]);

/**
 * @param {{ client: Session, conversation: Conversation, details: Details, actions: Actions, menuOn: string }} props
 * @param {Entry[]} entries
 * @param {number | null} divider The sequence after which the unread begin.
 */
export function transcript({ client, conversation, details, actions, menuOn }, entries, divider) {
  const { messages, hasOlder } = conversation.state;
  /** @type {Child[]} */
  const rows = [];
  let [date, writer] = ["", ""];
  const removal = { authorId: client.state.userId, remove: actions.removeNote };
  /** @param {{ id: string, createdAt: string }} item */
  const startDay = ({ id, createdAt }) => {
    if (day(createdAt) === date) return;
    [date, writer] = [day(createdAt), ""];
    rows.push(h("p.day", { key: `day ${id}` }, date));
  };
  /** @param {(afterSequence: number) => boolean} belongs */
  const addEntries = (belongs) => {
    for (const entry of entries.filter(({ afterSequence }) => belongs(afterSequence))) {
      startDay(entry);
      rows.push(entryView(entry, details.sendRefusal === "SUSPENDED" ? undefined : removal));
      writer = "";
    }
  };

  // A note outlasts the message that it follows.
  if (!hasOlder) addEntries((after) => after < (messages[0]?.sequence ?? Number.POSITIVE_INFINITY));
  for (const message of messages) {
    startDay(message);
    if (divider === message.sequence - 1) {
      // Under one key it would move the messages between its places, and so close a photo that is open.
      rows.push(
        h("p.divider", { key: `divider ${divider}`, role: "separator", "aria-label": t("Unread") }, t("Unread")),
      );
      writer = "";
    }
    const readers = details.readReceipts.filter(
      ({ reader, lastReadSequence }) =>
        lastReadSequence === message.sequence &&
        ![message.actingAs.subjectId, message.sender?.userId].includes(reader.subjectId),
    );
    rows.push(
      messageView(message, {
        client,
        conversationId: details.id,
        actions,
        ours: message.viewerIsSender || (isStaff(details) && message.actingAs.type === "INBOX"),
        continued: writer === writerOf(message),
        writable: details.sendableIdentities.length > 0,
        pinned: details.pin?.message.id === message.id,
        menuOpen: menuOn === message.id,
        readers: readers.map(({ reader }) => reader.name),
      }),
    );
    writer = writerOf(message);
    addEntries((after) => after === message.sequence);
  }
  return rows;
}
