//! Firebase Cloud Messaging, by its HTTP v1 API and a service account.

use std::time::Duration;

use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::StatusCode;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;
use url::Url;

use super::call::{Answer, Failure, LazyClient};
use crate::clock::now;
use crate::domain::notify::device::Device;
use crate::domain::notify::push::Push;
use crate::domain::time::Timestamp;

const MAX_BYTES: usize = 4_096;
const SCOPE: &str = "https://www.googleapis.com/auth/firebase.messaging";
const ASSERTION_SECONDS: i64 = 3_600;
/// So that an access token does not run out on its way.
const MARGIN_SECONDS: u64 = 60;
/// Both are what Google asks of senders.
const WAIT_AFTER_OUTAGE: Duration = Duration::from_secs(10);
const WAIT_AFTER_QUOTA: Duration = Duration::from_secs(60);

static CLIENT: LazyClient = LazyClient::new(|client| client);

#[derive(Deserialize)]
struct ServiceAccount {
    project_id: String,
    client_email: String,
    private_key: String,
    private_key_id: Option<String>,
    token_uri: String,
}

pub struct Fcm {
    account: ServiceAccount,
    key: EncodingKey,
    url: String,
    /// With the time until which it is used.
    access_token: Mutex<(String, Timestamp)>,
}

impl Fcm {
    pub fn new(service_account: &[u8], base: &Url) -> anyhow::Result<Self> {
        // The parser's own error could quote the key.
        let account: ServiceAccount = serde_json::from_slice(service_account)
            .map_err(|_| anyhow::anyhow!("it is not a service account's JSON file"))?;
        Url::parse(&account.token_uri)?;
        let url = format!("{}/v1/projects/{}/messages:send", base.as_str().trim_end_matches('/'), account.project_id);
        let fcm = Self {
            key: EncodingKey::from_rsa_pem(account.private_key.as_bytes())?,
            account,
            url,
            access_token: Mutex::default(),
        };
        fcm.assertion()?;
        Ok(fcm)
    }

    fn assertion(&self) -> jsonwebtoken::errors::Result<String> {
        let (account, issued) = (&self.account, now().seconds());
        let claims = json!({"iss": account.client_email, "scope": SCOPE, "aud": account.token_uri, "iat": issued, "exp": issued + ASSERTION_SECONDS});
        let mut header = Header::new(Algorithm::RS256);
        header.kid = account.private_key_id.clone();
        jsonwebtoken::encode(&header, &claims, &self.key)
    }

    /// Whoever comes while one is being fetched waits for it.
    async fn access_token(&self) -> Result<String, Failure> {
        let mut held = self.access_token.lock().await;
        if held.1 <= now() {
            let assertion = self.assertion().map_err(Failure::retry)?;
            let form = [("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"), ("assertion", &assertion)];
            let answer = Answer::to(CLIENT.post(&self.account.token_uri)?.form(&form)).await?;
            answer.outcome("from the token endpoint")?;
            let token = answer.json["access_token"].as_str().ok_or_else(|| Failure::retry("no access token came"))?;
            let seconds = answer.json["expires_in"].as_u64().unwrap_or(0).saturating_sub(MARGIN_SECONDS);
            *held = (token.into(), now().plus(Duration::from_secs(seconds)));
        }
        Ok(held.0.clone())
    }

    pub(super) async fn send(&self, device: &Device, push: Push) -> Result<(), Failure> {
        let token = self.access_token().await?;
        let body = push.fitted(MAX_BYTES, |push| message(device, push).to_string());
        let request = CLIENT.post(&self.url)?.bearer_auth(&token).header(CONTENT_TYPE, "application/json");
        let answer = Answer::to(request.body(body)).await?;
        let error = &answer.json["error"];
        let details = || error["details"].as_array().into_iter().flatten();
        let code =
            details().find_map(|detail| detail["errorCode"].as_str()).or(error["status"].as_str()).unwrap_or_default();
        // INVALID_ARGUMENT is also the answer to a bad payload, which is no reason to lose the device.
        let about_token = error["message"].as_str().is_some_and(|message| message.contains("registration token"))
            || details()
                .filter_map(|detail| detail["fieldViolations"].as_array())
                .flatten()
                .any(|wrong| matches!(wrong["field"].as_str(), Some("message.token" | "message.fid")));
        if matches!(code, "UNREGISTERED" | "SENDER_ID_MISMATCH") || (code == "INVALID_ARGUMENT" && about_token) {
            return Err(Failure::DeadDevice);
        }
        match answer.status {
            // The other 401 is about the APNs key that Firebase holds.
            StatusCode::UNAUTHORIZED if code != "THIRD_PARTY_AUTH_ERROR" => {
                if let mut held = self.access_token.lock().await
                    && held.0 == token
                {
                    held.1 = Timestamp::default();
                }
                answer.outcome(code)
            }
            StatusCode::TOO_MANY_REQUESTS => answer.retry_in(answer.retry_after.unwrap_or(WAIT_AFTER_QUOTA), code),
            status if status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT => {
                answer.retry_in(answer.retry_after.unwrap_or_default().max(WAIT_AFTER_OUTAGE), code)
            }
            status if status.is_client_error() => answer.refused(code),
            _ => answer.outcome(code),
        }
    }
}

/// A Firebase installation id is 22 characters of base64url, of which the first four bits are fixed. A registration
/// token is far longer.
fn address_field(token: &str) -> &'static str {
    let base64url = token.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    if token.len() == 22 && token.starts_with(['c', 'd', 'e', 'f']) && base64url { "fid" } else { "token" }
}

/// FCM takes only strings as data.
fn message(device: &Device, push: &Push) -> Value {
    let text = |(name, value): (&String, &Value)| {
        (name.clone(), value.as_str().map_or_else(|| value.to_string(), Into::into).into())
    };
    let data: Map<_, _> =
        json!(push).as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()).map(text).collect();
    json!({"message": {
        address_field(&device.token): device.token,
        "notification": {"title": push.title, "body": push.body},
        "data": data,
        "android": {"priority": "HIGH"},
        "apns": {"payload": {"aps": {"badge": push.badge, "sound": "default", "thread-id": push.conversation_id}}},
    }})
}
