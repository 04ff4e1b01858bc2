//! Setting the content rules, and keeping this node's compiled copy of them current.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use crate::domain::error::{Error, Result};
use crate::domain::people::identity::Caller;
use crate::domain::safety::rules::{ContentRule, Rulebook};
use crate::domain::write::scope::Scope;
use crate::service::Service;

/// For changes made on other nodes. It leaves most of the promised two seconds for compiling.
const POLL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct CurrentRules {
    book: RwLock<Arc<Rulebook>>,
    /// Of the book. Whoever replaces that holds this, so that an older one cannot overtake a newer one.
    version: Mutex<Option<String>>,
}

impl CurrentRules {
    pub fn book(&self) -> Arc<Rulebook> {
        self.book.read().clone()
    }
}

async fn compile(rules: Vec<ContentRule>) -> Result<Arc<Rulebook>> {
    spawn_blocking(move || Rulebook::compile(&rules)).await.map_err(|_| Error::internal())?.map(Arc::new)
}

impl Service {
    pub async fn content_rules(&self, caller: &Caller) -> Result<Vec<ContentRule>> {
        caller.require_backend()?;
        self.store.content_rules().await
    }

    /// On this node they apply once it returns.
    pub async fn set_content_rules(&self, caller: &Caller, rules: Vec<ContentRule>) -> Result<Vec<ContentRule>> {
        caller.require_backend()?;
        let mut current = self.content_rules.version.lock().await;
        let (book, version) = (compile(rules.clone()).await?, uuid::Uuid::new_v4().to_string());
        let write = self.writer.begin(Scope::of(caller)).await?;
        write.tx.save_content_rules(&rules, version.clone()).await?;
        write.commit().await?;
        (*self.content_rules.book.write(), *current) = (book, Some(version));
        Ok(rules)
    }

    pub(in crate::service) async fn load_content_rules(&self) -> Result<()> {
        let mut current = self.content_rules.version.lock().await;
        // The version first: rules that are newer than it are only loaded once more.
        let version = self.store.content_rules_version().await?;
        if version != *current {
            match compile(self.store.content_rules().await?).await {
                Ok(book) => *self.content_rules.book.write() = book,
                // Only another release can have stored them, and they must be replaceable through this one.
                Err(error) => {
                    tracing::error!(rule = ?error.id, "the stored content rules cannot be used; set them again")
                }
            }
            *current = version;
        }
        Ok(())
    }

    /// Runs until it is dropped. The store has logged any failure of its own.
    pub(in crate::service) async fn follow_content_rules(self: Arc<Self>) {
        loop {
            tokio::time::sleep(POLL).await;
            self.load_content_rules().await.ok();
        }
    }
}
