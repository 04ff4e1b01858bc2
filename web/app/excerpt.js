// The part of a search hit that matched.

import { fold } from "../ui/words.js";

/** In characters. */
const [BEFORE, SHOWN] = [16, 120];

/**
 * It starts shortly before the first match, at a word if it can.
 * @param {string} text
 * @param {string} query
 * @returns {{ text: string, matches: boolean }[]}
 */
export function excerpt(text, query) {
  const characters = [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
  const folded = characters.map(fold);
  const whole = folded.join("");
  /** For each place in `whole`, the character that it came from. */
  const origins = folded.flatMap((part, index) => Array.from({ length: part.length }, () => index));
  const matched = characters.map(() => false);
  for (const part of fold(query).split(/\s+/).filter(Boolean)) {
    for (let at = whole.indexOf(part); at >= 0; at = whole.indexOf(part, at + part.length))
      matched.fill(true, origins[at], (origins[at + part.length - 1] ?? 0) + 1);
  }
  const first = matched.indexOf(true);
  const earliest = Math.max(0, first - BEFORE);
  const start = earliest && earliest + characters.slice(earliest, first).indexOf(" ") + 1;
  const pieces = start > 0 ? [{ text: "…", matches: false }] : [];
  for (const [index, text] of characters.slice(start, start + SHOWN).entries()) {
    const [matches = false, last] = [matched[start + index], pieces.at(-1)];
    if (last?.matches === matches) last.text += text;
    else pieces.push({ text, matches });
  }
  return pieces;
}
