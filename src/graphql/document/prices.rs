//! What each field costs, as the field itself says.
//!
//! | On the field | Means |
//! |---|---|
//! | `#[graphql(tag = "points=25")]` | Its own cost, for a value that can be long. Without it, 1. |
//! | `#[graphql(tag = "items=10")]` | What is selected inside it counts this many times. Every list must say. |
//! | `#[graphql(tag = "items=page")]` | As many times as the `first` or `last` of the field above it. |
//! | `#[graphql(tag = "most=50")]` | The most items that the list can really have. Without it, 1,000. It is no part of the cost, but of `bulk`. |
//!
//! A field's price in a release is a published limit, and may never rise.
//!
//! They are tags because async-graphql's `complexity` can be read only by its own validation, which comes too late to
//! decide whether a request may run yet. Tags do not show in the schema.

use std::collections::HashMap;

use async_graphql::registry::{MetaField, MetaType, MetaTypeName, Registry};
use async_graphql::{OutputType, SubscriptionType};

use crate::graphql::{Mutation, Query, Subscription};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Items {
    Fixed(usize),
    Page,
}

#[derive(Clone, Debug)]
pub struct Price {
    pub points: usize,
    /// `None` for what is no list.
    pub items: Option<Items>,
    pub most: Option<usize>,
    pub type_name: String,
}

/// By the field's name.
pub type TypePrices = HashMap<String, Price>;

/// By the type's name.
pub struct Prices(HashMap<String, TypePrices>);

impl Price {
    fn of(field: &MetaField) -> Self {
        let tag = |name| field.tags.iter().find_map(|tag| tag.strip_prefix(name));
        Self {
            points: tag("points=").and_then(|points| points.parse().ok()).unwrap_or(1),
            items: tag("items=").and_then(|items| {
                if items == "page" { Some(Items::Page) } else { items.parse().ok().map(Items::Fixed) }
            }),
            most: tag("most=").and_then(|most| most.parse().ok()),
            type_name: MetaTypeName::concrete_typename(&field.ty).into(),
        }
    }
}

impl Prices {
    pub fn new(registry: Registry) -> Self {
        let priced = |(name, field): (&String, &MetaField)| (name.clone(), Price::of(field));
        let types = registry.types.into_iter();
        Self(types.filter_map(|(name, of)| Some((name, of.fields()?.iter().map(priced).collect()))).collect())
    }

    /// `None` for the types of introspection, and for unknown ones, which validation then refuses.
    pub fn of_type(&self, name: &str) -> Option<&TypePrices> {
        self.0.get(name)
    }
}

/// These fields are async-graphql's own, and so cannot say.
pub fn introspection_items(field: &str) -> Option<Items> {
    match field {
        "types" => Some(Items::Fixed(100)),
        "fields" => Some(Items::Fixed(10)),
        "args" | "inputFields" => Some(Items::Fixed(2)),
        _ => None,
    }
}

/// `Schema` does not expose its registry, so this builds another.
pub(super) fn registry() -> Registry {
    let mut registry = Registry::default();
    Query::create_type_info(&mut registry);
    Mutation::create_type_info(&mut registry);
    Subscription::create_type_info(&mut registry);
    // A subscription's field takes no tags. Merging leaves it in several types.
    for of in registry.types.values_mut().filter(|of| of.name().contains("Subscription")) {
        if let MetaType::Object { fields, .. } = of {
            fields.entry("presence".into()).and_modify(|list| list.tags = vec!["items=10".into(), "most=100".into()]);
        }
    }
    registry
}
