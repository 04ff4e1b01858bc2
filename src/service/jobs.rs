//! Work that goes on in the background. Every node runs it, in small steps that any node can take up again.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tracing::Instrument;

use super::Service;
use crate::domain::error::Result;

/// Lets a write start a chore at once, rather than at its next look.
#[derive(Default)]
pub struct Wakers {
    pub sweep: Notify,
    pub broadcast: Notify,
    pub erasure: Notify,
    pub outbox: Arc<Notify>,
}

/// One step. It returns whether there is more to do.
type Step = for<'a> fn(&'a Service) -> BoxFuture<'a, Result<bool>>;

type Bell = fn(&Wakers) -> &Notify;

pub fn start(service: &Arc<Service>, tasks: &mut JoinSet<()>) {
    let mut every = |seconds, waker: Option<Bell>, step: Step| {
        tasks.spawn(in_background(repeat(service.clone(), Duration::from_secs_f64(seconds), waker, step)));
    };
    every(2.0, Some(|bells| &bells.broadcast), |service| service.continue_broadcast().boxed());
    every(2.0, Some(|bells| &bells.erasure), |service| service.continue_erasure().boxed());
    every(60.0, Some(|bells| &bells.sweep), |service| service.sweep().boxed());
    // No bell, so that many messages share each step.
    every(0.5, None, |service| service.index().boxed());
}

/// A failure has been logged where it happened, and the step is tried again shortly.
async fn repeat(service: Arc<Service>, rest: Duration, waker: Option<Bell>, step: Step) {
    let silent = Notify::new();
    let waker = waker.map_or(&silent, |waker| waker(&service.writer.bells));
    loop {
        match std::panic::AssertUnwindSafe(step(&service)).catch_unwind().await {
            Ok(Ok(true)) => {}
            Ok(Ok(false)) => drop(tokio::time::timeout(rest, waker.notified()).await),
            _ => tokio::time::sleep(rest.min(Duration::from_secs(5))).await,
        }
    }
}

/// Tells its statements in the log from those of requests.
pub fn in_background(work: impl Future<Output = ()>) -> impl Future<Output = ()> {
    work.instrument(tracing::debug_span!(target: "dengon::sql", "background"))
}
