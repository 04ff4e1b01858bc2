//! Takes connections, and lets go of clients that stall, vanish or trickle. `axum::serve` has no timeouts.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_io_timeout::TimeoutWriter;

use super::App;

/// For a request's headers to arrive whole, counted from the end of the response before it.
const HEADERS_WITHIN: Duration = Duration::from_secs(30);
/// For a client to take any more of a response.
const STALL: Duration = Duration::from_secs(30);
/// Also the most that a request's headers may take.
const BUFFER_BYTES: usize = 128 * 1024;
/// Connections that wait to be accepted. Past tokio's 128, a burst of them makes whoever comes next retry a second later.
const BACKLOG: i32 = 4_096;

/// Returns once the server has been told to stop and the connections have ended.
pub async fn serve(app: Arc<App>, mut listener: TcpListener) {
    socket2::SockRef::from(&listener).listen(BACKLOG).ok();
    let router = super::router(app.clone());
    // axum's `accept` waits out a lack of file descriptors.
    while let Some((stream, _)) = app.stopping.run_until_cancelled(Listener::accept(&mut listener)).await {
        app.connections.spawn(converse(app.clone(), router.clone(), stream));
    }
    drop(listener);
    app.connections.close();
    app.connections.wait().await;
}

async fn converse(app: Arc<App>, router: Router, stream: TcpStream) {
    stream.set_nodelay(true).ok();
    // An event stream's heartbeats would otherwise go unacknowledged for a quarter of an hour.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(2 * STALL)).ok();
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(STALL));
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADERS_WITHIN)
            .max_buf_size(BUFFER_BYTES)
            // Otherwise it would copy an answer, which would then no longer count against its caller.
            .writev(true)
            .serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(router))
            .with_upgrades()
    );
    if app.stopping.run_until_cancelled(&mut connection).await.is_none() {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}
