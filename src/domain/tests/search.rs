//! Folding, and the tokens of a search.

use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::message::fold::fold;
use crate::domain::message::search::{Entry, Terms};
use crate::domain::time::Timestamp;

#[test]
fn folding_drops_what_writers_vary_and_keeps_what_makes_another_word() {
    let cases = [
        ("Crème BRÛLÉE", "creme brulee"),
        ("Straße ẞ", "strasse ss"),
        ("İıŁódź Việt", "iilodz viet"),
        ("ＩＣｶｰﾄﾞ①", "icカード1"),
        ("ハ\u{3099}パハ", "バパハ"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("Йод", "йод"),
        ("\u{1112}\u{1161}\u{11ab}", "한"),
        ("ที่", "ที่"),
        ("किताब कुत्ता", "किताब कुत्ता"),
        ("‘don’t’ donʼt don´t don`t don＇t ŉ", "'don't' don't don't don't don't 'n"),
        ("don`t", "don't"),
        ("“a” „b“ «c» 5″", r#""a" "b" "c" 5""#),
        ("hy\u{ad}phen\u{200b}\u{200d}\u{2060}\u{feff}\u{200f} ❤\u{fe0f} 葛\u{e0100}", "hyphen ❤ 葛"),
        ("Καφές ᾠδή ΐ", "καφεσ ωδη ι"),
        ("Ёлка за\u{301}мок її ѓ", "елка замок її ѓ"),
        ("مُحَمَّد أحمد إسلام آمن ٱلله كتـــاب", "محمد احمد اسلام امن الله كتاب"),
        ("سؤال بئر", "سؤال بئر"),
        ("שָׁלוֹם", "שלום"),
    ];
    for (text, folded) in cases {
        assert_eq!(fold(text), folded);
    }
}

#[test]
fn a_message_has_the_tokens_of_every_query_that_it_matches() {
    let (mut random, id) = (fastrand::Rng::with_seed(1), MessageId { conversation_id: ConversationId(1), sequence: 1 });
    let mut matched = 0;
    for _ in 0..2_000 {
        let body: Vec<char> = (0..8).map(|_| random.char('\u{1}'..'\u{3400}')).collect();
        let start = random.usize(..8);
        let Ok(terms) = Terms::parse(&String::from_iter(&body[start..random.usize(start + 1..=8)])) else { continue };
        let body = String::from_iter(body);
        if terms.are_in(&body) {
            let entry = Entry::new(id, Timestamp(0), &body, &Default::default(), std::iter::empty());
            assert!(terms.tokens.iter().all(|token| entry.tokens.contains(token)), "{terms:?} in {body:?}");
            matched += 1;
        }
    }
    assert!(matched > 1_900, "{matched}");
}
