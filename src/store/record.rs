//! The domain's structs as SeaORM's models, and loading and saving many of them at once.

use std::mem::discriminant;

use sea_orm::sea_query::{Expr, ExprTrait, OnConflict, Query};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, EntityTrait, FromQueryResult, Iterable, PrimaryKeyToColumn, QueryResult, Select,
    Value,
};

use super::arrays::as_keys;
use super::cells::FromCells;
use super::database::db::Db;
use super::database::deferred::Rows;
use super::database::failure::log_as_internal;
use super::select::{col, key};
use crate::domain::error::Result;

type Model<R> = <<R as Record>::Entity as EntityTrait>::Model;
type Column<R> = <<R as Record>::Entity as EntityTrait>::Column;

/// A struct that is kept as one row of an entity's table. The domain knows no SeaORM, so it cannot be the model itself.
pub trait Record: Sized + Sync {
    type Entity: EntityTrait;

    fn from_model(model: Model<Self>) -> Result<Self>;
    fn to_model(&self) -> <Self::Entity as EntityTrait>::ActiveModel;

    /// For a statement that selects the entity's columns, but is more than a [`Select`] can say.
    fn from_row(row: &QueryResult) -> Result<Self> {
        Self::from_model(FromQueryResult::from_query_result(row, "")?)
    }
}

/// `record!(Struct in entity { fields })`, with `; field = column` at the end for each that is named differently.
/// It does not compile unless it names every field of the struct and every column of the entity.
macro_rules! record {
    ($type:ident in $entity:ident { $($field:ident),+ $(,)? $(; $renamed:ident = $column:ident)* }) => {
        impl $crate::store::record::Record for $type {
            type Entity = dengon_entity::$entity::Entity;

            fn from_model(model: dengon_entity::$entity::Model) -> $crate::domain::error::Result<Self> {
                use $crate::store::values::Stored;
                Ok(Self { $($field: Stored::from_sql(model.$field)?,)+ $($renamed: Stored::from_sql(model.$column)?,)* })
            }

            fn to_model(&self) -> dengon_entity::$entity::ActiveModel {
                use $crate::store::values::Stored;
                dengon_entity::$entity::ActiveModel {
                    $($field: sea_orm::Set(self.$field.to_sql()),)+
                    $($column: sea_orm::Set(self.$renamed.to_sql()),)*
                }
            }
        }

        impl $crate::store::cells::FromCells for $type {
            fn each_column() -> impl Iterator<Item = sea_orm::sea_query::Expr> {
                let names = [$(stringify!($field),)+ $(stringify!($column),)*];
                names.into_iter().map(|name| sea_orm::sea_query::Expr::col((dengon_entity::$entity::Entity, name)))
            }

            fn columns() -> &'static $crate::store::cells::Columns {
                static COLUMNS: std::sync::OnceLock<$crate::store::cells::Columns> = std::sync::OnceLock::new();
                COLUMNS.get_or_init(|| $crate::store::cells::Columns::new(Self::each_column()))
            }

            fn from_cells(cells: &mut $crate::store::cells::Cells) -> $crate::domain::error::Result<Self> {
                Ok(Self { $($field: cells.next()?,)+ $($renamed: cells.next()?,)* })
            }
        }
    };
}
pub(super) use record;

impl Db {
    pub(super) async fn records<R: Record>(&self, select: Select<R::Entity>) -> Result<Vec<R>> {
        select.all(self).await?.into_iter().map(R::from_model).collect()
    }

    /// As [`Db::records`], for the rows that meet a condition, but read by position.
    pub(super) async fn frequent_records<R: Record + FromCells>(&self, condition: Expr) -> Result<Vec<R>> {
        let rows = Query::select().from(R::Entity::default()).and_where(condition).take();
        self.by_position(R::columns(), rows, R::from_cells).await
    }

    pub(super) async fn record<R: Record>(&self, select: Select<R::Entity>) -> Result<Option<R>> {
        select.one(self).await?.map(R::from_model).transpose()
    }

    pub(super) async fn insert<R: Record>(&self, records: Vec<&R>) -> Result<()> {
        self.insert_or(records, None).await
    }

    /// Leaves a row that has a record's key as it is.
    pub(super) async fn insert_if_missing<R: Record>(&self, records: &[R]) -> Result<()> {
        self.insert_or(records.iter().collect(), Some(OnConflict::new().do_nothing().to_owned())).await
    }

    /// Inserts the records, or overwrites the rows that have their keys.
    pub(super) async fn upsert<R: Record>(&self, records: Vec<&R>) -> Result<()> {
        self.upsert_except(records, &[]).await
    }

    /// An upsert that leaves the `unchanged` columns of existing rows alone, and so spares their indexes a write.
    pub(super) async fn upsert_except<R: Record>(&self, records: Vec<&R>, unchanged: &[Column<R>]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let key = || <R::Entity as EntityTrait>::PrimaryKey::iter().map(PrimaryKeyToColumn::into_column);
        let stays = |column: &Column<R>| {
            key().chain(unchanged.iter().copied()).any(|kept| discriminant(&kept) == discriminant(column))
        };
        let overwritten = Column::<R>::iter().filter(|column| !stays(column));
        self.insert_or(records, Some(OnConflict::columns(key()).update_columns(overwritten).to_owned())).await
    }

    pub(super) async fn delete(&self, table: impl EntityTrait, rows: Expr) -> Result<()> {
        Ok(self.change(table, Rows::MayOverlap, Query::delete().from_table(table).and_where(rows).take()).await?)
    }

    /// For rows that exist, and that this write has locked: sets the `columns` alone. Each row is its key, then those.
    pub(super) async fn update_columns<E: EntityTrait, const N: usize>(
        &self,
        columns: &[E::Column],
        rows: Vec<[Value; N]>,
    ) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let primary = Vec::from_iter(E::PrimaryKey::iter().map(PrimaryKeyToColumn::into_column));
        let nullable = primary.iter().chain(columns).map(|column| column.def().is_null());
        let mut update = Query::update();
        update.table(E::default()).from(as_keys(self.rows_given(nullable, rows.into_iter())?));
        for (place, column) in (1..).zip(primary.iter().chain(columns)) {
            match place <= primary.len() {
                true => update.and_where(col(*column).eq(key(place))),
                false => update.value(*column, key(place)),
            };
        }
        Ok(self.change(E::default(), Rows::MayOverlap, update).await?)
    }

    pub(super) async fn insert_or<R: Record>(&self, records: Vec<&R>, conflict: Option<OnConflict>) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        // A plain insert of a row that another change concerns would fail either way.
        let overlap = if conflict.is_some() { Rows::MayOverlap } else { Rows::Apart };
        let mut insert = Query::insert();
        insert.into_table(R::Entity::default()).columns(Column::<R>::iter());
        let rows = records.into_iter().map(|record| {
            let mut model = record.to_model();
            Column::<R>::iter().filter_map(move |column| model.take(column).into_value())
        });
        let nullable = Column::<R>::iter().map(|column| column.def().is_null());
        insert.select_from(self.rows_given(nullable, rows)?).map_err(log_as_internal)?;
        if let Some(conflict) = conflict {
            insert.on_conflict(conflict);
        }
        Ok(self.change(R::Entity::default(), overlap, insert).await?)
    }
}
