//! An attachment's `url` and `thumbnailUrl`.

use std::ops::{Bound, Range};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::header::{
    ACCEPT_RANGES, CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_RANGE, CONTENT_TYPE, ETAG,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use headers::{ETag, HeaderMapExt, IfNoneMatch, IfRange};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::App;
use crate::domain::error::{Error, Result};
use crate::domain::message::attachment;
use crate::service::Part;

type Id = Result<Path<String>, PathRejection>;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub async fn file(State(app): State<Arc<App>>, id: Id, request: Parts) -> Result<Response> {
    serve(&app, id, &request, Part::File).await
}

pub async fn thumbnail(State(app): State<Arc<App>>, id: Id, request: Parts) -> Result<Response> {
    serve(&app, id, &request, Part::Thumbnail).await
}

async fn serve(app: &App, id: Id, request: &Parts, part: Part) -> Result<Response> {
    // Before anything else, so that not even a conditional request learns something without access.
    let id = id.map(|Path(id)| id).unwrap_or_default();
    let (caller, held) = app.transferring(request).await?;
    let file = app.service.attachment(&caller, &id).await?;
    let (content_type, size) = match (part, &file.thumbnail) {
        (Part::File, _) => (&file.content_type, file.size),
        (Part::Thumbnail, Some(thumbnail)) => (&thumbnail.content_type, thumbnail.size),
        (Part::Thumbnail, None) => return Err(Error::not_found("file")),
    };
    // The bytes behind one URL never change.
    let tag = format!("\"{id}-{size}\"");
    let etag: ETag = tag.parse().map_err(|_| Error::internal())?;
    let always = [
        (ETAG, tag.as_str()),
        (CACHE_CONTROL, "private, no-cache"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (ACCEPT_RANGES, "bytes"),
    ];
    if request.headers.typed_get::<IfNoneMatch>().is_some_and(|held| !held.precondition_passes(&etag)) {
        return Ok((StatusCode::NOT_MODIFIED, always).into_response());
    }
    let (status, range) = match wanted_range(&request.headers, &etag, size) {
        None => (StatusCode::OK, 0..size),
        Some(range) if range.start < size => (StatusCode::PARTIAL_CONTENT, range),
        Some(_) => {
            let (whole, error) =
                ([(CONTENT_RANGE, format!("bytes */{size}"))], Error::invalid("Range", "start within the file"));
            return Ok((StatusCode::RANGE_NOT_SATISFIABLE, always, whole, error).into_response());
        }
    };
    let partial = (status == StatusCode::PARTIAL_CONTENT)
        .then(|| [(CONTENT_RANGE, format!("bytes {}-{}/{size}", range.start, range.end - 1))]);
    let described = [
        (CONTENT_TYPE, content_type.clone()),
        (CONTENT_LENGTH, (range.end - range.start).to_string()),
        (CONTENT_DISPOSITION, disposition(&file.name, content_type)),
    ];
    let body = match request.method {
        Method::HEAD => Body::empty(),
        _ => Body::from_stream(app.service.read_file(&file, part, range).await?.inspect(move |_| {
            let _until_its_end = &held;
        })),
    };
    Ok((status, always, described, partial, body).into_response())
}

/// `None` for the whole file, which is also a lawful answer to several ranges and to a senseless one.
fn wanted_range(headers: &HeaderMap, etag: &ETag, size: u64) -> Option<Range<u64>> {
    if headers.typed_get::<IfRange>().is_some_and(|held| held.is_modified(Some(etag), None)) {
        return None;
    }
    let header = headers.typed_get::<headers::Range>()?;
    match header.satisfiable_ranges(size).take(2).collect::<Vec<_>>()[..] {
        [(Bound::Included(first), Bound::Included(last))] if first <= last => {
            Some(first..last.saturating_add(1).min(size))
        }
        [(Bound::Included(first), Bound::Unbounded)] => Some(first..size),
        _ => None,
    }
}

fn disposition(name: &str, content_type: &str) -> String {
    let how = if attachment::is_inline(content_type) { "inline" } else { "attachment" };
    let plain: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() || " .-()".contains(c) { c } else { '_' }).collect();
    format!("{how}; filename=\"{plain}\"; filename*=UTF-8''{}", utf8_percent_encode(name, ESCAPED))
}
