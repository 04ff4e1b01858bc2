//! Asking the host about a message, before it is stored.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use aws_lc_rs::hmac;
use reqwest::StatusCode;
use serde_json::{Value, json};
use url::Url;

use super::call::{Failure, LazyClient};
use super::webhooks::{decode_secret, signed};
use crate::clock::now;
use crate::domain::error::Error;
use crate::domain::safety::screening::Verdict;
use crate::metrics::METRICS;

/// The longest body takes 120,000 with every character escaped.
const ANSWER_BYTES: usize = 1 << 20;

/// Less than common servers keep an idle connection. A call on one that is just being closed would be a failure, since
/// there is no second attempt.
const REUSED_WITHIN: Duration = Duration::from_secs(1);

static CLIENT: LazyClient = LazyClient::new(|client| client.pool_idle_timeout(REUSED_WITHIN));

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum OnFailure {
    Allow,
    Refuse,
}

pub struct SendCheck {
    url: Url,
    secret: hmac::Key,
    timeout: Duration,
    on_failure: OnFailure,
    /// So that an outage is logged once, and not for each message.
    is_failing: AtomicBool,
}

impl SendCheck {
    /// `None` if the secret is not one.
    pub fn new(url: Url, secret: &str, timeout: Duration, on_failure: OnFailure) -> Option<Self> {
        Some(Self { url, secret: decode_secret(secret)?, timeout, on_failure, is_failing: false.into() })
    }

    pub async fn ask(&self, data: Value) -> Verdict {
        let outcome = self.attempt(data).await;
        let was_failing = self.is_failing.swap(outcome.is_err(), Ordering::Relaxed);
        outcome.unwrap_or_else(|failure| {
            METRICS.send_check_failures.inc();
            if !was_failing {
                tracing::warn!(reason = failure.reason(), "the send check is failing");
            }
            match self.on_failure {
                OnFailure::Allow => Verdict::Allowed,
                OnFailure::Refuse => Verdict::Refused(Error::unavailable()),
            }
        })
    }

    async fn attempt(&self, data: Value) -> Result<Verdict, Failure> {
        let id = format!("msg_{}", uuid::Uuid::new_v4().simple());
        let body = json!({"type": "message.checking", "timestamp": now().to_string(), "data": data});
        let request = signed(CLIENT.post(self.url.as_str())?, &self.secret, &id, &body);
        let mut response = request.timeout(self.timeout).send().await?;
        if response.status() != StatusCode::OK {
            return Err(Failure::Refused(format!("HTTP {}", response.status())));
        }
        let mut answer = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            answer.extend(chunk);
            if answer.len() > ANSWER_BYTES {
                return Err(Failure::Refused("its answer is too long".into()));
            }
        }
        Verdict::of_answer(&answer)
            .ok_or_else(|| Failure::Refused("its answer is neither an allowance nor a refusal with a notice".into()))
    }
}
