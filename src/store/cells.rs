//! Reading a row by position, for the rows that nearly every request reads.
//!
//! SeaORM finds each cell of a model by its name, which shows in the cost of a send, and more so in a wide join.

use sea_orm::sea_query::Expr;
use sea_orm::{ConnectionTrait, QueryResult, StatementBuilder};

use super::database::db::Db;
use super::values::Stored;
use crate::domain::error::Result;

/// The cells of one row, from left to right.
pub struct Cells<'a> {
    row: &'a QueryResult,
    index: usize,
}

/// `record!` implements it.
pub trait FromCells: Sized {
    /// What to select, in the order in which [`Self::from_cells`] reads.
    fn columns() -> impl ExactSizeIterator<Item = Expr>;
    fn from_cells(cells: &mut Cells) -> Result<Self>;
}

impl Cells<'_> {
    pub fn next<T: Stored>(&mut self) -> Result<T> {
        self.index += 1;
        Ok(T::from_sql(self.row.try_get_by_index(self.index - 1)?)?)
    }

    /// A record from the far side of a left join, whose first column is a 64-bit id.
    pub fn joined<R: FromCells>(&mut self) -> Result<Option<R>> {
        if self.row.try_get_by_index::<Option<i64>>(self.index)?.is_some() {
            return R::from_cells(self).map(Some);
        }
        self.index += R::columns().len();
        Ok(None)
    }
}

impl Db {
    pub(super) async fn by_position<T>(
        &self,
        select: &impl StatementBuilder,
        read: impl Fn(&mut Cells) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.query_all(select).await?.iter().map(|row| read(&mut Cells { row, index: 0 })).collect()
    }
}
