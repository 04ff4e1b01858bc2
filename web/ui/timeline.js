// The scrolling part of a conversation: it pages both ways, goes to a message, and reads as far as has been seen.

import { component } from "./component.js";
import { h } from "./dom.js";
import { useLog } from "./log.js";
import { button, iconButton, notice } from "./parts.js";
import { jobViews } from "./pending.js";
import { Scrolling } from "./scrolling.js";
import { inView, Seen } from "./seen.js";
import { transcript } from "./transcript.js";
import { t } from "./words.js";

/** @import { Job } from "../client/outbox.js" */
/** @import { Actions } from "./message.js" */
/** @import { Passage } from "./roster.js" */
/** @import { Conversation, Details, Session } from "./session.js" */

const LOOK_AFTER_MS = 120;
/** No event says that something in front of the messages has gone. */
const LOOK_AGAIN_MS = 700;

/**
 * @typedef {object} Props
 * @property {Session} client
 * @property {Conversation} conversation
 * @property {Details} details
 * @property {Passage[]} passages
 * @property {Actions} actions
 * @property {((job: Job) => void) | undefined} onMend
 * @property {string} menuOn A message's id.
 * @property {{ sequence?: number } | null} target Each new one is gone to. Without a sequence, that is the end.
 */

export const Timeline = component("dengon-timeline", (/** @type {Props} */ props, self) => {
  const { client, conversation } = props;
  const state = self.state({ paging: false });
  const log = props.details.inquiry && useLog(client, self, props);
  const seen = new Seen(props.details);
  seen.jumped = Boolean(props.target);
  const bounds = {
    firstUnseen: () => (seen.jumped ? null : seen.upTo + 1),
    hasNewer: () => conversation.state.hasNewer,
  };
  const scrolling = new Scrolling(bounds, () => lookSoon());
  /** @type {{ target: Props["target"], menuOn: string, signs: string }} */
  const handled = { target: null, menuOn: "", signs: "" };
  let [timer, moves] = [0, 0];
  self.follow(client.keeping.outbox);
  const again = setInterval(() => conversation.reading.isBehind(newest()) && lookSoon(), LOOK_AGAIN_MS);
  self.onEnd(() => clearInterval(again));
  self.onEnd(() => scrolling.stop());
  document.addEventListener("visibilitychange", () => lookSoon(), { signal: self.signal });

  const newest = () => {
    const { messages, hasNewer } = conversation.state;
    return hasNewer ? props.details.lastSequence : (messages.at(-1)?.sequence ?? 0);
  };
  const signs = () => JSON.stringify([seen.divider, seen.jumped, scrolling.atEnd]);
  const look = () => {
    clearTimeout(timer);
    timer = 0;
    if (self.signal.aborted) return;
    seen.look(moves > 0 ? [] : inView(self.element), newest());
    conversation.drawn(self.element, seen.upTo);
    if (signs() !== handled.signs) self.update();
  };
  const lookSoon = () => {
    timer ||= setTimeout(look, LOOK_AFTER_MS);
  };

  /** @param {() => Promise<void>} load */
  const page = async (load) => {
    if (state.paging || moves > 0) return;
    state.paging = true;
    await load();
    state.paging = false;
    self.draw();
    scrolling.measure();
  };
  const loadOlder = () => page(() => conversation.loadOlder());
  const loadNewer = () => page(() => conversation.loadNewer());
  const onscroll = () => {
    const near = scrolling.measure();
    if (near.top && conversation.state.hasOlder) loadOlder();
    else if (near.bottom && conversation.state.hasNewer) loadNewer();
    lookSoon();
  };

  /**
   * @param {number | undefined} wanted
   * @param {boolean} [readingAll] Whether the viewer has asked to pass over what is unread.
   */
  const goTo = async (wanted, readingAll = false) => {
    moves++;
    await conversation.goTo(wanted);
    moves--;
    const sequence = wanted && Math.max(wanted, props.details.firstSequence);
    const { messages, hasNewer } = conversation.state;
    if (sequence ? messages.every((message) => message.sequence !== sequence) : hasNewer) return;
    seen.jumped = !readingAll;
    if (readingAll) seen.upTo = newest();
    self.draw();
    if (sequence) scrolling.show(sequence);
    else scrolling.toEnd();
    look();
  };

  self.around = (draw) => {
    seen.follow(props.details, conversation.state.messages);
    handled.signs = signs();
    scrolling.across(draw);
    const { target, menuOn } = props;
    const menu = menuOn !== handled.menuOn && self.element.querySelector(".menu");
    if (menu) scrolling.reveal(menu);
    if (target && target !== handled.target) goTo(target.sequence);
    Object.assign(handled, { target, menuOn });
    lookSoon();
  };

  const entries = () => [...(log?.() ?? []), ...props.passages];

  return () => {
    const { details } = props;
    const { messages, hasOlder, hasNewer } = conversation.state;
    const stored = new Set(messages.map(({ clientMessageId }) => clientMessageId));
    const jobs = client.keeping.outbox.of(details.id).filter(({ id }) => !stored.has(id));
    const more = (/** @type {string} */ label, /** @type {() => unknown} */ load) =>
      button(state.paging ? t("Loading…") : label, load, { class: "more" });
    const passedOver = seen.jumped && seen.upTo < newest() && details.unreadCount > 0;
    const failed = !scrolling.atEnd && jobs.some(({ error }) => error);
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
        hasOlder && more(t("Show earlier"), loadOlder),
        details.firstSequence > 1
          ? !hasOlder &&
              h("p.event", { key: "expired" }, t("Earlier messages were deleted under the retention period."))
          : messages.length + jobs.length === 0 && notice(t("Nothing has been written yet.")),
        transcript(props, entries(), seen.divider),
        hasNewer && more(t("Show later"), loadNewer),
        jobViews(client, jobs, props.onMend),
      ),
      passedOver &&
        h(
          "div.passed",
          null,
          button(t("Go to the unread ({0})", details.unreadCount), () => goTo(seen.upTo + 1)),
          button(t("Mark all read"), () => goTo(undefined, true)),
        ),
      h(
        "div.latest",
        null,
        failed && button(t("Show what was not sent"), () => goTo(undefined), { class: "error" }),
        !scrolling.atEnd && iconButton("down", t("Go to the latest"), () => goTo(undefined, true)),
      ),
    ];
  };
});
