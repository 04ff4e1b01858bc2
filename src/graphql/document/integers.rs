//! An Int has 32 bits. async-graphql checks that only as each field runs, when earlier mutations have had their effect.

use std::collections::HashMap;
use std::sync::LazyLock;

use async_graphql::parser::parse_schema;
use async_graphql::parser::types::{
    BaseType, ExecutableDocument, OperationDefinition, Selection, SelectionSet, TypeKind, TypeSystemDefinition,
};
use async_graphql::{Name, Number, Variables};
use async_graphql_value::{ConstValue, Value};

use super::walk;
use crate::domain::error::{Error, Result};

/// The type of each argument and input field, by its name alone: no name is an Int or JSON in only some places.
static TYPES: LazyLock<HashMap<Name, BaseType>> = LazyLock::new(|| inputs().into_iter().collect());

pub(super) fn inputs() -> Vec<(Name, BaseType)> {
    let definitions = parse_schema(crate::graphql::sdl()).into_iter().flat_map(|schema| schema.definitions);
    let inputs = definitions.flat_map(|definition| match definition {
        TypeSystemDefinition::Type(named) => match named.node.kind {
            TypeKind::Object(object) => object.fields.into_iter().flat_map(|field| field.node.arguments).collect(),
            TypeKind::InputObject(object) => object.fields,
            _ => Vec::new(),
        },
        _ => Vec::new(),
    });
    inputs.map(|input| (input.node.name.node, input.node.ty.node.base)).collect()
}

fn is(of: &BaseType, wanted: &str) -> bool {
    matches!(of, BaseType::Named(name) if name == wanted)
}

/// `path` holds the names that lead to the number.
fn check_number(path: &[&Name], number: &Number) -> Result<()> {
    if number.as_i64().is_some_and(|number| i32::try_from(number).is_ok()) {
        return Ok(());
    }
    let in_json = path.iter().any(|name| TYPES.get(*name).is_some_and(|of| is(of, "JSON")));
    match path.last().and_then(|name| TYPES.get_key_value(*name)) {
        Some((name, of)) if is(of, "Int") && !in_json => Err(Error::invalid(
            name.as_str(),
            format_args!("be a whole number of at most 32 bits, and {number} is not"),
        )),
        _ => Ok(()),
    }
}

fn check_variable(path: &[&Name], value: &ConstValue) -> Result<()> {
    match value {
        ConstValue::Number(number) => check_number(path, number),
        ConstValue::List(items) => items.iter().try_for_each(|item| check_variable(path, item)),
        ConstValue::Object(fields) => {
            fields.iter().try_for_each(|(name, value)| check_variable(&[path, &[name]].concat(), value))
        }
        _ => Ok(()),
    }
}

/// What a variable holds within it is checked once, apart, since it may be used thousands of times.
fn check_literal(path: &[&Name], value: &Value, variables: &Variables) -> Result<()> {
    match value {
        Value::Number(number) => check_number(path, number),
        Value::Variable(name) => match variables.get(name) {
            Some(ConstValue::Number(number)) => check_number(path, number),
            _ => Ok(()),
        },
        Value::List(items) => items.iter().try_for_each(|item| check_literal(path, item, variables)),
        Value::Object(fields) => {
            fields.iter().try_for_each(|(name, value)| check_literal(&[path, &[name]].concat(), value, variables))
        }
        _ => Ok(()),
    }
}

/// Leaves out the fragments, for the same reason.
fn check_arguments(document: &ExecutableDocument, set: &SelectionSet, variables: &Variables) -> Result<()> {
    for selection in set.items.iter().map(|selection| &selection.node) {
        match selection {
            Selection::FragmentSpread(_) => continue,
            Selection::Field(field) => {
                let mut arguments = field.node.arguments.iter();
                arguments.try_for_each(|(name, value)| check_literal(&[&name.node], &value.node, variables))?;
            }
            Selection::InlineFragment(_) => {}
        }
        walk::inner(document, selection).map_or(Ok(()), |inner| check_arguments(document, inner, variables))?;
    }
    Ok(())
}

pub fn check(document: &ExecutableDocument, operation: &OperationDefinition, variables: &Variables) -> Result<()> {
    let declared: HashMap<_, _> =
        operation.variable_definitions.iter().map(|one| (&one.node.name.node, &one.node.var_type.node.base)).collect();
    let mut typed = variables.iter().filter(|(name, _)| !declared.get(name).is_some_and(|of| is(of, "JSON")));
    typed.try_for_each(|(_, value)| check_variable(&[], value))?;
    let fragments = document.fragments.values().map(|fragment| &fragment.node.selection_set);
    fragments.chain([&operation.selection_set]).try_for_each(|set| check_arguments(document, &set.node, variables))
}
