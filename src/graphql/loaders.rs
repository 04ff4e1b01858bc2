//! Batched look-ups, so that the number of statements does not depend on the size of a page.
//!
//! Each set serves every request on its thread, and so batches across them too. It caches nothing: each load starts
//! after it was asked for, and no answer can outlive a removal.

use std::cell::RefCell;
use std::collections::HashMap;
use std::future::poll_fn;
use std::hash::Hash;
use std::ops::RangeInclusive;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use async_graphql::dataloader::{DataLoader, Loader};
use async_graphql::runtime::Timer;
use futures_util::future::BoxFuture;
use futures_util::task::{FutureObj, Spawn, SpawnError};
use thread_local::ThreadLocal;

use crate::domain::conversation::Participant;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, UserId, WebhookId};
use crate::domain::inbox::queue::Tally;
use crate::domain::inbox::saved_reply::SavedReply;
use crate::domain::inbox::{Inbox, InboxList, InboxRole, StaffedInbox};
use crate::domain::message::Message;
use crate::domain::page::{Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::domain::policy::{AbuseReport, Access, ReadPermit, SendRight};
use crate::domain::safety::report::Evidence;
use crate::service::{Backlog, Badges, PackedPage, Queue, Readers, Service};

pub struct Loaders {
    pub service: Arc<Service>,
    /// Threads that shared one would spend half of a list's time spinning on its lock.
    by_thread: ThreadLocal<DataLoader<Source>>,
}

pub struct Source {
    pub service: Arc<Service>,
}

impl Loaders {
    pub fn new(service: Arc<Service>) -> Self {
        Self { service, by_thread: ThreadLocal::new() }
    }

    pub fn here(&self) -> &DataLoader<Source> {
        self.by_thread.get_or(|| DataLoader::new(Source { service: self.service.clone() }, AfterThisPoll, NextTurn))
    }
}

/// `loads!(Key => Value, |service, keys| a map of what was found)`
macro_rules! loads {
    ($key:ty => $value:ty, |$service:ident, $keys:ident| $load:expr) => {
        impl Loader<$key> for Source {
            type Value = $value;
            type Error = Error;

            async fn load(&self, $keys: &[$key]) -> Result<HashMap<$key, $value>> {
                let $service = &self.service;
                Ok($load)
            }
        }
    };
}

/// Pairs keys with answers that come in the same order.
fn keyed<K: Clone + Eq + Hash, V>(keys: &[K], values: impl IntoIterator<Item = V>) -> HashMap<K, V> {
    keys.iter().cloned().zip(values).collect()
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BadgesOf(pub UserId);
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StaffOf(pub InboxId);
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CountsOf(pub InboxId);
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LabelsOf(pub InboxId);
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RepliesOf(pub InboxId);
/// The sequence of the last message that a person wrote, up to the one given.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LastPersonal(pub (ReadPermit, i32));

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct OptedOut(pub (InboxId, UserId));

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct InboxBlocks(pub (InboxId, UserId));

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BlockedBy(pub (InboxId, PageRequest<UserId>));

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct IsModerator(pub UserId);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ReporterCount(pub AbuseReport);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Readiness;

loads!(Readiness => (), |service, keys| keyed(keys, [service.check_ready().await?]));
loads!(WebhookId => Backlog, |service, ids| keyed(ids, service.backlogs(ids).await?));
loads!(OptedOut => bool, |service, keys| {
    let opted_out = service.opt_outs(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?;
    keyed(keys, keys.iter().map(|key| opted_out.contains(&key.0)))
});
loads!(UserId => Arc<User>, |service, ids| service.users(ids).await?);
loads!(InboxId => Arc<Inbox>, |service, ids| service.inboxes(ids).await?);
loads!((InboxId, UserId) => InboxRole, |service, pairs| service.roles(pairs).await?);
loads!((ConversationId, Caller) => Access, |service, pairs| service.accesses(pairs).await?);
loads!((ReadPermit, i32) => Option<Arc<Message>>, |service, places| keyed(places, service.messages_at(places).await?));
loads!((ReadPermit, RangeInclusive<i32>) => PackedPage, |service, pages| keyed(pages, service.short_messages_of(pages).await?));
loads!((ReadPermit, PageRequest<UserId>) => Page<Participant>, |service, pages| keyed(pages, service.members(pages).await?));
loads!(Readers => Arc<[Participant]>, |service, wanted| keyed(wanted, service.readers(wanted).await?));
loads!(Access => SendRight, |service, all| keyed(all, service.send_rights(all).await?));
loads!(Queue => i64, |service, queues| keyed(queues, service.unread_inquiries(queues).await?));
loads!(BadgesOf => Badges, |service, keys| {
    let badges = service.badges(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?;
    badges.into_iter().map(|(user, badges)| (BadgesOf(user), badges)).collect()
});
loads!(StaffOf => Vec<Arc<StaffedInbox>>, |service, keys| {
    keyed(keys, service.staffed_inboxes(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?)
});
loads!((InboxList, PageRequest<InboxId>) => Page<Inbox>, |service, pages| keyed(pages, service.inbox_pages(pages).await?));
loads!(LastPersonal => i32, |service, keys| {
    keyed(keys, service.last_personal_sequences(&keys.iter().map(|key| key.0).collect::<Vec<_>>()).await?)
});
loads!(CountsOf => HashMap<Tally, i32>, |service, keys| {
    keyed(keys, service.queue_counts(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?)
});

loads!(LabelsOf => Vec<String>, |service, keys| {
    keyed(keys, service.suggested_labels(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?)
});
loads!(RepliesOf => Vec<SavedReply>, |service, keys| {
    keyed(keys, service.saved_replies_of(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?)
});

loads!(AbuseReport => Vec<Arc<Evidence>>, |service, reports| keyed(reports, service.evidence(reports).await?));
loads!(ReporterCount => i64, |service, keys| {
    keyed(keys, service.reporter_counts(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?)
});
loads!(IsModerator => bool, |service, keys| {
    keyed(keys, service.are_moderators(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?)
});
loads!(InboxBlocks => bool, |service, keys| {
    keyed(keys, service.inbox_blocks(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?)
});
loads!(BlockedBy => Page<User>, |service, keys| {
    keyed(keys, service.blocked_by_inboxes(&keys.iter().map(|key| key.0.clone()).collect::<Vec<_>>()).await?)
});

thread_local! {
    /// The loads that the operation now being polled on this thread has asked for.
    static HELD: RefCell<Option<Vec<FutureObj<'static, ()>>>> = const { RefCell::new(None) };
}

/// Holds an operation's loads back until it has asked for all that it can. Otherwise another thread could start
/// one after the first few keys of a page.
pub async fn batching<T>(operation: impl Future<Output = T>) -> T {
    struct Release;
    impl Drop for Release {
        fn drop(&mut self) {
            HELD.take().into_iter().flatten().for_each(|load| drop(tokio::spawn(load)));
        }
    }
    let mut operation = pin!(operation);
    poll_fn(|context| {
        HELD.set(Some(Vec::new()));
        // On a panic too, since other requests may be waiting for the same loads.
        let _release = Release;
        operation.as_mut().poll(context)
    })
    .await
}

struct AfterThisPoll;

impl Spawn for AfterThisPoll {
    fn spawn_obj(&self, load: FutureObj<'static, ()>) -> Result<(), SpawnError> {
        HELD.with_borrow_mut(|held| match held {
            Some(held) => held.push(load),
            None => drop(tokio::spawn(load)),
        });
        Ok(())
    }
}

/// Waits only for the other requests that are ready to run. The stock timer would add a millisecond per level.
struct NextTurn;

impl Timer for NextTurn {
    fn delay(&self, _: Duration) -> BoxFuture<'static, ()> {
        Box::pin(tokio::task::yield_now())
    }
}
