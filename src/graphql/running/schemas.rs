//! The one schema, in the four ways that it is run. async-graphql settles those when a schema is built.

use std::sync::OnceLock;

use async_graphql::ValidationMode;

use super::meter::Metering;
use crate::graphql::{Schema, schema};

#[derive(Clone, Copy)]
pub struct Way {
    pub is_metered: bool,
    pub is_validated: bool,
}

/// Each is built when it is first needed.
#[derive(Default)]
pub struct Schemas([[OnceLock<Schema>; 2]; 2]);

impl Schemas {
    pub fn get(&self, Way { is_metered, is_validated }: Way) -> &Schema {
        self.0[usize::from(is_metered)][usize::from(is_validated)].get_or_init(|| {
            let builder = if is_metered { schema().extension(Metering) } else { schema() };
            builder.validation_mode(if is_validated { ValidationMode::Fast } else { ValidationMode::Strict }).finish()
        })
    }
}
