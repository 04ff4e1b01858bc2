// Searching the viewer's conversations, or an inbox's.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { counter, excess, LABEL_LENGTH } from "../ui/limits.js";
import { form, list, notice, said, select } from "../ui/parts.js";
import { summary } from "../ui/prose.js";
import { followFailures } from "../ui/unsent.js";
import { t } from "../ui/words.js";
import { useChoices } from "./choices.js";
import { excerpt } from "./excerpt.js";
import { SEARCH } from "./operations.js";
import { row } from "./rows.js";

/** @import { PreviewFragment } from "./operations.js" */
/** @typedef {{ client: import("../ui/session.js").Session, inboxes: { id: string, name: string }[] }} Props */

/**
 * @param {PreviewFragment} message
 * @param {string} query
 */
function preview(message, query) {
  const text = [message.body, ...message.attachments.map(({ name }) => name)].filter(Boolean).join(" · ");
  const pieces = excerpt(text || summary(message), query);
  return [
    said((message.actingAs.type === "INBOX" && message.sender?.name) || message.actingAs.name, "b"),
    ": ",
    pieces.map(({ text, matches }) => (matches ? h("mark", null, text) : text)),
  ];
}

export const Search = component("dengon-search", (/** @type {Props} */ props, self) => {
  const { client } = props;
  const [choices, choose] = useChoices(client, self, "search", { typed: "", query: "", inboxId: "" });
  // An expiry comes as UPDATED.
  const hits = self.live(client, SEARCH, { when: ({ reason, message }) => Boolean(message) || reason === "UPDATED" });
  followFailures(client, self);
  const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => choose({ typed: target.value });
  const find = () => excess(choices.typed, LABEL_LENGTH) > 0 || choose({ query: choices.typed.trim() });

  return () => {
    const { typed, query } = choices;
    const inboxId = props.inboxes.find(({ id }) => id === choices.inboxId)?.id;
    /** @type {[string, string][]} */
    const inboxes = props.inboxes.map(({ id, name }) => [id, name]);
    const results = () =>
      list(hits({ query, inboxId }), t("Nothing was found."), ({ message, conversation }) =>
        row(client, conversation, { message, inboxId, atMessage: true, preview: preview(message, query) }),
      );
    return [
      h("div.bar", null, h("h1", null, t("Search"))),
      h(
        "div.filters",
        { role: "search" },
        form(
          find,
          h(
            "div.pair",
            null,
            h("input.grow", { type: "search", value: typed, dir: "auto", "aria-label": t("Search"), oninput }),
            h("button.primary", null, t("Find")),
          ),
          counter(typed, LABEL_LENGTH),
          inboxes.length > 0 &&
            select(t("Look in"), inboxId ?? "", [["", t("Chats")], ...inboxes], (inboxId) => choose({ inboxId })),
        ),
      ),
      h("div.scroll", null, query ? results() : notice(t("Search by any word or part of one."))),
    ];
  };
});
