//! Subscriptions.

mod access;
mod convergence;
mod events;
