//! What a failure of the database means to a caller.

use sea_orm::{DbErr, RuntimeErr};

use crate::domain::error::Error;

/// The detail goes to the log. The caller learns only whether a retry may help.
impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        let temporary = match &error {
            DbErr::ConnectionAcquire(_) | DbErr::Conn(_) => true,
            DbErr::Exec(RuntimeErr::SqlxError(cause)) | DbErr::Query(RuntimeErr::SqlxError(cause)) => {
                is_temporary(cause)
            }
            _ => false,
        };
        if temporary {
            tracing::warn!(%error, "the database is unavailable");
            Self::unavailable()
        } else {
            log_as_internal(error)
        }
    }
}

fn is_temporary(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls, WorkerCrashed};
    let Database(refusal) = error else {
        return matches!(error, Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed);
    };
    let code = refusal.code().unwrap_or_default();
    if refusal.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
        // Busy, locked, out of memory, read-only, I/O error, disk full, cannot open.
        return code.parse::<i32>().is_ok_and(|code| matches!(code & 0xff, 5 | 6 | 7 | 8 | 10 | 13 | 14));
    }
    // Connection, transaction state, login, no database, rollback, resources, lock, shutdown, I/O.
    matches!(code.get(..2), Some("08" | "25" | "28" | "3D" | "40" | "53" | "55" | "57" | "58"))
}

pub fn log_as_internal(detail: impl std::fmt::Display) -> Error {
    tracing::error!(%detail, "a database operation failed");
    Error::internal()
}
