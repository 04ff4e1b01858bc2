// Marks a conversation read when a message has really been in front of someone.

/** @import { DetailsFragment } from "./operations.js" */

/**
 * Whether an inquiry's handling may have left the viewer a notification that has no message to read.
 * @param {NonNullable<DetailsFragment["inquiry"]>} now
 * @param {DetailsFragment["inquiry"] | undefined} before Nothing, when it has just been opened.
 * @param {string | null} userId
 */
export function mayHaveNotified(now, before, userId) {
  if (now.assignee?.id === userId && before?.assignee?.id !== userId) return true;
  if (now.requester.id === userId) return false;
  if (!before || now.inbox.id !== before.inbox.id || (now.escalated && !before.escalated)) return true;
  return Boolean((before.snoozedUntil && !now.snoozedUntil) || (before.replyDueAt && !now.replyDueAt));
}

export class Reading {
  /** @type {{ element: Element, sequence: number, inView: boolean } | undefined} */
  #newest;
  /** The furthest position that the server has, or has been asked to take. */
  position = 0;
  /** The furthest that has been in view here, whatever became of its mark. */
  seen = 0;
  /** Whether a mark is due although the position would not move. */
  #owed = false;
  #mark;
  #observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (target === this.#newest?.element) this.#newest.inView = isIntersecting;
    }
    this.check();
  });

  /** @param {(sequence: number) => Promise<unknown>} mark */
  constructor(mark) {
    this.#mark = mark;
  }

  /**
   * @param {Element} element
   * @param {number} sequence
   */
  drawn(element, sequence) {
    if (element === this.#newest?.element && sequence === this.#newest.sequence) return;
    this.stop();
    this.#newest = { element, sequence, inView: false };
    this.#observer.observe(element);
  }

  /** A mark that fails is tried again at the next check. */
  check() {
    const [newest, before] = [this.#newest, this.position];
    if (!newest?.inView || document.hidden || (newest.sequence <= before && !this.#owed)) return;
    [this.position, this.#owed] = [Math.max(before, newest.sequence), false];
    this.seen = Math.max(this.seen, newest.sequence);
    this.#mark(newest.sequence).catch(() => {
      if (this.position === newest.sequence) [this.position, this.#owed] = [before, true];
    });
  }

  /** @param {number} newest */
  isBehind(newest) {
    return this.#owed || this.position < newest;
  }

  /** A mark also clears the notifications that have no message. */
  markAgain() {
    this.#owed = true;
    this.check();
  }

  stop() {
    this.#observer.disconnect();
    this.#newest = undefined;
  }
}
