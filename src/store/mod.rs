//! All SQL. It decides nothing, and is the only place that knows which database it talks to.
//!
//! Reads are methods of [`Db`], which is a pool or a transaction. Writes are methods of [`Tx`].

mod arrays;
mod cells;
mod change_log;
mod conversation;
mod custody;
mod database;
mod inbox;
mod jobs;
mod message;
mod notify;
mod people;
mod record;
mod safety;
mod select;
mod settings;
mod sql_types;
mod together;
mod values;
mod working_set;

pub use change_log::{Audiences, Commit, LoggedCommits};
pub use conversation::access::LastMessages;
pub use custody::copying::{DatabaseCopy, Vintage};
pub use custody::exporting::Pairs;
pub use custody::scratch::{Entries, Extent, Known, PlanRow, Scratch};
pub use database::connect::{Location, Purpose, SQLITE_FILE, Store};
pub use database::db::Db;
pub use database::dialect::prepare_sqlite;
pub use database::ration::rationing_reads;
pub use database::snapshot::Snapshot;
pub use database::turns::Turns;
pub use database::tx::Tx;

pub use inbox::runs::QueueScope;
pub use jobs::Lease;
pub use message::objects::{Objects, Part};
pub use message::pages::PackedPage;
pub use message::stickers::Stickers;
pub use notify::outbox::Backlog;
pub use people::users::Badges;
pub use working_set::Named;
