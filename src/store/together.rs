//! Queries of several tables, in one round trip.

use sea_orm::sea_query::{Expr, Query, SelectStatement, UnionType};
use sea_orm::{DbBackend, EntityName};

use super::cells::{Cells, Columns, FromCells, packed_in};
use super::database::db::Db;
use super::database::statement::side_by_side;
use super::record::Record;
use super::select::literal;
use crate::domain::error::Result;

type Collect<'a> = Box<dyn FnMut(&mut Cells) -> Result<()> + Send + 'a>;

/// Each query fills a list of its caller's.
#[derive(Default)]
pub struct Together<'a> {
    tables: Vec<&'static str>,
    queries: Vec<(&'static Columns, SelectStatement)>,
    collectors: Vec<Collect<'a>>,
}

impl<'a> Together<'a> {
    /// The records that meet a condition. With none, there is no query.
    pub fn matching<R: Record + FromCells + Send>(&mut self, found: &'a mut Vec<R>, condition: Option<Expr>) {
        if let Some(condition) = condition {
            self.selected(found, Query::select().from(R::Entity::default()).and_where(condition).take());
        }
    }

    /// `rows` has no columns yet.
    pub fn selected<R: Record + FromCells + Send>(&mut self, found: &'a mut Vec<R>, rows: SelectStatement) {
        self.tables.push(R::Entity::default().table_name());
        self.queries.push((R::columns(), rows));
        self.collectors.push(Box::new(|cells| R::from_cells(cells).map(|record| found.push(record))));
    }

    pub async fn run(self, db: &Db) -> Result<()> {
        match (self.queries.is_empty(), db.is_shared()) {
            (true, _) => Ok(()),
            (false, true) => self.run_as_union(db).await,
            (false, false) => self.run_as_one_row(db).await,
        }
    }

    /// On PostgreSQL each row is packed into one cell, so that rows of different tables fit one union.
    async fn run_as_union(mut self, db: &Db) -> Result<()> {
        let mut parts = (0i32..).zip(self.queries).map(|(number, (columns, rows))| {
            Query::select().expr(literal(number)).expr(Expr::col("part")).from_subquery(columns.of(rows), "part").take()
        });
        let Some(mut union) = parts.next() else { return Ok(()) };
        union.unions(parts.map(|part| (UnionType::All, part)));
        for row in db.query_tables(&self.tables, DbBackend::Postgres.build(&union)).await? {
            if let Some(collect) = self.collectors.get_mut(row.try_get_by_index::<i32>(0)? as usize) {
                Cells::each_packed(packed_in(&row, 1)?, collect)?;
            }
        }
        Ok(())
    }

    /// On SQLite each query's rows are packed into one cell.
    async fn run_as_one_row(mut self, db: &Db) -> Result<()> {
        let built = |(columns, rows): (&'static Columns, _)| {
            DbBackend::Sqlite.build(&columns.packed_of(DbBackend::Sqlite, rows))
        };
        let (mut queries, mut collectors) =
            (Vec::from_iter(self.queries.into_iter().map(built)).into_iter().peekable(), self.collectors.iter_mut());
        while let Some((statement, taken)) = side_by_side(&mut queries) {
            for row in db.query_tables(&self.tables, statement).await? {
                for (place, collect) in collectors.by_ref().take(taken).enumerate() {
                    Cells::each_packed(packed_in(&row, place)?, collect)?;
                }
            }
        }
        Ok(())
    }
}
