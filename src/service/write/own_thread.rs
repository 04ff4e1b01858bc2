//! A thread for the batches alone.
//!
//! Every send waits for the batch before it. Among the requests' tasks, each step of that batch would queue behind the
//! answers to the last one.

use std::future::pending;

use tokio::runtime::{Builder, Handle};

use crate::domain::error::{Error, Result};

/// For every thread of the server. Resolving the deepest query that is allowed takes more than the default in a debug build.
pub const STACK_BYTES: usize = 8 << 20;

/// It lasts as long as the process, since a connection that was opened on it cannot be closed without it.
pub fn start() -> Result<Handle> {
    let started = Builder::new_current_thread().enable_all().build().and_then(|runtime| {
        let (handle, thread) = (runtime.handle().clone(), std::thread::Builder::new().stack_size(STACK_BYTES));
        thread.name("writer".into()).spawn(move || runtime.block_on(pending::<()>())).map(|_| handle)
    });
    started.map_err(|error| {
        tracing::error!(%error, "the writer's thread could not be started");
        Error::internal()
    })
}
