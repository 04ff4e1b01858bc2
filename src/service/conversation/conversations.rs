//! Reading conversations of any kind, and opening a DM.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::clock::now;
use crate::domain::conversation::{ConversationFilter, ConversationKind, Participant, direct, reading};
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::limits;
use crate::domain::notify::notification::NotificationLevel;
use crate::domain::page::{ListPosition, Page, PageRequest};
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::policy::{Access, Acquaintance, ReadPermit, SendRight};
use crate::domain::write::scope::Scope;
use crate::service::{LastMessages, Service};

/// Asks for those of a conversation's participants who have a receipt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Readers {
    permit: ReadPermit,
    /// How many of the furthest, if not all.
    furthest: Option<usize>,
}

impl Readers {
    pub fn of(access: &Access) -> Self {
        // An inbox's receipt is worked out from all of its readers. Elsewhere the viewer may be among the furthest.
        Self { permit: access.permit(), furthest: access.inquiry().is_none().then_some(limits::RECEIPTS + 1) }
    }
}

impl Service {
    /// The access of each pair that has any.
    pub async fn accesses(
        &self,
        pairs: &[(ConversationId, Caller)],
    ) -> Result<HashMap<(ConversationId, Caller), Access>> {
        let judged = self.store.facts(pairs).await?.into_iter().filter_map(|facts| Access::judge(facts).ok());
        Ok(judged.map(|access| ((access.conversation().id, access.caller().clone()), access)).collect())
    }

    pub async fn access(&self, caller: &Caller, id: ConversationId) -> Result<Access> {
        let facts = self.store.facts(&[(id, caller.clone())]).await?.pop();
        Access::judge(facts.ok_or_else(|| Error::not_found("conversation"))?)
    }

    pub async fn conversations(
        &self,
        user: &UserId,
        filter: &ConversationFilter,
        page: &PageRequest<ListPosition>,
        last_messages: LastMessages,
    ) -> Result<Page<Access>> {
        let mut facts = self.store.conversations_of(user, filter, page, last_messages).await?;
        facts.sort_by_key(|facts| Reverse(facts.conversation.list_position()));
        Ok(page.page(facts).filter_map(|facts| Access::judge(facts).ok()))
    }

    /// Whether each of these callers may write now, and under which names.
    pub async fn send_rights(&self, accesses: &[Access]) -> Result<Vec<SendRight>> {
        let parties =
            accesses.iter().flat_map(|access| access.counterpart().into_iter().chain(access.caller().user_id()));
        let ids = Vec::from_iter(parties.cloned().collect::<HashSet<UserId>>());
        let directs = accesses.iter().map(Access::conversation).filter(|found| found.kind == ConversationKind::Direct);
        let directs: Vec<_> = directs.filter_map(|direct| direct.unique_key).collect();
        let requesters: Vec<_> =
            accesses.iter().filter_map(|access| Some(access.inquiry()?.requester_id.clone())).collect();
        let (users, blocks, senders, inbox_blocks) = tokio::try_join!(
            self.store.users(&ids),
            self.store.blocks_on(&ids),
            self.store.senders_in(&directs),
            self.store.inbox_blocks_on(&requesters),
        )?;
        let mut people = People::default();
        people.load(ids, users, blocks);
        people.load_inbox_blocks(inbox_blocks);
        people.now = now();
        let right = |access: &Access| {
            let other = access.conversation().unique_key.zip(access.counterpart().cloned());
            let has_written = other.is_some_and(|other| senders.contains(&other));
            access.send_right(&people, if has_written { Acquaintance::HasWritten } else { Acquaintance::Stranger })
        };
        Ok(accesses.iter().map(right).collect())
    }

    pub async fn members(&self, pages: &[(ReadPermit, PageRequest<UserId>)]) -> Result<Vec<Page<Participant>>> {
        let wanted: Vec<_> = pages.iter().map(|(permit, page)| (permit.conversation_id(), page)).collect();
        let members = self.store.members(&wanted).await?;
        Ok(pages.iter().zip(members).map(|((_, page), members)| page.page(members)).collect())
    }

    pub async fn readers(&self, wanted: &[Readers]) -> Result<Vec<Arc<[Participant]>>> {
        let wanted: Vec<_> =
            wanted.iter().map(|readers| (readers.permit.conversation_id(), readers.furthest)).collect();
        Ok(self.store.readers(&wanted).await?.into_iter().map(Into::into).collect())
    }

    pub async fn open_direct(&self, caller: &Caller, other: &UserId) -> Result<Access> {
        let (user, other, caller) = (caller.require_user()?.clone(), other.clone(), caller.clone());
        let (unique_key, startable) = (direct::unique_key(&user, &other), self.rules.users_may_open.clone());
        self.batcher
            .run(Scope::of(&caller).users([&other]).creating(Some(unique_key)), move |set| {
                direct::require_other(&user, &other, &set.people)?;
                if let Some(state) = set.conversations.keyed(unique_key) {
                    return state.access(&caller);
                }
                ConversationKind::Direct.require_startable(&startable)?;
                let state =
                    direct::open(ConversationId(set.new_id()?), &user, &other, &set.people, set.effects.tick())?;
                set.conversations.add(state, &caller)
            })
            .await
    }

    pub async fn mark_read(&self, caller: &Caller, id: ConversationId, sequence: i32) -> Result<Access> {
        let (scope, caller) = (Scope::of(caller).read_position(id, sequence), caller.clone());
        self.batcher
            .run(scope, move |set| {
                reading::mark_read(set.conversations.get_mut(id)?, &set.people, &caller, sequence, &mut set.effects)
            })
            .await
    }

    pub async fn set_notification_level(
        &self,
        caller: &Caller,
        id: ConversationId,
        level: NotificationLevel,
    ) -> Result<Access> {
        self.writer
            .run_in_conversation(caller, id, |state, people, effects| {
                reading::set_level(state, people, caller, level, effects)
            })
            .await
    }
}
