//! Copying every row into another database, of either kind. It goes by the tables, and knows nothing of what they mean.

use anyhow::{Context, bail, ensure};
use dengon_entity::upload;
use dengon_migration::{Migrator, MigratorTrait, applied, has_column};
use sea_orm::sea_query::{self, Asterisk, ColumnType, Expr, ExprTrait, Func, Order, Query};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, EntityTrait, IdenStatic, Iterable,
    PaginatorTrait, PrimaryKeyToColumn, QueryFilter, QueryOrder, QueryResult, QuerySelect, QueryTrait, Statement,
    TransactionTrait, Value,
};

use crate::domain::ids::FileKey;
use crate::domain::message::attachment::File;
use crate::store::database::connect::Store;
use crate::store::database::db::Db;
use crate::store::database::migrate::{self, UNFINISHED_COPY};
use crate::store::database::snapshot::ready_files;

/// Two pages of the longest messages stay well within the memory that is promised.
const ROWS_PER_PAGE: u64 = 256;
/// For a table without text.
const SHORT_ROWS_PER_PAGE: u64 = 2_048;
const PAGES_PER_COMMIT: usize = 40;
/// What a server that has never been used has rows in.
const BOOKKEEPING: [&str; 5] = ["head", "search_progress", "setting", "dengon_job", "change_log"];
/// The search index cannot be read back, and differs by database. A server builds it anew from this mark.
const INDEX_AGAIN: &str = r#"UPDATE search_progress SET rebuilt_to = '{"conversation_id":0,"sequence":0}'
    WHERE EXISTS (SELECT 1 FROM message)"#;
/// A server's connection for signals shows its last statement. Behind a pooler it may not.
const IS_SERVED: &str = "SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND query LIKE 'LISTEN \"dengon\\_' || to_regclass('head')::oid || '\"%'";

struct Column {
    name: &'static str,
    kind: ColumnType,
    is_nullable: bool,
}

pub struct Table {
    pub name: &'static str,
    /// The key's come first.
    columns: Vec<Column>,
    key_length: usize,
}

fn table<E: EntityTrait>() -> Table {
    let key: Vec<E::Column> = E::PrimaryKey::iter().map(PrimaryKeyToColumn::into_column).collect();
    let others = E::Column::iter().filter(|column| key.iter().all(|part| part.as_str() != column.as_str()));
    let describe = |column: E::Column| Column {
        name: column.as_str(),
        kind: column.def().get_column_type().clone(),
        is_nullable: column.def().is_null(),
    };
    Table {
        name: E::default().table_name(),
        key_length: key.len(),
        columns: key.iter().copied().chain(others).map(describe).collect(),
    }
}

macro_rules! tables {
    ($($entity:ident)+) => { vec![$(table::<dengon_entity::$entity::Entity>()),+] };
}

/// `tests/custody/inventory.rs` fails if one is missing.
fn all_tables() -> Vec<Table> {
    tables!(
        account block broadcast broadcast_opt_out broadcast_recipient change_log conversation device erasure evidence head imported
        inbox inbox_block inbox_member inbox_tally inquiry job known_label last_seen log_entry mail_thread mail_token message node
        notification opening outbox
        participant queue_mark roster saved_reply search_progress setting sticker sticker_choice sticker_set unindexed upload
        visit webhook
    )
}

pub struct DatabaseCopy<'a> {
    source: &'a Store,
    /// The source, as of the start.
    reading: Db,
    target: &'a Store,
    /// As the source's format has them.
    pub tables: Vec<Table>,
    last_commit: Option<i64>,
    mark: String,
}

pub enum Vintage {
    NoTables,
    Older,
    Current,
}

impl Store {
    /// How many migrations it has had. It changes nothing.
    async fn format(&self) -> anyhow::Result<usize> {
        migrate::format(&self.pool.get().begin().await?).await
    }

    pub async fn vintage(&self) -> anyhow::Result<Vintage> {
        Ok(match self.format().await? {
            0 => Vintage::NoTables,
            format if format == migrate::current_format() => Vintage::Current,
            _ => Vintage::Older,
        })
    }

    /// On SQLite, opening it for a copy has seen to that.
    async fn require_not_served(&self, which: &str) -> anyhow::Result<()> {
        let is_served = self.is_shared()
            && number(&**self, Statement::from_string(self.get_database_backend(), IS_SERVED)).await? > Some(0);
        ensure!(!is_served, "a server is running on the {which} database; stop every node first");
        Ok(())
    }
}

async fn number(db: &impl ConnectionTrait, query: Statement) -> Result<Option<i64>, DbErr> {
    db.query_one_raw(query).await?.map(|row| row.try_get_by_index(0)).transpose()
}

async fn count(db: &impl ConnectionTrait, table: &'static str) -> Result<u64, DbErr> {
    let rows = Query::select().expr(Func::count(Expr::col(Asterisk))).from(table).take();
    Ok(number(db, db.get_database_backend().build(&rows)).await?.unwrap_or(0) as u64)
}

async fn last_commit(db: &Db) -> Result<Option<i64>, DbErr> {
    number(db, Statement::from_string(db.get_database_backend(), "SELECT n FROM head")).await
}

/// Removes dengon's tables, if they hold nothing or no more than an unfinished copy.
async fn clear(tx: &DatabaseTransaction) -> anyhow::Result<()> {
    let is_unfinished = applied(tx).await?.iter().any(|name| name.starts_with(UNFINISHED_COPY));
    if !is_unfinished && migrate::format(tx).await? == 0 {
        return Ok(());
    }
    let mut present = vec!["search", "seaql_migrations"];
    for Table { name, columns, .. } in all_tables() {
        if has_column(tx, name, columns.first().map_or("", |column| column.name)).await? {
            ensure!(
                is_unfinished || BOOKKEEPING.contains(&name) || count(tx, name).await? == 0,
                "it is not empty; name a new database"
            );
            present.push(name);
        }
    }
    // SQLite leaves this part of the index behind.
    present.extend((tx.get_database_backend() == DbBackend::Sqlite).then_some("search_content"));
    for name in present {
        tx.execute(sea_query::Table::drop().table(name).if_exists()).await?;
    }
    Ok(())
}

impl<'a> DatabaseCopy<'a> {
    /// The target gets the source's format, so that the source need not be migrated, and is brought up to date at the end.
    pub async fn begin(source: &'a Store, target: &'a Store) -> anyhow::Result<Self> {
        let format = source.format().await.context("the source cannot be read")?;
        ensure!(format > 0, "the source has no tables of dengon's; check DENGON_DATABASE_URL");
        source.require_not_served("source").await?;
        target.require_not_served("target").await?;
        let mark = format!("{UNFINISHED_COPY} {}", uuid::Uuid::new_v4());
        let tables = prepare(target, format, &mark).await.context("--to-database cannot be used")?;
        let reading = source.begin_reading().await?;
        Ok(Self { source, last_commit: last_commit(&reading).await?, reading, target, tables, mark })
    }

    pub async fn rows_in(&self, table: &Table) -> Result<u64, DbErr> {
        count(&self.reading, table.name).await
    }

    /// `copied` hears of each page's length.
    pub async fn copy_rows(&self, table: &Table, copied: impl Fn(u64)) -> anyhow::Result<()> {
        let mut page = self.read(table, None).await?;
        while !page.is_empty() {
            let tx = self.target.writer.begin(None).await?;
            for _ in 0..PAGES_PER_COMMIT {
                let Some(last) = page.last().map(|row| row[..table.key_length].to_vec()) else { break };
                copied(page.len() as u64);
                page = tokio::try_join!(write(&tx, table, page), self.read(table, Some(last)))?.1;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    async fn read(&self, table: &Table, after: Option<Vec<Value>>) -> anyhow::Result<Vec<Vec<Value>>> {
        let key = || table.columns[..table.key_length].iter().map(|column| Expr::col(column.name));
        let mut select = Query::select();
        select.columns(table.columns.iter().map(|column| column.name)).from(table.name);
        let has_text = table.columns.iter().any(|column| matches!(column.kind, ColumnType::String(_)));
        select.limit(if has_text { ROWS_PER_PAGE } else { SHORT_ROWS_PER_PAGE });
        select
            .and_where_option(after.map(|after| Expr::tuple(key()).gt(Expr::tuple(after.into_iter().map(Expr::val)))));
        for column in key() {
            select.order_by_expr(column, Order::Asc);
        }
        let cells = |row: &QueryResult| {
            table.columns.iter().enumerate().map(|(place, column)| cell(row, place, &column.kind)).collect()
        };
        self.reading.query_all(&select).await?.iter().map(cells).collect()
    }

    /// The next of the files whose bytes are all there, in order of key.
    pub async fn files_after(&self, after: Option<&FileKey>) -> Result<Vec<File>, DbErr> {
        let ready = ready_files().apply_if(after, |all, after| all.filter(upload::Column::Key.gt(after)));
        ready.order_by_asc(upload::Column::Key).limit(ROWS_PER_PAGE).into_tuple().all(&self.reading).await
    }

    pub async fn file_count(&self) -> Result<u64, DbErr> {
        ready_files().count(&self.reading).await
    }

    /// From here on the target can be served.
    pub async fn finish(self) -> anyhow::Result<()> {
        drop(self.reading);
        ensure!(
            last_commit(self.source).await? == self.last_commit,
            "the source has changed meanwhile; stop whatever writes to it, and copy again"
        );
        let tx = migrate::begin(&self.target.writer.pool.get()).await?;
        let unmarked = tx
            .execute(Query::delete().from_table("seaql_migrations").and_where(Expr::col("version").eq(self.mark)))
            .await?;
        ensure!(unmarked.rows_affected() == 1, "another copy has begun in the target meanwhile");
        tx.execute_unprepared(INDEX_AGAIN).await?;
        Migrator::up(&tx, None).await?;
        Ok(tx.commit().await?)
    }
}

/// Makes the tables of this format, empty and marked as unfinished, and returns them.
async fn prepare(target: &Store, format: usize, mark: &str) -> anyhow::Result<Vec<Table>> {
    let tx = migrate::begin(&target.writer.pool.get()).await?;
    clear(&tx).await?;
    Migrator::up(&tx, Some(format as u32)).await.map_err(migrate::explain)?;
    let mut marking = Query::insert();
    tx.execute(
        marking.into_table("seaql_migrations").columns(["version", "applied_at"]).values([mark.into(), 0i64.into()])?,
    )
    .await?;
    let mut tables = Vec::new();
    for mut table in all_tables() {
        for column in std::mem::take(&mut table.columns) {
            if has_column(&tx, table.name, column.name).await? {
                table.columns.push(column);
            }
        }
        if !table.columns.is_empty() {
            tx.execute(Query::delete().from_table(table.name)).await?;
            tables.push(table);
        }
    }
    tx.commit().await?;
    Ok(tables)
}

fn cell(row: &QueryResult, place: usize, kind: &ColumnType) -> anyhow::Result<Value> {
    Ok(match kind {
        ColumnType::Boolean => row.try_get_by_index::<Option<bool>>(place)?.into(),
        ColumnType::Integer => row.try_get_by_index::<Option<i32>>(place)?.into(),
        ColumnType::BigInteger => row.try_get_by_index::<Option<i64>>(place)?.into(),
        ColumnType::String(_) => row.try_get_by_index::<Option<String>>(place)?.into(),
        ColumnType::VarBinary(_) => row.try_get_by_index::<Option<Vec<u8>>>(place)?.into(),
        other => bail!("a column of the type {other:?} cannot be copied"),
    })
}

async fn write(tx: &Db, table: &Table, rows: Vec<Vec<Value>>) -> anyhow::Result<()> {
    let mut insert = Query::insert();
    insert.into_table(table.name).columns(table.columns.iter().map(|column| column.name));
    let nullable = table.columns.iter().map(|column| column.is_nullable);
    insert.select_from(tx.rows_given(nullable, rows.into_iter())?)?;
    Ok(tx.execute(&insert).await.map(drop)?)
}
