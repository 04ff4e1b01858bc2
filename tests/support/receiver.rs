//! An HTTP endpoint on loopback that records what the server sends to it.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use aws_lc_rs::hmac;
use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, Response, Version};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::stream;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;

use super::eventually;

#[derive(Clone, Debug)]
pub struct Received {
    pub method: Method,
    pub version: Version,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    pub at: Instant,
}

impl Received {
    /// Empty if it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// As Standard Webhooks specifies.
    pub fn is_signed_with(&self, secret: &str) -> bool {
        let key = hmac::Key::new(hmac::HMAC_SHA256, &STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap());
        let signed =
            [self.header("webhook-id").as_bytes(), self.header("webhook-timestamp").as_bytes(), &self.body].join(&b'.');
        self.header("webhook-signature") == format!("v1,{}", STANDARD.encode(hmac::sign(&key, &signed)))
    }
}

pub struct Answer(Option<Response<Body>>);

impl Answer {
    fn new(status: u16, body: Body) -> Self {
        Self(Some(Response::builder().status(status).body(body).unwrap()))
    }

    pub fn status(status: u16) -> Self {
        Self::new(status, Body::empty())
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, body.to_string().into()).with_header("content-type", "application/json")
    }

    pub fn hang() -> Self {
        Self(None)
    }

    /// A success whose body comes once the test has added a permit to `gate`.
    pub fn held(gate: Arc<Semaphore>, body: Value) -> Self {
        let released = async move {
            gate.acquire().await.unwrap().forget();
            std::io::Result::Ok(body.to_string())
        };
        Self::new(200, Body::from_stream(stream::once(released))).with_header("content-type", "application/json")
    }

    /// A success whose body never ends.
    pub fn endless() -> Self {
        Self::new(200, Body::from_stream(stream::repeat_with(|| std::io::Result::Ok("and on ".repeat(100)))))
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.0.as_mut().unwrap().headers_mut().insert(name, value.parse().unwrap());
        self
    }
}

pub struct Receiver {
    pub origin: String,
    requests: Arc<Mutex<Vec<Received>>>,
    _task: AbortOnDropHandle<std::io::Result<()>>,
}

impl Receiver {
    /// The settings that make it a server's S3 store.
    pub fn as_bucket(&self) -> [(&str, &str); 4] {
        [
            ("DENGON_STORAGE_URL", "s3://bucket"),
            ("AWS_ENDPOINT_URL", &self.origin),
            ("AWS_ACCESS_KEY_ID", "id"),
            ("AWS_SECRET_ACCESS_KEY", "secret"),
        ]
    }

    /// `answer` is given each request with its number, counted from 1.
    pub async fn start(answer: impl Fn(usize, &Received) -> Answer + Send + Sync + 'static) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (origin, requests) =
            (format!("http://{}", listener.local_addr().unwrap()), Arc::<Mutex<Vec<Received>>>::default());
        let (log, answer) = (requests.clone(), Arc::new(answer));
        let handle = move |Parts { method, version, uri, headers, .. }: Parts, body: Bytes| {
            let received =
                Received { method, version, path: uri.path().into(), headers, body: body.into(), at: Instant::now() };
            let mut log = log.lock().unwrap();
            let Answer(response) = answer(log.len() + 1, &received);
            log.push(received);
            async {
                let Some(response) = response else { return std::future::pending().await };
                response
            }
        };
        let task = tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handle)).into_future());
        Self { origin, requests, _task: AbortOnDropHandle::new(task) }
    }

    pub fn requests(&self) -> Vec<Received> {
        self.requests.lock().unwrap().clone()
    }

    /// Returns once there have been at least `count`.
    pub async fn wait_for(&self, count: usize) -> Vec<Received> {
        eventually(&format!("request {count}"), async || Some(self.requests()).filter(|all| all.len() >= count)).await
    }
}
