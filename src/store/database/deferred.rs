//! A write's changes on PostgreSQL, held back so that they cross the network as one statement.
//!
//! That statement's main part locks `head`, and PostgreSQL runs the parts of a `WITH` that nothing reads after it. So
//! writes change rows one at a time, and cannot deadlock over them, whatever order they take them in.
//!
//! The statement's snapshot is from before its wait for `head`. So an update or a deletion misses the rows that another
//! write adds meanwhile, unless a lock keeps that write out.

use sea_orm::sea_query::{CommonTableExpression, SubQueryStatement, WithClause};

/// How a change stands to those of its table that were made before it in the same write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// The earlier ones are sent first, since the parts of one statement cannot see each other's work.
    MayOverlap,
    Apart,
}

#[derive(Default)]
pub struct Deferred {
    /// Each with its table.
    changes: Vec<(&'static str, SubQueryStatement)>,
    pub holds_head: bool,
}

impl Deferred {
    pub fn add(&mut self, table: &'static str, change: SubQueryStatement) {
        self.changes.push((table, change));
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn changes(&self, table: &str) -> bool {
        self.changes.iter().any(|(changed, _)| *changed == table)
    }

    /// The changes, if any, for a statement that locks `head`. From then on it counts as held.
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
