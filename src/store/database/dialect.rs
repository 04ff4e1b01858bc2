//! Where the two databases differ. Beside search, signals, rows that are packed or given as arrays, a queue's limit, the copy
//! and an import's scratch index, this is the only SQL text.

use std::collections::BTreeMap;
use std::time::Duration;

use rusqlite::config::DbConfig;
use sea_orm::sea_query::Expr;
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, IsolationLevel, Value};
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{PgConnection, Row, SqliteConnection};

use super::packing;
use crate::domain::write::locks::{Lock, Mode};

/// A write's statements differ with the tables that it touches and, on SQLite, with the lengths of its lists of keys.
pub const WRITER_STATEMENTS: usize = 400;

/// Counting its memory takes a global lock for each allocation. Call it before any thread starts.
#[expect(unsafe_code, reason = "the driver has no setting for it")]
pub fn prepare_sqlite() {
    // SAFETY: this option takes one int, and no other thread is using SQLite yet.
    unsafe { libsqlite3_sys::sqlite3_config(libsqlite3_sys::SQLITE_CONFIG_MEMSTATUS, 0) };
}

/// What the driver's options cannot say.
#[expect(unsafe_code, reason = "the driver has no settings for it")]
pub async fn prepare_sqlite_connection(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let mut locked = connection.lock_handle().await?;
    // SAFETY: the connection is open, and its own thread keeps off it until `locked` is dropped. The borrower is dropped
    // before that, and does not close it.
    let borrowed = unsafe { rusqlite::Connection::from_handle(locked.as_raw_handle().as_ptr()) };
    let prepared = borrowed.and_then(|borrowed| {
        // A plan then ignores the bound values. Otherwise one that has weighed a partial index is made anew on every run.
        borrowed.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        packing::add_to(&borrowed)
    });
    prepared.map_err(sqlx::Error::config)
}

pub fn sqlite_options(options: SqliteConnectOptions) -> SqliteConnectOptions {
    options
        .create_if_missing(true)
        .synchronous(SqliteSynchronous::Full)
        .busy_timeout(Duration::from_secs(5))
        // On macOS a plain fsync stops at the drive's cache.
        .pragma("fullfsync", "ON")
        // Otherwise a deleted message would stay readable in the file's free space.
        .pragma("secure_delete", "ON")
        // A long read, such as a backup, lets the log grow. This gives the space back.
        .pragma("journal_size_limit", "67108864")
        // In KiB. More would do little for a reader, whose cache every commit empties.
        .pragma("cache_size", "-2048")
        // Enough for any page, so that rows do not cross between the threads in several turns.
        .row_buffer_size(256)
}

/// None of this bears on durability.
pub fn sqlite_writer_options(options: SqliteConnectOptions) -> SqliteConnectOptions {
    options
        // The undo log of a many-row statement would otherwise go to a file.
        .pragma("temp_store", "MEMORY")
        // In pages, for when `checkpoints.rs` does not keep up.
        .pragma("wal_autocheckpoint", "15000")
        .pragma("cache_size", "-8192")
        .statement_cache_capacity(WRITER_STATEMENTS)
}

/// For an import or a copy. Their statements are large and seldom alike, and a server waits for their checkpoints.
pub fn sqlite_bulk_options(options: SqliteConnectOptions) -> SqliteConnectOptions {
    sqlite_writer_options(options)
        .pragma("wal_autocheckpoint", "4000")
        .pragma("cache_size", "-32768")
        .statement_cache_capacity(48)
}

/// What a long read on PostgreSQL begins with, whatever limits the server sets by default.
pub const READ_ONLY_FOR_LONG: &str = "SELECT set_config('transaction_read_only', 'on', true), \
    set_config('idle_in_transaction_session_timeout', '0', true), set_config('jit', 'off', true)";

/// Held by each export until its transaction ends. The sweep deletes no file unless it can take it alone.
pub const HOLD_FILES: &str =
    "SELECT pg_advisory_xact_lock_shared(hashtext('dengon files'), 'upload'::regclass::oid::int)::text";
pub const ARE_FILES_HELD: &str =
    "SELECT NOT pg_try_advisory_xact_lock(hashtext('dengon files'), 'upload'::regclass::oid::int)";

/// A write must see what was committed while it waited for its locks, which it would not under a stricter level.
pub async fn needed_isolation(connection: &mut PgConnection) -> sqlx::Result<Option<IsolationLevel>> {
    let usual: String = sqlx::raw_sql("SHOW default_transaction_isolation").fetch_one(connection).await?.try_get(0)?;
    Ok((usual != "read committed").then_some(IsolationLevel::ReadCommitted))
}

/// Two migrators at once would collide. On SQLite, `BEGIN IMMEDIATE` has already taken the lock.
pub async fn lock_migrations(tx: &DatabaseTransaction) -> Result<(), DbErr> {
    if tx.get_database_backend() == DbBackend::Postgres {
        tx.execute_unprepared("SELECT pg_advisory_xact_lock(hashtext('dengon migrations'))").await?;
    }
    Ok(())
}

/// Keyed by the table, so that each installation in a database has its own. SQLite has one writer anyway.
pub fn outbox_lock(backend: DbBackend) -> Option<Expr> {
    let lock = "pg_advisory_xact_lock(hashtext('dengon outbox'), 'outbox'::regclass::oid::int)::text";
    (backend == DbBackend::Postgres).then(|| Expr::cust(lock))
}

/// Takes PostgreSQL's advisory locks, in the order of their numbers. Two that share a number only wait needlessly.
pub fn advisory_locks(locks: &[(Lock, Mode)]) -> Expr {
    let mut numbered: BTreeMap<i32, bool> = BTreeMap::new();
    for (lock, mode) in locks {
        let hash = match lock {
            Lock::Everything => 0,
            Lock::User(id) => crc32fast::hash(id.0.as_bytes()),
            Lock::Key(key) => crc32fast::hash(&key.0),
            Lock::Inbox(id) => crc32fast::hash(id.0.as_bytes()),
            Lock::Conversation(id) => crc32fast::hash(&id.0.to_be_bytes()),
            Lock::Upload(key) => crc32fast::hash(key.0.as_bytes()),
        };
        *numbered.entry(i32::from(lock.rank()) << 28 | (hash >> 4) as i32).or_default() |= *mode == Mode::Exclusive;
    }
    let (numbers, exclusive): (Vec<i32>, Vec<bool>) = numbered.into_iter().unzip();
    let take = "(SELECT count(CASE WHEN exclusive THEN pg_advisory_xact_lock('head'::regclass::oid::int, number)::text \
        ELSE pg_advisory_xact_lock_shared('head'::regclass::oid::int, number)::text END) \
        FROM unnest($1, $2) AS locks (number, exclusive))";
    Expr::cust_with_values(take, [Value::from(numbers), exclusive.into()])
}

/// Settings for one write transaction, returned by its first statement so that they cost no round trip.
pub fn write_settings(backend: DbBackend) -> Vec<Expr> {
    if backend != DbBackend::Postgres {
        return Vec::new();
    }
    [
        // A frozen node must not keep its locks.
        "set_config('idle_in_transaction_session_timeout', '5s', true)",
        // A write finds every row by key. A plan cached while a table was small would go on scanning it.
        "set_config('enable_seqscan', 'off', true)",
        // A scan that cannot be avoided now looks so costly that it would be compiled first, for some 40 ms.
        "set_config('jit', 'off', true)",
    ]
    .map(Expr::cust)
    .into()
}

/// Rounds a list's length up to a power of two, so that few distinct statements need preparing. `filler` gets its last item.
pub fn padded<T: Clone>(mut items: Vec<T>, filler: impl FnOnce(&T) -> T) -> Vec<T> {
    if let Some(filler) = items.last().map(filler) {
        items.resize(items.len().next_power_of_two(), filler);
    }
    items
}
