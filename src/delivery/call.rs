//! One outgoing request, within limits that no endpoint can stretch.

use std::error::Error as _;
use std::sync::OnceLock;
use std::time::{Duration, UNIX_EPOCH};

use reqwest::header::RETRY_AFTER;
use reqwest::{Client, ClientBuilder, RequestBuilder, StatusCode};
use serde_json::Value;

use crate::clock::now;
use crate::domain::time::Timestamp;

const TIMEOUT: Duration = Duration::from_secs(10);
const BODY_TIMEOUT: Duration = Duration::from_secs(1);
const BODY_BYTES: usize = 16 * 1024;

#[derive(Debug)]
pub enum Failure {
    /// With the reason, and the least time to wait.
    Retry(String, Option<Duration>),
    /// Trying again cannot help, but the device may be fine. With the reason.
    Refused(String),
    DeadDevice,
}

impl Failure {
    pub fn retry(reason: impl ToString) -> Self {
        Self::Retry(reason.to_string(), None)
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Retry(reason, _) | Self::Refused(reason) => reason,
            Self::DeadDevice => "the device is gone",
        }
    }
}

/// The store has logged the detail.
impl From<crate::domain::error::Error> for Failure {
    fn from(error: crate::domain::error::Error) -> Self {
        Self::retry(error.message)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        // The URL may hold a secret, and the innermost cause says the most.
        let error = error.without_url();
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
        Self::retry(cause.map_or_else(|| error.to_string(), ToString::to_string))
    }
}

/// Made at its first use, since loading the system's certificates would slow every start.
pub struct LazyClient {
    client: OnceLock<Client>,
    adjust: fn(ClientBuilder) -> ClientBuilder,
}

impl LazyClient {
    pub const fn new(adjust: fn(ClientBuilder) -> ClientBuilder) -> Self {
        Self { client: OnceLock::new(), adjust }
    }

    pub fn post(&self, url: &str) -> Result<RequestBuilder, Failure> {
        if let Some(client) = self.client.get() {
            return Ok(client.post(url));
        }
        let builder = Client::builder().timeout(TIMEOUT).redirect(reqwest::redirect::Policy::none());
        let client = (self.adjust)(builder.user_agent(concat!("dengon/", env!("CARGO_PKG_VERSION")))).build()?;
        Ok(self.client.get_or_init(|| client).post(url))
    }
}

pub struct Answer {
    pub status: StatusCode,
    /// Null unless it is short JSON.
    pub json: Value,
    pub retry_after: Option<Duration>,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Result<Self, Failure> {
        let (mut response, mut body) = (request.send().await?, Vec::new());
        let retry_after = response.headers().get(RETRY_AFTER).and_then(delay);
        let read = async {
            while body.len() < BODY_BYTES
                && let Ok(Some(chunk)) = response.chunk().await
            {
                body.extend(chunk);
            }
        };
        tokio::time::timeout(BODY_TIMEOUT, read).await.ok();
        Ok(Self { status: response.status(), json: serde_json::from_slice(&body).unwrap_or_default(), retry_after })
    }

    /// Anything but a success is tried again. `detail` is the provider's own name for the error.
    pub fn outcome(&self, detail: &str) -> Result<(), Failure> {
        if self.status.is_success() {
            return Ok(());
        }
        Err(Failure::Retry(self.reason(detail), self.retry_after))
    }

    pub fn retry_in(&self, wait: Duration, detail: &str) -> Result<(), Failure> {
        Err(Failure::Retry(self.reason(detail), Some(wait)))
    }

    pub fn refused(&self, detail: &str) -> Result<(), Failure> {
        Err(Failure::Refused(self.reason(detail)))
    }

    fn reason(&self, detail: &str) -> String {
        format!("HTTP {} {detail}", self.status).trim_end().into()
    }
}

/// `Retry-After` holds a number of seconds or a date.
fn delay(value: &reqwest::header::HeaderValue) -> Option<Duration> {
    if let Ok(seconds) = value.to_str().ok()?.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date: headers::Date = headers::Header::decode(&mut [value].into_iter()).ok()?;
    Some(Timestamp::default().plus(std::time::SystemTime::from(date).duration_since(UNIX_EPOCH).ok()?).since(now()))
}
