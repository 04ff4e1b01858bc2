//! Changes to messages that have been sent, and the pin.

use std::sync::Arc;

use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, MessageId, UserId};
use crate::domain::message::reaction::{self, React};
use crate::domain::message::revise::{self, Edit};
use crate::domain::message::{Message, SeenMessage, pin};
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::Access;
use crate::service::Service;
use crate::service::write::writer::Write;

impl Service {
    pub async fn edit_message(&self, caller: &Caller, id: MessageId, edit: Edit) -> Result<SeenMessage> {
        let named: Vec<UserId> = edit.mentions.iter().flatten().filter_map(Subject::user_id).cloned().collect();
        let (mut write, mut state, message) = self.begin_on(caller, id, &named).await?;
        revise::edit(&mut state, &write.people, caller, &message, edit, &mut write.effects)?;
        write.commit_message(state, caller, message).await
    }

    pub async fn delete_message(&self, caller: &Caller, id: MessageId) -> Result<SeenMessage> {
        let (mut write, mut state, message) = self.begin_on(caller, id, &[]).await?;
        let from_it_on = id.sequence..=state.conversation.last_sequence;
        let ends_inquiry = state.inquiry.is_some()
            && write.tx.last_undeleted(id.conversation_id, from_it_on, 1).await?.iter().any(|last| last.id() == id);
        revise::delete(&mut state, &write.people, caller, &message, ends_inquiry, &mut write.effects)?;
        write.commit_message(state, caller, message).await
    }

    pub async fn react(&self, caller: &Caller, id: MessageId, react: React) -> Result<SeenMessage> {
        let (mut write, mut state, message) = self.begin_on(caller, id, &[]).await?;
        reaction::react(&mut state, &write.people, caller, &message, react, &mut write.effects)?;
        write.commit_message(state, caller, message).await
    }

    /// `message_id` is `None` to unpin.
    pub async fn pin_message(
        &self,
        caller: &Caller,
        id: ConversationId,
        message_id: Option<&str>,
        acting_as: Option<&Subject>,
    ) -> Result<Access> {
        let (mut write, state) = self.begin_in(caller, id, &[]).await?;
        let mut state = state.ok_or_else(|| Error::not_found("conversation"))?;
        let named = write.tx.messages(message_id.and_then(MessageId::recognise).as_slice()).await?.pop();
        pin::set(
            &mut state,
            &write.people,
            caller,
            message_id.map(|_| named.as_deref()),
            acting_as,
            &mut write.effects,
        )?;
        write.commit_room(state, caller).await
    }

    /// The room is there only if the caller may read it, and comes with the people that the right to write depends on.
    async fn begin_in(
        &self,
        caller: &Caller,
        id: ConversationId,
        others: &[UserId],
    ) -> Result<(Write, Option<ConversationState>)> {
        let mut write = self.writer.begin().await?;
        let state = write.states(&[id]).await?.remove(&id).filter(|state| state.access(caller).is_ok());
        write
            .load_people(
                state.iter().flat_map(ConversationState::parties).chain(caller.user_id()).chain(others).collect(),
            )
            .await?;
        write.people.admit(caller).map(|()| (write, state))
    }

    async fn begin_on(
        &self,
        caller: &Caller,
        id: MessageId,
        others: &[UserId],
    ) -> Result<(Write, ConversationState, Arc<Message>)> {
        let (write, state) = self.begin_in(caller, id.conversation_id, others).await?;
        let (state, message) = state.zip(write.tx.message(id).await?).ok_or_else(|| Error::not_found("message"))?;
        Ok((write, state, message))
    }
}

impl Write {
    /// Returns the message as the write leaves it.
    async fn commit_message(
        self,
        state: ConversationState,
        caller: &Caller,
        message: Arc<Message>,
    ) -> Result<SeenMessage> {
        let message = self.effects.messages.get(&message.id()).cloned().unwrap_or(message);
        Ok(self.commit_room(state, caller).await?.see(message))
    }
}
