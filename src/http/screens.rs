//! The web app and the widget. A release build holds their files; a debug build reads them from the source tree.

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, REFERRER_POLICY,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use headers::{HeaderMapExt, IfNoneMatch};

use super::App;
use crate::domain::error::{Error, Result};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src blob: http: https:; media-src blob:; manifest-src 'self'; base-uri 'none'; form-action 'none'";

#[derive(rust_embed::Embed)]
#[folder = "web"]
struct Files;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(async |request| serve("app/index.html", &request)))
        // A worker looks after the folder that it is served from.
        .route("/service-worker.js", get(async |request| serve("service-worker.js", &request)))
        .route("/web/{*path}", get(asset))
}

async fn asset(path: Result<Path<String>, PathRejection>, request: HeaderMap) -> Result<Response> {
    serve(&path.map(|Path(path)| path).ok().filter(|path| !path.ends_with(".html")).unwrap_or_default(), &request)
}

fn serve(path: &str, request: &HeaderMap) -> Result<Response> {
    let content_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("webmanifest") => "application/manifest+json",
        Some("svg") => "image/svg+xml",
        _ => return Err(Error::not_found("file")),
    };
    let file = Files::get(path).ok_or_else(|| Error::not_found("file"))?;
    let tag = format!("\"{}\"", hex::encode(&file.metadata.sha256_hash()[..12]));
    let headers = [
        (CONTENT_TYPE, content_type),
        (ETAG, &tag),
        (CACHE_CONTROL, "no-cache"),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "no-referrer"),
        // A module on another origin's page needs this. The files are the same for everyone.
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    let held = request
        .typed_get::<IfNoneMatch>()
        .zip(tag.parse().ok())
        .is_some_and(|(held, tag)| !held.precondition_passes(&tag));
    Ok(if held { (StatusCode::NOT_MODIFIED, headers).into_response() } else { (headers, file.data).into_response() })
}
