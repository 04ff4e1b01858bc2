//! What checking a token takes, whoever signed it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use jsonwebtoken::{Algorithm, Validation};
use parking_lot::Mutex;
use serde_json::{Map, Value};

use crate::domain::error::Error;

const LOG_GAP: Duration = Duration::from_secs(60);

pub(super) type Claims = Map<String, Value>;

/// Anyone can present a bad token, so each reason is logged once in a while, and nothing of the token is.
pub(super) fn log_refusal(reason: &'static str) {
    static LOGGED: Mutex<BTreeMap<&str, Instant>> = Mutex::new(BTreeMap::new());
    let mut logged = LOGGED.lock();
    if logged.get(reason).is_none_or(|at| at.elapsed() >= LOG_GAP) {
        logged.insert(reason, Instant::now());
        tracing::warn!("a token was refused: {reason}");
    }
}

/// The reason is for the operator alone.
pub(super) fn invalid(reason: &'static str) -> Error {
    log_refusal(reason);
    Error::unauthenticated("The token is not valid. Check its signature and its claims.")
}

pub(super) fn expired() -> Error {
    Error::unauthenticated("The token has expired. Get a new one.")
}

/// Checks the signature alone. Times are judged by the server's one clock, for every sort of token alike.
pub(super) fn signature_only(algorithm: Algorithm) -> Validation {
    let mut validation = Validation::new(algorithm);
    validation.required_spec_claims.clear();
    (validation.validate_exp, validation.validate_aud) = (false, false);
    validation
}
