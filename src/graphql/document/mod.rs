//! What happens to a request before async-graphql sees it: limits, a cache, and repairs.

mod bulk;
mod cost;
mod integers;
mod merge;
pub mod persisted;
mod prices;
mod shape;
#[cfg(test)]
mod tests;
pub mod validated;
pub mod walk;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use async_graphql::parser::parse_query;
use async_graphql::parser::types::{BaseType, ExecutableDocument, OperationDefinition, OperationType, Selection, Type};
use async_graphql::{Name, Positioned, Request, ServerError, Value, Variables};
use quick_cache::sync::Cache;

use self::cost::Estimate;
use self::prices::Prices;
use self::validated::{Form, Validated};
use super::errors::refusal;
use crate::domain::error::{Error, Result};

const CACHED_DOCUMENTS: usize = 256;
pub const CACHED_DOCUMENT_BYTES: usize = 8 * 1024;
const REQUEST_BYTES_PER_WEIGHT: usize = 100;

/// A request that is within the limits.
pub struct Operation {
    pub kind: OperationType,
    pub(super) request: Request,
    pub(super) cost: u32,
    /// The most bytes that its answer can take.
    pub(super) bulk: usize,
    /// The memory that the request itself takes while it runs, in units of about 160 bytes.
    pub(super) weight: usize,
    pub(super) root_fields: usize,
    /// It selects `send`, and nothing else.
    pub(super) is_lone_send: bool,
    /// `None` if one of the same form has passed validation.
    pub(super) unvalidated: Option<Form>,
}

struct Parsed {
    document: ExecutableDocument,
    form: Form,
    variable_uses: HashMap<Name, usize>,
    weight: usize,
}

pub struct Documents {
    type_names: HashSet<String>,
    prices: Prices,
    pub validated: Arc<Validated>,
    parsed: Cache<String, Arc<Parsed>>,
}

impl Documents {
    pub fn new(type_names: Vec<String>) -> Self {
        let registry = prices::registry();
        Self {
            type_names: type_names.into_iter().collect(),
            validated: Validated::new(&registry).into(),
            prices: Prices::new(registry),
            parsed: Cache::new(CACHED_DOCUMENTS),
        }
    }

    /// `bytes` is the length of the message that the request came in.
    pub fn prepare(&self, mut request: Request, bytes: usize) -> Result<Operation, ServerError> {
        let bytes = bytes.max(request.query.len());
        let parsed = self.parse(std::mem::take(&mut request.query))?;
        let document = &parsed.document;
        // They have been read, and could hold any amount of memory.
        request.extensions = Default::default();
        let name = request.operation_name.take().filter(|name| !name.is_empty());
        let operation = select(document, name.as_deref()).map_err(refusal)?;
        complete_variables(operation, &mut request.variables).map_err(refusal)?;
        integers::check(document, operation, &request.variables).map_err(refusal)?;
        let Estimate { cost, variables, bulk } =
            cost::check(&self.prices, document, operation, &request.variables).map_err(refusal)?;
        cost::check_copies(&parsed.variable_uses, &request.variables).map_err(refusal)?;
        let merged = merge::repair(document, operation, &request.variables).map_err(refusal)?;
        let root_fields = walk::fields_in(document, &operation.selection_set.node);
        let is_lone_send = matches!(
            operation.selection_set.node.items.as_slice(),
            [Positioned { node: Selection::Field(field), .. }] if field.node.name.node == "send"
        );
        let mut document = document.clone();
        if let Some(merged) = merged {
            merge::replace(&mut document, name.as_deref(), merged);
        }
        let form = self.validated.form_of(parsed.form, name.as_deref(), &request.variables);
        let unvalidated = (!self.validated.has_passed(form)).then_some(form);
        request.operation_name = name;
        request.set_parsed_query(document);
        let weight = parsed.weight + 3 * variables + bytes / REQUEST_BYTES_PER_WEIGHT;
        Ok(Operation { kind: operation.ty, request, cost, bulk, weight, root_fields, is_lone_send, unvalidated })
    }

    fn parse(&self, query: String) -> Result<Arc<Parsed>, ServerError> {
        if let Some(parsed) = self.parsed.get(&query) {
            return Ok(parsed);
        }
        let tokens = shape::check_text(&query).map_err(refusal)?;
        let document = parse_query(&query)?;
        let selections = shape::check_expansion(&document).map_err(refusal)?;
        // async-graphql panics on the default value of a variable whose type it does not know.
        let mut variables = document.operations.iter().flat_map(|(_, operation)| &operation.node.variable_definitions);
        if let Some(unknown) = variables.find(|variable| !self.knows(&variable.node.var_type.node)) {
            return Err(ServerError::new(format!("Unknown type \"{}\"", unknown.node.var_type), Some(unknown.pos)));
        }
        let parsed = Arc::new(Parsed {
            variable_uses: walk::variable_uses(&document),
            form: self.validated.form_of_text(&query),
            document,
            weight: tokens + 2 * selections,
        });
        if query.len() <= CACHED_DOCUMENT_BYTES {
            self.parsed.insert(query, parsed.clone());
        }
        Ok(parsed)
    }

    fn knows(&self, of: &Type) -> bool {
        match &of.base {
            BaseType::Named(name) => self.type_names.contains(name.as_str()),
            BaseType::List(item) => self.knows(item),
        }
    }
}

fn select<'a>(document: &'a ExecutableDocument, wanted: Option<&str>) -> Result<&'a OperationDefinition> {
    let named = |name: Option<&Name>| wanted.is_none_or(|wanted| name.is_some_and(|name| name == wanted));
    let mut matching = document.operations.iter().filter(|(name, _)| named(*name));
    match (matching.next(), matching.next()) {
        (Some((_, operation)), None) => Ok(&operation.node),
        _ => Err(Error::invalid("operationName", "name one of the document's operations")),
    }
}

/// Fills in defaults, which `@include` and `@skip` would otherwise not see, and requires what is required.
fn complete_variables(operation: &OperationDefinition, variables: &mut Variables) -> Result<()> {
    // A subscription would otherwise hold any amount of unused ones.
    let declared: HashSet<_> = operation.variable_definitions.iter().map(|variable| &variable.node.name.node).collect();
    variables.retain(|name, _| declared.contains(name));
    for variable in operation.variable_definitions.iter().map(|variable| &variable.node) {
        let name = &variable.name.node;
        if let Some(default) = &variable.default_value {
            variables.entry(name.clone()).or_insert_with(|| default.node.clone());
        }
        if !variable.var_type.node.nullable && variables.get(name).is_none_or(|value| *value == Value::Null) {
            return Err(Error::bad_input(format!("The variable ${name} needs a value.")));
        }
    }
    Ok(())
}
