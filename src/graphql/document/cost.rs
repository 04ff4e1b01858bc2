//! What an operation may cost: about one point for each field that it could return. `prices` has the exceptions.

use std::collections::HashMap;

use async_graphql::parser::types::{
    Directive, ExecutableDocument, Field, OperationDefinition, OperationType, Selection, SelectionSet,
};
use async_graphql::{Name, Positioned, Value, Variables};
use async_graphql_value::Value as Argument;

use super::prices::{self, Items, Prices, TypePrices};
use super::walk::inner;
use crate::domain::error::{Error, Reason, Result};
use crate::domain::limits;

const MAX_COST: usize = 250_000;
/// A root field runs statements of its own.
const ROOT_FIELD: usize = 1_000;
/// An argument is copied each time that its field runs.
pub(super) const ARGUMENT_BYTES_PER_POINT: usize = 100;
/// More than one operation can come to within its cost.
const MAX_COPIED_BYTES: usize = 30_000_000;
/// The size of a page that does not state one is taken to be the largest default.
pub(super) const UNSTATED_PAGE: usize = 50;

/// Refuses variables that validation would copy too often, in the parts of the document that the cost does not cover.
pub fn check_copies(uses: &HashMap<Name, usize>, variables: &Variables) -> Result<()> {
    let copies = variables.iter().map(|(name, value)| uses.get(name).map_or(0, |uses| uses * value_size(value)));
    if copies.sum::<usize>() <= MAX_COPIED_BYTES {
        return Ok(());
    }
    let message = "The query's variables are used too often for their size. Send only the operation that is to run.";
    Err(Error::bad_input(message).over_limit(Reason::TooMany, MAX_COPIED_BYTES))
}

pub struct Estimate {
    pub cost: u32,
    /// The part of the cost that holding its variables comes to.
    pub variables: usize,
    /// The most bytes that its answer can take.
    pub bulk: usize,
}

pub fn check(
    prices: &Prices,
    document: &ExecutableDocument,
    operation: &OperationDefinition,
    variables: &Variables,
) -> Result<Estimate> {
    let sizes: HashMap<_, _> = variables.iter().map(|(name, value)| (name, value_size(value))).collect();
    let held = sizes.values().sum::<usize>() / ARGUMENT_BYTES_PER_POINT;
    let root = match operation.ty {
        OperationType::Query => "Query",
        OperationType::Mutation => "Mutation",
        OperationType::Subscription => "Subscription",
    };
    let estimator = Estimator { prices, document, variables, sizes };
    let cost = estimator.set(&operation.selection_set.node, prices.of_type(root), None).max(held);
    if cost <= MAX_COST {
        let bulk = estimator.bulk(&operation.selection_set.node, prices.of_type(root), None, 0);
        return Ok(Estimate { cost: cost as u32, variables: held, bulk });
    }
    let message = "The query could return too much. Ask for smaller pages or fewer fields.";
    Err(Error::bad_input(message).over_limit(Reason::TooMany, MAX_COST))
}

pub(super) struct Estimator<'a> {
    pub prices: &'a Prices,
    pub document: &'a ExecutableDocument,
    variables: &'a Variables,
    sizes: HashMap<&'a Name, usize>,
}

impl Estimator<'_> {
    /// `of` prices the type that the set selects from, and `parent` is the field that returns that type.
    fn set(&self, set: &SelectionSet, of: Option<&TypePrices>, parent: Option<&Field>) -> usize {
        set.items.iter().map(|selection| self.selection(&selection.node, of, parent)).fold(0, usize::saturating_add)
    }

    fn selection(&self, selection: &Selection, of: Option<&TypePrices>, parent: Option<&Field>) -> usize {
        let of_directive = |directive: &Positioned<Directive>| self.arguments(&directive.node.arguments);
        let directives = selection.directives().iter().map(of_directive).fold(0, usize::saturating_add);
        let own = match selection {
            Selection::Field(field) => self.field(&field.node, of, parent),
            // The schema has no unions or interfaces, so a fragment is always on the type around it.
            fragment => inner(self.document, fragment).map_or(0, |set| self.set(set, of, parent)),
        };
        own.saturating_add(directives)
    }

    fn field(&self, field: &Field, of: Option<&TypePrices>, parent: Option<&Field>) -> usize {
        let (name, selected) = (field.name.node.as_str(), &field.selection_set.node);
        let price = of.and_then(|fields| fields.get(name));
        let points = if parent.is_none() { ROOT_FIELD } else { price.map_or(1, |price| price.points) };
        let own = points.saturating_add(self.arguments(&field.arguments));
        if selected.items.is_empty() {
            return own;
        }
        let items = match price.map_or_else(|| prices::introspection_items(name), |price| price.items) {
            None => 1,
            Some(Items::Fixed(items)) => items,
            Some(Items::Page) => parent.map_or(UNSTATED_PAGE, |parent| self.page_size(parent)),
        };
        let each = self.set(selected, price.and_then(|price| self.prices.of_type(&price.type_name)), Some(field));
        own.saturating_add(each.saturating_mul(items))
    }

    /// A size past the limit is refused by its resolver, with a better message.
    pub fn page_size(&self, field: &Field) -> usize {
        let stated = |name| match &field.get_argument(name)?.node {
            Argument::Number(size) => size.as_u64(),
            Argument::Variable(name) => match self.variables.get(name)? {
                Value::Number(size) => size.as_u64(),
                _ => None,
            },
            _ => None,
        };
        let size = ["first", "last"].into_iter().filter_map(stated).min();
        size.map_or(UNSTATED_PAGE, |size| size.clamp(1, limits::PAGE as u64) as usize)
    }

    pub fn arguments(&self, arguments: &[(Positioned<Name>, Positioned<Argument>)]) -> usize {
        let bytes = arguments.iter().map(|(_, value)| self.argument_size(&value.node)).fold(0, usize::saturating_add);
        bytes / ARGUMENT_BYTES_PER_POINT
    }

    fn argument_size(&self, argument: &Argument) -> usize {
        let of_all = |items: &mut dyn Iterator<Item = &Argument>| {
            items.map(|item| self.argument_size(item)).fold(VALUE_BYTES, usize::saturating_add)
        };
        match argument {
            Argument::Variable(name) => self.sizes.get(name).copied().unwrap_or(0),
            Argument::String(text) => VALUE_BYTES + text.len(),
            Argument::List(items) => of_all(&mut items.iter()),
            Argument::Object(entries) => of_all(&mut entries.values()),
            _ => VALUE_BYTES,
        }
    }
}

const VALUE_BYTES: usize = 16;

fn value_size(value: &Value) -> usize {
    VALUE_BYTES
        + match value {
            Value::String(text) => text.len(),
            Value::List(items) => items.iter().map(value_size).sum(),
            Value::Object(entries) => entries.iter().map(|(name, value)| name.len() + value_size(value)).sum(),
            _ => 0,
        }
}
