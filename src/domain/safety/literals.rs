//! Putting a pattern's literal characters into the form that texts have.
//!
//! That includes their case. The engine makes a trie of a list of words only if they are plain literals, and to it a word
//! that ignores case is not: a list of 1,000 then takes some 70 times as long.

use std::convert::Infallible;
use std::ops::{Range, RangeInclusive};

use regex_syntax::ast::{self, Ast, ClassSetItem, Flag};

use super::normal_form::{Case, Text};

/// The pattern to compile in place of `source`, and the case of the texts that it is for. With this, `ＬＩＮＥ`, `ｶｰﾄﾞ` and
/// `[０-９]` find something too.
pub(super) fn normalise(source: &str, tree: &Ast) -> (String, Case) {
    let Ok(literals) = ast::visit(tree, Literals::default());
    (literals.rewritten(source), literals.case)
}

/// The literal characters of a pattern, in order, each with its place in the source.
#[derive(Default)]
struct Literals {
    found: Vec<(Range<usize>, Literal)>,
    /// The next character is one that a repetition applies to, and so no part of the word before it.
    repeated: bool,
    /// The last character outside a class, and where it starts.
    last: Option<(usize, char)>,
    case: Case,
}

enum Literal {
    Word(String),
    /// Members of a class. They stay as they are written.
    Members(RangeInclusive<char>),
}

impl Literals {
    fn add_to_word(&mut self, literal: &ast::Literal, repeated: bool) {
        let (start, end) = (literal.span.start.offset, literal.span.end.offset);
        let previous = self.last.replace((start, literal.c));
        let mut next = (start..end, String::from(literal.c));
        if let Some((place, Literal::Word(word))) = self.found.last_mut().filter(|(place, _)| place.end == start) {
            if !repeated {
                place.end = end;
                return word.push(literal.c);
            }
            // In `ﾄﾞ+` it is the letter that is repeated, and not its mark.
            let is_one_letter =
                |(_, base): &(usize, char)| Text::new(&format!("{base}{}", literal.c)).plain.chars().count() == 1;
            if let Some((base_start, base)) = previous.filter(is_one_letter) {
                word.pop();
                place.end = base_start;
                next = (base_start..end, format!("{base}{}", literal.c));
            }
        }
        self.found.push((next.0, Literal::Word(next.1)));
    }

    fn rewritten(&self, source: &str) -> String {
        let group = if self.case == Case::Ignored { "(?-ix:" } else { "(?-x:" };
        let (mut pattern, mut copied) = (String::new(), 0);
        for (place, literal) in &self.found {
            let written = &source[place.clone()];
            let replacement = match literal {
                Literal::Word(word) => match Text::new(word).with_case(self.case) {
                    // Invisible characters alone are in no text, and left out they would be in every one.
                    "" => written.into(),
                    word => format!("{group}{})", regex_syntax::escape(word)),
                },
                // Before them, where no `-` that follows can make a range of the last.
                Literal::Members(members) => stand_ins(members.clone()).unwrap_or_default() + written,
            };
            pattern.extend([&source[copied..place.start], &replacement]);
            copied = place.end;
        }
        pattern + &source[copied..]
    }
}

/// What NFKC makes of these members of a class, if it leaves none of them as it is. A wider range, such as all that is not
/// ASCII, means what it says.
fn stand_ins(members: RangeInclusive<char>) -> Option<String> {
    let mut escaped = String::new();
    for member in members {
        match Text::new(&member.to_string()).plain.chars().collect::<Vec<_>>()[..] {
            [form] if form == member => return None,
            [form] => escaped.extend(form.escape_unicode()),
            _ => {}
        }
    }
    Some(escaped)
}

impl ast::Visitor for Literals {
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
            self.add_to_word(literal, repeated);
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        let members = match item {
            ClassSetItem::Literal(literal) => literal.c..=literal.c,
            ClassSetItem::Range(range) => range.start.c..=range.end.c,
            _ => return Ok(()),
        };
        self.found.push((item.span().start.offset..item.span().end.offset, Literal::Members(members)));
        Ok(())
    }

    fn finish(self) -> Result<Self, Infallible> {
        Ok(self)
    }
}
