//! Where the two databases differ, and the schema builder cannot say how.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

/// Makes PostgreSQL order ids by their bytes, as SQLite does, whatever the database's locale.
pub fn byte_order(manager: &SchemaManager, mut column: ColumnDef) -> ColumnDef {
    if manager.get_database_backend() == DbBackend::Postgres {
        column.extra(r#"COLLATE "C""#);
    }
    column
}

/// An inverted index of numbers, from what each database has built in. It holds no text.
pub async fn create_search_index(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    let sql = if manager.get_database_backend() == DbBackend::Postgres {
        "CREATE TABLE search (
            id bigint, conversation_id bigint, sequence integer NOT NULL, tokens integer[] NOT NULL,
            PRIMARY KEY (id, conversation_id));
        CREATE INDEX search_tokens ON search USING gin (tokens)"
    } else {
        "CREATE VIRTUAL TABLE search USING fts5(
            tokens, conversation_id UNINDEXED, sequence UNINDEXED,
            content = '', contentless_delete = 1, contentless_unindexed = 1, detail = none, tokenize = ascii)"
    };
    manager.get_connection().execute_unprepared(sql).await.map(drop)
}

/// FTS5 would rewrite a segment in the very write that has deleted a tenth of it. The server does that when it is idle.
pub async fn put_off_tidying_search_index(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    if manager.get_database_backend() == DbBackend::Sqlite {
        manager
            .get_connection()
            .execute_unprepared("INSERT INTO search (search, rank) VALUES ('deletemerge', 0)")
            .await?;
    }
    Ok(())
}

/// Has SQLite store the rows by their compound key: a page of history is then a few pages of the file, and there is
/// no second index to write. A key of one integer does that anyway.
pub fn keep_in_key_order(manager: &SchemaManager, table: &mut TableCreateStatement, key: &[&str]) {
    if manager.get_database_backend() == DbBackend::Sqlite && key.len() > 1 {
        table.extra("WITHOUT ROWID");
    }
}
