//! A TCP relay in front of the test's own PostgreSQL database, which can break as a network does.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::Sandbox;

#[derive(Clone, Default)]
struct Links {
    cut: CancellationToken,
    silenced: CancellationToken,
    dropped_signals: Option<Arc<AtomicUsize>>,
}

pub struct Relay {
    links: Arc<Mutex<Links>>,
    _task: AbortOnDropHandle<()>,
}

impl Relay {
    /// Routes the sandbox's next runs through a relay.
    pub async fn insert(sandbox: &mut Sandbox) -> Self {
        let mut url = Url::parse(sandbox.get("DENGON_DATABASE_URL").unwrap()).unwrap();
        let database = format!("{}:{}", url.host_str().unwrap(), url.port().unwrap_or(5432));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        url.query_pairs_mut().append_pair("sslmode", "disable");
        sandbox.set("DENGON_DATABASE_URL", url.as_str());
        let links = Arc::<Mutex<Links>>::default();
        let current = links.clone();
        let task = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(carry(client, database.clone(), current.lock().unwrap().clone()));
            }
        });
        Self { links, _task: AbortOnDropHandle::new(task) }
    }

    /// Closes every connection, and each new one until [`Self::mend`].
    pub fn cut(&self) {
        self.links.lock().unwrap().cut.cancel();
    }

    /// New connections get no notifications, as behind a pooler in transaction mode. The result counts them.
    pub fn drop_signals(&self) -> impl Fn() -> usize + use<> {
        let dropped = self.links.lock().unwrap().dropped_signals.insert(Arc::default()).clone();
        move || dropped.load(Ordering::SeqCst)
    }

    pub fn mend(&self) {
        *self.links.lock().unwrap() = Links::default();
    }

    /// The open connections stay open and never answer again, as after a failover. New ones work.
    pub fn silence(&self) {
        std::mem::take(&mut *self.links.lock().unwrap()).silenced.cancel();
    }
}

async fn carry(mut client: TcpStream, database: String, links: Links) {
    let Ok(mut server) = TcpStream::connect(database).await else { return };
    [&client, &server].into_iter().for_each(|end| drop(end.set_nodelay(true)));
    if let Some(dropped) = links.dropped_signals {
        return drop(carry_all_but_signals(client, server, &dropped).await);
    }
    tokio::select! {
        biased;
        () = links.cut.cancelled() => {}
        () = links.silenced.cancelled() => std::future::pending().await,
        _ = tokio::io::copy_bidirectional(&mut client, &mut server) => {}
    }
}

async fn carry_all_but_signals(
    mut client: TcpStream,
    mut server: TcpStream,
    dropped: &AtomicUsize,
) -> std::io::Result<()> {
    let ((mut asked, mut answer), (mut answered, mut ask)) = (client.split(), server.split());
    let answers = async {
        loop {
            let (kind, length) = (answered.read_u8().await?, answered.read_u32().await?);
            let mut content = vec![0; length as usize - 4];
            answered.read_exact(&mut content).await?;
            match kind {
                b'A' => drop(dropped.fetch_add(1, Ordering::SeqCst)),
                _ => answer.write_all(&[&[kind], &length.to_be_bytes()[..], &content].concat()).await?,
            }
        }
    };
    tokio::select! {
        ended = tokio::io::copy(&mut asked, &mut ask) => ended.map(drop),
        failed = answers => failed,
    }
}
