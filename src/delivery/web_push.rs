//! Web Push: RFC 8030 for the request, 8291 for the encryption and 8292 (VAPID) for the server's signature.

use std::net::SocketAddr;
use std::time::Duration;

use aws_lc_rs::error::Unspecified;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use aws_lc_rs::{aead, agreement, hmac, rand};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use quick_cache::sync::Cache;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE};
use serde_json::json;
use url::Url;

use super::call::{Answer, Failure, LazyClient};
use crate::clock::now;
use crate::domain::error::{Error, Result};
use crate::domain::notify::address::{self, PushAddresses};
use crate::domain::notify::device::{Device, Subscription};
use crate::domain::notify::push::Push;
use crate::domain::time::Timestamp;
use crate::store::Store;

/// The standard allows 4,096, but some services count the body after base64.
const MAX_BYTES: usize = 2_800;
const RECORD_BYTES: u32 = 4_096;
/// Less the header, the delimiter and the authentication tag.
const MAX_PLAIN_BYTES: usize = MAX_BYTES - 86 - 1 - 16;
const KEPT_SECONDS: u32 = 24 * 3600;
const TOKEN_LASTS: Duration = Duration::from_secs(12 * 3600);
/// Apple asks for no new one within an hour.
const TOKEN_USED_FOR: Duration = Duration::from_secs(6 * 3600);
const CACHED_TOKENS: usize = 256;
const LOOK_UP_WITHIN: Duration = Duration::from_secs(5);

/// The addresses that are checked are the ones connected to. A proxy would resolve the name itself.
static GUARDED: LazyClient = LazyClient::new(|client| client.no_proxy().dns_resolver(PublicOnly));
static UNGUARDED: LazyClient = LazyClient::new(|client| client);

struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let addresses =
                public_addresses(name.as_str()).await.ok_or("the host has no addresses, or private ones")?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

async fn public_addresses(name: &str) -> Option<Vec<SocketAddr>> {
    let found: Vec<_> =
        tokio::time::timeout(LOOK_UP_WITHIN, tokio::net::lookup_host((name, 0))).await.ok()?.ok()?.collect();
    (!found.is_empty() && found.iter().all(|found| address::is_public(found.ip()))).then_some(found)
}

pub struct WebPush {
    pub public_key: String,
    key: EncodingKey,
    /// Whom a push service may contact.
    contact: String,
    addresses: PushAddresses,
    /// By push service, each with the time until which it is used.
    tokens: Cache<String, (String, Timestamp)>,
}

fn key_failure(error: impl std::fmt::Display) -> Error {
    tracing::error!(%error, "the Web Push key cannot be used");
    Error::internal()
}

impl WebPush {
    pub async fn new(store: &Store, public_url: &str, addresses: PushAddresses) -> Result<Self> {
        let fresh = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING)
            .and_then(|pair| pair.to_pkcs8v1())
            .map_err(key_failure)?;
        let kept = URL_SAFE_NO_PAD
            .decode(store.setting_or_insert("web_push_key", URL_SAFE_NO_PAD.encode(fresh)).await?)
            .map_err(key_failure)?;
        let pair = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &kept).map_err(key_failure)?;
        // Apple's service refuses a token that names nobody.
        let contact = if public_url.starts_with("https://") { public_url } else { "mailto:dengon@example.com" }.into();
        let key = EncodingKey::from_ec_der(&kept);
        Ok(Self {
            public_key: URL_SAFE_NO_PAD.encode(pair.public_key()),
            key,
            contact,
            addresses,
            tokens: Cache::new(CACHED_TOKENS),
        })
    }

    async fn token_for(&self, endpoint: &Url) -> jsonwebtoken::errors::Result<String> {
        let audience = endpoint.origin().ascii_serialization();
        self.tokens.remove_if(&audience, |(_, until)| *until <= now());
        let sign = async {
            let claims = json!({"aud": audience, "exp": now().plus(TOKEN_LASTS).seconds(), "sub": self.contact});
            let token = jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, &self.key);
            token.map(|token| (token, now().plus(TOKEN_USED_FOR)))
        };
        Ok(self.tokens.get_or_insert_async(&audience, sign).await?.0)
    }

    pub async fn admit(&self, endpoint: &Url) -> Result<()> {
        if self.addresses == PushAddresses::PublicOnly
            && let Some(name) = address::require_public(endpoint)?
        {
            public_addresses(name).await.ok_or_else(address::not_public)?;
        }
        Ok(())
    }

    pub async fn send(&self, device: &Device, push: Push) -> Result<(), Failure> {
        let subscription = device.subscription()?;
        let client = if self.addresses == PushAddresses::Any {
            &UNGUARDED
        } else {
            address::require_public(&subscription.endpoint).map(|_| &GUARDED)?
        };
        let token = self.token_for(&subscription.endpoint).await.map_err(Failure::retry)?;
        let plain = push.fitted(MAX_PLAIN_BYTES, |push| json!(push).to_string());
        let request = client
            .post(subscription.endpoint.as_str())?
            .header(AUTHORIZATION, format!("vapid t={token}, k={}", self.public_key))
            .header(CONTENT_ENCODING, "aes128gcm")
            .header(CONTENT_TYPE, "application/octet-stream")
            .header("ttl", KEPT_SECONDS)
            .header("urgency", "high");
        let answer =
            Answer::to(request.body(encrypt(&subscription, plain.as_bytes()).map_err(Failure::retry)?)).await?;
        match answer.status.as_u16() {
            404 | 410 => Err(Failure::DeadDevice),
            // Malformed, signed with another key than the subscription's, or too large.
            400 | 401 | 403 | 413 => answer.refused(""),
            _ => answer.outcome(""),
        }
    }
}

/// The first block of HKDF-SHA-256, which is all that is ever needed here.
fn derive(salt: &[u8], secret: &[u8], info: &[&[u8]]) -> hmac::Tag {
    let mac = |key: &[u8], data: &[u8]| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), data);
    mac(mac(salt, secret).as_ref(), &[&info.concat()[..], &[1]].concat())
}

/// One record, under a key pair that is made for it alone.
fn encrypt(to: &Subscription, plain: &[u8]) -> Result<Vec<u8>, Unspecified> {
    let (own, mut salt) = (agreement::PrivateKey::generate(&agreement::ECDH_P256)?, [0; 16]);
    rand::fill(&mut salt)?;
    let (own_public, theirs) =
        (own.compute_public_key()?, agreement::UnparsedPublicKey::new(&agreement::ECDH_P256, &to.public_key));
    let info: [&[u8]; 3] = [b"WebPush: info\0", &to.public_key, own_public.as_ref()];
    let secret = agreement::agree(&own, theirs, Unspecified, |shared| Ok(derive(&to.auth_secret, shared, &info)))?;
    let key = derive(&salt, secret.as_ref(), &[b"Content-Encoding: aes128gcm\0"]);
    let nonce = derive(&salt, secret.as_ref(), &[b"Content-Encoding: nonce\0"]);
    let key = aead::LessSafeKey::new(aead::UnboundKey::new(&aead::AES_128_GCM, &key.as_ref()[..16])?);
    // The 2 marks the last record.
    let mut record = [plain, &[2]].concat();
    key.seal_in_place_append_tag(
        aead::Nonce::try_assume_unique_for_key(&nonce.as_ref()[..12])?,
        aead::Aad::empty(),
        &mut record,
    )?;
    Ok([&salt[..], &RECORD_BYTES.to_be_bytes(), &[own_public.as_ref().len() as u8], own_public.as_ref(), &record]
        .concat())
}
