//! Connections, transactions, and the differences between the two databases.

mod checkpoints;
pub mod connect;
pub mod db;
pub mod deferred;
pub mod dialect;
pub mod failure;
pub mod kept;
pub mod migrate;
pub mod packing;
pub mod pool;
pub mod postgres_url;
pub mod ration;
pub mod signals;
pub mod snapshot;
pub mod statement;
pub mod turns;
pub mod tx;
