use fastrand::Rng;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::world::{World, callers, users};
use super::{for_each_seed, pick};
use crate::domain::conversation::ConversationKind;
use crate::domain::error::Reason;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::{Acquaintance, SendRefusal};
use crate::domain::safety::normal_form::Text;
use crate::domain::safety::pattern::Pattern;
use crate::domain::safety::rules::{ContentRule, Rulebook};
use crate::domain::safety::suspension::Suspension;
use crate::domain::time::Timestamp;

/// NFKC leaves these as they are, so the plain engine can say what should match.
const LETTERS: &[&str] =
    &["a", "A", "s", "k", "K", "i", "I", "ı", "İ", "ß", "ẞ", "σ", "ς", "Σ", "é", "É", "あ", "1", " ", "\n"];
const OTHER_ATOMS: &[&str] = &[
    ".",
    r"\.",
    r"\b",
    r"(?-u:\b)",
    "^",
    "$",
    r"\w",
    r"\W",
    r"\d",
    "[a-k]",
    "[^a]",
    "[Σß]",
    r"\p{Lu}",
    r"\x41",
    "(?x)",
    r"\ ",
];

fn random_pattern(rng: &mut Rng, depth: u8) -> String {
    let piece = |rng: &mut Rng| {
        let atom = match rng.u8(..10) {
            0 if depth > 0 => {
                format!("({}{})", pick(rng, &["", "?:", "?-i:", "?i:", "?x:"]), random_pattern(rng, depth - 1))
            }
            1 | 2 => pick(rng, OTHER_ATOMS).into(),
            _ => pick(rng, LETTERS).into(),
        };
        atom + pick(rng, &["", "", "", "", "", "+", "?", "{2}", "|"])
    };
    (0..rng.usize(1..5)).map(|_| piece(rng)).collect()
}

fn finds(pattern: &str, text: &str) -> bool {
    Pattern::compile(pattern).unwrap().is_found_in(&Text::new(text))
}

#[test]
fn a_pattern_finds_what_the_plain_engine_finds_when_it_ignores_case() {
    for_each_seed(1_500, |rng| {
        let source = random_pattern(rng, 2);
        let plain = Regex::builder().syntax(syntax::Config::new().case_insensitive(true)).build(&source);
        let pattern = Pattern::compile(&source);
        assert_eq!(pattern.is_ok(), plain.is_ok(), "{source:?}");
        let (Ok(pattern), Ok(plain)) = (pattern, plain) else { return };
        for _ in 0..20 {
            let text: String = (0..rng.usize(..8)).map(|_| pick(rng, LETTERS)).collect();
            assert_eq!(pattern.is_found_in(&Text::new(&text)), plain.is_match(&text), "{source:?} in {text:?}");
        }
    });
}

#[test]
fn each_letter_is_found_in_every_case_that_the_engine_knows() {
    for letter in ('\0'..=char::MAX).filter(|letter| letter.is_lowercase()) {
        let mut cases = ClassUnicode::new([ClassUnicodeRange::new(letter, letter)]);
        cases.case_fold_simple();
        let others = cases.iter().flat_map(|range| range.start()..=range.end()).filter(|other| *other != letter);
        for other in others.filter(|other| [letter, *other].iter().all(|c| is_kept_by_nfkc(*c))) {
            assert!(finds(&letter.to_string(), &other.to_string()), "{letter} in {other}");
            assert!(finds(&format!("[{letter}]"), &other.to_string()), "[{letter}] in {other}");
        }
    }
}

fn is_kept_by_nfkc(letter: char) -> bool {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfkc().is_normalized(&letter.to_string())
}

#[test]
fn a_word_is_found_however_either_side_has_typed_it() {
    for (pattern, text, found) in [
        ("line", "ＬＩＮＥで", true),
        ("ＬＩＮＥ", "on Line", true),
        ("ｶｰﾄﾞ", "カード", true),
        ("カード", "ｶｰﾄﾞ", true),
        ("カート$", "カード", false),
        ("^ｶｰﾄﾞ+$", "カードド", true),
        ("^ｶｰﾄﾞ?$", "カー", true),
        ("^❤\u{fe0f}{2}$", "❤\u{fe0f}❤", true),
        ("[０-９]{3}", "1２3", true),
        ("[^０-９]", "1２3", false),
        ("[ｦ-ﾟ]{3}", "ｱｲｳ", true),
        ("[－＾]", "-", true),
        ("[ａ-ｃ-ン]", "z", false),
        (r"[\x{80}-\x{10ffff}]", "plain", false),
        ("cafe\u{301}", "CAFÉ", true),
        ("café", "cafe\u{200b}\u{301}", true),
        ("（株）", "(株)", true),
        ("（株）", "株", false),
        ("㈱{2}", "(株)(株)", true),
        ("ca\u{200b}sh", "c\u{ad}ash", true),
        ("\u{200b}", "anything", false),
        ("(?-i)ＡＢ", "AB", true),
        ("(?-i)ＡＢ", "ab", false),
    ] {
        assert_eq!(finds(pattern, text), found, "{pattern:?} in {text:?}");
    }
}

#[test]
fn patterns_that_are_too_large_together_are_refused_at_the_one_that_tips_them() {
    let rule =
        |n| ContentRule { id: format!("rule-{n}"), pattern: r"\w{150}".into(), notice: "No".into(), kinds: None };
    let rules: Vec<_> = (0..100).map(rule).collect();
    let refused = Rulebook::compile(&rules).unwrap_err().id.unwrap();
    let fitting = rules.iter().position(|rule| rule.id == *refused).unwrap();
    assert!((2..20).contains(&fitting), "{refused}");
}

#[test]
fn of_several_refusals_the_first_is_given() {
    for_each_seed(2_000, |rng| {
        let World { mut state, mut people, .. } = World::new(rng);
        let ([writer, other], kind) = ([0, 1].map(|n| users()[n].clone()), state.conversation.kind);
        let [suspended, frozen, blocks, is_blocked] = [(); 4].map(|()| rng.u8(..3) == 0);
        let until = pick(rng, &[None, Some(Timestamp(11))]);
        let until = if suspended { until } else { Some(Timestamp(10)) };
        people.now = Timestamp(10);
        people.get_mut(&writer).unwrap().suspension = Some(Suspension { until, reason: None, moderator: None });
        state.conversation.frozen = frozen && kind == ConversationKind::Arranged;
        let pairs = [blocks.then(|| (writer.clone(), other.clone())), is_blocked.then(|| (other, writer.clone()))];
        people.load(Vec::new(), Vec::new(), pairs.into_iter().flatten().collect());
        let shop = state.inbox().map(|inbox| (inbox.id.clone(), writer.clone()));
        people.load_inbox_blocks(shop.into_iter().filter(|_| is_blocked).collect());

        let is_pair = state.conversation.peer_id.is_some();
        let expected = [
            (suspended, SendRefusal::Suspended, Reason::Suspended),
            (state.conversation.frozen, SendRefusal::Frozen, Reason::Frozen),
            (blocks && is_pair, SendRefusal::BlockedByViewer, Reason::BlockedByViewer),
            (
                is_blocked && kind != ConversationKind::Group,
                SendRefusal::RecipientUnavailable,
                Reason::RecipientUnavailable,
            ),
        ];
        let expected = expected.into_iter().find(|(applies, ..)| *applies);
        let right = state.access(&callers()[0]).unwrap().send_right(&people, Acquaintance::Stranger);
        let chosen = right.choose(Some(&Subject::User(writer)));
        assert_eq!(chosen.err().and_then(|error| error.reason), expected.map(|(.., reason)| reason));
        if right.names().next().is_none() {
            assert_eq!(right.refusal(), expected.map(|(_, refusal, _)| refusal));
        }
        if let Ok(backend) = state.access(&Caller::Backend) {
            assert_eq!(backend.send_right(&people, Acquaintance::Stranger).refusal(), None);
        }
    });
}
