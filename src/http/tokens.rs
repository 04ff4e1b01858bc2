//! Users' JWTs.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header};
use quick_cache::sync::Cache;
use serde_json::Value;

use super::claims::{Claims, expired, invalid, log_refusal, signature_only};
use super::jwks::Provider;
use crate::clock::now;
use crate::domain::error::{Error, Result};
use crate::domain::ids::UserId;
use crate::domain::people::contact::{ContactClaims, Locale, MailAddress};
use crate::domain::people::user::Profile;
use crate::domain::time::Timestamp;
use crate::graphql::SignIn;

/// How far ahead the issuer's clock may be.
const SKEW: Duration = Duration::from_secs(60);

const CACHED_TOKENS: usize = 4_096;
const CACHED_TOKEN_BYTES: usize = 2_048;

#[derive(Debug)]
pub struct Token {
    pub sign_in: Arc<SignIn>,
    pub expires_at: Timestamp,
}

pub struct Tokens {
    signing: EncodingKey,
    /// The main secret, then the secondary one if there is one.
    checking: Vec<DecodingKey>,
    user_claim: String,
    provider: Option<Arc<Provider>>,
    /// Each with the provider's edition at the time. The server's own secrets never change while it runs, and expiry is
    /// judged at each use.
    verified: Cache<String, (Arc<Token>, Option<u64>)>,
}

impl Tokens {
    pub fn new(
        secret: &str,
        secondary: Option<&str>,
        user_claim: String,
        provider: Option<Arc<Provider>>,
    ) -> anyhow::Result<Self> {
        let accepted = [secret].into_iter().chain(secondary).map(|secret| DecodingKey::from_secret(secret.as_bytes()));
        Ok(Self {
            signing: EncodingKey::from_secret(secret.as_bytes())?,
            checking: accepted.collect::<Result<_, _>>()?,
            user_claim,
            provider,
            verified: Cache::new(CACHED_TOKENS),
        })
    }

    pub fn sign(&self, user: &UserId, name: Option<&str>, lasts: Range<Timestamp>) -> Result<String> {
        let mut claims = Claims::new();
        claims.extend(["sub", &self.user_claim].map(|claim| (claim.to_owned(), user.to_string().into())));
        claims.extend([("iat".into(), lasts.start.seconds().into()), ("exp".into(), lasts.end.seconds().into())]);
        claims.extend(name.map(|name| ("name".into(), name.into())));
        jsonwebtoken::encode(&Header::default(), &claims, &self.signing).map_err(|error| {
            tracing::error!(%error, "a token could not be signed");
            Error::internal()
        })
    }

    pub(super) async fn verify(&self, token: &str) -> Result<Arc<Token>> {
        let edition = self.provider.as_deref().map(Provider::edition);
        if let Some((known, _)) = self.verified.get(token).filter(|(_, then)| *then == edition) {
            return Ok(known);
        }
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| invalid("it is neither a JWT of a known sort nor DENGON_BACKEND_KEY"))?;
        let claims = match (header.alg, &self.provider) {
            (Algorithm::HS256, _) => {
                let verified = self
                    .checking
                    .iter()
                    .find_map(|key| jsonwebtoken::decode(token, key, &signature_only(header.alg)).ok());
                verified.ok_or_else(|| invalid("its signature does not match DENGON_JWT_SECRET"))?.claims
            }
            (_, Some(provider)) => Box::pin(provider.verify(token, &header)).await?,
            (_, None) => return Err(invalid("it is not HS256, and DENGON_JWKS_URL is not set")),
        };
        let read = Arc::new(self.read(&claims, now())?);
        if token.len() <= CACHED_TOKEN_BYTES {
            self.verified.insert(token.into(), (read.clone(), edition));
        }
        Ok(read)
    }

    fn read(&self, claims: &Claims, now: Timestamp) -> Result<Token> {
        let time = |name: &str| {
            let claim = claims.get(name).filter(|claim| !claim.is_null());
            let seconds = claim.map(|claim| claim.as_f64().ok_or_else(|| invalid("one of its times is not a number")));
            seconds.transpose().map(|seconds| seconds.map(Timestamp::from_seconds))
        };
        let (expires_at, issued_at) = (time("exp")?.ok_or_else(|| invalid("it has no `exp`"))?, time("iat")?);
        if expires_at <= now {
            log_refusal("it has expired");
            return Err(expired());
        }
        if issued_at.max(time("nbf")?).is_some_and(|start| start > now.plus(SKEW)) {
            log_refusal("it is not valid yet, so a clock may be wrong");
            return Err(Error::unauthenticated("The token is not valid yet. Check its issuer's clock."));
        }
        let id = match claims.get(&self.user_claim) {
            Some(Value::String(id)) => UserId::parse("sub", id).ok(),
            Some(Value::Number(id)) if !id.is_f64() => UserId::parse("sub", &id.to_string()).ok(),
            _ => None,
        };
        let id = id.ok_or_else(|| invalid("the claim that DENGON_JWT_USER_CLAIM names holds no usable id"))?;
        let text = |name: &str| claims.get(name).and_then(Value::as_str);
        let contact = ContactClaims {
            email: text("email").and_then(|email| MailAddress::parse("email", email).ok()),
            // Cognito and Apple write it as a string.
            email_is_unverified: claims
                .get("email_verified")
                .is_some_and(|verified| *verified == false || *verified == "false"),
            locale: text("locale").and_then(|locale| Locale::parse("locale", locale).ok()),
        };
        let profile = Profile::new(id, text("name"), text("picture"), contact, issued_at.unwrap_or_default());
        Ok(Token { sign_in: SignIn::new(profile), expires_at })
    }
}
