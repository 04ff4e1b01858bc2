// The screens' pure rules about text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { excerpt } from "../../web/app/excerpt.js";
import { findLinks } from "../../web/ui/links.js";
import { pick, seeded } from "../faults/seeded.mjs";

/** The links are between ⟦ and ⟧. */
const SENTENCES = [
  "See ⟦https://example.com/a?b=1&c=2#d⟧.",
  "(⟦http://example.com⟧), or ⟦HTTPS://EXAMPLE.COM/⟧!?",
  "⟦https://en.wikipedia.org/wiki/Tea_(meal)⟧ and (⟦https://en.wikipedia.org/wiki/Tea_(meal)⟧).",
  "He wrote \"⟦https://example.com/it's⟧\", <⟦https://example.com⟧> and '⟦https://example.com⟧'",
  "⟦https://de.wikipedia.org/wiki/München⟧, ⟦http://[::1]:4000/⟧",
  "詳しくは⟦https://example.com/help⟧をご覧ください。",
  "こちら（⟦https://example.com/a⟧）です、⟦https://example.com/⟧です。「⟦https://example.com⟧」",
  "⟦https://example.com/a⟧と⟦https://example.com/b⟧の違い",
  "⟦https://ja.wikipedia.org/wiki/千と千尋の神隠し⟧。⟦https://ja.wikipedia.org/wiki/東京⟧を見て",
  "⟦https://example.com/?q=急須⟧　⟦https://日本語.jp/⟧",
  "⟦https://ja.wikipedia.org/wiki/2020年東京オリンピック⟧です ⟦https://ja.wikipedia.org/wiki/となりのトトロ⟧",
  "⟦https://example.com/files/2024年度.pdf⟧をどうぞ ⟦https://example.com/search?q=おにぎり&page=2⟧",
  "⟦https://example.jp/5.3対応-軽量/dp/B0⟧ ⟦https://www.日本語.jp/⟧ ⟦https://example.com/⟧確認お願いします",
  "(⟦https://example.com/a⟧)and ⟦https://example.com⟧'s ⟦https://example.com/a⟧,⟦https://example.com/?to=https://b.example⟧",
  "javascript:alert(1) ftp://example.com xhttps://example.com https:// http://.",
];

test("links end where their sentence goes on", () => {
  for (const sentence of SENTENCES) {
    const pieces = findLinks(sentence.replace(/[⟦⟧]/g, ""));
    assert.equal(pieces.map(({ text, isLink }) => (isLink ? `⟦${text}⟧` : text)).join(""), sentence);
  }
});

test("in any text, finding links loses nothing and finds only http and https", () => {
  const parts = [
    "http://",
    "https://",
    "a",
    ".",
    "com",
    "/",
    "(",
    ")",
    " ",
    "。",
    "を",
    "東",
    "\u202e",
    "😀",
    "\ud800",
    ":",
    "[",
  ];
  for (let seed = 0; seed < 2000; seed++) {
    const random = seeded(seed, "text");
    const text = Array.from({ length: 12 }, () => pick(random, parts)).join("");
    const pieces = findLinks(text);
    assert.equal(pieces.map((piece) => piece.text).join(""), text, `seed ${seed}`);
    for (const link of pieces.filter(({ isLink }) => isLink)) assert.match(new URL(link.text).protocol, /^https?:$/);
  }
});

test("an excerpt marks what the server would have matched", () => {
  const marked = (text, query) =>
    excerpt(text, query)
      .map(({ text, matches }) => (matches ? `[${text}]` : text))
      .join("");
  assert.equal(marked("A Café, a CAFE", "cafe"), "A [Café], a [CAFE]");
  assert.equal(marked("ｶﾞﾗｽとカラス", "ガラス"), "[ｶﾞﾗｽ]とカラス");
  assert.equal(marked(`${"x".repeat(50)} red 👨‍👩‍👧 pot`, "pot red"), `…[red] 👨‍👩‍👧 [pot]`);
  assert.equal(marked(`${"あ".repeat(50)}急須`, "急須"), `…${"あ".repeat(16)}[急須]`);
  assert.equal(marked("Nothing", "else"), "Nothing");
});
