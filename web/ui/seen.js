// How far a conversation has really been seen.

/** @import { Details, Message } from "./session.js" */

/**
 * The sequences of the messages whose end is on the screen, with nothing in front of it.
 * @param {HTMLElement} timeline
 */
export function inView(timeline) {
  if (document.hidden || !timeline.checkVisibility({ opacityProperty: true, checkOpacity: true })) return [];
  const root = /** @type {Document | ShadowRoot} */ (timeline.getRootNode());
  const { top, bottom } = timeline.getBoundingClientRect();
  return [...timeline.querySelectorAll(/** @type {"article"} */ ("[data-sequence]"))].flatMap((message) => {
    const end = message.querySelector(".meta time")?.getBoundingClientRect();
    const [x, y] = end ? [end.left + end.width / 2, end.top + end.height / 2] : [0, -1];
    const front = top <= y && y <= bottom && root.elementFromPoint(x, y);
    // A photo that is being looked at is a dialog within its message.
    return front && timeline.contains(front) && !front.closest("dialog") ? Number(message.dataset.sequence) : [];
  });
}

export class Seen {
  /** The view has jumped, perhaps past unread messages, so what is in it reads nothing until it meets them. */
  jumped = false;
  #caughtUp;

  /** @param {Details} details As it was opened. */
  constructor({ unreadCount, lastReadSequence, lastSequence }) {
    this.#caughtUp = unreadCount === 0;
    this.upTo = this.#caughtUp ? lastSequence : lastReadSequence;
    /** What follows this sequence was unread when the viewer came to it. @type {number | null} */
    this.divider = this.#caughtUp ? null : lastReadSequence;
  }

  /**
   * Takes in reading that was done elsewhere, or by writing. What has expired is no longer there to be seen.
   * @param {Details} details
   * @param {Message[]} messages
   */
  follow({ firstSequence, lastReadSequence }, messages) {
    const own = messages.findLast(({ viewerIsSender, broadcastId }) => viewerIsSender && !broadcastId);
    this.upTo = Math.max(this.upTo, lastReadSequence, own?.sequence ?? 0, firstSequence - 1);
    if (this.divider !== null) this.divider = Math.max(this.divider, firstSequence - 1);
  }

  /**
   * @param {number[]} visible In order.
   * @param {number} newest
   */
  look(visible, newest) {
    const [first, last] = [visible[0], visible.at(-1)];
    if (first && first <= this.upTo + 1) this.jumped = false;
    if (last && !this.jumped) this.upTo = Math.max(this.upTo, last);
    if (this.#caughtUp && this.upTo < newest) this.divider = this.upTo;
    this.#caughtUp = this.upTo >= newest;
  }
}
