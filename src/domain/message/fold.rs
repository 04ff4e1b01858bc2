//! Folding: the form in which two texts are the same for a search.
//!
//! The index is made from folded text, so a change here needs a migration that has it built again.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, Script};
use icu_properties::{CodePointMapData, CodePointSetData};

const ALEF: char = '\u{627}';
const TATWEEL: char = '\u{640}';

/// NFKC, without case, invisible characters, the shapes of quotes, or the marks that writers leave out.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase().replace('`', "'");
    }
    let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    // Before and after, since decomposition takes some quotes apart and makes others.
    let decomposed = decompose(text.chars().map(plain_shape)).map(plain_shape);
    let mut base = ' ';
    let unmarked = decomposed.filter(|&c| !invisible.contains(c) && c != TATWEEL).filter(|&c| {
        let is_mark = CodePointMapData::<GeneralCategory>::new().get(c) == GeneralCategory::NonspacingMark;
        if !is_mark {
            base = c;
        }
        !(is_mark && is_left_out(c, base))
    });
    compose(caseless(unmarked))
}

/// NFKC without case, and no more. It tells labels apart, whose stored keys are made from it, and sorts lists by name.
pub fn without_case(text: &str) -> String {
    ComposingNormalizerBorrowed::new_nfc().normalize_iter(caseless(decompose(text.chars()))).collect()
}

/// How the first format folded. Its entries stay in the index until they have been made again.
pub fn fold_as_first_format(text: &str) -> String {
    let mut after_latin = false;
    compose(caseless(decompose(text.chars())).filter(|&c| {
        let accent = matches!(c, '\u{300}'..='\u{36f}');
        if !accent {
            after_latin = script(c) == Script::Latin;
        }
        !(accent && after_latin)
    }))
}

/// Other marks make another letter or another word: the voicing of kana, й, ї, and Thai and Indic vowel signs.
fn is_left_out(mark: char, base: char) -> bool {
    match (script(base), mark) {
        (Script::Latin | Script::Greek | Script::Hebrew, _) => true,
        // Hamza, above or below.
        (Script::Arabic, '\u{654}' | '\u{655}') => base == ALEF,
        (Script::Arabic, _) => true,
        // The dots of ё.
        (Script::Cyrillic, '\u{308}') => matches!(base, 'е' | 'Е'),
        // Stress.
        (Script::Cyrillic, '\u{300}' | '\u{301}') => base.to_lowercase().all(|vowel| "аеєиіоуыэюя".contains(vowel)),
        _ => false,
    }
}

fn plain_shape(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | '‹' | '›' | '❛' | '❜' | '′' | '‵' | '`' | '´' | 'ʹ' | 'ʻ' | 'ʼ' | 'ʽ' | 'ʾ' | 'ʿ'
        | 'Ꞌ' | 'ꞌ' | '՚' | '׳' | '᾽' | '᾿' | '΄' => '\'',
        '“' | '”' | '„' | '‟' | '⹂' | '«' | '»' | '❝' | '❞' | '″' | '‶' | 'ʺ' | 'ˮ' | '〝' | '〞' | '〟' | '״' => {
            '"'
        }
        // Alef with wasla, or with a wavy hamza.
        '\u{671}'..='\u{673}' => ALEF,
        other => other,
    }
}

fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}

fn decompose(text: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(text)
}

/// By way of the capitals, so that ß meets ss and both forms of sigma meet.
fn caseless(text: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    text.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}

fn compose(text: impl Iterator<Item = char>) -> String {
    ComposingNormalizerBorrowed::new_nfc().normalize_iter(text.map(without_stroke)).collect()
}

/// Unicode does not take these apart.
fn without_stroke(letter: char) -> char {
    match letter {
        'ø' => 'o',
        'đ' => 'd',
        'ħ' => 'h',
        'ł' => 'l',
        other => other,
    }
}
