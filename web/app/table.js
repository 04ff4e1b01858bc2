// A table of figures.

import { h } from "../ui/dom.js";

/** @import { Child } from "../ui/dom.js" */

/**
 * Nothing, if it has no rows.
 * @param {string} caption
 * @param {string[]} headings
 * @param {Child[][]} rows The first cell of each names it.
 */
export function table(caption, headings, rows) {
  const columns = headings.map((heading) => h("th", { scope: "col" }, heading));
  const row = (/** @type {Child[]} */ [name, ...cells]) =>
    h(
      "tr",
      null,
      h("th", { scope: "row" }, name),
      cells.map((cell) => h("td", null, cell)),
    );
  return (
    rows.length > 0 &&
    h(
      "table",
      null,
      h("caption", null, caption),
      h("thead", null, h("tr", null, columns)),
      h("tbody", null, rows.map(row)),
    )
  );
}
