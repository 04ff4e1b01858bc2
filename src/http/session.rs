//! The session cookie, for what cannot set a header: `<img>`, `<video>` and `EventSource`.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::SET_COOKIE;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use cookie::{Cookie, SameSite};

use super::App;
use super::credentials::{Credential, SESSION_COOKIE};
use crate::clock::now;
use crate::domain::error::Result;

fn set(app: &App, value: String, seconds: i64) -> impl IntoResponse + use<> {
    let cookie = Cookie::build((SESSION_COOKIE, value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(app.origins.is_https())
        .max_age(cookie::time::Duration::seconds(seconds));
    (StatusCode::NO_CONTENT, [(SET_COOKIE, cookie.to_string())])
}

pub async fn open(State(app): State<Arc<App>>, request: Parts) -> Result<impl IntoResponse> {
    let credential = app.verify(&app.presented(&request)).await;
    let caller = app.admit(&credential).await?;
    let user = caller.require_user()?;
    // As old as the token, so that a revocation that crosses this request covers the cookie too.
    let (issued_at, expires_at) = match credential? {
        Credential::User(token) => (token.sign_in.profile.issued_at, token.expires_at),
        Credential::Backend => (now(), now()),
    };
    // A token of our own, since an identity provider's can be too large for a cookie.
    Ok(set(&app, app.tokens.sign(user, None, issued_at..expires_at)?, expires_at.seconds() - now().seconds()))
}

pub async fn close(State(app): State<Arc<App>>) -> impl IntoResponse {
    set(&app, String::new(), 0)
}
