//! An identity provider's signing keys.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, DecodingKey, Header};
use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::Url;

use super::claims::{Claims, invalid, signature_only};
use crate::domain::error::{Error, Result};

const REFRESH: Duration = Duration::from_secs(180);
/// Anyone can present an unknown `kid`, so that must not be a way to flood the provider.
const MIN_GAP: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(4);
/// Some hosts refuse a request without one.
const USER_AGENT: &str = concat!("dengon/", env!("CARGO_PKG_VERSION"));

pub struct Provider {
    url: Url,
    issuer: String,
    audiences: Vec<String>,
    client: reqwest::Client,
    /// Kept through the provider's outages.
    keys: RwLock<Vec<(Option<String>, DecodingKey)>>,
    /// How many times they have been fetched.
    edition: AtomicU64,
    last_fetch: Arc<Mutex<Option<Instant>>>,
}

#[derive(Deserialize)]
struct KeySet {
    /// Read one by one, so that a key of an unknown sort does not spoil the others.
    keys: Vec<Value>,
}

impl Provider {
    pub fn new(url: Url, issuer: String, audiences: Vec<String>) -> anyhow::Result<Arc<Self>> {
        let client = reqwest::Client::builder().timeout(TIMEOUT).user_agent(USER_AGENT).build()?;
        let (keys, edition, last_fetch) = Default::default();
        Ok(Arc::new(Self { url, issuer, audiences, client, keys, edition, last_fetch }))
    }

    /// A token that was verified under an earlier edition of the keys has to be verified again: its key may be gone.
    pub(super) fn edition(&self) -> u64 {
        self.edition.load(Ordering::SeqCst)
    }

    pub async fn keep_fresh(self: Arc<Self>) {
        loop {
            self.refetch().await;
            tokio::time::sleep(REFRESH).await;
        }
    }

    /// Whoever comes during a fetch waits for it. It runs to its end even if the request that began it goes away.
    async fn refetch(self: &Arc<Self>) {
        let (provider, mut last_fetch) = (self.clone(), self.last_fetch.clone().lock_owned().await);
        if last_fetch.is_some_and(|at| at.elapsed() < MIN_GAP) {
            return;
        }
        *last_fetch = Some(Instant::now());
        let fetch = tokio::spawn(async move {
            let _turn = last_fetch;
            match provider.fetch().await {
                Ok(keys) if keys.is_empty() => tracing::warn!("the identity provider published no usable key"),
                Ok(keys) => {
                    let mut current = provider.keys.write();
                    *current = keys;
                    provider.edition.fetch_add(1, Ordering::SeqCst);
                }
                Err(error) => {
                    let error = format!("{:#}", anyhow::Error::from(error.without_url()));
                    tracing::warn!(%error, "the identity provider's keys could not be fetched")
                }
            }
        });
        fetch.await.ok();
    }

    async fn fetch(&self) -> reqwest::Result<Vec<(Option<String>, DecodingKey)>> {
        let set: KeySet = self.client.get(self.url.clone()).send().await?.error_for_status()?.json().await?;
        let usable = |key| {
            let key =
                Jwk::deserialize(key).ok().filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption))?;
            Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?))
        };
        Ok(set.keys.into_iter().filter_map(usable).collect())
    }

    pub(super) async fn verify(self: &Arc<Self>, token: &str, header: &Header) -> Result<Claims> {
        use Algorithm::{ES256, ES384, EdDSA, PS256, PS384, PS512, RS256, RS384, RS512};
        if !matches!(header.alg, RS256 | RS384 | RS512 | PS256 | PS384 | PS512 | ES256 | ES384 | EdDSA) {
            return Err(invalid("its algorithm is not supported"));
        }
        let named = |(id, _): &&(Option<String>, DecodingKey)| header.kid.is_none() || *id == header.kid;
        let known = self.keys.read().iter().any(|key| named(&key));
        if !known {
            self.refetch().await;
        }
        let keys = self.keys.read();
        // The token may well be good, and an app that is told otherwise signs its user out.
        if keys.is_empty() {
            return Err(Error::unavailable());
        }
        let mut validation = signature_only(header.alg);
        validation.set_required_spec_claims(&["iss"]);
        validation.set_issuer(&[&self.issuer]);
        let mut reason = "its `kid` is not among the keys at DENGON_JWKS_URL";
        for (_, key) in keys.iter().filter(named) {
            match jsonwebtoken::decode(token, key, &validation).map_err(|error| error.into_kind()) {
                Ok(token) => return self.require_audience(token.claims),
                Err(ErrorKind::InvalidIssuer | ErrorKind::MissingRequiredClaim(_)) => {
                    return Err(invalid("its issuer (`iss`) is not DENGON_JWT_ISSUER"));
                }
                Err(_) => reason = "its signature does not match the identity provider's key",
            }
        }
        Err(invalid(reason))
    }

    /// Cognito's access tokens have `client_id` in place of `aud`, and Clerk's have `azp`.
    fn require_audience(&self, claims: Claims) -> Result<Claims> {
        let named: Vec<&Value> = match claims.get("aud") {
            None | Some(Value::Null) => ["client_id", "azp"].iter().filter_map(|claim| claims.get(*claim)).collect(),
            Some(Value::Array(several)) => several.iter().collect(),
            Some(one) => vec![one],
        };
        if named.into_iter().any(|named| self.audiences.iter().any(|ours| named == ours)) {
            return Ok(claims);
        }
        Err(invalid("its audience (`aud`, or without that `client_id` or `azp`) is not in DENGON_JWT_AUDIENCE"))
    }
}
