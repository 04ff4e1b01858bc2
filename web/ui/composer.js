// Where a draft is written: its text, its mentions and its files.

import { component } from "./component.js";
import { h } from "./dom.js";
import { identityKey } from "./drafts.js";
import { FileChip, objection } from "./files.js";
import { isComposing } from "./input.js";
import { counter, excess, useLimits } from "./limits.js";
import { mentionSource } from "./mentions.js";
import { fault, iconButton, said } from "./parts.js";
import { Picker } from "./picker.js";
import { explain, fileSize, t } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Draft, Named, Text } from "./drafts.js" */
/** @import { Source } from "./picker.js" */
/** @import { Session } from "./session.js" */

/**
 * @typedef {object} Props
 * @property {Session} client
 * @property {Draft<Text>} draft
 * @property {(text: Text) => boolean} onSend Returns whether it was taken, which clears the draft.
 * @property {boolean} [note]
 * @property {boolean} [teamOnly] Of a note.
 * @property {boolean} [textOnly]
 * @property {boolean} [mayBeEmpty]
 * @property {boolean} [focus] Takes the focus when it appears.
 * @property {Named[]} [mentionable]
 * @property {Source} [savedReplies]
 * @property {() => void} [onChange] Of its text or its files.
 * @property {() => void} [onType]
 * @property {Child} [above]
 * @property {Child} [beside]
 */

export const Composer = component("dengon-composer", (/** @type {Props} */ props, self) => {
  const { client } = props;
  const { shelf, uploads } = client.keeping;
  const limits = useLimits(client, self);
  self.follow(shelf);
  self.follow(uploads);
  const input = () => /** @type {HTMLTextAreaElement} */ (self.element.querySelector("textarea"));
  if (props.focus) queueMicrotask(() => input().focus({ preventScroll: true }));

  self.around = (draw) => {
    draw();
    // Early, so that they are there by the time the text is. One that fails is tried again when it is sent.
    for (const file of props.draft.value.files.slice(0, limits().attachmentsPerMessage)) {
      const started = uploads.state[file.id] || uploads.idOf(file);
      if (!started && !objection(client, file, limits())) uploads.upload(file, client.transport).catch(() => {});
    }
  };

  const picker = new Picker(
    () => [mentionSource(props.mentionable ?? []), props.savedReplies ?? []].flat(),
    ({ text, mention }, replaced) => {
      const [caret, { mentions }] = [input().selectionStart, props.draft.value];
      input().setRangeText(text, caret - replaced, caret, "end");
      const others = mentions.filter((one) => !mention || identityKey(one) !== identityKey(mention));
      change({ body: input().value, mentions: mention ? [...others, mention] : others });
    },
  );
  /** @param {Partial<Text>} fields */
  const change = (fields) => {
    const { body, files } = { ...props.draft.value, ...fields };
    props.draft.change(body || files.length > 0 ? fields : { ...fields, refused: null });
    props.onChange?.();
  };
  const oninput = () => {
    picker.offer(input().value.slice(0, input().selectionStart));
    change({ body: input().value });
    props.onType?.();
    self.update();
  };

  const tooMany = () => props.draft.value.files.length > limits().attachmentsPerMessage;
  /** Returns whether nothing is left unsent. What stands in its way is on the screen already. */
  const send = () => {
    const { draft } = props;
    const text = { ...draft.value, body: draft.value.body.trim() };
    if (!text.body && text.files.length === 0 && !props.mayBeEmpty) return true;
    const unfit = text.files.some((file) => objection(client, file, limits()));
    if (unfit || tooMany() || excess(text.body, limits().bodyLength) > 0) return false;
    const mentions = text.mentions.filter(({ name }) => text.body.includes(`@${name}`));
    if (!props.onSend({ ...text, mentions })) return false;
    draft.clear();
    picker.close();
    return true;
  };

  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (isComposing(event)) return event.stopPropagation();
    if (!event.shiftKey && !event.altKey && picker.press(event.key)) {
      event.preventDefault();
      event.stopPropagation();
      self.update();
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      // A shortcut that follows on from sending must not run without it.
      if (!send()) event.stopPropagation();
    } else if (/^(ArrowLeft|ArrowRight|Home|End)$/.test(event.key)) closePicker();
  };
  const closePicker = () => {
    picker.close();
    self.update();
  };

  /** @param {Iterable<File>} files */
  const attach = (files) =>
    change({ files: [...props.draft.value.files, ...[...files].map((file) => shelf.files.add(file))] });
  /**
   * @param {Event} event
   * @param {DataTransfer | null} transfer
   */
  const take = (event, transfer) => {
    if (!transfer?.types.includes("Files")) return;
    event.preventDefault();
    if (!props.textOnly) attach(transfer.files);
  };
  const surround = /** @type {HTMLElement} */ (self.element.closest("dengon-thread, dengon-contact"));
  surround.addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
    { signal: self.signal },
  );
  surround.addEventListener("drop", (event) => take(event, event.dataTransfer), { signal: self.signal });
  // Spreadsheets and word processors put a picture of the text beside the text.
  const onpaste = (/** @type {ClipboardEvent} */ event) =>
    void (event.clipboardData?.types.includes("text/plain") || take(event, event.clipboardData));
  const onPick = (/** @type {{ target: HTMLInputElement }} */ { target }) => {
    attach(target.files ?? []);
    target.value = "";
    input().focus();
  };
  const chooseFiles = () => self.element.querySelector(/** @type {"input"} */ ("[type=file]"))?.click();

  return () => {
    const { note, teamOnly, textOnly, draft } = props;
    const { body, files, editing, refused } = draft.value;
    const { bodyLength, attachmentsPerMessage: most, attachmentBytes } = limits();
    const allowance = Number.isFinite(most) && t("Up to {0} files of {1} each", most, fileSize(attachmentBytes));
    const offered = picker.view();
    const invitation = props.savedReplies?.choices?.length ? "Write, or / for replies" : "Write here";
    const chips = files.map((file) =>
      FileChip({
        key: file.id,
        client,
        file,
        objection: objection(client, file, limits()),
        removal: t("Remove {0}", file.name),
        onRemove: () => change({ files: draft.value.files.filter(({ id }) => id !== file.id) }),
      }),
    );
    return [
      props.above,
      refused?.refusal && fault(`${t("Not sent.")} ${explain(refused.refusal)}`),
      files.length > 0 && [
        h("div.uploads", null, chips),
        h("small.counter", tooMany() ? { class: "error", role: "alert" } : null, allowance),
      ],
      counter(body, bodyLength),
      h(
        "div.entry",
        { class: note && (teamOnly ? "as-note team-only" : "as-note") },
        offered.list,
        !textOnly && iconButton("clip", t("Attach files"), chooseFiles, { title: allowance || t("Attach files") }),
        h("input", { type: "file", multiple: true, hidden: true, onchange: onPick }),
        h("textarea", {
          rows: 1,
          dir: "auto",
          value: body,
          "aria-label": t(teamOnly ? "Team-only note" : note ? "Note" : "Message"),
          placeholder: t(teamOnly ? "Only the team will see this" : note ? "Only staff will see this" : invitation),
          ...offered.attributes,
          onkeydown,
          onpaste,
          oninput,
          onblur: closePicker,
          onclick: closePicker,
        }),
        props.beside,
        iconButton("send", t(note || editing ? "Save" : "Send"), () => send() && input().focus(), {
          class: "round primary",
        }),
      ),
    ];
  };
});

/**
 * Says what the draft answers or replaces.
 * @param {string} label
 * @param {string} text
 * @param {() => void} [onCancel]
 */
export const context = (label, text, onCancel) =>
  h(
    "div.context",
    null,
    h("strong", null, label),
    said(text, "span.clip"),
    onCancel && iconButton("close", t("Cancel"), onCancel),
  );
