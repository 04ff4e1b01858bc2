//! All SQL. It decides nothing, and is the only place that knows which database it talks to.
//!
//! Reads are methods of [`Db`], which is a pool or a transaction. Writes are methods of [`Tx`].

mod change_log;
mod conversation;
mod custody;
mod database;
mod inbox;
mod message;
mod notify;
mod people;
mod record;
mod select;
mod settings;
mod tables;

pub use change_log::{Commit, LoggedCommits};
pub use database::connect::{Location, Purpose, SQLITE_FILE, Store};
pub use database::db::{Db, Tx};
pub use database::dialect::prepare_sqlite;
pub use database::snapshot::Snapshot;
pub use inbox::inboxes::StatusCounts;
pub use inbox::queue::QueueScope;
pub use message::objects::{Objects, Part};
pub use notify::outbox::Backlog;
pub use people::users::Badges;
