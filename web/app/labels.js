// Labels: how they look, and when two are one.

import { h } from "../ui/dom.js";
import { icon, said } from "../ui/parts.js";
import { t } from "../ui/words.js";

/** @typedef {{ name: string, teamOnly: boolean }} Label */

/** As the server compares them. */
const keyOf = (/** @type {string} */ name) => name.trim().normalize("NFKC").toLowerCase();

/** @type {(a: Label, b: Label) => boolean} */
export const isSameLabel = (a, b) => a.teamOnly === b.teamOnly && keyOf(a.name) === keyOf(b.name);

/**
 * In order, and each in its first spelling.
 * @param {string[]} names
 */
export function distinctNames(names) {
  const spellings = new Map(names.toReversed().map((name) => [keyOf(name), name]));
  return [...spellings.values()].filter(Boolean).sort((a, b) => a.localeCompare(b));
}

/**
 * @param {Label} label
 * @param {import("../ui/dom.js").Child} [removal]
 */
export const labelTag = ({ name, teamOnly }, removal) =>
  h(
    "span.tag.label",
    { key: `${teamOnly} ${name}`, class: teamOnly && "team" },
    teamOnly && [icon("lock"), h("span.unseen", null, t("Team only"))],
    said(name, "span.clip"),
    removal,
  );
