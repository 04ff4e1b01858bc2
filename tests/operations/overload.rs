//! Scarce memory and disk, and clients that hold on to what they do not use.

use futures_util::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::*;

#[cfg(target_os = "linux")]
fn memory(server: &Server, figure: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    status.split(figure).nth(1).unwrap().split_whitespace().next().unwrap().parse::<u64>().unwrap() << 10
}

#[cfg(target_os = "linux")]
fn cap(server: &Server, resource: rlimit::Resource, bytes: u64) {
    rlimit::prlimit(server.process.id() as i32, resource, Some((bytes, rlimit::INFINITY)), None).unwrap();
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn hostile_requests_are_refused_or_shed_under_a_cap_on_memory() {
    let server = Server::start_with(&[("TOKIO_WORKER_THREADS", "2")]).await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    alice.send(&id, &"😀".repeat(10_000)).await;
    // The allocator maps a gigabyte at the start. The cap stops it from mapping much more, and the peak is checked below.
    cap(&server, rlimit::Resource::DATA, memory(&server, "VmData:") + (256 << 20));

    let copies: String = (0..2_400).map(|n| format!("a{n}: body ")).collect();
    let amplified = format!("{{ messages(conversationId: {id:?}, last: 100) {{ nodes {{ {copies} }} }} }}");
    let nested = format!("{{ conversation(id: {}) {{ id }} }}", "[".repeat(100_000));
    for document in [&amplified, &nested] {
        assert_eq!(alice.execute(document, json!({})).await, "BAD_USER_INPUT/TOO_MANY");
        for transport in Transport::BOTH {
            assert_eq!(
                alice.subscribe(transport, document).await.finish().await.1,
                End::Refused("BAD_USER_INPUT/TOO_MANY".into())
            );
        }
    }
    // Each takes some 40 MB once it is parsed.
    let dense =
        format!(r#"{{"query": "{{ viewer {{ id }} }}", "variables": {{"unused": [{}0]}}}}"#, "0,".repeat(500_000));
    let post = |body: String| {
        Reply::to(alice.http(Method::POST, "/graphql").header("content-type", "application/json").body(body))
    };
    for reply in join_all((0..30).map(|_| post(dense.clone()))).await {
        assert!(reply == "OK" || reply == "UNAVAILABLE", "{reply:?}");
    }
    for reply in join_all((0..20).map(|_| post(" ".repeat(8 << 20)))).await {
        assert_eq!(reply, "BAD_USER_INPUT/TOO_LONG");
    }
    assert_eq!(alice.send(&id, "Still here").await["sequence"], 2);
    assert!(memory(&server, "VmHWM:") < 768 << 20);
}

/// A limit on the size of its files stands in for a full disk.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_refuses_writes_keeps_reads_and_needs_no_restart() {
    let mut server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    alice.send(&id, "Before").await;
    cap(&server, rlimit::Resource::FSIZE, 1);
    assert_eq!(alice.post_form(form("file.txt", b"Words")).await, "UNAVAILABLE");
    let (input, local) = (draft(&id, "During"), !server.sandbox.is_postgres());
    for _ in 0..3 {
        assert_eq!(alice.try_mutate("send", input.clone()).await, if local { "UNAVAILABLE" } else { "OK" });
    }
    let renamed = bob.with_token(&token(json!({"sub": "bob", "name": "Robert", "iat": now() + 5})));
    assert_eq!(renamed.history(&id, "body").await[0]["body"], "Before");
    cap(&server, rlimit::Resource::FSIZE, rlimit::INFINITY);
    alice.perform("send", input).await;
    alice.upload("file.txt", b"Words").await;
    server.restart().await;
    assert_eq!(pluck(&bob.history(&id, "body").await, "body"), json!(["Before", "During"]));
}

#[tokio::test]
async fn text_carries_on_while_the_file_store_is_away() {
    let away = Receiver::start(|_, _| Answer::status(503)).await;
    let server = Server::start_with(&away.as_bucket()).await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    assert_eq!(alice.post_form(form("file.txt", b"Words")).await, "UNAVAILABLE");
    assert_eq!(alice.send(&alice.open_direct(&bob).await, "Text").await["sequence"], 1);
    assert_eq!(alice.http(Method::GET, "/readyz").send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn clients_that_stall_or_trickle_are_let_go() {
    let server = Server::start().await;
    let post = "POST /graphql HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 9999\r\n\r\n";
    let clients = [("", ""), ("GET /healthz HTTP/1.1\r\nSlow: ", "a"), (post, " ")].map(async |(start, drip)| {
        let mut stream = TcpStream::connect(server.anonymous.origin().trim_start_matches("http://")).await.unwrap();
        stream.write_all(start.as_bytes()).await.unwrap();
        eventually("the connection to be closed", async || {
            stream.write_all(drip.as_bytes()).await.ok();
            tokio::time::timeout(std::time::Duration::from_secs(1), stream.read_to_end(&mut Vec::new()))
                .await
                .ok()
                .map(drop)
        })
        .await;
    });
    join_all(clients).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_start_on_a_full_disk_says_so_once() {
    let sandbox = Sandbox::on_sqlite().await;
    for _new_then_existing in 0..2 {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", r#"ulimit -f 8; exec "$0" "$@""#, env!("CARGO_BIN_EXE_dengon")]);
        let mut process = sandbox.spawn_through(shell, &["serve"]);
        assert_eq!(process.exit().await.code(), Some(1));
        let said = process.stderr();
        assert!(said.contains("the disk is full") && said.matches("File too large").count() == 1, "{said}");
        sandbox.run(&["migrate"]).await;
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_burst_of_connections_waits_to_be_accepted() {
    let server = Server::start().await;
    server.user("alice").await;
    let allowed: usize = std::fs::read_to_string("/proc/sys/net/core/somaxconn").unwrap().trim().parse().unwrap();
    let address = server.anonymous.origin().replace("http://", "");
    server.process.signal("STOP");
    let burst = join_all((0..allowed.min(300)).map(|_| TcpStream::connect(&address)));
    // One that found the queue full would wait for as long as the server stays stopped.
    let connected = tokio::time::timeout(std::time::Duration::from_secs(20), burst).await;
    server.process.signal("CONT");
    assert!(connected.unwrap().iter().all(Result::is_ok));
}
