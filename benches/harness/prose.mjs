// Made-up English and Japanese, and lists of words to forbid in them. The same seed gives the same text.

/** @typedef {"English" | "Japanese"} Language */

/** @param {string} text */
const split = (text) => text.split(/\s+/);

const COMMON = {
  English: split(`the order has not arrived yet could you check when it will ship thanks for your help we’re sorry about
    delay refund size colour exchange tomorrow morning address invoice payment card store open weekend parcel I a to is`),
  Japanese:
    split(`注文 商品 が まだ 届き ません 確認 を お願い します 店舗 で 受け取り 返品 サイズ 交換 明日 の 午前 配送 住所
    請求書 支払い カード 在庫 は あります か ありがとう ございます`),
};
/** What comes between words now and then. Some of it is changed by NFKC, and none of it makes a phone number or a link. */
const MARKS = {
  English: [", ", ". ", "? ", "! ", "\n", " £25 ", " 10:30 ", " 👍 ", " café "],
  Japanese: ["、", "。", "？", "！", "\n", "３，５００円", "10時", "😊", "ｻｲｽﾞ"],
};
const SYLLABLES = split("b c d f g h l m n p r s t v w st tr ch").flatMap((start) =>
  split("a e i o u an er ol").map((end) => start + end),
);
const KATAKANA = [..."アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモラリルレロガジダバパン"];
const KANJI = { first: 0x4e00, count: 2000 };

export class Prose {
  #state;

  /** @param {number} seed */
  constructor(seed) {
    this.#state = seed;
  }

  /**
   * Different words, half in each language. A thousand fit the limit on a pattern.
   * @param {number} count
   */
  wordList(count) {
    /** @type {Set<string>} */
    const words = new Set();
    while (words.size < count) words.add(this.#rareWord(words.size % 2 ? "Japanese" : "English"));
    return [...words];
  }

  /**
   * Returns a function that writes so many code points, anew each time. One word in four is a rare one, which starts as
   * those of a list do, so that a matcher keeps meeting states that are new to it.
   * @param {Language} language
   * @param {object} options
   * @param {string[]} options.avoid No text holds these, except as `embed` says.
   * @param {boolean} [options.embed] One word in twenty is then one of them, inside a longer word.
   */
  writer(language, { avoid, embed }) {
    const avoided = new RegExp(avoid.join("|"), "i");
    const own = avoid.filter((word) => /^[a-z]/.test(word) === (language === "English"));
    const space = language === "English" ? " " : "";
    /** @param {string} before */
    const next = (before) => {
      if (embed && this.#below(20) === 0) return space ? `un${this.#pick(own)}ing ` : `お${this.#pick(own)}です`;
      for (;;) {
        const word = this.#below(4) ? this.#pick(COMMON[language]) : this.#rareWord(language);
        const piece = word + (this.#below(8) ? space : this.#pick(MARKS[language]));
        // Japanese has no spaces, so a listed word can also form across a join.
        if (!avoided.test((before + piece).normalize("NFKC"))) return piece;
      }
    };
    return (/** @type {number} */ length) => {
      /** @type {string[]} */
      const characters = [];
      for (
        let piece = next("");
        characters.length + piece.length < length;
        piece = next(characters.slice(-3).join(""))
      ) {
        characters.push(...piece);
      }
      return characters.join("") + "!".repeat(length - characters.length);
    };
  }

  /** @param {Language} language */
  #rareWord(language) {
    /** @type {(count: number, part: () => string) => string} */
    const of = (count, part) => Array.from({ length: count }, part).join("");
    if (language === "English") return of(3, () => this.#pick(SYLLABLES)).slice(0, 8);
    if (this.#below(2)) return of(4, () => this.#pick(KATAKANA));
    return of(2, () => String.fromCodePoint(KANJI.first + this.#below(KANJI.count)));
  }

  /** @param {string[]} choices */
  #pick(choices) {
    return choices[this.#below(choices.length)] ?? "";
  }

  /** @param {number} limit */
  #below(limit) {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return this.#state % limit;
  }
}
