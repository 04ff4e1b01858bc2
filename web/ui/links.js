// Finds the web addresses in a text.

/** Up to the next address, unless that is a part of this one. */
const ADDRESS =
  /(?<![A-Za-z\d])https?:\/\/(?:(?!(?<![=/])https?:\/\/)[\p{L}\p{M}\p{N}\-._~:/?#[\]@!$&'()*+,;=%|]){1,2048}/giu;
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}]+/gu;
/** What is in sentences, and hardly ever in a name. */
const GRAMMAR = /を|です|でした|ます|ました|ください/;

/**
 * Japanese goes on after an address with no space, and is also used within addresses. Returns how much of a run of it
 * is the address's.
 * @param {string} before
 * @param {string} run
 * @param {string} after
 */
function ownLength(before, run, after) {
  const grammar = run.search(GRAMMAR);
  if (before.endsWith("=") || before.includes("/wiki/")) return grammar < 0 ? run.length : grammar;
  // A particle, most likely.
  if (/^\p{sc=Hiragana}/u.test(run) && !after.startsWith("/")) return 0;
  const beginsPart = "/#_+(-".includes(before.slice(-1));
  return grammar < 0 && (beginsPart || /[/&]|\.\w/.test(after)) ? run.length : 0;
}

/** @param {string} address */
function withoutSentence(address) {
  for (const { 0: run, index } of address.matchAll(UNSPACED)) {
    const own = ownLength(address.slice(0, index), run, address.slice(index + run.length));
    if (own < run.length) return address.slice(0, index + own);
  }
  return address;
}

/** A bracket that it opens itself is its own. */
function withoutPunctuation(/** @type {string} */ address) {
  let [end, depth] = [0, 0];
  for (; end < address.length; end++) {
    const sign = address.charAt(end);
    depth += Number("([".includes(sign)) - Number(")]".includes(sign));
    if (depth < 0) break;
  }
  while (".,:;!?'*([".includes(address.charAt(end - 1))) end--;
  return address.slice(0, end).replace(/^(\w+:\/\/[^/?#']*)'.*/, "$1");
}

/**
 * The pieces make up the whole text again.
 * @param {string} text
 */
export function findLinks(text) {
  /** @type {{ text: string, isLink: boolean }[]} */
  const pieces = [];
  let done = 0;
  for (const { 0: found, index } of text.matchAll(ADDRESS)) {
    const address = withoutPunctuation(withoutSentence(found));
    if (!URL.canParse(address)) continue;
    pieces.push({ text: text.slice(done, index), isLink: false }, { text: address, isLink: true });
    done = index + address.length;
  }
  return [...pieces, { text: text.slice(done), isLink: false }].filter((piece) => piece.text);
}
