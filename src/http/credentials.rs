//! Who is calling, and for how long that holds.

use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::http::header::COOKIE;
use axum::http::request::Parts;
use cookie::Cookie;

use super::tokens::Token;
use super::{App, claims};
use crate::clock::now;
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Error, Result};
use crate::domain::people::identity::Caller;
use crate::graphql::SignIn;
use crate::service::{Held, Party, Resource, Share};

pub const SESSION_COOKIE: &str = "dengon_session";

/// What a request says of its caller. Nothing is ever read from its URL.
pub enum Presented {
    /// The value of an `Authorization` header, or of its WebSocket counterpart.
    Authorization(String),
    Cookie(String),
    Nothing,
}

#[derive(Clone)]
pub enum Credential {
    Backend,
    User(Arc<Token>),
}

/// Digests are compared in place of keys, so that the time a comparison takes says nothing of the key.
pub fn key_digest(key: &str) -> Digest {
    Digester::new("backend key").with("key", key).finish()
}

pub(super) fn bearer(authorization: &str) -> Option<&str> {
    let (scheme, token) = authorization.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim_start())
}

/// The token that is to be signed in, or `None` for the backend.
pub(super) fn unexpired(credential: &Result<Credential>) -> Result<Option<&Arc<SignIn>>> {
    match credential.as_ref().map_err(Error::clone)? {
        Credential::Backend => Ok(None),
        Credential::User(token) if token.expires_at <= now() => Err(claims::expired()),
        Credential::User(token) => Ok(Some(&token.sign_in)),
    }
}

impl App {
    pub(super) fn presented(&self, request: &Parts) -> Presented {
        let header = request.headers.get(AUTHORIZATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
        // Another scheme, such as a proxy's Basic, is not meant for dengon.
        match header.filter(|header| bearer(header).is_some()) {
            Some(header) => Presented::Authorization(header.into_owned()),
            None => match session_cookie(&request.headers) {
                Some(token) if self.origins.cookie_counts(request) => Presented::Cookie(token),
                _ => Presented::Nothing,
            },
        }
    }

    pub(super) async fn verify(&self, presented: &Presented) -> Result<Credential> {
        let missing = || Error::unauthenticated("Send a user's token or the backend key as `Authorization: Bearer …`.");
        let token = match presented {
            Presented::Authorization(header) => match bearer(header).ok_or_else(missing)? {
                key if self.backend_keys.contains(&key_digest(key)) => return Ok(Credential::Backend),
                token => token,
            },
            Presented::Cookie(token) => token,
            Presented::Nothing => return Err(missing()),
        };
        self.tokens.verify(token).await.map(Credential::User)
    }

    /// Asked for every operation, from the current rows.
    pub(super) async fn admit(&self, credential: &Result<Credential>) -> Result<Caller> {
        self.executor.sign_in(unexpired(credential)?).await
    }

    /// It does not ask whether the user is active, so it needs no database.
    pub(super) fn share_of(&self, credential: &Result<Credential>) -> Arc<Share> {
        self.service.share_of(&match credential {
            Ok(Credential::Backend) => Party::Caller(Caller::Backend),
            Ok(Credential::User(token)) => Party::Caller(Caller::User(token.sign_in.profile.id.clone())),
            Err(error) if *error == claims::expired() => Party::Expired,
            Err(_) => Party::Strangers,
        })
    }

    /// The caller of an upload or a download, once their share has room for it.
    pub(super) async fn transferring(&self, request: &Parts) -> Result<(Caller, Held)> {
        let credential = Ok(self.verify(&self.presented(request)).await?);
        let held = self.share_of(&credential).take(Resource::Transfers, 1).await;
        Ok((self.admit(&credential).await?, held))
    }

    pub(super) async fn caller(&self, request: &Parts) -> Result<Caller> {
        self.admit(&self.verify(&self.presented(request)).await).await
    }

    /// Resolves when a stream's token expires or is revoked, or its user is deactivated. Call it before [`Self::admit`], so
    /// that such a change is seen by one or the other.
    pub(super) fn revoked(&self, credential: &Result<Credential>) -> impl Future<Output = ()> + Send + use<> {
        let watch = match credential {
            Ok(Credential::User(token)) => Some((self.service.watch_session(&token.sign_in.profile.id), token.clone())),
            _ => None,
        };
        async move {
            let Some((mut session, token)) = watch else { return std::future::pending().await };
            while token.expires_at > now() {
                // In steps, since a timer does not follow the wall clock across a suspend or a correction.
                let step = token.expires_at.since(now()).min(Duration::from_secs(60));
                if tokio::time::timeout(step, session.shut_out(token.sign_in.profile.issued_at)).await.is_ok() {
                    break;
                }
            }
        }
    }
}

fn session_cookie(headers: &HeaderMap) -> Option<String> {
    // The host's own cookies come along, in whatever encoding it likes.
    let lines = headers.get_all(COOKIE).into_iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    lines
        .flat_map(Cookie::split_parse)
        .flatten()
        .find(|cookie| cookie.name() == SESSION_COOKIE)
        .map(|cookie| cookie.value().into())
}
