//! Rows as one array for each column, so that a statement for PostgreSQL is the same however many rows it carries, and
//! stays prepared.

use sea_orm::Value;
use sea_orm::sea_query::{Expr, Func, Query, SelectStatement};

/// Selects these rows, of which there must be at least one. `nullable` says which of their columns may be null.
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
