// Where the tab is, kept in the address's fragment. `view` and `desk` choose the side list, and the rest what is beside it.

import { h } from "../ui/dom.js";
import { icon, said } from "../ui/parts.js";
import { t } from "../ui/words.js";

/** @typedef {Partial<Record<"view" | "desk" | "page" | "conversation" | "sequence" | "user" | "inbox" | "requester" | "at" | "tab", string>>} Route */

/** @returns {Route} */
export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/**
 * The address of something to show beside the current list.
 * @param {Route} to
 */
export function link(to) {
  const { view, desk } = route();
  return `#${new URLSearchParams(Object.entries({ view, desk, ...to }).flatMap(([name, value]) => (value ? [[name, value]] : [])))}`;
}

/** Goes on from a step that the back button should skip. */
export const redirect = (/** @type {Route} */ to) => location.replace(link(to));

/** Seen only where the list and the page do not fit side by side. */
export const back = () => h("a.button.round.back", { href: link({}), "aria-label": t("Back") }, icon("back"));

/**
 * @param {{ title: string, inbox?: string }} heading With the name of the inbox that it is about.
 * @param {import("../ui/dom.js").Child[]} content
 */
export const page = ({ title, inbox }, ...content) => [
  h("div.bar", null, back(), h("div.grow", null, said(title, "h2.clip"), inbox && said(inbox, "small.clip"))),
  h("div.page.grow", { tabindex: 0, role: "region", "aria-label": title }, content),
];
