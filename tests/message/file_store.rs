//! A file store that is slow, lacks something, or will not delete.

use std::time::Duration;

use axum::body::Body;
use futures_util::StreamExt;
use tokio::time::sleep;

use crate::support::*;

/// The keys end as those from a file do.
async fn server_on(store: &str) -> Server {
    Server::start_with(&[
        ("DENGON_STORAGE_URL", "s3://bucket"),
        ("AWS_ENDPOINT_URL", store),
        ("AWS_ACCESS_KEY_ID", "id\n"),
        ("AWS_SECRET_ACCESS_KEY", "secret\n"),
    ])
    .await
}

#[tokio::test]
async fn an_upload_that_is_slow_but_moving_is_waited_for() {
    const SIZE: usize = 1 << 20;
    let take_slowly = async |body: Body| {
        let mut chunks = body.into_data_stream();
        while let Some(chunk) = chunks.next().await {
            sleep(Duration::from_secs(13).mul_f64(chunk.unwrap().len() as f64 / SIZE as f64)).await;
        }
        [("etag", "1")]
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = server_on(&format!("http://{}", listener.local_addr().unwrap())).await;
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(take_slowly)).into_future());
    server.backend.upload("long.txt", &vec![b'a'; SIZE]).await;
}

#[tokio::test]
async fn a_silent_store_is_given_up() {
    let store = Receiver::start(|_, _| Answer::hang()).await;
    let server = server_on(&store.origin).await;
    assert_eq!(server.backend.post_form(form("a.txt", b"Words")).await, "UNAVAILABLE");
}

#[tokio::test]
async fn files_go_one_by_one_and_those_that_cannot_hold_up_no_other() {
    let stuck = std::sync::Mutex::new(Vec::new());
    let store = Receiver::start(move |_, request| match request.method {
        Method::PUT => {
            stuck.lock().unwrap().extend((request.body == b"Stuck").then(|| request.path.clone()));
            Answer::status(200).with_header("etag", "1")
        }
        Method::DELETE => Answer::status(if stuck.lock().unwrap().contains(&request.path) { 403 } else { 204 }),
        _ => Answer::status(501),
    })
    .await;
    let mut server = server_on(&store.origin).await;
    // More than one step of the sweep takes.
    let stuck = futures_util::future::join_all((0..105).map(|_| server.backend.upload("a.txt", b"Stuck"))).await;
    let free = server.backend.upload("a.txt", b"Free").await;
    server.advance_clock(86_460).await;
    eventually("the free file to go", async || (!server.sandbox.dump().await.contains(&free)).then_some(())).await;
    assert!(store.requests().iter().any(|request| request.method == Method::DELETE && request.path.ends_with(&free)));
    let kept = server.sandbox.dump().await;
    assert!(stuck.iter().all(|key| kept.contains(key)), "they must be tried again");
}

#[cfg(unix)]
#[tokio::test]
async fn no_file_goes_while_a_backup_cannot_be_ruled_out() {
    let mut server = Server::launch(Sandbox::on_sqlite().await, "serve").await;
    server.backend.upload("a.txt", b"Words").await;
    let lock = server.sandbox.data_dir().join("dengon.db.backup-lock");
    // A loop, since no permission keeps root out.
    std::os::unix::fs::symlink(&lock, &lock).unwrap();
    server.advance_clock(86_460).await;
    eventually("the sweep to hold back", async || {
        assert_eq!(server.sandbox.stored_files().await, 1);
        server.process.stderr().contains("the backup's lock").then_some(())
    })
    .await;
    std::fs::remove_file(lock).unwrap();
    eventually("the sweep", async || (server.sandbox.stored_files().await == 0).then_some(())).await;
}
