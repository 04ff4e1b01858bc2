//! Queries of several tables, in one round trip.

use sea_orm::EntityName;
use sea_orm::sea_query::{Expr, Query, SelectStatement, UnionType};

use super::cells::{Cells, FromCells};
use super::database::db::Db;
use super::record::Record;
use super::select::literal;
use crate::domain::error::Result;

type Collect<'a> = Box<dyn FnMut(&mut Cells) -> Result<()> + Send + 'a>;

/// Each query fills a list of its caller's.
#[derive(Default)]
pub struct Together<'a> {
    tables: Vec<&'static str>,
    queries: Vec<(SelectStatement, Collect<'a>)>,
}

impl<'a> Together<'a> {
    /// The records that meet a condition. With none, there is no query.
    pub fn matching<R: Record + FromCells + Send>(&mut self, found: &'a mut Vec<R>, condition: Option<Expr>) {
        if let Some(condition) = condition {
            self.selected(found, Query::select().from(R::Entity::default()).and_where(condition).take());
        }
    }

    /// `select` has no columns yet.
    pub fn selected<R: Record + FromCells + Send>(&mut self, found: &'a mut Vec<R>, mut select: SelectStatement) {
        self.tables.push(R::Entity::default().table_name());
        let collect = |cells: &mut Cells| R::from_cells(cells).map(|record| found.push(record));
        self.queries.push((select.exprs(R::columns()).take(), Box::new(collect)));
    }

    pub async fn run(self, db: &Db) -> Result<()> {
        let Self { tables, queries } = self;
        // SQLite is no distance away.
        if !db.is_shared() || queries.len() < 2 {
            for (select, mut collect) in queries {
                let rows = db.query_tables(&tables, &select).await?;
                rows.iter().try_for_each(|row| collect(&mut Cells::Row(row, 0)))?;
            }
            return Ok(());
        }
        let (selects, mut collectors): (Vec<_>, Vec<_>) = queries.into_iter().unzip();
        // Each row is packed into one cell, so that rows of different tables fit one union.
        let mut parts = (0i32..).zip(selects).map(|(number, select)| {
            Query::select().expr(literal(number)).expr(Expr::col("part")).from_subquery(select, "part").take()
        });
        let Some(mut union) = parts.next() else { return Ok(()) };
        for row in db.query_tables(&tables, union.unions(parts.map(|part| (UnionType::All, part)))).await? {
            if let Some(collect) = collectors.get_mut(row.try_get_by_index::<i32>(0)? as usize) {
                collect(&mut Cells::packed_in(&row, 1)?)?;
            }
        }
        Ok(())
    }
}
