// Writing and keeping an inbox's saved replies.

import { asFailure } from "../client/failure.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { Draft } from "../ui/drafts.js";
import { LABEL_LENGTH, useLimits } from "../ui/limits.js";
import { button, fault, form, loaded, said } from "../ui/parts.js";
import { textField } from "../ui/text-field.js";
import { explain, t } from "../ui/words.js";
import { DELETE_SAVED_REPLY, INBOX_REPLIES, UPSERT_SAVED_REPLY } from "./operations.js";

/** @import { Phrase } from "../ui/words.js" */
/** @import { SettingsProps } from "./inbox-settings.js" */
/** @typedef {{ title: string, body: string }} Reply */

/** @type {[string, Phrase][]} */
const PLACEHOLDERS = [
  ["{{requester}}", "Customer's name"],
  ["{{inbox}}", "Inbox's name"],
  ["{{subject}}", "Subject"],
  ["{{key}}", "Reference number"],
];

/** @param {import("../client/types.js").Failure} failure */
function whyRefused(failure) {
  if (failure.reason === "TOO_MANY") return t("This inbox has as many saved replies as it can hold.");
  if (failure.field !== "body" || failure.reason) return explain(failure);
  return t("Only these can stand in double braces: {0}", PLACEHOLDERS.map(([text]) => text).join(" "));
}

export const ReplyLibrary = component("dengon-reply-library", (/** @type {SettingsProps} */ props, self) => {
  const [{ client }, inboxId] = [props, props.desk.id];
  const replies = self.own(
    client.watch(INBOX_REPLIES, { id: inboxId }, { pick: ({ inbox }) => inbox?.savedReplies, when: () => false }),
  );
  const limits = useLimits(client, self);
  const state = self.state({ saving: false, fault: "" });
  /** `replaces` is the title of the one that is being edited, and `basis` what it said when that began. */
  const draft = new Draft(
    client,
    `saved reply ${inboxId}`,
    { open: false, replaces: "", basis: "", title: "", body: "" },
    { inboxId },
  );
  self.follow(client.keeping.shelf);

  /** @param {Reply[] | null} stored */
  const take = (stored) => {
    replies.set({ data: stored });
    replies.refresh();
  };
  const exists = (/** @type {string} */ title) => replies.state.data?.some((one) => one.title === title);
  /** @param {string} title */
  const remove = async (title) =>
    take((await client.request(DELETE_SAVED_REPLY, { input: { inboxId, title } })).deleteSavedReply.inbox.savedReplies);

  /** @param {Reply} reply */
  const begin = ({ title, body }) => {
    const begun = draft.value.title || draft.value.body;
    if (begun && !confirm(t("Discard the edit that you have begun?"))) return;
    draft.change({ open: true, replaces: title, basis: body, title, body });
    state.fault = "";
    self.draw();
    self.element.querySelector("input")?.focus();
  };
  const end = () => {
    draft.clear();
    self.draw();
    self.element.querySelector(/** @type {"button"} */ (".card > button"))?.focus();
  };

  /** Asks before it puts one in place of words that this user has not seen. */
  const store = async () => {
    const [{ replaces, basis, body }, title] = [draft.value, draft.value.title.trim()];
    const stored = (await client.request(INBOX_REPLIES, { id: inboxId })).inbox?.savedReplies ?? [];
    /** @type {(wanted: string, known: string[]) => boolean} */
    const isUnseen = (wanted, known) => stored.some((one) => one.title === wanted && !known.includes(one.body));
    const changed = t("A colleague has changed “{0}” meanwhile. Put yours in its place?", replaces);
    if (isUnseen(replaces, [basis, body.trim()]) && !confirm(changed)) return;
    if (title !== replaces && isUnseen(title, [body.trim()]) && !confirm(t("Replace the saved reply “{0}”?", title)))
      return;
    const { upsertSavedReply } = await client.request(UPSERT_SAVED_REPLY, { input: { inboxId, title, body } });
    take(upsertSavedReply.inbox.savedReplies);
    // A reply is known by its title alone, so a new title has made a second one.
    if (title !== replaces && exists(title) && exists(replaces)) await remove(replaces);
    end();
  };
  const save = async () => {
    Object.assign(state, { saving: true, fault: "" });
    try {
      await store();
    } catch (thrown) {
      state.fault = whyRefused(asFailure(thrown));
    }
    state.saving = false;
  };

  /** @param {string} text */
  const insert = (text) => {
    const box = /** @type {HTMLTextAreaElement} */ (self.element.querySelector("textarea"));
    box.setRangeText(text, box.selectionStart, box.selectionEnd, "end");
    draft.change({ body: box.value });
    box.focus();
  };

  const editor = () => {
    const { title, body } = draft.value;
    return form(
      save,
      h(
        "fieldset.stack",
        { disabled: state.saving },
        textField(t("Title"), title, (title) => draft.change({ title }), { limit: LABEL_LENGTH, required: true }),
        textField(t("Text"), body, (body) => draft.change({ body }), {
          limit: limits().bodyLength,
          required: true,
          rows: 4,
        }),
        fault(state.fault),
        h(
          "div.buttons.offered",
          null,
          h("small", null, t("Insert:")),
          PLACEHOLDERS.map(([text, name]) => button(t(name), () => insert(text))),
        ),
        h("div.buttons", null, h("button.primary", null, t("Save the reply")), button(t("Cancel"), end)),
      ),
    );
  };

  /** @param {Reply} reply */
  const item = (reply) => {
    const { title, body } = reply;
    const ask = () => confirm(t("Delete the saved reply “{0}”?", title)) && self.attempt(remove(title));
    return h(
      "li.reply",
      { key: title },
      h(
        "div.pair",
        null,
        said(title, "strong.clip.grow"),
        props.mayWork && [
          button(t("Edit"), () => begin(reply), { "aria-label": t("Edit “{0}”", title) }),
          button(t("Delete"), ask, { "aria-label": t("Delete “{0}”", title) }),
        ],
      ),
      said(body, "p.text.hint"),
    );
  };

  return () =>
    h(
      "section.card",
      { "aria-label": t("Saved replies") },
      h("h3", null, t("Saved replies")),
      h("small", null, t("To use one in an inquiry, type / at the start of a line, and then part of its title.")),
      props.mayWork &&
        (draft.value.open ? editor() : button(t("New saved reply"), () => begin({ title: "", body: "" }))),
      loaded(replies, (all) =>
        all.length > 0 ? h("ul", null, all.map(item)) : h("p.hint", null, t("There are none yet.")),
      ),
    );
});
