//! Pieces of statements that many queries share.

use sea_orm::sea_query::ValueType;
use sea_orm::sea_query::extension::postgres::PgFunc;
use sea_orm::sea_query::{
    Asterisk, Expr, ExprTrait, IntoIden, Order, Query, SelectStatement, TableRef, UnionType, ValueTuple,
};
use sea_orm::{ColumnTrait, ConnectionTrait, DbBackend, QueryResult, StatementBuilder, TryGetableMany, Value};

use super::database::db::Db;
use super::database::dialect::padded;
use super::values::Stored;
use crate::domain::error::Result;
use crate::domain::page::ListPosition;

/// SQLite allows 500 parts in one compound statement, and both databases plan long ones slowly.
const PARTS_PER_STATEMENT: usize = 100;

/// Keeps a look-up within the number of parameters that a statement can take.
pub const KEYS_PER_STATEMENT: usize = 8_192;

/// A column, with its table.
pub fn col(column: impl ColumnTrait) -> Expr {
    Expr::col(column.as_column_ref())
}

/// Written into the statement's text, as a partial index's condition has to be.
pub fn literal(value: impl Into<Value>) -> Expr {
    Expr::Constant(value.into())
}

/// The name of a list of keys within a statement. Both databases call its columns `column1`, `column2` and so on.
pub const KEYS: &str = "k";

/// A column of the list of keys, counted from 1.
pub fn key(position: usize) -> Expr {
    Expr::col((KEYS, key_name(position)))
}

pub fn key_name(position: usize) -> String {
    format!("column{position}")
}

/// A list of keys to join a table to. It must not be empty.
pub fn keys<const N: usize>(rows: impl IntoIterator<Item = [Value; N]>) -> TableRef {
    let rows: Vec<[Value; N]> = rows.into_iter().collect();
    let rows = padded(rows, |last| last.each_ref().map(Value::as_null));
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

/// Sorts `by` a time and a conversation, and takes up to `limit` rows from `after` on.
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

/// For [`Db::run_as_one_union`].
pub fn tuple<T: TryGetableMany>(row: &QueryResult) -> Result<T> {
    Ok(row.try_get_many_by_index()?)
}

impl Db {
    /// `column IN (values)`, in a form that can stay prepared however many values there are.
    pub(super) fn among<'a, T>(&self, column: impl ColumnTrait, values: impl IntoIterator<Item = &'a T>) -> Expr
    where
        T: Stored<Sql: ValueType> + 'a,
    {
        let values: Vec<Value> = values.into_iter().map(Stored::value).collect();
        match (self.get_database_backend(), values.as_slice()) {
            (_, []) => literal(false),
            (_, [only]) => col(column).eq(only.clone()),
            (DbBackend::Postgres, _) => {
                col(column).eq(PgFunc::any(Value::Array(T::Sql::array_type(), Some(Box::new(values)))))
            }
            _ => col(column).is_in(padded(values, Value::clone)),
        }
    }

    /// As [`Self::among`], but `None` when there are no values.
    pub(super) fn if_among<T: Stored<Sql: ValueType>>(&self, column: impl ColumnTrait, values: &[T]) -> Option<Expr> {
        (!values.is_empty()).then(|| self.among(column, values))
    }

    /// The first rows of sorted subqueries that have limits of their own.
    ///
    /// PostgreSQL takes a bound limit for a tenth of the rows. The joins above it then look so costly that it keeps no plan,
    /// and planning takes longer than running.
    pub(super) fn first_of_merged(&self, mut sorted: SelectStatement, limit: u64) -> SelectStatement {
        if !self.is_shared() {
            return sorted.limit(limit).take();
        }
        wrap(Query::select().expr(Expr::cust_with_expr(format!("* FROM ($1 LIMIT {limit}) AS sorted"), sorted)).take())
    }

    /// As SeaORM's `into_tuple`, for a statement that is not a query of one entity.
    pub(super) async fn tuples<T: TryGetableMany>(&self, statement: &impl StatementBuilder) -> Result<Vec<T>> {
        self.query_all(statement).await?.iter().map(tuple).collect()
    }

    /// Runs many small queries as one statement, and returns each query's rows, in no particular order.
    pub(super) async fn run_as_one_union<T>(
        &self,
        queries: Vec<SelectStatement>,
        read: fn(&QueryResult) -> Result<T>,
    ) -> Result<Vec<Vec<T>>> {
        let mut results: Vec<Vec<T>> = queries.iter().map(|_| Vec::new()).collect();
        let mut numbered =
            (0i32..).zip(queries).map(|(number, query)| wrap(query).expr_as(literal(number), "query").take());
        while let Some(mut statement) = numbered.next() {
            statement.unions(numbered.by_ref().take(PARTS_PER_STATEMENT - 1).map(|part| (UnionType::All, part)));
            for row in self.query_all(&statement).await? {
                if let Some(rows) = results.get_mut(row.try_get::<i32>("", "query")? as usize) {
                    rows.push(read(&row)?);
                }
            }
        }
        Ok(results)
    }
}
