//! Refusals, as clients see them.

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

use strum::IntoStaticStr;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    Unauthenticated,
    NotFound,
    Forbidden,
    BadUserInput,
    Conflict,
    RateLimited,
    Unavailable,
    Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Reason {
    BlockedByViewer,
    RecipientUnavailable,
    IdentityNotAllowed,
    StatusNotAllowed,
    IntakeExternal,
    IntakeClosed,
    StaffOnly,
    BackendOnly,
    UserOnly,
    Frozen,
    Suspended,
    ContentRefused,
    ReportsClosed,
    EmptyMessage,
    IdentityRequired,
    TooLong,
    TooMany,
    InvalidEmoji,
    EmptyFile,
    FileTooLarge,
    FileTypeNotAllowed,
    ClientIdReused,
    NewMessages,
    KeyTaken,
}

/// Everything in it is safe to show to the caller. No other error converts into it with its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    pub reason: Option<Reason>,
    pub message: Cow<'static, str>,
    pub field: Option<&'static str>,
    /// Of the item of a list that was refused.
    pub id: Option<Box<str>>,
    pub limit: Option<usize>,
    pub retry_after: Option<Duration>,
}

pub trait About {
    /// Names the item of a list that a refusal concerns.
    fn about(self, id: impl Display) -> Self;
}

impl<T> About for Result<T> {
    fn about(self, id: impl Display) -> Self {
        self.map_err(|error| Error { id: Some(id.to_string().into()), ..error })
    }
}

impl Error {
    pub fn new(code: Code, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, reason: None, message: message.into(), field: None, id: None, limit: None, retry_after: None }
    }

    pub fn because(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }

    pub fn on(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }

    pub fn unauthenticated(message: &'static str) -> Self {
        Self::new(Code::Unauthenticated, message)
    }

    /// One wording for what is missing and what is hidden, so that the two look the same.
    pub fn not_found(what: &str) -> Self {
        Self::new(Code::NotFound, format!("No such {what} is open to you. Check its id."))
    }

    pub fn forbidden(reason: Reason, message: &'static str) -> Self {
        Self::new(Code::Forbidden, message).because(reason)
    }

    /// Its message is the host's own notice.
    pub fn content_refused(field: &'static str, notice: &str) -> Self {
        Self::new(Code::Forbidden, notice.to_owned()).because(Reason::ContentRefused).on(field)
    }

    pub fn bad_input(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Code::BadUserInput, message)
    }

    pub fn invalid(field: &'static str, must: impl Display) -> Self {
        Self::bad_input(format!("`{field}` must {must}.")).on(field)
    }

    pub fn too_long(field: &'static str, limit: usize, unit: &str) -> Self {
        Self::invalid(field, format_args!("be at most {limit} {unit} long")).over_limit(Reason::TooLong, limit)
    }

    pub fn too_many(field: &'static str, limit: usize) -> Self {
        Self::invalid(field, format_args!("come to at most {limit}")).over_limit(Reason::TooMany, limit)
    }

    pub fn over_limit(self, reason: Reason, limit: usize) -> Self {
        Self { limit: Some(limit), ..self.because(reason) }
    }

    pub fn client_id_reused(field: &'static str) -> Self {
        let message = format!("This `{field}` was used for something else. Repeat that request, or choose a new id.");
        Self::new(Code::Conflict, message).because(Reason::ClientIdReused).on(field)
    }

    pub fn rate_limited(wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..Self::new(Code::RateLimited, "Too many writes. Wait, then retry.") }
    }

    pub fn unavailable() -> Self {
        Self::new(Code::Unavailable, "The server cannot do this just now. Retry the same request.")
    }

    /// Whoever returns this logs the detail.
    pub fn internal() -> Self {
        Self::new(Code::Internal, "The server failed. Retry the same request; if it fails again, tell the operator.")
    }
}
