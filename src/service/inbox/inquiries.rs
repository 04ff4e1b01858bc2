//! Opening inquiries, their status and rating, and the queues that staff work from.

use std::collections::HashSet;
use std::sync::Arc;

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::inbox::inquiry::{InquiryStatus, Rating};
use crate::domain::inbox::opening::{self, InquiryDetails};
use crate::domain::inbox::queue::InquiryFilter;
use crate::domain::inbox::{InboxKind, InboxRole, rating, status};
use crate::domain::message::content::Draft;
use crate::domain::message::send::Sent;
use crate::domain::outcome::Saved;
use crate::domain::page::{InquiryOrder, ListPosition, Page, PageRequest};
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::{Access, InboxAccess};
use crate::domain::safety::screening::{BODY, SUBJECT};
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;
use crate::service::Service;
use crate::store::QueueScope;

/// The inquiries that one caller may list together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Queue {
    caller: Caller,
    scope: QueueScope,
}

impl Queue {
    pub fn of(access: &InboxAccess) -> Self {
        Self::over(access.caller().clone(), [access])
    }

    fn over<'a>(caller: Caller, accesses: impl IntoIterator<Item = &'a InboxAccess>) -> Self {
        let mut scope = QueueScope::default();
        for access in accesses {
            let id = access.inbox_id();
            scope.teams.extend((access.kind() == InboxKind::Team).then(|| id.clone()));
            scope.seen_as_team.extend(access.is_team().then(|| id.clone()));
            scope.inboxes.push(id.clone());
        }
        Self { caller, scope }
    }
}

impl Service {
    /// The caller is the requester.
    pub async fn open_inquiry(&self, details: InquiryDetails, mut draft: Draft) -> Result<Sent> {
        details.check()?;
        draft.acting_as = Some(Subject::User(details.requester_id.clone()));
        let request = Arc::new((details, draft, self.rules.users_may_open.clone()));
        let (details, draft, _) = &*request;
        let subject = details.subject.iter().flatten().map(|subject| (SUBJECT, subject.as_str()));
        let texts = Vec::from_iter([(BODY, draft.content.body.as_str())].into_iter().chain(subject));
        let attempt = |screening| {
            let request = request.clone();
            let open = move |set: &mut WorkingSet| {
                let (details, draft, startable) = &*request;
                opening::open(set, details, draft, &screening, startable)
            };
            self.batcher.run_screened(opening::scope_to_open(details, draft), open)
        };
        self.screened(&Caller::User(details.requester_id.clone()), &texts, attempt).await
    }

    pub async fn ensure_inquiry(&self, caller: &Caller, details: InquiryDetails) -> Result<Saved<Access>> {
        caller.require_backend()?;
        details.check()?;
        let scope = Scope::of(caller).users([&details.requester_id]).inbox(&details.inbox_id);
        self.batcher.run(scope.creating(details.unique_key()), move |set| opening::ensure(set, details.clone())).await
    }

    pub async fn set_status(
        &self,
        caller: &Caller,
        id: ConversationId,
        status: InquiryStatus,
        seen_sequence: Option<i32>,
    ) -> Result<Access> {
        let caller = caller.clone();
        self.batcher
            .run(Scope::of(&caller).conversation(id), move |set| {
                let state = set.conversations.get_mut(id)?;
                status::set_status(state, &set.people, &caller, status, seen_sequence, &mut set.effects)?;
                state.access(&caller)
            })
            .await
    }

    pub async fn rate_inquiry(&self, caller: &Caller, id: ConversationId, given: Rating) -> Result<Access> {
        let mut write = self.writer.begin(Scope::of(caller).conversation(id)).await?;
        let inquiry = write.set.conversations.get(id)?.inquiry.as_ref();
        let reply = inquiry.map(|inquiry| MessageId { conversation_id: id, sequence: inquiry.reply_sequence });
        let (reply, set) = (write.tx.messages(reply.as_slice()).await?.pop(), &mut write.set);
        let state = set.conversations.get_mut(id)?;
        rating::rate(state, &set.people, caller, given, reply.as_deref(), &mut set.effects)?;
        let access = state.access(caller)?;
        write.commit().await.map(|()| access)
    }

    /// Every inbox of which the user is a member, as one list.
    pub async fn own_queue(&self, user: &UserId) -> Result<Queue> {
        let (caller, inboxes) = (Caller::User(user.clone()), self.store.inboxes_of(user, None).await?);
        let own = HashSet::<&InboxId>::from_iter(inboxes.iter().map(|inbox| &inbox.id));
        // A list asks no more than whether they have a role.
        let judge = |inbox| InboxAccess::judge(&caller, inbox, |id| own.contains(id).then_some(InboxRole::Agent));
        let accesses = inboxes.iter().map(judge).collect::<Result<Vec<_>>>()?;
        Ok(Queue::over(caller, &accesses))
    }

    pub async fn inquiries(
        &self,
        queue: &Queue,
        filter: &InquiryFilter,
        order: InquiryOrder,
        page: &PageRequest<ListPosition>,
    ) -> Result<Page<Access>> {
        let mut facts = self.store.queue(&queue.caller, &queue.scope, filter, order, page).await?;
        facts.sort_by_key(|facts| facts.inquiry.as_ref().map(|inquiry| inquiry.list_position(order)));
        if order == InquiryOrder::LatestFirst {
            facts.reverse();
        }
        Ok(page.page(facts).filter_map(|facts| Access::judge(facts).ok()))
    }

    /// For each queue, its count of unread inquiries. The backend has no read position, and so none.
    pub async fn unread_inquiries(&self, queues: &[Queue]) -> Result<Vec<i64>> {
        let of_users = queues.iter().filter_map(|queue| Some((queue.caller.user_id()?.clone(), queue.scope.clone())));
        let mut counts = self.store.unread_inquiries(&of_users.collect::<Vec<_>>()).await?.into_iter();
        Ok(queues.iter().map(|queue| queue.caller.user_id().and_then(|_| counts.next()).unwrap_or(0)).collect())
    }
}
