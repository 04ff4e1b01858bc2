//! Pieces of statements that many queries share.

use sea_orm::sea_query::{
    Asterisk, Expr, ExprTrait, IntoIden, Order, Query, SelectStatement, TableRef, UnionType, ValueTuple,
};
use sea_orm::{ColumnTrait, Value};

use super::database::db::Db;
use super::database::dialect::padded;
use super::record::{Cells, Stored};
use crate::domain::error::Result;
use crate::domain::page::ListPosition;

/// SQLite allows 500 parts in one compound statement, and both databases plan long ones slowly.
const PARTS_PER_STATEMENT: usize = 100;

/// Keeps a look-up within the number of parameters that a statement can take.
pub const KEYS_PER_STATEMENT: usize = 8_192;

pub fn col(column: impl ColumnTrait) -> Expr {
    Expr::col(column.as_column_ref())
}

pub fn is(column: impl ColumnTrait, value: &impl Stored) -> Expr {
    col(column).eq(value.value())
}

/// Written into the statement's text, as a partial index's condition has to be.
pub fn literal(value: impl Into<Value>) -> Expr {
    Expr::Constant(value.into())
}

/// The name of a list of keys within a statement. Both databases call its columns `column1`, `column2` and so on.
pub const KEYS: &str = "k";

pub fn key(position: usize) -> Expr {
    Expr::col((KEYS, format!("column{position}")))
}

/// A list of keys to join a table to. It must not be empty.
pub fn keys<const N: usize>(rows: impl IntoIterator<Item = [Value; N]>) -> TableRef {
    let rows: Vec<[Value; N]> = rows.into_iter().collect();
    let rows = match rows.first() {
        Some(first) => padded(rows.clone(), first.each_ref().map(Value::as_null)),
        None => rows,
    };
    TableRef::ValuesList(rows.into_iter().map(|row| ValueTuple::Many(row.into())).collect(), KEYS.into_iden())
}

/// Everything from a subquery, whose own order and limit stay its own.
pub fn wrap(select: SelectStatement) -> SelectStatement {
    Query::select().column(Asterisk).from_subquery(select, "part").take()
}

pub fn union(kind: UnionType, parts: impl IntoIterator<Item = SelectStatement>) -> Option<SelectStatement> {
    let mut parts = parts.into_iter().map(wrap);
    Some(wrap(parts.next()?.unions(parts.map(|part| (kind, part))).take()))
}

/// Continues a list that is sorted by time and conversation.
pub fn keyset(select: &mut SelectStatement, by: [Expr; 2], order: Order, after: Option<ListPosition>, limit: u64) {
    if let Some((time, id)) = after {
        let (row, place) = (Expr::tuple(by.clone()), Expr::tuple([time.value().into(), id.value().into()]));
        select.and_where(if order == Order::Desc { row.lt(place) } else { row.gt(place) });
    }
    for column in by {
        select.order_by_expr(column, order.clone());
    }
    select.limit(limit);
}

impl Db {
    /// Runs one small query per key as one statement, and returns each query's rows, in no particular order.
    pub(super) async fn each<T>(
        &self,
        queries: Vec<SelectStatement>,
        read: impl Fn(&mut Cells) -> Result<T> + Copy,
    ) -> Result<Vec<Vec<T>>> {
        let mut results: Vec<Vec<T>> = queries.iter().map(|_| Vec::new()).collect();
        let mut numbered = (0i32..).zip(queries).map(|(number, query)| {
            Query::select().expr(literal(number)).column(Asterisk).from_subquery(query, "part").take()
        });
        while let Some(mut statement) = numbered.next() {
            statement.unions(numbered.by_ref().take(PARTS_PER_STATEMENT - 1).map(|part| (UnionType::All, part)));
            for (number, row) in self.rows(&statement, move |cells| Ok((cells.next::<i32>()?, read(cells)?))).await? {
                if let Some(rows) = results.get_mut(number as usize) {
                    rows.push(row);
                }
            }
        }
        Ok(results)
    }
}
