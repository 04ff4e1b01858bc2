//! Opening inquiries, their status, and the queues that staff work from.

use std::slice::from_ref;

use crate::domain::conversation::ConversationKind;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::inbox::InboxKind;
use crate::domain::inbox::inquiry::{
    self, InquiryDetails, InquiryFilter, InquiryOrder, InquiryStatus, OpenInquiryRequest,
};
use crate::domain::message;
use crate::domain::message::content::Draft;
use crate::domain::message::send::{self, Sent};
use crate::domain::page::{ListPosition, Page, PageRequest};
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::{Access, InboxAccess};
use crate::service::Service;
use crate::service::write::writer::Write;
use crate::store::QueueScope;

/// The inquiries that one caller may list together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Queue {
    caller: Caller,
    scope: QueueScope,
}

impl Queue {
    pub fn of(access: &InboxAccess) -> Self {
        Self::over(access.caller().clone(), [(access.inbox_id().clone(), access.kind())])
    }

    fn over(caller: Caller, inboxes: impl IntoIterator<Item = (InboxId, InboxKind)>) -> Self {
        let mut scope = QueueScope::default();
        for (id, kind) in inboxes {
            scope.teams.extend((kind == InboxKind::Team).then(|| id.clone()));
            scope.inboxes.push(id);
        }
        Self { caller, scope }
    }
}

impl Service {
    /// The caller is the topic's requester.
    pub async fn open_inquiry(&self, details: InquiryDetails, mut draft: Draft) -> Result<Sent> {
        details.check()?;
        let caller = Caller::User(details.requester_id.clone());
        draft.acting_as = Some(Subject::User(details.requester_id.clone()));
        let mut write = self.writer.begin_as(&caller, &[]).await?;

        let request_key = details.request_key(&draft.client_message_id);
        if let Some(OpenInquiryRequest { fingerprint, conversation_id, sequence, .. }) =
            write.tx.opening(request_key).await?
        {
            let earlier = write.tx.message(MessageId { conversation_id, sequence }).await?;
            let earlier = earlier.filter(|earlier| earlier.is_deleted() || fingerprint == details.fingerprint());
            let earlier = earlier.ok_or_else(|| Error::client_id_reused("clientMessageId"))?;
            let access = write.state(conversation_id).await?.access(&caller)?;
            let sources = write.sources(&[&draft.content], &[]).await?;
            return send::replay(access, earlier, &draft, &sources, write.effects.now());
        }

        let mut state = match existing(&mut write, &details).await? {
            Some(state) => state,
            None => {
                let state = create(&mut write, &details, &caller).await?;
                ConversationKind::Inquiry.require_startable(&self.rules.users_may_open)?;
                state.inboxes.iter().take(1).try_for_each(|staffed| staffed.inbox.require_open())?;
                state
            }
        };
        let sent_before = message::request_key(state.conversation.id, &caller, &draft.client_message_id);
        let earlier = write.tx.messages_requested(&[sent_before]).await?.pop();
        let sources = write.sources(&[&draft.content], &[state.conversation.id]).await?;
        let sent = send::send(&mut state, &write.people, &caller, &draft, &sources, earlier, &mut write.effects)?;
        let MessageId { conversation_id, sequence } = sent.message.id();
        let opening = OpenInquiryRequest { request_key, fingerprint: details.fingerprint(), conversation_id, sequence };
        write.tx.insert_opening(&opening).await?;
        write.commit(&[&state]).await.map(|()| sent)
    }

    /// Also returns whether the inquiry is new.
    pub async fn ensure_inquiry(&self, caller: &Caller, details: InquiryDetails) -> Result<(Access, bool)> {
        caller.require_backend()?;
        details.check()?;
        let mut write = self.writer.begin_as(caller, from_ref(&details.requester_id)).await?;
        details.require_storable_for(write.people.get(&details.requester_id)?)?;
        let (state, created) = match existing(&mut write, &details).await? {
            Some(mut state) => {
                details.update(&mut state, &mut write.effects);
                (state, false)
            }
            None => (create(&mut write, &details, caller).await?, true),
        };
        Ok((write.commit_room(state, caller).await?, created))
    }

    pub async fn set_status(
        &self,
        caller: &Caller,
        id: ConversationId,
        status: InquiryStatus,
        seen_sequence: Option<i32>,
    ) -> Result<Access> {
        self.writer
            .in_room(caller, id, |state, people, effects| {
                inquiry::set_status(state, people, caller, status, seen_sequence, effects)
            })
            .await
    }

    /// Every inbox of which the user is a member, as one list.
    pub async fn own_queue(&self, user: &UserId) -> Result<Queue> {
        let inboxes = self.store.inboxes_of(user, None).await?;
        Ok(Queue::over(Caller::User(user.clone()), inboxes.into_iter().map(|inbox| (inbox.id, inbox.kind))))
    }

    pub async fn inquiries(
        &self,
        queue: &Queue,
        filter: &InquiryFilter,
        order: InquiryOrder,
        page: &PageRequest<ListPosition>,
    ) -> Result<Page<Access>> {
        let mut facts = self.store.queue(&queue.caller, &queue.scope, filter, order, page).await?;
        facts.sort_by_key(|facts| facts.inquiry.as_ref().map(|inquiry| order.place(inquiry)));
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

async fn existing(write: &mut Write, details: &InquiryDetails) -> Result<Option<ConversationState>> {
    match details.unique_key() {
        Some(unique_key) => write.room_with(unique_key).await,
        None => Ok(None),
    }
}

async fn create(write: &mut Write, details: &InquiryDetails, creator: &Caller) -> Result<ConversationState> {
    let inboxes = write.tx.staffed_inboxes(from_ref(&details.inbox_id)).await?;
    inboxes.get(&details.inbox_id)?;
    Ok(details.create(
        write.new_conversation_id(),
        creator,
        inboxes.with_supervisor(&details.inbox_id),
        write.effects.tick(),
    ))
}
