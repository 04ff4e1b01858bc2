//! The commands that move data in and out. They reach into DMs, so they take the server's own settings and are no part of the API.

pub mod backup;
pub mod copy;
pub mod export;
mod folder;
pub mod import;

use crate::domain::error::{Code, Error};

/// A command's failure is told to its operator, who can read the log.
impl From<Error> for anyhow::Error {
    fn from(error: Error) -> Self {
        match error.code {
            Code::Unavailable | Code::Internal => {
                Self::msg("the database or the file store has failed, as the log above says")
            }
            _ => Self::msg(error.message),
        }
    }
}
