//! Importing: what is wrong with a line, and what a sound one becomes.

pub mod batch;
pub mod checking;
pub mod conversations;
pub mod directory;
pub mod earlier;
pub mod history;
pub mod messages;
pub mod outline;
pub mod positions;
pub mod voices;
mod workflow;
