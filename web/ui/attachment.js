// A file on a message. It is fetched with the token and shown from a blob: URL.

import { component } from "./component.js";
import { h } from "./dom.js";
import { button, icon, iconButton, said } from "./parts.js";
import { fileSize, t } from "./words.js";

/** @import { Attachment } from "../client/types.js" */
/** @import { Session } from "./session.js" */

const SIDE = 260;

export const AttachmentView = component(
  "dengon-attachment",
  (/** @type {{ client: Session, file: Attachment }} */ { client, file }, self) => {
    const state = self.state({ thumbnail: "", whole: "", failed: false, busy: false });
    const player = ["audio", "video"].find((kind) => file.contentType.startsWith(`${kind}/`));

    /**
     * A blob: URL has the page's own origin, so what could run a script must never get its own type.
     * @param {string} url
     * @param {boolean} inline
     */
    const fetchAsUrl = async (url, inline) => {
      const blob = await client.download(url);
      if (self.signal.aborted) return "";
      const address = URL.createObjectURL(inline ? blob : new Blob([blob], { type: "application/octet-stream" }));
      self.onEnd(() => URL.revokeObjectURL(address));
      return address;
    };
    /** @param {() => Promise<void>} work */
    const busily = (work) => async () => {
      state.busy = true;
      await self.attempt(work());
      state.busy = false;
    };
    const save = busily(async () => {
      const href = await fetchAsUrl(file.url, false);
      if (href) Object.assign(document.createElement("a"), { href, download: file.name }).click();
    });
    const open = busily(async () => {
      state.whole ||= await fetchAsUrl(file.url, true);
      self.draw();
      self.element.querySelector("dialog")?.showModal();
    });
    if (file.thumbnailUrl) {
      fetchAsUrl(file.thumbnailUrl, true).then(
        (address) => {
          state.thumbnail = address;
        },
        () => {
          state.failed = true;
        },
      );
    }

    const picture = () => {
      const [width, height] = [file.width ?? SIDE, file.height ?? SIDE];
      // Its room is kept from the start, so that nothing jumps when it arrives.
      const style = {
        width: `${Math.max(48, width * Math.min(1, SIDE / Math.max(width, height)))}px`,
        aspectRatio: `${Math.max(0.2, width / height)}`,
      };
      const close = () => self.element.querySelector("dialog")?.close();
      return [
        button(state.thumbnail && h("img", { src: state.thumbnail, alt: file.name }), open, {
          class: "picture",
          style,
          "aria-label": file.name,
        }),
        state.whole &&
          h(
            "dialog",
            { "aria-label": file.name },
            h("header", null, said(file.name), button(t("Download"), save), iconButton("close", t("Close"), close)),
            h("img", { src: state.whole, alt: file.name }),
          ),
      ];
    };

    return () => {
      if (file.thumbnailUrl && !state.failed) return picture();
      const label = [icon("file"), said(file.name), h("small", null, state.busy ? t("Loading…") : fileSize(file.size))];
      const format = file.contentType.match(/^image\/(heic|heif|avif|tiff)/)?.[1]?.toUpperCase();
      return [
        button(label, save, { class: "file", title: t("Download") }),
        format &&
          h("small.why", null, t("This photo is in {0}, which has no preview here. Download it to see it.", format)),
        player &&
          (state.whole ? h(player, { src: state.whole, controls: true, autoplay: true }) : button(t("Play"), open)),
      ];
    };
  },
);
