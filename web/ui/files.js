// Files that are on their way, in a draft or an unsent message.

import { isPassing } from "../client/failure.js";
import { component } from "./component.js";
import { h } from "./dom.js";
import { icon, iconButton, said } from "./parts.js";
import { explain, fileSize, t } from "./words.js";

/** @import { KeptFile } from "../client/kept-files.js" */
/** @import { Limits } from "./limits.js" */
/** @import { Session } from "./session.js" */

const PREVIEWED = ["image/jpeg", "image/png", "image/webp", "image/gif"];

/**
 * Why a file cannot be sent, however often that is tried.
 * @param {Session} client
 * @param {KeptFile} file
 * @param {Limits} limits
 */
export function objection(client, file, { attachmentBytes }) {
  if (file.size > attachmentBytes) return t("The file is larger than {0}.", fileSize(attachmentBytes));
  const error = client.keeping.uploads.state[file.id]?.error;
  return error && !isPassing(error) ? explain(error) : "";
}

/**
 * @typedef {object} Props
 * @property {Session} client
 * @property {KeptFile} file
 * @property {string} [objection]
 * @property {string} removal The label of `onRemove`.
 * @property {() => void} onRemove
 * @property {boolean} [untilUploaded] It can be removed only so long.
 */

export const FileChip = component("dengon-file", (/** @type {Props} */ props, self) => {
  const { uploads, shelf } = props.client.keeping;
  const state = self.state({ preview: "" });
  self.follow(uploads);
  self.follow(shelf);
  if (PREVIEWED.includes(props.file.type)) {
    shelf.files.get(props.file).then((file) => {
      if (!file || self.signal.aborted) return;
      state.preview = URL.createObjectURL(file);
      self.onEnd(() => URL.revokeObjectURL(state.preview));
    });
  }

  return () => {
    const { file, objection, removal, onRemove, untilUploaded } = props;
    const { share = 0, error } = uploads.state[file.id] ?? {};
    const progress = () =>
      error
        ? h("small", null, explain(error))
        : h("progress", { value: share, "aria-label": t("Uploading {0}", file.name) });
    return [
      state.preview ? h("img", { src: state.preview, alt: "" }) : icon("file"),
      h(
        "span",
        null,
        said(file.name),
        objection ? h("small.error", { role: "alert" }, objection) : !uploads.idOf(file) && progress(),
      ),
      !(untilUploaded && uploads.idOf(file)) && iconButton("close", removal, onRemove),
    ];
  };
});
