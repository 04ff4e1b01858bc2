// A conversation's messages in order, with days, receipts and, for staff, the log among them.

import { component } from "./component.js";
import { h } from "./dom.js";
import { entryView, messageView, pendingView } from "./message.js";
import { button, iconButton, notice } from "./parts.js";
import { Scrolling } from "./scrolling.js";
import { day, t } from "./words.js";

/** @import { Actions, Entry } from "./message.js" */
/** @import { Client, Conversation, Details, Message } from "../client/types.js" */

const LOG = `query ($conversationId: ID!, $after: String) { inquiryLog(conversationId: $conversationId, first: 100, after: $after) {
  pageInfo { hasNextPage endCursor } nodes { id kind afterSequence createdAt actor { name } body status assignee { id name } } } }`;
/** How far back it pages by itself, to reach a search hit or a quoted message. */
const PAGES_PER_JUMP = 40;

/** @param {Details} details */
export const isStaff = ({ inquiry }) => Boolean(inquiry?.inbox.viewerRole ?? inquiry?.inbox.supervisor?.viewerRole);

/** @param {Message} [message] */
const groupingKey = (message) =>
  message && [message.actingAs.subjectId, message.sender?.userId, day(message.createdAt)].join();

/**
 * @typedef {object} Props
 * @property {Client} client
 * @property {Conversation} conversation
 * @property {Details} details
 * @property {Actions} actions
 * @property {string | undefined} menuOn A message's id.
 * @property {{ sequence: number } | null} target Each new one is scrolled to.
 */

export const Timeline = component("dengon-timeline", (/** @type {Props} */ props, self) => {
  const { client, conversation } = props;
  const state = self.state({ paging: false, away: false });
  const [scrolling, log] = [new Scrolling(), self.live(client, LOG)];
  self.onEnd(() => scrolling.stop());
  /** @type {{ target: Props["target"], pending?: string }} */
  const handled = { target: null };

  const loadOlder = async () => {
    if (state.paging || !conversation.state.hasOlder) return;
    state.paging = true;
    await conversation.loadOlder();
    state.paging = false;
  };
  /** @param {number} sequence */
  const jump = async (sequence) => {
    const short = () => (conversation.state.messages[0]?.sequence ?? 0) > sequence;
    for (let page = 0; page < PAGES_PER_JUMP && short(); page++) await conversation.loadOlder();
    self.draw();
    scrolling.show(sequence);
  };
  const onscroll = () => {
    if (scrolling.measure()) loadOlder();
    if (state.away === scrolling.atEnd) state.away = !scrolling.atEnd;
  };

  self.around = (draw) => {
    const { messages, pending } = conversation.state;
    const writing = pending.at(-1)?.clientMessageId;
    if (writing && writing !== handled.pending) [scrolling.atEnd, handled.pending] = [true, writing];
    scrolling.across(draw);
    const sequence = messages.at(-1)?.sequence;
    const newest = self.element.querySelector(`[data-sequence="${sequence}"]`);
    if (sequence && newest) conversation.drawn(newest, sequence);
    if (props.target && props.target !== handled.target) {
      handled.target = props.target;
      queueMicrotask(() => jump(props.target?.sequence ?? 0));
    }
  };

  /** @returns {Entry[]} */
  const entries = () => {
    if (!isStaff(props.details)) return [];
    const watch = log({ conversationId: props.details.id });
    watch.loadMore();
    return watch.state.data?.nodes ?? [];
  };

  const rows = () => {
    const [{ details, actions }, { messages, hasOlder }, logged] = [props, conversation.state, entries()];
    const after = (/** @type {number} */ sequence) => logged.filter((entry) => entry.afterSequence === sequence);
    return [
      ...(hasOlder ? [] : after(0).map(entryView)),
      ...messages.flatMap((message, index) => {
        const previous = messages[index - 1];
        const date = day(message.createdAt);
        const readers = details.readReceipts.filter(
          ({ reader, lastReadSequence }) =>
            lastReadSequence === message.sequence &&
            ![message.actingAs.subjectId, message.sender?.userId].includes(reader.subjectId),
        );
        return [
          (!previous || day(previous.createdAt) !== date) && h("p.day", { key: `day ${message.id}` }, date),
          messageView(message, {
            client,
            actions,
            ours: message.viewerIsSender || (isStaff(details) && message.actingAs.type === "INBOX"),
            continued: groupingKey(previous) === groupingKey(message) && after(message.sequence - 1).length === 0,
            writable: details.sendableIdentities.length > 0,
            pinned: details.pin?.message.id === message.id,
            menuOpen: props.menuOn === message.id,
            readers: readers.map(({ reader }) => reader.name),
          }),
          ...after(message.sequence).map(entryView),
        ];
      }),
    ];
  };

  return () => {
    const { messages, pending, hasOlder } = conversation.state;
    return [
      h(
        "div.log",
        {
          role: "log",
          "aria-label": t("History"),
          "aria-busy": state.paging,
          tabindex: 0,
          ref: scrolling.attach,
          onscroll,
        },
        hasOlder && button(t(state.paging ? "Loading…" : "Show earlier"), loadOlder, { class: "earlier" }),
        messages.length + pending.length === 0 && notice(t("Nothing has been written yet.")),
        rows(),
        pending.map((one) => pendingView(one, conversation)),
      ),
      state.away && iconButton("down", t("Go to the latest"), () => scrolling.toEnd(), { class: "round latest" }),
    ];
  };
});
