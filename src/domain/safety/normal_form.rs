//! The form of text that content rules are matched against.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::RangeInclusive;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;

/// They have no case, and looking that up for each is slow.
const KANA_AND_IDEOGRAPHS: RangeInclusive<char> = '\u{3000}'..='\u{9fff}';

/// A text as patterns see it: after NFKC, and without invisible characters.
pub struct Text<'a> {
    pub(super) plain: Cow<'a, str>,
    caseless: OnceCell<String>,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        if text.is_ascii() {
            return Self { plain: text.into(), caseless: OnceCell::new() };
        }
        let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
        let visible: String = text.chars().filter(|&c| !invisible.contains(c)).collect();
        let plain = ComposingNormalizerBorrowed::new_nfkc().normalize(&visible).into_owned();
        Self { plain: plain.into(), caseless: OnceCell::new() }
    }

    pub(super) fn with_case(&self, case: Case) -> &str {
        match case {
            Case::Ignored => self.caseless.get_or_init(|| self.plain.chars().map(one_case).collect()),
            Case::PartlyKept => &self.plain,
        }
    }
}

/// The same letter for all that the engine takes as one when it ignores case. By way of the capital, so that both forms
/// of sigma meet; but the dotless i is a letter of its own.
fn one_case(letter: char) -> char {
    fn only(mut letters: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if letters.len() == 1 { letters.next() } else { None }
    }
    if letter.is_ascii() || letter == 'ı' || KANA_AND_IDEOGRAPHS.contains(&letter) {
        return letter.to_ascii_lowercase();
    }
    let capital = only(letter.to_uppercase()).unwrap_or(letter);
    only(capital.to_lowercase()).unwrap_or(letter)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Case {
    #[default]
    Ignored,
    /// The pattern says `(?-i)` somewhere.
    PartlyKept,
}
