//! The memory of requests as they arrive and are parsed, and reading a GraphQL request's body within that.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use futures_util::StreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout, timeout_at};

use super::MAX_REQUEST_BYTES;
use crate::domain::error::{Error, Result};
use crate::service::{Held, Resource, Share};

const ARRIVES_WITHIN: Duration = Duration::from_secs(30);
/// Up to this, a request arrives without waiting, and is never held back by other callers.
pub const SMALL_BYTES: usize = 16 * 1024;
const LARGE_BYTES_IN_ALL: usize = 64 * 1024 * 1024;
/// JSON can take forty times its size once it is parsed.
const PARSED_BYTES_IN_ALL: usize = 4 * MAX_REQUEST_BYTES;
/// The shortest request counts as this much while it is parsed, since its fragments may be written out.
const LEAST_PARSED_BYTES: usize = 8 * 1024;
/// For the node's room. For their own share, a caller waits as long as it takes.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Budget {
    arriving: Arc<Semaphore>,
    parsed: Arc<Semaphore>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { arriving: Semaphore::new(LARGE_BYTES_IN_ALL).into(), parsed: Semaphore::new(PARSED_BYTES_IN_ALL).into() }
    }
}

/// Room for one request, in its caller's share and on the node.
pub struct Reserved {
    _share: Held,
    _node: Option<OwnedSemaphorePermit>,
}

pub type Refusal = (StatusCode, Error);

pub fn overloaded(error: Error) -> Refusal {
    (StatusCode::SERVICE_UNAVAILABLE, error)
}

async fn reserve(share: Held, node: &Arc<Semaphore>, bytes: usize) -> Result<Reserved> {
    if bytes <= SMALL_BYTES {
        return Ok(Reserved { _share: share, _node: None });
    }
    let permit = timeout(PATIENCE, node.clone().acquire_many_owned((bytes - SMALL_BYTES) as u32)).await;
    Ok(Reserved { _share: share, _node: Some(permit.ok().and_then(Result::ok).ok_or_else(Error::unavailable)?) })
}

impl Budget {
    /// For the whole of a large request at once, so that requests that have half of their room cannot block each other.
    /// It is held until there is room to parse it.
    pub async fn to_arrive(&self, share: &Arc<Share>, bytes: usize) -> Result<Reserved> {
        reserve(share.take(Resource::Arriving, bytes).await, &self.arriving, bytes).await
    }

    /// It is held until what is parsed has been given room to run.
    pub async fn to_parse(&self, share: &Arc<Share>, bytes: usize) -> Result<Reserved> {
        reserve(share.take(Resource::Parsing, bytes.max(LEAST_PARSED_BYTES)).await, &self.parsed, bytes).await
    }

    /// Returns the bytes with the room to parse them.
    pub async fn read(&self, body: Body, share: &Arc<Share>) -> Result<(Vec<u8>, Reserved), Refusal> {
        let declared = body.size_hint().exact().map(|length| length as usize);
        let (mut chunks, mut bytes, mut arriving) = (body.into_data_stream(), Vec::new(), None);
        let late = |_| (StatusCode::REQUEST_TIMEOUT, Error::bad_input("The request took too long to arrive."));
        let mut deadline = Instant::now() + ARRIVES_WITHIN;
        while let Some(chunk) = timeout_at(deadline, chunks.next()).await.map_err(late)? {
            let chunk = chunk.map_err(|_| (StatusCode::BAD_REQUEST, Error::bad_input("The request was cut short.")))?;
            let size = bytes.len() + chunk.len();
            if declared.unwrap_or(size) > MAX_REQUEST_BYTES {
                drain(chunks);
                return Err((StatusCode::PAYLOAD_TOO_LARGE, Error::too_long("request", MAX_REQUEST_BYTES, "bytes")));
            }
            if size > SMALL_BYTES && arriving.is_none() {
                let asked = Instant::now();
                match self.to_arrive(share, declared.unwrap_or(MAX_REQUEST_BYTES)).await {
                    Ok(room) => (arriving, deadline) = (Some(room), deadline + asked.elapsed()),
                    Err(error) => {
                        drain(chunks);
                        return Err(overloaded(error));
                    }
                }
            }
            bytes.extend_from_slice(&chunk);
        }
        self.to_parse(share, bytes.len()).await.map(|room| (bytes, room)).map_err(overloaded)
    }
}

/// Closing on a client that is still sending would reset the connection, and it would never see the refusal.
pub fn drain(mut rest: axum::body::BodyDataStream) {
    tokio::spawn(timeout(Duration::from_secs(10), async move { while let Some(Ok(_)) = rest.next().await {} }));
}
