//! Reading a row by position, for the rows that nearly every request reads.
//!
//! SeaORM finds each cell of a model by its name, which shows in the cost of a send, and more so in a wide join.

use sea_orm::sea_query::Expr;
use sea_orm::{ConnectionTrait, QueryResult, StatementBuilder};
use sqlx::Row;
use sqlx::postgres::types::PgRecordDecoder;

use super::database::db::Db;
use super::database::failure::log_as_internal;
use super::values::Stored;
use crate::domain::error::Result;

/// The cells of one row, from left to right.
pub enum Cells<'a> {
    /// With the next cell's index.
    Row(&'a QueryResult, usize),
    /// A row that PostgreSQL has packed into one cell.
    Packed(PgRecordDecoder<'a>),
}

/// `record!` implements it.
pub trait FromCells: Sized {
    /// What to select, in the order in which [`Self::from_cells`] reads.
    fn columns() -> impl ExactSizeIterator<Item = Expr>;
    fn from_cells(cells: &mut Cells) -> Result<Self>;
}

impl<'a> Cells<'a> {
    pub fn packed_in(row: &'a QueryResult, index: usize) -> Result<Self> {
        let row = row.try_as_pg_row().ok_or_else(|| log_as_internal("only PostgreSQL packs rows"))?;
        let cell = row.try_get_raw(index).map_err(log_as_internal)?;
        PgRecordDecoder::new(cell).map(Self::Packed).map_err(log_as_internal)
    }

    pub fn next<T: Stored>(&mut self) -> Result<T> {
        Ok(T::from_sql(match self {
            Self::Row(row, index) => row.try_get_by_index(std::mem::replace(index, *index + 1))?,
            Self::Packed(record) => record.try_decode().map_err(log_as_internal)?,
        })?)
    }

    /// A record from the far side of a left join, whose first column is a 64-bit id.
    pub fn joined<R: FromCells>(&mut self) -> Result<Option<R>> {
        let Self::Row(row, index) = self else { return Err(log_as_internal("a packed row cannot be looked ahead in")) };
        if row.try_get_by_index::<Option<i64>>(*index)?.is_some() {
            return R::from_cells(self).map(Some);
        }
        *index += R::columns().len();
        Ok(None)
    }
}

impl Db {
    pub(super) async fn by_position<T>(
        &self,
        select: &impl StatementBuilder,
        read: impl Fn(&mut Cells) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.query_all(select).await?.iter().map(|row| read(&mut Cells::Row(row, 0))).collect()
    }
}
