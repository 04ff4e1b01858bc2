//! Opening inquiries, their status, and the queues that staff work from.

use std::slice::from_ref;

use crate::domain::conversation::ConversationKind;
use crate::domain::conversation::state::Room;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::inbox::InboxKind;
use crate::domain::inbox::inquiry::{self, InquiryFilter, InquiryOrder, InquiryStatus, Opening, Topic};
use crate::domain::message;
use crate::domain::message::content::Draft;
use crate::domain::message::send::{self, Sent};
use crate::domain::page::{Page, PageRequest, Place};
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
    pub async fn open_inquiry(&self, topic: Topic, mut draft: Draft) -> Result<Sent> {
        topic.check()?;
        let caller = Caller::User(topic.requester_id.clone());
        draft.acting_as = Some(Subject::User(topic.requester_id.clone()));
        let mut write = self.writer.begin_as(&caller, &[]).await?;

        let request_key = topic.request_key(&draft.client_message_id);
        if let Some(Opening { fingerprint, conversation_id, sequence, .. }) = write.tx.opening(request_key).await? {
            let earlier = write.tx.message(MessageId { conversation_id, sequence }).await?;
            let earlier = earlier.filter(|earlier| earlier.is_deleted() || fingerprint == topic.fingerprint());
            let earlier = earlier.ok_or_else(|| Error::client_id_reused("clientMessageId"))?;
            let access = write.room(conversation_id).await?.access(&caller)?;
            let materials = write.materials(&[&draft.content], &[]).await?;
            return send::replay(access, earlier, &draft, &materials, write.effects.now());
        }

        let mut room = match existing(&mut write, &topic).await? {
            Some(room) => room,
            None => {
                let room = create(&mut write, &topic, &caller).await?;
                ConversationKind::Inquiry.require_startable(&self.rules.users_may_open)?;
                room.desks.iter().take(1).try_for_each(|desk| desk.inbox.require_open())?;
                room
            }
        };
        let sent_before = message::request_key(room.conversation.id, &caller, &draft.client_message_id);
        let earlier = write.tx.messages_requested(&[sent_before]).await?.pop();
        let materials = write.materials(&[&draft.content], &[room.conversation.id]).await?;
        let sent = send::send(&mut room, &write.people, &caller, &draft, &materials, earlier, &mut write.effects)?;
        let MessageId { conversation_id, sequence } = sent.message.id();
        let opening = Opening { request_key, fingerprint: topic.fingerprint(), conversation_id, sequence };
        write.tx.insert_opening(&opening).await?;
        write.commit(&[&room]).await.map(|()| sent)
    }

    /// Also returns whether the inquiry is new.
    pub async fn ensure_inquiry(&self, caller: &Caller, topic: Topic) -> Result<(Access, bool)> {
        caller.require_backend()?;
        topic.check()?;
        let mut write = self.writer.begin_as(caller, from_ref(&topic.requester_id)).await?;
        topic.require_storable_for(write.people.get(&topic.requester_id)?)?;
        let (room, created) = match existing(&mut write, &topic).await? {
            Some(mut room) => {
                topic.update(&mut room, &mut write.effects);
                (room, false)
            }
            None => (create(&mut write, &topic, caller).await?, true),
        };
        Ok((write.commit_room(room, caller).await?, created))
    }

    pub async fn set_status(
        &self,
        caller: &Caller,
        id: ConversationId,
        status: InquiryStatus,
        seen_sequence: Option<i32>,
    ) -> Result<Access> {
        self.writer
            .in_room(caller, id, |room, people, effects| {
                inquiry::set_status(room, people, caller, status, seen_sequence, effects)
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
        page: &PageRequest<Place>,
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

async fn existing(write: &mut Write, topic: &Topic) -> Result<Option<Room>> {
    match topic.unique_key() {
        Some(unique_key) => write.room_with(unique_key).await,
        None => Ok(None),
    }
}

async fn create(write: &mut Write, topic: &Topic, creator: &Caller) -> Result<Room> {
    let desks = write.tx.desks(from_ref(&topic.inbox_id)).await?;
    desks.get(&topic.inbox_id)?;
    Ok(topic.create(write.new_conversation_id(), creator, desks.chain_of(&topic.inbox_id), write.effects.tick()))
}
