//! Subscriptions.

mod access;
mod convergence;
mod events;
mod falling_behind;
mod large_audiences;
