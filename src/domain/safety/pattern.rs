//! A content rule's pattern, and the form of text that it is matched against.
//!
//! The engine makes a trie of a list of words only if they are plain literals, and to it a word that ignores case is not:
//! a list of 1,000 then takes some 70 times as long. So both the text and the pattern's words are put into one case first.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::convert::Infallible;
use std::ops::Range;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::syntax;
use regex_syntax::ast::{self, Ast, Flag};

use crate::domain::error::{Error, Result};

/// The same as the `regex` crate allows.
const COMPILED_BYTES: usize = 10 << 20;

/// A text as patterns see it: after NFKC, and without invisible characters.
pub struct Text<'a> {
    plain: Cow<'a, str>,
    caseless: OnceCell<String>,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        if text.is_ascii() {
            return Self { plain: text.into(), caseless: OnceCell::new() };
        }
        let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
        let visible = text.chars().filter(|&c| !invisible.contains(c));
        Self {
            plain: ComposingNormalizerBorrowed::new_nfkc().normalize_iter(visible).collect(),
            caseless: OnceCell::new(),
        }
    }

    fn with_case(&self, case: Case) -> &str {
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
    if letter.is_ascii() || letter == 'ı' {
        return letter.to_ascii_lowercase();
    }
    let capital = only(letter.to_uppercase()).unwrap_or(letter);
    only(capital.to_lowercase()).unwrap_or(letter)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Case {
    #[default]
    Ignored,
    /// The pattern says `(?-i)` somewhere.
    PartlyKept,
}

#[derive(Debug)]
pub struct Pattern {
    regex: Regex,
    case: Case,
}

impl Pattern {
    pub fn compile(source: &str) -> Result<Self> {
        let invalid =
            |why: &dyn std::fmt::Display| Error::invalid("pattern", format_args!("be a regular expression: {why}"));
        let tree = ast::parse::Parser::new().parse(source).map_err(|error| invalid(error.kind()))?;
        let Ok(words) = ast::visit(&tree, Words::default());
        let built = Regex::builder()
            .syntax(syntax::Config::new().case_insensitive(true))
            .configure(Regex::config().nfa_size_limit(Some(COMPILED_BYTES)).which_captures(WhichCaptures::Implicit))
            .build(&words.rewritten(source));
        let regex = built.map_err(|error| match error.syntax_error() {
            Some(regex_syntax::Error::Parse(error)) => invalid(error.kind()),
            Some(regex_syntax::Error::Translate(error)) => invalid(error.kind()),
            _ => too_large(),
        })?;
        Ok(Self { regex, case: words.case })
    }

    pub fn is_found_in(&self, text: &Text) -> bool {
        self.regex.is_match(text.with_case(self.case))
    }

    pub fn bytes(&self) -> usize {
        self.regex.memory_usage()
    }
}

pub fn too_large() -> Error {
    Error::invalid("pattern", "be smaller once it is compiled. Use fewer or shorter repetitions, such as `{1,100}`")
}

/// The runs of literal characters in a pattern, outside its classes.
#[derive(Default)]
struct Words {
    /// Each with its place in the source.
    runs: Vec<(Range<usize>, String)>,
    /// The next character is one that a repetition applies to, and so no part of the run before it.
    repeated: bool,
    case: Case,
}

impl ast::Visitor for Words {
    type Output = Self;
    type Err = Infallible;

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Infallible> {
        let repeated = std::mem::replace(&mut self.repeated, matches!(node, Ast::Repetition(_)));
        let flags = match node {
            Ast::Flags(set) => Some(&set.flags),
            Ast::Group(group) => group.flags(),
            _ => None,
        };
        if flags.and_then(|flags| flags.flag_state(Flag::CaseInsensitive)) == Some(false) {
            self.case = Case::PartlyKept;
        }
        if let Ast::Literal(literal) = node {
            let (start, end) = (literal.span.start.offset, literal.span.end.offset);
            match self.runs.last_mut().filter(|(place, _)| place.end == start && !repeated) {
                Some((place, run)) => {
                    place.end = end;
                    run.push(literal.c);
                }
                None => self.runs.push((start..end, literal.c.into())),
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Self, Infallible> {
        Ok(self)
    }
}

impl Words {
    /// The pattern with its words in the form that texts have, so that one typed as `ＬＩＮＥ` or `ｶｰﾄﾞ` is found too.
    fn rewritten(&self, source: &str) -> String {
        let group = if self.case == Case::Ignored { "(?-ix:" } else { "(?-x:" };
        let (mut pattern, mut copied) = (String::new(), 0);
        for (place, run) in &self.runs {
            let text = Text::new(run);
            let word = text.with_case(self.case);
            // A run of invisible characters alone is in no text, and left out it would be in every one.
            if !word.is_empty() {
                pattern.extend([&source[copied..place.start], group, &regex_syntax::escape(word), ")"]);
                copied = place.end;
            }
        }
        pattern + &source[copied..]
    }
}
