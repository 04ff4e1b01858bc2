//! Ways through a document. Those that write out fragments are safe only once `shape` has passed it.

use std::collections::HashMap;

use async_graphql::parser::types::{ExecutableDocument, Selection, SelectionSet};
use async_graphql::{Name, Pos, Positioned};
use async_graphql_value::Value;

pub type Argument = (Positioned<Name>, Positioned<Value>);

/// Its own, and its directives'.
pub fn arguments_of(selection: &Selection) -> impl Iterator<Item = &Argument> {
    let own = if let Selection::Field(field) = selection { field.node.arguments.as_slice() } else { &[] };
    own.iter().chain(selection.directives().iter().flat_map(|directive| &directive.node.arguments))
}

pub fn each_value(value: &Value, visit: &mut impl FnMut(&Value)) {
    visit(value);
    match value {
        Value::List(items) => items.iter().for_each(|item| each_value(item, visit)),
        Value::Object(entries) => entries.values().for_each(|entry| each_value(entry, visit)),
        _ => {}
    }
}

/// Visits each selection once, where it is written, in all operations and fragments.
fn each_selection<'a>(document: &'a ExecutableDocument, mut visit: impl FnMut(&'a Selection)) {
    let operations = document.operations.iter().map(|(_, operation)| &operation.node.selection_set.node);
    let mut sets: Vec<_> =
        operations.chain(document.fragments.values().map(|fragment| &fragment.node.selection_set.node)).collect();
    while let Some(set) = sets.pop() {
        for selection in set.items.iter().map(|selection| &selection.node) {
            visit(selection);
            sets.extend(inner(document, selection).filter(|_| !matches!(selection, Selection::FragmentSpread(_))));
        }
    }
}

/// How often each variable is written. Validation copies its value that often, whichever operation is to run.
pub fn variable_uses(document: &ExecutableDocument) -> HashMap<Name, usize> {
    let of_operations = document.operations.iter().flat_map(|(_, operation)| &operation.node.directives);
    let directives = of_operations.chain(document.fragments.values().flat_map(|fragment| &fragment.node.directives));
    let mut arguments: Vec<&Argument> = directives.flat_map(|directive| &directive.node.arguments).collect();
    each_selection(document, |selection| arguments.extend(arguments_of(selection)));
    let mut uses = HashMap::new();
    for (_, argument) in arguments {
        each_value(&argument.node, &mut |value| {
            if let Value::Variable(name) = value {
                *uses.entry(name.clone()).or_default() += 1;
            }
        });
    }
    uses
}

/// How many fields each field selects, by the place of its name. Those that select no more than `usual` are left out.
pub fn widths(document: &ExecutableDocument, usual: usize) -> HashMap<Pos, usize> {
    let mut widths: HashMap<Pos, usize> = HashMap::new();
    each_selection(document, |selection| {
        if let Selection::Field(field) = selection
            && let width = fields_in(document, &field.node.selection_set.node)
            && width > usual
        {
            // A merged field has the place of the first that went into it.
            widths.entry(field.node.name.pos).and_modify(|other| *other = width.max(*other)).or_insert(width);
        }
    });
    widths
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
