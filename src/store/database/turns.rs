//! Taking turns at writing a SQLite file with an import in another process.
//!
//! SQLite's own lock is not fair: whoever finds it taken sleeps for up to 100 ms, and may find it taken again. So the import
//! holds a file's lock for each of its transactions, the server waits for that to be free, and the import rests in between.

use std::fs::{File, OpenOptions, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use tokio::time::{Instant, sleep};

const LOOK_EVERY: Duration = Duration::from_millis(1);
const SHORTEST_REST: Duration = Duration::from_millis(10);

/// For reading alone, if another user has made it.
fn open_beside(database: &Path, ending: &str) -> anyhow::Result<File> {
    let path = database.with_added_extension(ending);
    let file =
        OpenOptions::new().append(true).create(true).open(&path).or_else(|error| File::open(&path).or(Err(error)));
    file.with_context(|| format!("cannot create {}", path.display()))
}

/// Live events on SQLite come from one process, so no other may serve. A kill frees the lock.
pub async fn lock_for_serving(database: &Path, advice: &str) -> anyhow::Result<File> {
    let file = open_beside(database, "lock")?;
    // An import takes it for an instant, to see whether there is a server.
    if file.try_lock().is_err() {
        sleep(SHORTEST_REST).await;
    }
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => bail!("another dengon is already serving {}; {advice}", database.display()),
        Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", database.display())),
    }
}

pub struct Turns {
    turn: File,
    serving: File,
}

impl Turns {
    pub fn beside(database: &Path) -> anyhow::Result<Self> {
        Ok(Self { turn: open_beside(database, "import-lock")?, serving: open_beside(database, "lock")? })
    }

    /// For the server, before each write.
    pub async fn wait_for_import(&self) {
        while is_held(&self.turn) {
            sleep(LOOK_EVERY).await;
        }
    }

    /// For an import. A server then gets half as long again to itself.
    pub async fn take<T>(&self, write: impl Future<Output = T>) -> T {
        while matches!(self.turn.try_lock(), Err(TryLockError::WouldBlock)) {
            sleep(LOOK_EVERY).await;
        }
        let (started, outcome) = (Instant::now(), write.await);
        self.turn.unlock().ok();
        if is_held(&self.serving) {
            sleep(SHORTEST_REST.max(started.elapsed() / 2)).await;
        }
        outcome
    }
}

fn is_held(file: &File) -> bool {
    let look = file.try_lock_shared();
    file.unlock().ok();
    matches!(look, Err(TryLockError::WouldBlock))
}
