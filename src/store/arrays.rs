//! Rows as arrays, so that a statement is the same however many it carries, and stays prepared.

use sea_orm::Value;
use sea_orm::sea_query::{Expr, Func, IntoIden, Query, SelectStatement, TableRef};
use serde::{Serialize, Serializer};

use super::database::db::Db;
use super::database::failure::log_as_internal;
use super::select::{KEYS, key_name, literal};
use crate::domain::error::Result;

impl Db {
    /// Selects these rows, of which there must be at least one. `nullable` says which of their columns may be null.
    pub(super) fn rows_given(
        &self,
        nullable: impl IntoIterator<Item = bool>,
        rows: impl Iterator<Item = impl IntoIterator<Item = Value>>,
    ) -> Result<SelectStatement> {
        let rows = rows.map(IntoIterator::into_iter);
        if self.is_shared() { Ok(unnested(nullable.into_iter(), rows)) } else { from_json(rows) }
    }
}

/// Such rows in the place of [`keys`](super::select::keys), for a long list.
pub fn as_keys(rows: SelectStatement) -> TableRef {
    TableRef::SubQuery(rows.into(), KEYS.into_iden())
}

/// For PostgreSQL: from an array for each column.
fn unnested(
    nullable: impl Iterator<Item = bool>,
    rows: impl Iterator<Item = impl Iterator<Item = Value>>,
) -> SelectStatement {
    let mut columns: Vec<(Vec<Value>, Option<Vec<bool>>)> =
        nullable.map(|nullable| (Vec::new(), nullable.then(Vec::new))).collect();
    for cells in rows {
        for ((values, presence), cell) in columns.iter_mut().zip(cells) {
            // SeaQuery cannot bind an array that holds a null, so a second array says where they are.
            presence.iter_mut().for_each(|presence| presence.push(cell.is_some()));
            values.push(if cell.is_some() { cell } else { cell.dummy_value() });
        }
    }
    let (mut unnested, mut select) = (Query::select(), Query::select());
    let mut unnest = |name: String, array: Value| {
        unnested.expr_as(Func::cust("unnest").arg(array), name.clone());
        Expr::col(name)
    };
    for (place, (values, presence)) in columns.into_iter().enumerate() {
        let Some(kind) = values.first().map(Value::array_type) else { continue };
        let value = unnest(format!("c{place}"), Value::Array(kind, Some(values.into())));
        let cell = match presence {
            Some(presence) => Expr::case(unnest(format!("p{place}"), presence.into()), value).into(),
            None => value,
        };
        select.expr_as(cell, key_name(place + 1));
    }
    select.from_subquery(unnested, "given").take()
}

struct JsonCell(Value);

impl Serialize for JsonCell {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Bool(flag) => flag.serialize(json),
            Value::Int(number) => number.serialize(json),
            Value::BigInt(number) => number.serialize(json),
            Value::String(text) => text.serialize(json),
            Value::Bytes(bytes) => bytes.as_ref().map(hex::encode).serialize(json),
            _ => Err(serde::ser::Error::custom("no column is of this type")),
        }
    }
}

/// For SQLite: from one JSON array of them all.
fn from_json(rows: impl Iterator<Item = impl Iterator<Item = Value>>) -> Result<SelectStatement> {
    let rows: Vec<Vec<JsonCell>> = rows.map(|cells| cells.map(JsonCell).collect()).collect();
    let mut select = Query::select();
    for (place, cell) in rows.first().into_iter().flatten().enumerate() {
        let cell = match cell.0 {
            Value::Bytes(_) => format!("unhex(value ->> {place})"),
            _ => format!("value ->> {place}"),
        };
        select.expr_as(Expr::cust(cell), key_name(place + 1));
    }
    let given = Func::cust("jsonb_each").arg(serde_json::to_string(&rows).map_err(log_as_internal)?);
    // Without a WHERE, an ON CONFLICT after it would be read as a join's.
    Ok(select.from_function(given, "given").and_where(literal(true)).take())
}
