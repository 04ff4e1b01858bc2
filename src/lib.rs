//! dengon is a server, not a library: its interface is GraphQL and the command line, and nothing here is promised.

mod cli;
mod clock;
mod commands;
mod config;
mod delivery;
mod demo;
mod domain;
#[cfg(test)]
mod fuzz;
mod graphql;
mod http;
mod live;
mod logging;
mod media;
mod metrics;
mod progress;
mod secrets;
mod server;
mod service;
mod stdout;
mod store;

#[doc(hidden)]
pub use cli::main;
