//! SQLite parses a statement again on every run if its LIMIT is a bound value, so there the limit goes into the text.
//!
//! On PostgreSQL it stays bound: with a known limit above its guess of the rows, a cached plan sorts them all.

use sea_orm::{DbBackend, Statement, Value};

pub fn with_limits_written_out(mut statement: Statement) -> Statement {
    if let (DbBackend::Sqlite, Some(values)) = (statement.db_backend, &mut statement.values) {
        // No column is unsigned, so such a value is a limit.
        let mut limits = values.0.extract_if(.., |value| matches!(value, Value::BigUnsigned(_))).peekable();
        if limits.peek().is_some() {
            let ends = limits.map(|limit| format!("LIMIT {limit}")).chain(std::iter::repeat(String::new()));
            statement.sql =
                statement.sql.split("LIMIT ?").zip(ends).map(|(text, end)| text.to_owned() + &end).collect();
        }
    }
    statement
}
