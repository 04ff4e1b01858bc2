//! Remembers which requests have passed validation, so that each sort is validated once.
//!
//! Validation looks at the variables too, but only at their form: which are given, the type of each value within them, and
//! whether a string names a value of some enum. Two requests with one document, operation and form fare alike.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::mem::discriminant;

use async_graphql::registry::{MetaType, Registry};
use async_graphql::{Value, Variables};
use quick_cache::sync::Cache;

const REMEMBERED: usize = 2_048;

/// A hash under a key that no caller knows, so nobody can make an invalid request pass for a valid one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Form(u64);

pub struct Validated {
    key: RandomState,
    enum_values: HashSet<String>,
    passed: Cache<Form, ()>,
}

impl Validated {
    pub fn new(registry: &Registry) -> Self {
        let enums = registry.types.values().filter_map(|of| match of {
            MetaType::Enum { enum_values, .. } => Some(enum_values.keys().cloned()),
            _ => None,
        });
        Self { key: RandomState::new(), enum_values: enums.flatten().collect(), passed: Cache::new(REMEMBERED) }
    }

    pub fn form_of_text(&self, document: &str) -> Form {
        Form(self.key.hash_one(document))
    }

    pub fn form_of(&self, document: Form, operation: Option<&str>, variables: &Variables) -> Form {
        let mut form = self.key.build_hasher();
        (document, operation).hash(&mut form);
        for (name, value) in variables.iter() {
            name.hash(&mut form);
            self.add(value, &mut form);
        }
        Form(form.finish())
    }

    fn add(&self, value: &Value, form: &mut impl Hasher) {
        discriminant(value).hash(form);
        match value {
            Value::Null | Value::Boolean(_) | Value::Binary(_) => {}
            Value::Number(number) => number.is_i64().hash(form),
            Value::String(text) => self.enum_values.get(text).hash(form),
            Value::Enum(name) => name.hash(form),
            Value::List(items) => {
                items.len().hash(form);
                items.iter().for_each(|item| self.add(item, form));
            }
            Value::Object(fields) => {
                fields.len().hash(form);
                for (name, value) in fields {
                    name.hash(form);
                    self.add(value, form);
                }
            }
        }
    }

    pub fn has_passed(&self, form: Form) -> bool {
        self.passed.get(&form).is_some()
    }

    pub fn note_passed(&self, form: Form) {
        self.passed.insert(form, ());
    }
}
