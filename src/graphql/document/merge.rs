//! Merges fields that share a response key, as the GraphQL specification asks and async-graphql does not.
//!
//! Left alone it runs each of them: a mutation twice, and a list twice with the two results zipped together. It
//! also ignores a fragment at the root of a subscription.

use async_graphql::indexmap::IndexMap;
use async_graphql::parser::types::{
    Directive, DocumentOperations, ExecutableDocument, Field, InlineFragment, OperationDefinition, OperationType,
    Selection, SelectionSet,
};
use async_graphql::{Name, Pos, Positioned, Value, Variables};
use async_graphql_value::Value as Argument;

use super::walk::inner;
use crate::domain::error::{Error, Result};

type Fields<'a> = IndexMap<&'a str, Vec<&'a Positioned<Field>>>;

/// The operation's selections in merged form, or `None` if it is fit to run as it is.
pub fn repair(
    document: &ExecutableDocument,
    operation: &OperationDefinition,
    variables: &Variables,
) -> Result<Option<SelectionSet>> {
    let merger = Merger { document, variables };
    let root = &operation.selection_set.node;
    let mut needed = merger.repeats(root);
    if operation.ty == OperationType::Subscription {
        if merger.collect([root]).len() != 1 {
            return Err(Error::bad_input("A subscription must select exactly one field."));
        }
        needed |= root.items.iter().any(|selection| !matches!(selection.node, Selection::Field(_)));
    }
    needed.then(|| merger.merge(vec![root])).transpose()
}

/// The original stays beside the merged form under `@skip`, so that validation still judges what the client wrote.
pub fn replace(document: &mut ExecutableDocument, name: Option<&str>, mut merged: SelectionSet) {
    let operation = match &mut document.operations {
        DocumentOperations::Single(operation) => Some(operation),
        DocumentOperations::Multiple(all) => {
            all.iter_mut().find(|(own, _)| name.is_none_or(|name| *own == name)).map(|(_, operation)| operation)
        }
    };
    let Some(root) = operation.map(|operation| &mut operation.node.selection_set.node) else { return };
    let skip =
        Directive { name: at(Name::new("skip")), arguments: vec![(at(Name::new("if")), at(Argument::Boolean(true)))] };
    let original =
        InlineFragment { type_condition: None, directives: vec![at(skip)], selection_set: at(std::mem::take(root)) };
    merged.items.push(at(Selection::InlineFragment(at(original))));
    *root = merged;
}

fn at<T>(node: T) -> Positioned<T> {
    Positioned::new(node, Pos::default())
}

/// The schema has no interfaces or unions, so every fragment that passes validation applies.
struct Merger<'a> {
    document: &'a ExecutableDocument,
    variables: &'a Variables,
}

impl<'a> Merger<'a> {
    fn collect(&self, sets: impl IntoIterator<Item = &'a SelectionSet>) -> Fields<'a> {
        let mut fields = Fields::new();
        sets.into_iter().for_each(|set| self.collect_into(set, &mut fields));
        fields
    }

    fn collect_into(&self, set: &'a SelectionSet, fields: &mut Fields<'a>) {
        for selection in set.items.iter().map(|selection| &selection.node).filter(|selection| self.includes(selection))
        {
            match (selection, inner(self.document, selection)) {
                (Selection::Field(field), _) => fields.entry(&field.node.response_key().node).or_default().push(field),
                (_, Some(fragment)) => self.collect_into(fragment, fields),
                (_, None) => {}
            }
        }
    }

    fn includes(&self, selection: &Selection) -> bool {
        selection.directives().iter().all(|directive| {
            let condition = match directive.node.get_argument("if").map(|condition| &condition.node) {
                Some(Argument::Variable(name)) => self.variables.get(name) == Some(&Value::Boolean(true)),
                condition => condition == Some(&Argument::Boolean(true)),
            };
            match directive.node.name.node.as_str() {
                "skip" => !condition,
                "include" => condition,
                _ => true,
            }
        })
    }

    /// A repeated scalar is harmless, and every mutation returns an object.
    fn repeats(&self, set: &'a SelectionSet) -> bool {
        self.collect([set]).values().any(|same| match same.as_slice() {
            [only] => self.repeats(&only.node.selection_set.node),
            several => several.windows(2).any(|pair| {
                !pair[0].node.selection_set.node.items.is_empty() || !is_same_call(&pair[0].node, &pair[1].node)
            }),
        })
    }

    fn merge(&self, sets: Vec<&'a SelectionSet>) -> Result<SelectionSet> {
        let mut items = Vec::new();
        for (key, same) in self.collect(sets) {
            let Some((first, pos)) = same.first().map(|field| (&field.node, field.pos)) else { continue };
            if !same.iter().all(|other| is_same_call(first, &other.node)) {
                return Err(Error::bad_input(format!(
                    "Different fields are selected as \"{key}\". Give them aliases."
                )));
            }
            let mut children = self.merge(same.iter().map(|field| &field.node.selection_set.node).collect())?;
            if children.items.is_empty() {
                // All of them are skipped, but validation wants an object to have a selection.
                children = first.selection_set.node.clone();
            }
            let field = Field {
                alias: first.alias.clone(),
                name: first.name.clone(),
                arguments: first.arguments.clone(),
                directives: Vec::new(),
                selection_set: at(children),
            };
            items.push(Positioned::new(Selection::Field(Positioned::new(field, pos)), pos));
        }
        Ok(SelectionSet { items })
    }
}

fn is_same_call(one: &Field, other: &Field) -> bool {
    one.name == other.name
        && one.arguments.len() == other.arguments.len()
        && one.arguments.iter().all(|(name, value)| other.get_argument(&name.node) == Some(value))
}
