//! Signals between the nodes of one installation, by PostgreSQL's NOTIFY. Any of them may be lost.

use std::time::Duration;

use sea_orm::{ConnectionTrait, DbBackend, DbErr, Statement};
use sqlx::postgres::PgListener;
use tokio::time::timeout;

use super::connect::Store;
use super::failure::log_as_internal;
use super::pool;
use crate::domain::error::{Error, Result};

const ECHO_WITHIN: Duration = Duration::from_secs(1);

pub struct Listener(PgListener);

impl Listener {
    pub async fn next(&mut self) -> Result<String> {
        Ok(self.0.recv().await.map_err(driver_failure)?.payload().to_owned())
    }
}

fn driver_failure(error: sqlx::Error) -> Error {
    DbErr::Conn(sea_orm::RuntimeErr::SqlxError(error.into())).into()
}

impl Store {
    /// Named after a table, since all the schemas of a database share its channels.
    async fn channel(&self) -> Result<&str> {
        let name = self.channel.get_or_try_init(async || {
            let select = Statement::from_string(DbBackend::Postgres, "SELECT 'dengon_' || 'head'::regclass::oid");
            let row = self.query_one_raw(select).await?.ok_or_else(|| log_as_internal("the channel has no name"))?;
            Ok(row.try_get_by_index(0)?)
        });
        name.await.map(String::as_str)
    }

    /// For a shared database only, as is [`Self::signal`]. `None` where listening cannot work.
    pub async fn listen(&self) -> Result<Option<Listener>> {
        // A pool of its own, so that a listener that is given up holds nothing that others need.
        let server = self.writer.pool.server().cloned().ok_or_else(Error::internal)?;
        let own = pool::options(1).max_lifetime(None).idle_timeout(None).connect_lazy_with(server);
        let mut listener = PgListener::connect_with(&own).await.map_err(driver_failure)?;
        if !self.is_heard_by(&mut listener).await? {
            return Ok(None);
        }
        listener.listen(self.channel().await?).await.map_err(driver_failure)?;
        Ok(Some(Listener(listener)))
    }

    /// A pooler in transaction mode leaves a LISTEN on a connection that it takes back, and complains of each signal
    /// that comes there. So the trial is on a channel that is used only once.
    async fn is_heard_by(&self, listener: &mut PgListener) -> Result<bool> {
        let trial = format!("dengon_trial_{}", uuid::Uuid::new_v4().simple());
        listener.listen(&trial).await.map_err(driver_failure)?;
        self.notify(&trial, String::new()).await?;
        if let Ok(echo) = timeout(ECHO_WITHIN, listener.try_recv()).await {
            return echo.map_err(driver_failure)?.map(|_| true).ok_or_else(Error::unavailable);
        }
        // On a connection that is only slow, the signal comes before this answer. On a dead one neither does.
        sqlx::raw_sql("SELECT 1").execute(&mut *listener).await.map_err(driver_failure)?;
        Ok(listener.next_buffered().is_some())
    }

    pub async fn signal(&self, payload: String) -> Result<()> {
        self.notify(self.channel().await?, payload).await
    }

    async fn notify(&self, channel: &str, payload: String) -> Result<()> {
        let sql = "SELECT pg_notify($1, $2)";
        let notify = Statement::from_sql_and_values(DbBackend::Postgres, sql, [channel.into(), payload.into()]);
        self.housekeeper.execute_raw(notify).await?;
        Ok(())
    }
}
