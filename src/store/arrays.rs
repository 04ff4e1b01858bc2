//! Rows as arrays, so that a statement is the same however many it carries, and stays prepared.

use sea_orm::Value;
use sea_orm::sea_query::{Expr, Func, Query, SelectStatement};
use serde::{Serialize, Serializer};

use super::select::literal;
use super::values::to_json;

/// For PostgreSQL: selects these rows, of which there must be at least one, from an array for each column. `nullable` says
/// which of those may be null.
pub fn rows(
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
        match presence {
            Some(presence) => select.expr(Expr::case(unnest(format!("p{place}"), presence.into()), value)),
            None => select.expr(value),
        };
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

/// The same for SQLite, from one JSON array of them all.
pub fn json_rows(rows: impl Iterator<Item = impl Iterator<Item = Value>>) -> SelectStatement {
    let rows: Vec<Vec<JsonCell>> = rows.map(|cells| cells.map(JsonCell).collect()).collect();
    let columns = rows.first().into_iter().flatten().enumerate().map(|(place, cell)| match cell.0 {
        Value::Bytes(_) => Expr::cust(format!("unhex(value ->> {place})")),
        _ => Expr::cust(format!("value ->> {place}")),
    });
    let given = Func::cust("jsonb_each").arg(to_json(&rows));
    // Without a WHERE, an ON CONFLICT after it would be read as a join's.
    Query::select().exprs(columns).from_function(given, "given").and_where(literal(true)).take()
}
