// The names that typing @ offers.

import { t } from "./words.js";

/** Not in the middle of a mail address. */
const BEGUN = /(?<![\w./])[@＠][^\s@＠]{0,40}$/u;

/**
 * @param {import("./drafts.js").Named[]} mentionable
 * @returns {import("./picker.js").Source}
 */
export const mentionSource = (mentionable) => ({
  begun: BEGUN,
  label: t("Mention"),
  choices: mentionable.map((mention) => ({ name: mention.name, text: `@${mention.name} `, mention })),
});
