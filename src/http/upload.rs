//! `POST /attachments`.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, BodyDataStream};
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::IntoResponse;
use headers::{ContentLength, HeaderMapExt};
use multer::{Constraints, Field, Multipart, SizeLimit};
use percent_encoding::percent_decode_str;
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::App;
use crate::domain::error::{Error, Result};
use crate::domain::message::attachment::{self, File};

/// For the boundaries and the part's headers.
const FRAMING_BYTES: u64 = 64 * 1024;
/// An upload may pause for this long, and must otherwise keep up the rate below on average.
const STALL: Duration = Duration::from_secs(30);
const MIN_BYTES_PER_SECOND: f64 = 1024.0;

pub async fn handle(State(app): State<Arc<App>>, request: Parts, body: Body) -> Result<impl IntoResponse> {
    let mut body = body.into_data_stream();
    let outcome = receive(&app, &request, &mut body).await;
    super::body::drain(body);
    let File { key, name, content_type, size, pixels, .. } = outcome?;
    let (width, height) = pixels.unzip();
    let upload =
        json!({"id": key, "name": name, "contentType": content_type, "size": size, "width": width, "height": height});
    Ok((StatusCode::CREATED, Json(upload)))
}

fn malformed() -> Error {
    Error::bad_input("Send `multipart/form-data` with one part, named `file`.")
}

async fn receive(app: &App, request: &Parts, body: &mut BodyDataStream) -> Result<File> {
    let ((caller, _held), rules) = (app.transferring(request).await?, &app.service.rules.files);
    let declared = request.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let boundary = declared.and_then(|declared| multer::parse_boundary(declared).ok()).ok_or_else(malformed)?;
    let length = request.headers.typed_get().map_or(0, |ContentLength(length)| length);
    rules.require_size(length.saturating_sub(FRAMING_BYTES).max(1))?;
    let mut spool = app.service.begin_upload(&caller).await?;

    let limit = Constraints::new().size_limit(SizeLimit::new().whole_stream(rules.max_bytes + FRAMING_BYTES));
    let mut form = Multipart::with_constraints(body, boundary, limit);
    let refusal = |error| match error {
        multer::Error::StreamSizeExceeded { .. } => rules.require_size(u64::MAX).err().unwrap_or_else(malformed),
        _ => malformed(),
    };
    let (too_slow, mut deadline) =
        (|_| Error::bad_input("The upload took too long to arrive."), Instant::now() + STALL);
    let field = timeout_at(deadline, form.next_field()).await.map_err(too_slow)?.map_err(refusal)?;
    let mut field = field.filter(|field| field.name() == Some("file")).ok_or_else(malformed)?;
    let name = attachment::file_name(&given_name(&field))?;
    while let Some(chunk) = timeout_at(deadline, field.chunk()).await.map_err(too_slow)?.map_err(refusal)? {
        spool.write(&chunk).await?;
        deadline =
            (deadline + Duration::from_secs_f64(chunk.len() as f64 / MIN_BYTES_PER_SECOND)).min(Instant::now() + STALL);
    }
    drop(field);
    if timeout_at(deadline, form.next_field()).await.map_err(too_slow)?.map_err(refusal)?.is_some() {
        return Err(malformed());
    }
    app.service.finish_upload(&caller, name, spool).await
}

/// Browsers write a quotation mark as `%22`. .NET puts the true name in `filename*`.
fn given_name(field: &Field) -> String {
    let header = field.headers().get(CONTENT_DISPOSITION).and_then(|value| value.to_str().ok()).unwrap_or_default();
    match header.split(';').find_map(|parameter| parameter.trim().strip_prefix("filename*=")?.splitn(3, '\'').nth(2)) {
        Some(encoded) => percent_decode_str(encoded).decode_utf8_lossy().into_owned(),
        None => field.file_name().unwrap_or_default().replace("%22", "\""),
    }
}
