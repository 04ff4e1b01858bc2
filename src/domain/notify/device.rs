//! The devices that get pushes.

use aws_lc_rs::agreement::{ECDH_P256, ParsedPublicKey, UnparsedPublicKey};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use strum::{EnumString, IntoStaticStr, VariantNames};
use url::Url;

use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Error, Result};
use crate::domain::ids::UserId;
use crate::domain::time::Timestamp;
use crate::domain::{limits, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, VariantNames, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum PushProvider {
    WebPush,
    Fcm,
    Apns,
}

#[derive(Clone, Debug)]
pub struct Device {
    pub key: Digest,
    pub user_id: UserId,
    pub provider: PushProvider,
    pub token: String,
    pub p256dh: Option<String>,
    pub auth: Option<String>,
    pub sandbox: bool,
    pub registered_at: Timestamp,
}

/// A browser's subscription.
pub struct Subscription {
    pub endpoint: Url,
    pub public_key: Vec<u8>,
    pub auth_secret: Vec<u8>,
}

pub fn key_of(token: &str) -> Result<Digest> {
    text::within("token", token, limits::URL).map(|()| Digester::new("device").with("token", token).finish())
}

/// Many guides have apps encode these with `btoa`, so the other alphabet and padding are read too.
fn decode(text: &Option<String>, length: usize) -> Option<Vec<u8>> {
    let text = text.as_ref()?.trim_end_matches('=').replace('+', "-").replace('/', "_");
    URL_SAFE_NO_PAD.decode(text).ok().filter(|bytes| bytes.len() == length)
}

impl Device {
    pub fn check(&self) -> Result<()> {
        text::optional("p256dh", self.p256dh.as_ref(), text::label)?;
        text::optional("auth", self.auth.as_ref(), text::label)?;
        let (fits, form): (fn(u8) -> bool, _) = match self.provider {
            PushProvider::WebPush => return self.subscription().map(drop),
            PushProvider::Fcm => (|byte| byte.is_ascii_graphic(), "be an FCM registration token"),
            PushProvider::Apns => (|byte| byte.is_ascii_hexdigit(), "be an APNs device token, in hex"),
        };
        if !self.token.is_empty() && self.token.bytes().all(fits) { Ok(()) } else { Err(Error::invalid("token", form)) }
    }

    pub fn subscription(&self) -> Result<Subscription> {
        let on_curve = |key: &Vec<u8>| ParsedPublicKey::try_from(UnparsedPublicKey::new(&ECDH_P256, key)).is_ok();
        let wrong = |field| Error::invalid(field, "be as `PushSubscription.toJSON()` gives it");
        Ok(Subscription {
            endpoint: text::url("token", &self.token, &["https", "http"])?,
            public_key: decode(&self.p256dh, 65).filter(on_curve).ok_or_else(|| wrong("p256dh"))?,
            auth_secret: decode(&self.auth, 16).ok_or_else(|| wrong("auth"))?,
        })
    }
}
