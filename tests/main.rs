//! Black-box tests: each one starts the real binary on a database of its own and talks to it over the wire.
//!
//! They use SQLite unless `DENGON_TEST_POSTGRES` holds a URL through which databases can be created.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::disallowed_methods)]

mod api;
mod architecture;
mod conversation;
mod custody;
mod inbox;
mod live;
mod message;
mod notify;
mod operations;
mod people;
mod safety;
mod support;
