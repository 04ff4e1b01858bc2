//! How the domain's values and structs become cells and rows.

use sea_orm::sea_query::{Expr, Nullable, Query, SelectStatement};
use sea_orm::{EntityTrait, QueryResult, TryGetable, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::db::{corrupt, failure};
use crate::domain::error::Result;

/// A value that is kept in one column.
pub trait Stored: Sized {
    type Sql: TryGetable + Into<Value>;

    fn to_sql(&self) -> Self::Sql;
    fn from_sql(sql: Self::Sql) -> Result<Self>;

    fn value(&self) -> Value {
        self.to_sql().into()
    }
}

/// `stored!(Type as Sql, to_sql, from_sql)`
macro_rules! stored {
    ($type:ty as $sql:ty, $to:expr, $from:expr) => {
        impl Stored for $type {
            type Sql = $sql;

            fn to_sql(&self) -> $sql {
                ($to as fn(&Self) -> $sql)(self)
            }

            fn from_sql(sql: $sql) -> Result<Self> {
                ($from as fn($sql) -> Result<Self>)(sql)
            }
        }
    };
}
pub(super) use stored;

stored!(String as String, Clone::clone, Ok);
stored!(bool as bool, Clone::clone, Ok);
stored!(i32 as i32, Clone::clone, Ok);
stored!(i64 as i64, Clone::clone, Ok);

impl<T: Stored<Sql: Nullable>> Stored for Option<T> {
    type Sql = Option<T::Sql>;

    fn to_sql(&self) -> Self::Sql {
        self.as_ref().map(T::to_sql)
    }

    fn from_sql(sql: Self::Sql) -> Result<Self> {
        sql.map(T::from_sql).transpose()
    }
}

/// A JSON array, or NULL when it is empty.
impl<T: Serialize + DeserializeOwned> Stored for Vec<T> {
    type Sql = Option<String>;

    fn to_sql(&self) -> Self::Sql {
        (!self.is_empty()).then(|| to_json(self))
    }

    fn from_sql(sql: Self::Sql) -> Result<Self> {
        sql.map_or(Ok(Vec::new()), from_json)
    }
}

pub fn to_json<T: Serialize + ?Sized>(value: &T) -> String {
    // Only a map whose keys are not strings can fail, and nothing stored has one.
    serde_json::to_string(value).unwrap_or_default()
}

pub fn from_json<T: DeserializeOwned>(json: String) -> Result<T> {
    serde_json::from_str(&json).map_err(|error| corrupt(format_args!("unreadable JSON: {:?}", error.classify())))
}

/// The cells of one row, read from left to right: by position, which is much cheaper than by name.
pub struct Cells<'a> {
    row: &'a QueryResult,
    index: usize,
}

impl<'a> Cells<'a> {
    pub fn new(row: &'a QueryResult) -> Self {
        Self { row, index: 0 }
    }

    pub fn next<T: Stored>(&mut self) -> Result<T> {
        self.index += 1;
        T::from_sql(self.row.try_get_by_index(self.index - 1).map_err(failure)?)
    }

    /// A record from the far side of a left join, whose first column is a 64-bit id.
    pub fn joined<R: Record>(&mut self) -> Result<Option<R>> {
        if self.row.try_get_by_index::<Option<i64>>(self.index).map_err(failure)?.is_some() {
            return R::read(self).map(Some);
        }
        self.index += R::COLUMNS.len();
        Ok(None)
    }
}

/// A struct that is kept as one row of an entity's table.
pub trait Record: Sized + Sync {
    type Entity: EntityTrait;
    const COLUMNS: &[&str];

    fn read(cells: &mut Cells) -> Result<Self>;
    fn to_model(&self) -> <Self::Entity as EntityTrait>::ActiveModel;

    fn columns() -> impl Iterator<Item = Expr> {
        Self::COLUMNS.iter().map(|column| Expr::col((Self::Entity::default(), *column)))
    }

    fn select() -> SelectStatement {
        Query::select().exprs(Self::columns()).from(Self::Entity::default()).take()
    }
}

/// `record!(Struct in entity { fields })`. The compiler holds the fields to both the struct and the entity.
macro_rules! record {
    ($type:ident in $entity:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::store::record::Record for $type {
            type Entity = dengon_entity::$entity::Entity;
            const COLUMNS: &[&str] = &[$(stringify!($field)),+];

            fn read(cells: &mut $crate::store::record::Cells) -> $crate::domain::error::Result<Self> {
                Ok(Self { $($field: cells.next()?),+ })
            }

            fn to_model(&self) -> dengon_entity::$entity::ActiveModel {
                use $crate::store::record::Stored;
                dengon_entity::$entity::ActiveModel { $($field: sea_orm::Set(Stored::to_sql(&self.$field))),+ }
            }
        }
    };
}
pub(super) use record;
