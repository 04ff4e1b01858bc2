//! Behind nginx, with the configuration in `deploy`.

use std::net::Ipv4Addr;
use std::process::Command;
use std::sync::{Arc, Mutex};

use tempfile::TempDir;
use tokio::net::UdpSocket;

use crate::support::*;

fn free_address() -> String {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

fn port_of(server: &Server) -> String {
    server.anonymous.origin().rsplit(':').next().unwrap().into()
}

/// A name server that gives every name one IPv4 address.
async fn answer_names(socket: UdpSocket, address: Arc<Mutex<Ipv4Addr>>) {
    let mut packet = [0; 512];
    while let Ok((length, asker)) = socket.recv_from(&mut packet).await {
        let mut answer = packet[..length].to_vec();
        answer[2..4].copy_from_slice(&[0x81, 0x80]);
        // The question ends with its type, A, and its class.
        if answer.ends_with(&[0, 1, 0, 1]) {
            answer[7] = 1;
            answer.extend([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 1, 0, 4]);
            answer.extend(address.lock().unwrap().octets());
        }
        socket.send_to(&answer, asker).await.ok();
    }
}

struct Nginx {
    /// What both nodes' names resolve to.
    nodes_at: Arc<Mutex<Ipv4Addr>>,
    _process: Process,
    _folder: TempDir,
}

impl Nginx {
    async fn start(address: &str, [first, second]: [&Server; 2]) -> Self {
        let (names, nodes_at) =
            (UdpSocket::bind("127.0.0.1:0").await.unwrap(), Arc::new(Mutex::new(Ipv4Addr::LOCALHOST)));
        let site = include_str!("../../deploy/nginx.conf")
            .replace("resolver 127.0.0.11", &format!("resolver {}", names.local_addr().unwrap()))
            .replace("dengon-1:4000", &format!("dengon-1:{}", port_of(first)))
            .replace("dengon-2:4000", &format!("dengon-2:{}", port_of(second)))
            .replace("listen 80;", &format!("listen {address};"));
        tokio::spawn(answer_names(names, nodes_at.clone()));
        let folder = tempfile::tempdir().unwrap();
        let spools = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        // The user counts only when run as root, and a build's default one may not exist.
        let process = "daemon off; master_process off; user root; pid pid;";
        let whole = format!("{process} events {{}} http {{ access_log off; {spools} {site} }}");
        std::fs::write(folder.path().join("nginx.conf"), whole).unwrap();
        let mut nginx = Command::new(std::env::var("NGINX_BIN").unwrap_or("nginx".into()));
        let process = Process::spawn(nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path()));
        await_node(&first.anonymous.through(&format!("http://{address}"))).await;
        Self { nodes_at, _process: process, _folder: folder }
    }
}

async fn await_node(through_nginx: &Client) {
    let ready = async || through_nginx.http(Method::GET, "/readyz").send().await.ok()?.error_for_status().ok();
    eventually("nginx to reach a node", ready).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
#[ignore = "needs nginx 1.27.3, on PATH or in NGINX_BIN"]
async fn a_node_that_comes_back_at_another_address_is_found() {
    let (address, mut node) = (free_address(), Server::start().await);
    let nginx = Nginx::start(&address, [&node, &node]).await;
    node.sandbox.set("DENGON_LISTEN", &format!("127.0.0.2:{}", port_of(&node)));
    node.restart().await;
    *nginx.nodes_at.lock().unwrap() = Ipv4Addr::new(127, 0, 0, 2);
    await_node(&node.anonymous.through(&format!("http://{address}"))).await;
}

#[tokio::test]
#[ignore = "needs nginx 1.27.3, on PATH or in NGINX_BIN"]
async fn everything_works_behind_nginx() {
    let address = free_address();
    let origin = format!("http://{address}");
    let first = Server::start_with(&[("DENGON_PUBLIC_URL", &origin)]).await;
    let second = match first.sandbox.get("DENGON_DATABASE_URL") {
        Some(_) => Some(Server::launch(first.sandbox.share(), "serve").await),
        None => None,
    };
    let _nginx = Nginx::start(&address, [&first, second.as_ref().unwrap_or(&first)]).await;
    let [alice, bob] = first.users(["alice", "bob"]).await.map(|user| user.through(&origin));

    let id = alice.open_direct(&bob).await;
    for transport in Transport::BOTH {
        let mut stream = bob.changes(transport, None, "message { body }").await;
        for body in ["One", "Two"] {
            alice.send(&id, body).await;
            assert_eq!(stream.event().await["message"]["body"], body, "{transport:?}");
        }
    }
    let bytes = vec![b'a'; 25 << 20];
    let url = text(&alice.attach(&id, "large.txt", &bytes).await["url"]);
    assert!(bob.download(&json!(url.strip_prefix(&origin).unwrap())).await == bytes);

    let session = bob.http(Method::POST, "/session").send().await.unwrap();
    let cookie = session.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let browser = first.anonymous.through(&origin).with_header("cookie", cookie).with_header("origin", &origin);
    assert_eq!(browser.viewer("id").await["id"], "bob");
}
