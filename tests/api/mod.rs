//! The protocols, limits and guards that every field shares.

mod bad_input;
mod documents;
mod guards;
mod http;
mod persisted_queries;
mod privacy;
mod statements;
mod websocket;
