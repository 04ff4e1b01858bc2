//! A sandbox's database, behind the server's back: what it holds, and faults put into it.

use sqlx::{AssertSqlSafe, Connection, PgConnection, Row, SqliteConnection};

use super::Sandbox;

impl Sandbox {
    /// Changes the database behind the server's back.
    pub async fn alter(&self, sql: &str) {
        let sql = sqlx::raw_sql(AssertSqlSafe(sql));
        match self.get("DENGON_DATABASE_URL") {
            Some(url) => {
                sql.execute(&mut PgConnection::connect(url).await.unwrap()).await.unwrap();
            }
            None => {
                sql.execute(&mut self.sqlite().await).await.unwrap();
            }
        }
    }

    /// Runs `sql` in a transaction on PostgreSQL, which keeps its locks until the connection is dropped.
    pub async fn hold(&self, sql: &str) -> PgConnection {
        let mut connection = PgConnection::connect(self.get("DENGON_DATABASE_URL").unwrap()).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(format!("BEGIN; {sql}"))).execute(&mut connection).await.unwrap();
        connection
    }

    /// Has the database fail each `INSERT` or `UPDATE` that would give `table` a row for which `condition` holds.
    pub async fn refuse_rows(&self, table: &str, condition: &str) {
        let trigger = |event| {
            format!(
                "CREATE TRIGGER fault_{event} BEFORE {event} ON {table} WHEN new.{condition} BEGIN SELECT RAISE(ABORT, 'a fault'); END;"
            )
        };
        let check = format!("ALTER TABLE {table} ADD CONSTRAINT fault CHECK (NOT ({condition})) NOT VALID");
        self.alter(&if self.is_postgres() { check } else { trigger("INSERT") + &trigger("UPDATE") }).await;
    }

    /// Undoes [`Self::refuse_rows`].
    pub async fn accept_rows(&self, table: &str) {
        let check = format!("ALTER TABLE {table} DROP CONSTRAINT fault");
        self.alter(if self.is_postgres() { &check } else { "DROP TRIGGER fault_INSERT; DROP TRIGGER fault_UPDATE" })
            .await;
    }

    /// The answer to a query for one number.
    pub async fn count(&self, sql: &str) -> i64 {
        let sql = AssertSqlSafe(sql);
        match self.get("DENGON_DATABASE_URL") {
            Some(url) => sqlx::query_scalar(sql).fetch_one(&mut PgConnection::connect(url).await.unwrap()).await,
            None => sqlx::query_scalar(sql).fetch_one(&mut self.sqlite().await).await,
        }
        .unwrap()
    }

    /// The answer to a query for one column of text.
    pub async fn texts(&self, sql: &str) -> Vec<String> {
        let sql = AssertSqlSafe(sql);
        match self.get("DENGON_DATABASE_URL") {
            Some(url) => sqlx::query_scalar(sql).fetch_all(&mut PgConnection::connect(url).await.unwrap()).await,
            None => sqlx::query_scalar(sql).fetch_all(&mut self.sqlite().await).await,
        }
        .unwrap()
    }

    async fn sqlite(&self) -> SqliteConnection {
        SqliteConnection::connect(&format!("sqlite://{}", self.data_dir().join("dengon.db").display())).await.unwrap()
    }

    pub fn is_postgres(&self) -> bool {
        self.get("DENGON_DATABASE_URL").is_some()
    }

    /// Every cell of every table, as text.
    pub async fn dump(&self) -> String {
        let mut text = String::new();
        if let Some(url) = self.get("DENGON_DATABASE_URL") {
            let mut database = PgConnection::connect(url).await.unwrap();
            let tables = sqlx::query_scalar("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'");
            for table in tables.fetch_all(&mut database).await.unwrap() as Vec<String> {
                let rows =
                    sqlx::query_scalar::<_, String>(AssertSqlSafe(format!(r#"SELECT t::text FROM "{table}" t"#)));
                text.extend(rows.fetch_all(&mut database).await.unwrap());
            }
            return text;
        }
        let url = format!("sqlite://{}?mode=ro", self.data_dir().join("dengon.db").display());
        let mut database = SqliteConnection::connect(&url).await.unwrap();
        let tables = sqlx::query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'");
        for table in tables.fetch_all(&mut database).await.unwrap() as Vec<String> {
            let rows = sqlx::query(AssertSqlSafe(format!(r#"SELECT * FROM "{table}""#)));
            for row in rows.fetch_all(&mut database).await.unwrap() {
                let cells = (0..row.len()).filter_map(|cell| row.get_unchecked::<Option<Vec<u8>>, _>(cell));
                cells.for_each(|cell| text += &String::from_utf8_lossy(&cell));
            }
        }
        text
    }
}
