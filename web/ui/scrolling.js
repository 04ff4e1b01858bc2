// Keeps a list of messages still: at its end if it was there, and otherwise on whatever is being read.

const NEAR_PIXELS = 60;
/** Leaves the divider and a little of what came before it in view. */
const ABOVE_UNREAD_PIXELS = 90;

/**
 * @typedef {object} Bounds
 * @property {() => number | null} firstUnseen Keeping to the end never takes this message out of sight.
 * @property {() => boolean} hasNewer Whether the list stops short of the conversation's end.
 */

export class Scrolling {
  atEnd = true;
  /** @type {HTMLElement | undefined} */
  #box;
  #top = 0;
  #bounds;
  #sizes;

  /**
   * @param {Bounds} bounds
   * @param {() => void} onResize
   */
  constructor(bounds, onResize) {
    this.#bounds = bounds;
    this.#sizes = new ResizeObserver(() => {
      if (this.atEnd) this.toEnd();
      onResize();
    });
  }

  /** @param {HTMLElement} box */
  attach = (box) => {
    if (box !== this.#box) this.#sizes.observe(box);
    this.#box = box;
  };

  /** Call it on each scroll. Returns which ends are near. */
  measure() {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = this.#box ?? {};
    if (clientHeight === 0) return { top: false, bottom: false };
    const below = scrollHeight - scrollTop - clientHeight;
    // Only scrolling up leaves the end. The box may also have shrunk since it was scrolled there.
    this.atEnd = !this.#bounds.hasNewer() && (below < NEAR_PIXELS || (this.atEnd && scrollTop >= this.#top));
    this.#top = scrollTop;
    return { top: scrollTop < 4 * NEAR_PIXELS, bottom: below < 4 * NEAR_PIXELS };
  }

  /** @param {number | null} sequence */
  find(sequence) {
    return this.#box?.querySelector(`[data-sequence="${sequence}"]`);
  }

  /** How far to scroll for an element to be at the top. */
  #topOf(/** @type {Element} */ element) {
    const box = this.#box;
    return box ? box.scrollTop + element.getBoundingClientRect().top - box.getBoundingClientRect().top : 0;
  }

  toEnd() {
    const box = this.#box;
    this.atEnd = true;
    // A hidden box cannot be scrolled. It is when it gets a size.
    if (!box?.clientHeight) return;
    const [end, unseen] = [box.scrollHeight - box.clientHeight, this.find(this.#bounds.firstUnseen())];
    const furthest = unseen ? this.#topOf(unseen) : end;
    this.atEnd = end <= furthest && !this.#bounds.hasNewer();
    box.scrollTo({ top: end <= furthest ? end : furthest - Math.min(ABOVE_UNREAD_PIXELS, box.clientHeight / 4) });
    this.#top = box.scrollTop;
  }

  /** @param {() => void} draw */
  across(draw) {
    const box = this.#box;
    const top = box?.getBoundingClientRect().top ?? 0;
    const messages = this.atEnd ? [] : [...(box?.querySelectorAll("[data-sequence] .line") ?? [])];
    const anchor = messages.find((message) => message.getBoundingClientRect().bottom > top);
    const before = anchor?.getBoundingClientRect().top ?? 0;
    draw();
    if (this.atEnd) this.toEnd();
    else if (anchor?.isConnected) box?.scrollBy(0, anchor.getBoundingClientRect().top - before);
  }

  /**
   * `scrollIntoView` would scroll the host's page too.
   * @param {number} sequence
   */
  show(sequence) {
    const [box, message] = [this.#box, this.find(sequence)];
    if (!box || !message) return;
    this.atEnd = false;
    box.scrollTo({ top: this.#topOf(message) - Math.max(0, box.clientHeight - message.clientHeight) / 3 });
    message.animate({ background: ["var(--accent-soft)", "transparent"] }, 2000);
    this.measure();
  }

  /** Scrolls no more than it takes to show all of it. */
  reveal(/** @type {Element} */ element) {
    const box = this.#box;
    if (!box) return;
    const top = this.#topOf(element);
    box.scrollTo({ top: Math.min(top, Math.max(box.scrollTop, top + element.clientHeight + 8 - box.clientHeight)) });
    this.measure();
  }

  stop() {
    this.#sizes.disconnect();
  }
}
