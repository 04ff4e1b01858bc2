//! Statements after they have been built, put into the forms that SQLite runs fastest.

use std::iter::Peekable;

use sea_orm::{DbBackend, Statement, Value};

const MOST_VALUES: usize = 32_766;

/// SQLite plans without the bound values, so there the limit goes into the text.
///
/// On PostgreSQL it stays bound: with a known limit above its guess of the rows, a cached plan sorts them all. For the
/// exception, see `first_of_merged`.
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

/// The driver runs the parts in order, and hands each its own values.
pub fn in_series(parts: impl Iterator<Item = Statement>) -> Statement {
    let (mut sql, mut values) = (String::new(), Vec::new());
    for part in parts {
        sql.extend([if sql.is_empty() { "" } else { "; " }, &part.sql]);
        values.extend(part.values.into_iter().flatten());
    }
    Statement::from_sql_and_values(DbBackend::Sqlite, sql, values)
}

/// The next queries as the cells of one row, and how many it has taken. It stops before it would have more values
/// than SQLite can bind.
pub fn side_by_side(queries: &mut Peekable<impl Iterator<Item = Statement>>) -> Option<(Statement, usize)> {
    let (mut cells, mut values) = (Vec::new(), Vec::new());
    let count = |query: &Statement| query.values.as_ref().map_or(0, |values| values.0.len());
    while let Some(query) = queries.next_if(|query| cells.is_empty() || values.len() + count(query) <= MOST_VALUES) {
        cells.push(query.sql);
        values.extend(query.values.into_iter().flatten());
    }
    let sql = (!cells.is_empty()).then(|| format!("SELECT ({})", cells.join("), (")))?;
    Some((Statement::from_sql_and_values(DbBackend::Sqlite, sql, values), cells.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_share_a_statement_only_while_sqlite_can_bind_their_values() {
        let query =
            |values: usize| Statement::from_sql_and_values(DbBackend::Sqlite, "q", vec![Value::from(1); values]);
        let mut queries = [8_192, 8_192, 8_192, 8_192, 1, 40_000, 0].map(query).into_iter().peekable();
        let shape =
            |(statement, taken): (Statement, usize)| (statement.values.map_or(0, |values| values.0.len()), taken);
        let made = Vec::from_iter(std::iter::from_fn(|| side_by_side(&mut queries).map(shape)));
        assert_eq!(made, [(24_576, 3), (8_193, 2), (40_000, 1), (0, 1)]);
    }
}
