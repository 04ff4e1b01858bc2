//! Limits that keep parsing and validation from overflowing the stack or running for long.

use async_graphql::parser::types::{ExecutableDocument, Selection, SelectionSet};
use async_graphql_value::Value;

use super::walk::{Argument, arguments_of, each_value, inner};
use crate::domain::error::{Error, Reason, Result};

/// Of brackets of any sort, in the text.
const MAX_NESTING: usize = 64;
const MAX_TOKENS: usize = 50_000;
/// Of fields and fragments within each other.
const MAX_DEPTH: usize = 32;
/// Over all operations and fragments, each with its fragments written out.
const MAX_SELECTIONS: usize = 20_000;
/// Of arguments, likewise. Every walk of the document goes through them.
const MAX_VALUES: usize = 5_000_000;
/// Validation may keep an error for each use and definition of a variable, with the operation's name in it.
const VALUES_PER_VARIABLE: usize = 50;
/// Of names and strings, which validation compares and quotes.
const BYTES_PER_VALUE: usize = 10;
/// No field has a longer name, and validation would repeat it for each field that it conflicts with.
const LONGEST_FIELD_NAME: usize = 100;

fn too_deep(limit: usize) -> Error {
    let message = format!("The query is nested more than {limit} levels deep, or its fragments form a cycle.");
    Error::bad_input(message).over_limit(Reason::TooMany, limit)
}

fn too_large(limit: usize, unit: &str) -> Error {
    let message = format!("The query has more than {limit} {unit}. Split it, or pass large values as variables.");
    Error::bad_input(message).over_limit(Reason::TooMany, limit)
}

/// Runs before the parser, which recurses once per bracket. It must agree with it on where strings and comments end.
/// Returns the number of tokens.
pub fn check_text(query: &str) -> Result<usize> {
    let (mut rest, mut nesting, mut tokens) = (query.as_bytes(), 0usize, 0);
    let run = |bytes: &[u8], within: fn(&u8) -> bool| bytes.iter().take_while(|byte| within(byte)).count();
    while let Some(&first) = rest.first() {
        let length = match first {
            b'"' => string_length(rest).ok_or_else(|| Error::bad_input("A string in the query has no end."))?,
            b'#' => run(rest, |byte| !matches!(byte, b'\n' | b'\r')),
            b'0'..=b'9' => run(rest, u8::is_ascii_digit),
            _ => run(rest, |byte| byte.is_ascii_alphanumeric() || *byte == b'_').max(1),
        };
        match first {
            b'{' | b'[' | b'(' => nesting += 1,
            b'}' | b']' | b')' => nesting = nesting.saturating_sub(1),
            _ => {}
        }
        tokens += usize::from(!matches!(first, b' ' | b'\t' | b'\n' | b'\r' | b',' | b'#'));
        if nesting > MAX_NESTING {
            return Err(too_deep(MAX_NESTING));
        }
        if tokens > MAX_TOKENS {
            return Err(too_large(MAX_TOKENS, "tokens"));
        }
        rest = rest.get(length..).unwrap_or_default();
    }
    Ok(tokens)
}

/// Of the string or block string that `text` starts with, quotes included.
fn string_length(text: &[u8]) -> Option<usize> {
    let quote: &[u8] = if text.starts_with(b"\"\"\"") { b"\"\"\"" } else { b"\"" };
    let mut at = quote.len();
    loop {
        at += match text.get(at..)? {
            rest if rest.starts_with(quote) => return Some(at + quote.len()),
            [b'\\', escaped @ ..] if quote.len() == 1 || escaped.starts_with(quote) => 1 + quote.len(),
            _ => 1,
        };
    }
}

/// Runs before validation, which writes out every fragment wherever it is spread. Returns the number of selections.
pub fn check_expansion(document: &ExecutableDocument) -> Result<usize> {
    let mut left = Budget { document, selections: MAX_SELECTIONS, values: MAX_VALUES, per_variable: 1 };
    document.fragments.values().try_for_each(|fragment| left.expand(&fragment.node.selection_set.node, 0))?;
    for (name, operation) in document.operations.iter() {
        left.per_variable = VALUES_PER_VARIABLE + name.map_or(0, |name| name.len()) / BYTES_PER_VALUE;
        left.spend_values(operation.node.variable_definitions.len() * left.per_variable)?;
        left.spend_on(operation.node.directives.iter().flat_map(|directive| &directive.node.arguments))?;
        left.expand(&operation.node.selection_set.node, 0)?;
    }
    Ok(MAX_SELECTIONS - left.selections)
}

struct Budget<'a> {
    document: &'a ExecutableDocument,
    selections: usize,
    values: usize,
    per_variable: usize,
}

impl Budget<'_> {
    fn expand(&mut self, set: &SelectionSet, depth: usize) -> Result<()> {
        for selection in set.items.iter().map(|selection| &selection.node) {
            if depth >= MAX_DEPTH {
                return Err(too_deep(MAX_DEPTH));
            }
            let size = 1 + selection.directives().len();
            self.selections =
                self.selections.checked_sub(size).ok_or_else(|| too_large(MAX_SELECTIONS, "selections"))?;
            self.spend_on(arguments_of(selection))?;
            if let Selection::Field(field) = selection {
                if field.node.name.node.len() > LONGEST_FIELD_NAME {
                    return Err(Error::bad_input(
                        "The query selects a field that does not exist, by a very long name.",
                    ));
                }
                self.spend_values(field.node.response_key().node.len() / BYTES_PER_VALUE)?;
            }
            if let Selection::FragmentSpread(spread) = selection
                && let Some(fragment) = self.document.fragments.get(&spread.node.fragment_name.node)
            {
                self.spend_on(fragment.node.directives.iter().flat_map(|directive| &directive.node.arguments))?;
            }
            if let Some(inner) = inner(self.document, selection) {
                self.expand(inner, depth + 1)?;
            }
        }
        Ok(())
    }

    fn spend_on<'a>(&mut self, arguments: impl Iterator<Item = &'a Argument>) -> Result<()> {
        let mut values = 0;
        let mut count = |value: &Value| {
            values += match value {
                Value::Variable(name) => self.per_variable + name.len() / BYTES_PER_VALUE,
                Value::String(text) => 1 + text.len() / BYTES_PER_VALUE,
                _ => 1,
            }
        };
        arguments.for_each(|(_, argument)| each_value(&argument.node, &mut count));
        self.spend_values(values)
    }

    fn spend_values(&mut self, values: usize) -> Result<()> {
        self.values =
            self.values.checked_sub(values).ok_or_else(|| too_large(MAX_VALUES, "values in its arguments"))?;
        Ok(())
    }
}
