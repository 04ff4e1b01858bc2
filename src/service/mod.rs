//! One function per use case. Each looks things up, asks `domain`, and stores the answer.

mod changes;
mod conversation;
mod custody;
mod feed;
mod inbox;
mod jobs;
mod message;
mod notify;
mod people;
mod per_key;
mod running_room;
mod safety;
mod shares;
mod stream_starts;
mod write;

use std::sync::Arc;
use std::time::Duration;

use tokio::task::{JoinSet, spawn_blocking};
use tracing::Instrument;

use self::per_key::PerKey;
use self::safety::content_rules::CurrentRules;
use self::stream_starts::StreamStarts;
use self::write::batch::Batcher;
use self::write::throttle::Throttle;
use self::write::writer::Writer;
use crate::clock::now;
use crate::delivery::{MailSettings, Mailer, PushSettings, Pushers, SendCheck, Worker};
use crate::domain::conversation::ConversationKind;
use crate::domain::error::{Error, Result};
use crate::domain::ids::UserId;
use crate::domain::message::attachment::FileRules;
use crate::domain::outcome::Switch;
use crate::domain::people::identity::Caller;
use crate::live::{self, Attendance, Hub, SessionWatch};
use crate::metrics::METRICS;
use crate::store::Store;

pub use self::changes::Change;

pub use self::conversation::conversations::Readers;
pub use self::custody::export::Exporter;
pub use self::custody::import::Importer;
pub use self::custody::import_check::{Findings, Holdings, check as check_import};
pub use self::custody::import_files::Intake;
pub use self::custody::import_folder::ImportFolder;
pub use self::inbox::inquiries::Queue;
pub use self::message::files::Files;
pub use self::message::search::Hit;
pub use self::notify::replies::Received;
pub use self::running_room::{LentRoom, RunningRoom};
pub use self::shares::{Held, Party, Resource, Share};
pub use self::write::own_thread::STACK_BYTES;
pub use crate::delivery::UNSUBSCRIBE_PATH;
pub use crate::store::{Backlog, Badges, LastMessages, PackedPage, Part};

#[derive(Clone, Debug)]
pub struct Rules {
    pub users_may_open: Vec<ConversationKind>,
    /// Per user; 0 for no limit.
    pub writes_per_second: u32,
    pub files: FileRules,
    pub retention: Option<Duration>,
    /// The prefix of the URLs that are handed out, with no slash at its end. It may be empty.
    pub public_url: String,
    /// The host's page that signs someone in and opens a conversation.
    pub app_url: Option<String>,
    pub presence: Switch,
    /// How long a notification stays unread before its mail or its webhook call.
    pub reminder_delay: Duration,
}

/// The other servers that this one is set up to call.
pub struct Outlets {
    pub push: PushSettings,
    pub mail: Option<MailSettings>,
    pub send_check: Option<SendCheck>,
}

pub struct Service {
    store: Arc<Store>,
    hub: Arc<Hub>,
    writer: Writer,
    batcher: Batcher,
    throttle: Option<Throttle>,
    shares: PerKey<Party, Share>,
    starts: StreamStarts,
    files: Files,
    content_rules: CurrentRules,
    send_check: Option<SendCheck>,
    mailer: Option<Arc<Mailer>>,
    attendance: Option<Arc<Attendance>>,
    pub pushers: Arc<Pushers>,
    pub rules: Rules,
}

impl Service {
    /// Also starts the background work, which runs until `tasks` is shut down.
    pub async fn start(
        store: Store,
        files: Files,
        Outlets { push, mail, send_check }: Outlets,
        rules: Rules,
        tasks: &mut JoinSet<()>,
    ) -> Result<Arc<Self>> {
        let store = Arc::new(store);
        let hub = Arc::new(Hub::new(store.head().await?));
        let writing = write::own_thread::start()?;
        let writer = Writer::new(store.clone(), hub.clone(), mail.is_some().into(), writing.clone());
        let (batcher, batches) = Batcher::new(writer.clone());
        tasks.spawn_on(batches, &writing);
        let logged = store.clone();
        tasks.spawn(async move { logged.keep_log_short().await });
        tasks.spawn(in_background(live::follow(store.clone(), hub.clone())));
        let pushers = Arc::new(Pushers::new(&store, push, &rules.public_url).await?);
        let mailer = match mail {
            Some(settings) => Some(Arc::new(Mailer::new(&store, settings).await?)),
            None => None,
        };
        let attendance =
            (rules.presence == Switch::On).then(|| Arc::new(Attendance::new(store.clone(), hub.board.clone())));
        if let Some(attendance) = &attendance {
            tasks.spawn(in_background(attendance.clone().run()));
        }
        let waker = writer.wakers.outbox.clone();
        let worker = Worker {
            store: store.clone(),
            pushers: pushers.clone(),
            mailer: mailer.clone(),
            public_url: rules.public_url.clone(),
            waker,
        };
        tasks.spawn(in_background(worker.run()));
        let throttle = Throttle::new(rules.writes_per_second);
        let service = Arc::new(Self {
            store,
            hub,
            writer,
            batcher,
            throttle,
            shares: PerKey::default(),
            starts: StreamStarts::default(),
            files,
            content_rules: CurrentRules::default(),
            send_check,
            mailer,
            attendance,
            pushers,
            rules,
        });
        // Before the first request, so that none gets past them.
        service.load_content_rules().await?;
        tasks.spawn(in_background(service.clone().follow_content_rules()));
        tasks.spawn(in_background(jobs::run(service.clone())));
        tasks.spawn(in_background(service.clone().keep_indexing()));
        Ok(service)
    }

    /// Whether a mail server is set.
    pub fn mail(&self) -> Switch {
        self.writer.mail
    }

    pub async fn check_ready(&self) -> Result<()> {
        self.store.head().await.map(drop)
    }

    /// Brings up to date the metrics that are read from the database.
    pub async fn measure(&self) -> Result<()> {
        let ((depth, oldest), indexed) = tokio::try_join!(self.store.outbox_depth(), self.store.search_progress())?;
        METRICS.outbox_depth.set(depth);
        METRICS.outbox_age_seconds.set(oldest.map_or(0.0, |oldest| now().since(oldest).as_secs_f64()));
        METRICS.search_lag_commits.set(self.store.head().await? - indexed.n);
        Ok(())
    }

    /// Runs long pure work off the threads that serve requests, and one piece at a time for each caller.
    async fn compute<T: Send + 'static>(
        &self,
        caller: &Caller,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = self.share_of(&Party::Caller(caller.clone())).take(Resource::Computing, 1).await;
        spawn_blocking(move || (work(), turn).0).await.map_err(|_| Error::internal())
    }

    pub fn watch_session(&self, user: &UserId) -> SessionWatch {
        self.hub.watch_session(user)
    }

    /// Waits for a commit that is under way, then closes the database.
    pub async fn close(&self) {
        if let Some(attendance) = &self.attendance {
            tokio::time::timeout(Duration::from_secs(1), attendance.leave()).await.ok();
        }
        self.store.close().await;
    }
}

/// Tells its statements in the log from those of requests.
fn in_background<T>(work: impl Future<Output = T>) -> impl Future<Output = T> {
    work.instrument(tracing::debug_span!(target: "dengon::sql", "background"))
}
