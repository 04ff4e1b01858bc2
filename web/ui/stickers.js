// The stickers that may be sent in a conversation.

import { component } from "./component.js";
import { h } from "./dom.js";
import { STICKERS } from "./operations.js";
import { button, loaded, notice } from "./parts.js";
import { t } from "./words.js";

/** @typedef {{ client: import("./session.js").Session, conversationId: string, onPick: (id: string) => void }} Props */

export const Stickers = component("dengon-stickers", (/** @type {Props} */ props, self) => {
  const sets = self.own(props.client.watch(STICKERS, { conversationId: props.conversationId }));
  return () =>
    h(
      "div.stickers",
      { role: "group", "aria-label": t("Stickers") },
      loaded(sets, (sets) => {
        const all = sets.flatMap(({ stickers }) => stickers);
        if (all.length === 0) return notice(t("There are no stickers here."));
        return all.map(({ id, imageUrl, altText }) =>
          button(h("img", { src: imageUrl, alt: altText, referrerpolicy: "no-referrer" }), () => props.onPick(id), {
            key: id,
          }),
        );
      }),
    );
});
