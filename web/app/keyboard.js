// Working a list from the keyboard.

import { h } from "../ui/dom.js";
import { isComposing } from "../ui/input.js";
import { t } from "../ui/words.js";

/** @import { Self } from "../ui/component.js" */

export function shortcutList() {
  /** @type {[string, string][]} */
  const shortcuts = [
    ["Alt ↓", t("Open the next")],
    ["Alt ↑", t("Open the previous")],
    ["Alt Enter", t("Send, and set to Solved")],
    ["/", t("Insert a saved reply")],
    ["Esc, R", t("Write")],
    ["Esc, N", t("Internal note")],
    ["Esc, S", t("Status")],
    ["Esc, A", t("Assignee")],
    ["Esc, T", t("Labels")],
    ["Esc, Z", t("Snooze")],
    ["Esc, W", t("Wake")],
    ["Esc, M", t("Transfer")],
    ["Esc, L", t("Go to the list, where ↑ and ↓ move")],
    ["?", t("Keyboard shortcuts")],
  ];
  return h(
    "details.shortcuts",
    null,
    h("summary", null, t("Keyboard shortcuts")),
    h(
      "dl",
      { tabindex: 0 },
      shortcuts.map(([keys, what]) => [h("dt", null, h("kbd", null, keys)), h("dd", null, what)]),
    ),
  );
}

/**
 * Returns a function to call after the open conversation has changed.
 * @param {Self} shell
 */
export function useKeyboard({ element, signal }) {
  /** @type {<E extends HTMLElement>(selector: string) => E | null} */
  const find = (selector) => element.querySelector(selector);
  const rows = () => [...element.querySelectorAll(/** @type {"a"} */ (".side a.row"))];
  /** The rows as they were when one was opened, since answering an inquiry takes it out of its list. */
  let [before, opened] = [/** @type {string[]} */ ([]), -1];
  const remember = () => {
    const index = rows().findIndex(({ hash }) => hash === location.hash);
    if (index >= 0) [before, opened] = [rows().map(({ hash }) => hash), index];
  };

  /** @param {1 | -1} direction */
  const openNext = (direction) => {
    remember();
    const now = rows().map(({ hash }) => hash);
    if (before[opened] !== location.hash) return now[0] && location.assign(now[0]);
    const ahead = direction > 0 ? before.slice(opened + 1) : before.slice(0, opened).reverse();
    const next = ahead.find((hash) => now.includes(hash)) ?? (now.includes(location.hash) ? undefined : now[0]);
    if (!next) return;
    location.assign(next);
    rows()[now.indexOf(next)]?.scrollIntoView({ block: "nearest" });
  };
  const solve = () => {
    /** @type {HTMLSelectElement | null} */
    const status = find("[data-shortcut=status]");
    if (!status) return;
    status.value = "SOLVED";
    status.dispatchEvent(new Event("change"));
  };
  /** No key leads from a note to a reply, so that a slip cannot send one to the customer. */
  const writeNote = () => {
    find("[data-shortcut=note]:not(:checked)")?.click();
    find(".as-note textarea")?.focus();
  };
  /** @param {string} name */
  const openPanel = (name) => {
    find(`[data-shortcut=${name}][aria-expanded=false]`)?.click();
    find(`.panel.${name} :is(button, input, [tabindex])`)?.focus();
  };

  /** @type {Record<string, () => unknown>} */
  const afterEscape = {
    r: () => find(".entry textarea")?.focus(),
    n: writeNote,
    s: () => find("[data-shortcut=status]")?.focus(),
    a: () => find("[data-shortcut=assignee]")?.focus(),
    t: () => openPanel("labels"),
    z: () => openPanel("snooze"),
    w: () => find("[data-shortcut=wake]")?.click(),
    m: () => openPanel("transfer"),
    l: () => (find(".side a.row[aria-current]") ?? rows()[0])?.focus(),
  };
  /** Letters count only straight after Esc. Otherwise a sentence that missed its box would be a string of commands. */
  let escaped = false;

  /** @param {KeyboardEvent} event */
  const actionFor = (event) => {
    const { key, target, altKey, shiftKey, ctrlKey, metaKey, repeat } = event;
    const follows = escaped;
    escaped = key === "Escape";
    const listed = find(".shortcuts") && !find("dialog[open]");
    if (!listed || ctrlKey || metaKey || isComposing(event) || !(target instanceof Element)) return undefined;
    const step = key === "ArrowDown" ? 1 : key === "ArrowUp" ? -1 : 0;
    if (altKey && !shiftKey && step) return () => openNext(step);
    // The composer has sent by now, and keeps the key to itself if it could not.
    if (altKey) return key === "Enter" && !shiftKey && !repeat && target.matches(".entry textarea") ? solve : undefined;
    if (escaped) return target.closest("dengon-thread") ? () => find(".log")?.focus() : undefined;
    if (target.matches("textarea, select, input")) return undefined;
    if (key === "?") return () => find(".shortcuts")?.toggleAttribute("open");
    const index = rows().indexOf(/** @type {HTMLAnchorElement} */ (target));
    if (index >= 0 && step) return () => rows()[index + step]?.focus();
    return follows ? afterEscape[key.toLowerCase()] : undefined;
  };
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const action = actionFor(event);
    if (action) event.preventDefault();
    action?.();
    return Boolean(action);
  };
  /**
   * Esc leaves the composer before that can take it as "cancel". If it stayed, a note would be typed into the reply.
   * @param {KeyboardEvent} event
   */
  const leaveComposer = (event) => {
    const writing = event.target instanceof Element && event.target.closest("dengon-writing");
    if (writing && event.key === "Escape" && onKey(event)) event.stopPropagation();
  };
  document.addEventListener("keydown", leaveComposer, { capture: true, signal });
  document.addEventListener("keydown", onKey, { signal });
  // A row is certain to be there while the user is writing in it, as it may not be just after a reload.
  element.addEventListener("input", remember, { signal });
  return remember;
}
