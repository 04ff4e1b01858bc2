//! Changes to messages that have been sent, and the pin.

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::inbox::inquiry::WithoutMessage;
use crate::domain::message::pin::{self, PinTarget};
use crate::domain::message::reaction::{self, React};
use crate::domain::message::revise::{self, Edit};
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::{Access, SeenMessage};
use crate::domain::safety::screening::{BODY, Halt, Screening};
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;

fn scope_of(caller: &Caller, id: MessageId) -> Scope {
    Scope::of(caller).conversation(id.conversation_id).messages([id])
}

impl Service {
    pub async fn edit_message(&self, caller: &Caller, id: MessageId, edit: Edit) -> Result<SeenMessage> {
        self.screened(caller, &[(BODY, &edit.body)], |screening| self.store_edit(caller, id, edit.clone(), screening))
            .await
    }

    async fn store_edit(
        &self,
        caller: &Caller,
        id: MessageId,
        edit: Edit,
        screening: Screening,
    ) -> Result<SeenMessage, Halt> {
        let scope = scope_of(caller, id).users(edit.mentions.iter().flatten().filter_map(Subject::user_id));
        let mut write = self.writer.begin(scope).await?;
        let set = &mut write.set;
        let (message, state) = (set.readable_message(caller, id)?, set.conversations.get_mut(id.conversation_id)?);
        revise::edit(state, &set.people, caller, &message, edit, &screening, &mut set.effects)?;
        let edited = set.seen_message(caller, id)?;
        write.commit().await?;
        Ok(edited)
    }

    pub async fn delete_message(&self, caller: &Caller, id: MessageId) -> Result<SeenMessage> {
        let mut write = self.writer.begin(scope_of(caller, id)).await?;
        let message = write.set.readable_message(caller, id)?;
        let (left, set) = (write.inquiry_without(id).await?, &mut write.set);
        let state = set.conversations.get_mut(id.conversation_id)?;
        revise::delete(state, &set.people, caller, &message, left, &mut set.effects)?;
        let tombstone = set.seen_message(caller, id)?;
        write.commit().await.map(|()| tombstone)
    }

    pub async fn react(&self, caller: &Caller, id: MessageId, react: React) -> Result<SeenMessage> {
        let caller = caller.clone();
        self.batcher
            .run(scope_of(&caller, id), move |set| {
                let (message, state) =
                    (set.readable_message(&caller, id)?, set.conversations.get_mut(id.conversation_id)?);
                reaction::react(state, &set.people, &caller, &message, react.clone(), &mut set.effects)?;
                set.seen_message(&caller, id)
            })
            .await
    }

    /// `message_id` is `None` to unpin.
    pub async fn pin_message(
        &self,
        caller: &Caller,
        id: ConversationId,
        message_id: Option<&str>,
        acting_as: Option<&Subject>,
    ) -> Result<Access> {
        let named = message_id.and_then(MessageId::recognise);
        self.writer
            .run(Scope::of(caller).conversation(id).messages(named), |set| {
                let message = named.and_then(|named| set.message(named));
                let target = match (message_id, &message) {
                    (None, _) => PinTarget::Nothing,
                    (Some(_), Some(message)) => PinTarget::Message(message),
                    (Some(_), None) => PinTarget::Unknown,
                };
                let state = set.conversations.get_mut(id)?;
                pin::set(state, &set.people, caller, target, acting_as, &mut set.effects)?;
                state.access(caller)
            })
            .await
    }
}

impl Write {
    /// What [`revise::delete`] needs to know of the other messages. `None` outside an inquiry, and for one that a reply follows.
    pub(in crate::service) async fn inquiry_without(&self, id: MessageId) -> Result<Option<WithoutMessage>> {
        let inquiry = self.set.conversations.0.get(&id.conversation_id).and_then(|state| state.inquiry.as_ref());
        let Some(inquiry) = inquiry.filter(|inquiry| inquiry.reply_sequence <= id.sequence) else { return Ok(None) };
        let reply_sequence = match inquiry.reply_sequence {
            same if same == id.sequence => self.tx.last_reply_before(id).await?.unwrap_or(0),
            earlier => earlier,
        };
        Ok(Some(WithoutMessage {
            was_last: self
                .tx
                .last_undeleted(id.conversation_id, id.sequence.saturating_add(1)..=i32::MAX, 1)
                .await?
                .is_empty(),
            unanswered_since: self.tx.first_question_after(reply_sequence.max(inquiry.settled_sequence), id).await?,
            reply_sequence,
        }))
    }
}
