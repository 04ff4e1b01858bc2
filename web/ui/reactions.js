// The reactions under a message, and the names behind them.

import { component } from "./component.js";
import { h } from "./dom.js";
import { useOneMessage } from "./one-message.js";
import { button, said } from "./parts.js";
import { listed, t } from "./words.js";

/** @import { Message, Session } from "./session.js" */

/**
 * @typedef {object} Props
 * @property {Session} client
 * @property {string} conversationId
 * @property {Message} message
 * @property {boolean} named Whether the names are shown unasked, as they must be where nothing can hover.
 * @property {((emoji: string) => void) | undefined} onPick
 */

export const Reactions = component("dengon-reactions", (/** @type {Props} */ props, self) => {
  const state = self.state({ wanted: false });
  // On demand, since every message could otherwise bring five hundred names.
  const oneMessage = useOneMessage(props.client, self, {
    when: ({ message }) => message?.id === props.message.id,
  });
  const want = (/** @type {Event} */ { type }) => {
    state.wanted = type === "pointerenter" || type === "focus";
  };

  const names = () => {
    const { conversationId, message, named } = props;
    if (!named && !state.wanted) return new Map();
    return new Map(
      oneMessage(conversationId, message.sequence)?.reactions.map(({ emoji, count, reactors }) => {
        const others = count > reactors.length ? [t("{0} more", count - reactors.length)] : [];
        return [emoji, listed([...reactors.map(({ name }) => name), ...others])];
      }),
    );
  };

  return () => {
    const { message, named, onPick } = props;
    /** @type {Map<string, string>} */
    const all = names();
    return [
      h(
        "div.reactions",
        { onpointerenter: want, onpointerleave: want },
        message.reactions.map(({ emoji, count, viewerHasReacted }) =>
          button(`${emoji} ${count}`, () => onPick?.(emoji), {
            key: emoji,
            title: all.get(emoji),
            "aria-pressed": viewerHasReacted,
            "aria-disabled": !onPick,
            onfocus: want,
            onblur: want,
          }),
        ),
      ),
      named &&
        h(
          "ul.reactors",
          { "aria-label": t("Reactions"), "aria-live": "off" },
          message.reactions.map(({ emoji }) => h("li", { key: emoji }, emoji, " ", said(all.get(emoji) ?? "…"))),
        ),
    ];
  };
});
