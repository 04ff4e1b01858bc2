//! Running the server: commands, settings, faults and upgrades.

mod backup;
mod commands;
mod durability;
mod fairness;
pub mod jobs;
mod monitoring;
mod outages;
mod overload;
mod postgres;
mod postgres_tls;
mod proxy;
mod settings;
mod upgrading;
