//! A write's changes, held back so that they go to the database in one call.
//!
//! On PostgreSQL they cross the network as one statement. Its main part locks `head`, and PostgreSQL runs the parts of a
//! `WITH` that nothing reads after it. So writes change rows one at a time, and cannot deadlock over them, whatever order
//! they take them in. Its snapshot is from before its wait for `head`. So an update or a deletion misses the rows that
//! another write adds meanwhile, unless a lock keeps that write out.
//!
//! On SQLite they run one after another, and what is saved is a switch to the driver's thread and back for each.

use sea_orm::sea_query::{CommonTableExpression, SubQueryStatement, WithClause};
use sea_orm::{DbBackend, Statement};

/// SQLite keeps a call's statements prepared together, so long and unusual series would take up its cache.
pub const STATEMENTS_PER_CALL: usize = 12;

/// How a change stands to those of its table that were made before it in the same write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// The earlier ones are sent first, since the parts of one statement cannot see each other's work.
    MayOverlap,
    Apart,
}

pub struct Deferred {
    /// Each with its table.
    changes: Vec<(&'static str, SubQueryStatement)>,
    pub holds_head: bool,
}

impl Deferred {
    pub fn new(holds_head: bool) -> Self {
        Self { changes: Vec::new(), holds_head }
    }

    pub fn len(&self) -> usize {
        self.changes.len()
    }

    pub fn add(&mut self, table: &'static str, change: SubQueryStatement) {
        self.changes.push((table, change));
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn changes(&self, table: &str) -> bool {
        self.changes.iter().any(|(changed, _)| *changed == table)
    }

    /// For SQLite.
    pub fn take_each(&mut self) -> Vec<Statement> {
        let built = |(_, change)| match change {
            SubQueryStatement::SelectStatement(change) => DbBackend::Sqlite.build(&change),
            SubQueryStatement::InsertStatement(change) => DbBackend::Sqlite.build(&change),
            SubQueryStatement::UpdateStatement(change) => DbBackend::Sqlite.build(&change),
            SubQueryStatement::DeleteStatement(change) => DbBackend::Sqlite.build(&change),
            SubQueryStatement::WithStatement(change) => DbBackend::Sqlite.build(&change),
        };
        self.changes.drain(..).map(built).collect()
    }

    /// For PostgreSQL: the changes, if any, for a statement that locks `head`. From then on it counts as held.
    pub fn take(&mut self) -> Option<WithClause> {
        self.holds_head = true;
        let mut with = (!self.is_empty()).then(WithClause::new)?;
        for (place, (_, change)) in self.changes.drain(..).enumerate() {
            with.cte(named(format!("change{place}"), change));
        }
        Some(with)
    }
}

pub fn named(name: String, statement: impl Into<SubQueryStatement>) -> CommonTableExpression {
    let mut part = CommonTableExpression::new();
    part.table_name(name).query(statement);
    part
}
