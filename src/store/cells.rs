//! Reading a row by position and straight from its bytes, for the rows that nearly every request reads.
//!
//! SeaORM finds each cell of a model by its name, and the driver checks and copies each. Here a cell is in PostgreSQL's
//! binary form, on SQLite too: `database/packing.rs` has it put a whole answer into that.

use sea_orm::sea_query::{Expr, Query, SelectStatement, SqliteQueryBuilder};
use sea_orm::{ConnectionTrait, DbBackend, QueryResult};
use sqlx::postgres::PgRow;
use sqlx::{Row, ValueRef};

use super::database::db::Db;
use super::database::failure::log_as_internal;
use super::database::packing::{self, PACK};
use super::values::Stored;
use crate::domain::error::{Error, Result};

/// What a statement selects, as text that is made once.
pub struct Columns {
    named: String,
    /// Their names within a subquery.
    names: String,
    count: usize,
}

/// The cells of one row, from left to right.
#[derive(Clone, Copy)]
pub enum Cells<'a> {
    /// With the next cell's index.
    Row(&'a PgRow, usize),
    /// Those that are left of a packed row.
    Packed(&'a [u8]),
}

/// The cells of one column that have been read so far, with what each holds.
type Seen<'a, T> = Vec<(Option<&'a [u8]>, T)>;
const SEEN_COMPARED: usize = 4;

/// `record!` implements it.
pub trait FromCells: Sized {
    /// What to select, in the order in which [`Self::from_cells`] reads.
    fn each_column() -> impl Iterator<Item = Expr>;
    fn columns() -> &'static Columns;
    fn from_cells(cells: &mut Cells) -> Result<Self>;
}

impl Columns {
    /// None of them may have a bound value.
    pub fn new(columns: impl IntoIterator<Item = Expr>) -> Self {
        let (mut select, mut names) = (Query::select(), Vec::new());
        for (place, column) in columns.into_iter().enumerate() {
            names.push(format!("c{place}"));
            select.expr_as(column, format!("c{place}"));
        }
        // Both databases quote a name alike.
        let named = select.to_string(SqliteQueryBuilder).trim_start_matches("SELECT ").into();
        Self { named, names: names.join(", "), count: names.len() }
    }

    /// `rows` has no columns yet.
    pub fn of(&'static self, mut rows: SelectStatement) -> SelectStatement {
        rows.expr(Expr::cust(self.named.as_str()));
        rows
    }

    /// All of the rows as one cell. On SQLite they keep their order, as they do for any aggregate of a program's own.
    pub fn packed_of(&'static self, backend: DbBackend, rows: SelectStatement) -> SelectStatement {
        let packed = match backend {
            DbBackend::Postgres => format!("coalesce(string_agg(record_send(ROW({})), ''), '')", self.names),
            _ => format!("{PACK}({})", self.names),
        };
        Query::select().expr(Expr::cust(packed)).from_subquery(self.of(rows), "part").take()
    }
}

/// A cell of packed rows, without a copy.
pub fn packed_in(row: &QueryResult, index: usize) -> Result<&[u8]> {
    match (row.try_as_pg_row(), row.try_as_sqlite_row()) {
        (Some(row), _) => Cells::Row(row, index).next_bytes()?.ok_or_else(malformed),
        (_, Some(row)) => row.try_get(index).map_err(log_as_internal),
        _ => Err(malformed()),
    }
}

fn malformed() -> Error {
    log_as_internal("a row does not have the cells that were selected")
}

impl<'a> Cells<'a> {
    fn of(row: &'a QueryResult) -> Result<Self> {
        row.try_as_pg_row().map(|row| Self::Row(row, 0)).ok_or_else(malformed)
    }

    /// Reads each of the rows that the database has packed into one cell.
    pub fn each_packed(mut packed: &'a [u8], mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !packed.is_empty() {
            read(&mut Self::Packed(packing::take_row(&mut packed).ok_or_else(malformed)?))?;
        }
        Ok(())
    }

    /// `None` for a null.
    fn next_bytes(&mut self) -> Result<Option<&'a [u8]>> {
        match self {
            Self::Row(row, index) => {
                let cell = row.try_get_raw(std::mem::replace(index, *index + 1)).map_err(log_as_internal)?;
                (!cell.is_null()).then(|| cell.as_bytes().map_err(log_as_internal)).transpose()
            }
            Self::Packed(rest) => packing::take_cell(rest).ok_or_else(malformed),
        }
    }

    pub fn next<T: Stored>(&mut self) -> Result<T> {
        Ok(T::from_cell(self.next_bytes()?)?)
    }

    /// As [`Self::next`], for a column that holds the same few values in row after row.
    pub fn next_among<T: Stored + Clone>(&mut self, seen: &mut Seen<'a, T>) -> Result<T> {
        let bytes = self.next_bytes()?;
        if let Some((_, value)) = seen.iter().rev().take(SEEN_COMPARED).find(|(earlier, _)| *earlier == bytes) {
            return Ok(T::clone(value));
        }
        T::from_cell(bytes).inspect(|value| seen.push((bytes, value.clone()))).map_err(Into::into)
    }

    /// A record from the far side of a left join, whose first column cannot be null.
    pub fn joined<R: FromCells>(&mut self) -> Result<Option<R>> {
        let mut ahead = *self;
        if ahead.next_bytes()?.is_some() {
            return R::from_cells(self).map(Some);
        }
        (0..R::columns().count).try_for_each(|_| self.next_bytes().map(drop)).map(|()| None)
    }
}

impl Db {
    /// `rows` has no columns yet.
    pub(super) async fn by_position<T>(
        &self,
        columns: &'static Columns,
        rows: SelectStatement,
        mut read: impl FnMut(&mut Cells) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.is_shared() {
            return self.query_all(&columns.of(rows)).await?.iter().map(|row| read(&mut Cells::of(row)?)).collect();
        }
        let packed = self.query_one(&columns.packed_of(DbBackend::Sqlite, rows)).await?.ok_or_else(malformed)?;
        let mut found = Vec::new();
        Cells::each_packed(packed_in(&packed, 0)?, |cells| read(cells).map(|one| found.push(one))).map(|()| found)
    }
}
