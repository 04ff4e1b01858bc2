//! Limits that keep parsing and validation from overflowing the stack or running for long.

use async_graphql::parser::types::{ExecutableDocument, Selection, SelectionSet};

use crate::domain::error::{Error, Reason, Result};

/// Of brackets of any sort, in the text.
const MAX_NESTING: usize = 64;
const MAX_TOKENS: usize = 50_000;
/// Of fields and fragments within each other.
const MAX_DEPTH: usize = 32;
/// Over all operations and fragments, each with its fragments written out.
const MAX_SELECTIONS: usize = 20_000;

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
    let operations = document.operations.iter().map(|(_, operation)| &operation.node.selection_set.node);
    let fragments = document.fragments.values().map(|fragment| &fragment.node.selection_set.node);
    let mut budget = MAX_SELECTIONS;
    operations.chain(fragments).try_for_each(|set| expand(document, set, 0, &mut budget))?;
    Ok(MAX_SELECTIONS - budget)
}

fn expand(document: &ExecutableDocument, set: &SelectionSet, depth: usize, budget: &mut usize) -> Result<()> {
    for selection in &set.items {
        if depth >= MAX_DEPTH {
            return Err(too_deep(MAX_DEPTH));
        }
        let size = 1 + selection.node.directives().len();
        *budget = budget.checked_sub(size).ok_or_else(|| too_large(MAX_SELECTIONS, "selections"))?;
        if let Some(inner) = inner(document, &selection.node) {
            expand(document, inner, depth + 1, budget)?;
        }
    }
    Ok(())
}

/// With its fragments written out.
pub fn fields_in(document: &ExecutableDocument, set: &SelectionSet) -> usize {
    let count = |selection: &Selection| match selection {
        Selection::Field(_) => 1,
        fragment => inner(document, fragment).map_or(0, |set| fields_in(document, set)),
    };
    set.items.iter().map(|selection| count(&selection.node)).sum()
}

/// `None` for an unknown fragment, which validation reports.
pub fn inner<'a>(document: &'a ExecutableDocument, selection: &'a Selection) -> Option<&'a SelectionSet> {
    let set = match selection {
        Selection::Field(field) => &field.node.selection_set,
        Selection::InlineFragment(fragment) => &fragment.node.selection_set,
        Selection::FragmentSpread(spread) => {
            &document.fragments.get(&spread.node.fragment_name.node)?.node.selection_set
        }
    };
    Some(&set.node)
}
