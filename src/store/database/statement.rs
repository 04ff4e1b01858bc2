//! Writes a statement out. For SQLite each LIMIT goes into the text, since a bound one is parsed again on every run.
//!
//! For PostgreSQL it stays bound. With a known limit above its guess of the rows, a cached plan sorts them all.

use std::fmt::{self, Write};

use sea_orm::sea_query::{
    PostgresQueryBuilder, QueryBuilder, QueryStatementBuilder, SqlWriter, SqlWriterValues, SqliteQueryBuilder,
};
use sea_orm::{DbBackend, Statement, Value};

pub fn write_out(backend: DbBackend, statement: &impl QueryStatementBuilder) -> Statement {
    if backend == DbBackend::Postgres {
        let (sql, values) = statement.build_any(&PostgresQueryBuilder);
        return Statement { sql, values: Some(values), db_backend: backend };
    }
    let mut writer = Writer(SqlWriterValues::new("?", false));
    statement.build_collect_any_into(&SqliteQueryBuilder, &mut writer);
    let (sql, values) = writer.0.into_parts();
    Statement { sql, values: Some(values), db_backend: backend }
}

struct Writer(SqlWriterValues);

impl SqlWriter for Writer {
    fn push_param<T: QueryBuilder>(&mut self, value: Value, builder: &T) {
        match value {
            // No column is unsigned, so this is a limit.
            Value::BigUnsigned(Some(limit)) => write!(self.0, "{limit}").unwrap_or_default(),
            value => self.0.push_param(value, builder),
        }
    }

    fn as_writer(&mut self) -> &mut dyn Write {
        self
    }
}

impl Write for Writer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write_str(text)
    }
}

impl fmt::Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
