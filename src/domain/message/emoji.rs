//! Exactly one emoji, judged by its structure (Unicode's UTS #51) rather than by a list, so that next year's pass.

use icu_properties::props::{self, BinaryProperty, GeneralCategory};
use icu_properties::{CodePointMapData, CodePointSetData};

use crate::domain::error::{Error, Reason, Result};

const AS_EMOJI: char = '\u{fe0f}';
const JOINER: char = '\u{200d}';
const KEYCAP: char = '\u{20e3}';
const BLACK_FLAG: char = '\u{1f3f4}';
const END_OF_TAGS: char = '\u{e007f}';
/// Twice the longest that there is.
const MAX_CODE_POINTS: usize = 20;

fn is<P: BinaryProperty>(c: char) -> bool {
    CodePointSetData::new::<P>().contains(c)
}

/// A code point that Unicode has set aside for future emoji.
fn is_reserved(c: char) -> bool {
    is::<props::ExtendedPictographic>(c)
        && CodePointMapData::<GeneralCategory>::new().get(c) == GeneralCategory::Unassigned
}

/// The emoji in its fully qualified form.
pub fn qualified(text: &str) -> Result<String> {
    let well_formed = !text.starts_with(AS_EMOJI) && text.chars().count() <= MAX_CODE_POINTS;
    let emoji = well_formed.then(|| sequence(&text.chars().filter(|c| *c != AS_EMOJI).collect::<Vec<_>>())).flatten();
    emoji.ok_or_else(|| Error::invalid("emoji", "be exactly one emoji").because(Reason::InvalidEmoji))
}

fn sequence(chars: &[char]) -> Option<String> {
    let is_tag = |c: &char| ('\u{e0020}'..END_OF_TAGS).contains(c);
    match chars {
        [key @ ('0'..='9' | '#' | '*'), KEYCAP] => Some([*key, AS_EMOJI, KEYCAP].iter().collect()),
        [_, _] if chars.iter().copied().all(is::<props::RegionalIndicator>) => Some(chars.iter().collect()),
        [BLACK_FLAG, tags @ .., END_OF_TAGS] if !tags.is_empty() && tags.iter().all(is_tag) => {
            Some(chars.iter().collect())
        }
        _ => Some(chars.split(|c| *c == JOINER).map(element).collect::<Option<Vec<_>>>()?.join("\u{200d}")),
    }
}

fn element(chars: &[char]) -> Option<String> {
    match *chars {
        [base, tone]
            if is::<props::EmojiModifier>(tone) && (is::<props::EmojiModifierBase>(base) || is_reserved(base)) =>
        {
            Some([base, tone].iter().collect())
        }
        [base] if is_reserved(base) => Some(base.into()),
        [base] if is::<props::ExtendedPictographic>(base) && is::<props::Emoji>(base) => {
            Some([base].into_iter().chain((!is::<props::EmojiPresentation>(base)).then_some(AS_EMOJI)).collect())
        }
        _ => None,
    }
}
