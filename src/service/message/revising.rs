//! Changes to messages that have been sent, and the pin.

use std::sync::Arc;

use crate::domain::conversation::state::Room;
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
        let (mut write, mut room, message) = self.begin_on(caller, id, &named).await?;
        revise::edit(&mut room, &write.people, caller, &message, edit, &mut write.effects)?;
        write.commit_message(room, caller, message).await
    }

    pub async fn delete_message(&self, caller: &Caller, id: MessageId) -> Result<SeenMessage> {
        let (mut write, mut room, message) = self.begin_on(caller, id, &[]).await?;
        let from_it_on = id.sequence..=room.conversation.last_sequence;
        let ends_inquiry = room.inquiry.is_some()
            && write.tx.last_standing(id.conversation_id, from_it_on, 1).await?.iter().any(|last| last.id() == id);
        revise::delete(&mut room, &write.people, caller, &message, ends_inquiry, &mut write.effects)?;
        write.commit_message(room, caller, message).await
    }

    pub async fn react(&self, caller: &Caller, id: MessageId, react: React) -> Result<SeenMessage> {
        let (mut write, mut room, message) = self.begin_on(caller, id, &[]).await?;
        reaction::react(&mut room, &write.people, caller, &message, react, &mut write.effects)?;
        write.commit_message(room, caller, message).await
    }

    /// `message_id` is `None` to unpin.
    pub async fn pin_message(
        &self,
        caller: &Caller,
        id: ConversationId,
        message_id: Option<&str>,
        acting_as: Option<&Subject>,
    ) -> Result<Access> {
        let (mut write, room) = self.begin_in(caller, id, &[]).await?;
        let mut room = room.ok_or_else(|| Error::not_found("conversation"))?;
        let named = write.tx.messages(message_id.and_then(MessageId::recognise).as_slice()).await?.pop();
        pin::set(
            &mut room,
            &write.people,
            caller,
            message_id.map(|_| named.as_deref()),
            acting_as,
            &mut write.effects,
        )?;
        write.commit_room(room, caller).await
    }

    /// The room is there only if the caller may read it, and comes with the people that the right to write depends on.
    async fn begin_in(&self, caller: &Caller, id: ConversationId, others: &[UserId]) -> Result<(Write, Option<Room>)> {
        let mut write = self.writer.begin().await?;
        let room = write.rooms(&[id]).await?.remove(&id).filter(|room| room.access(caller).is_ok());
        write.load_people(room.iter().flat_map(Room::parties).chain(caller.user_id()).chain(others).collect()).await?;
        write.people.admit(caller).map(|()| (write, room))
    }

    async fn begin_on(&self, caller: &Caller, id: MessageId, others: &[UserId]) -> Result<(Write, Room, Arc<Message>)> {
        let (write, room) = self.begin_in(caller, id.conversation_id, others).await?;
        let (room, message) = room.zip(write.tx.message(id).await?).ok_or_else(|| Error::not_found("message"))?;
        Ok((write, room, message))
    }
}

impl Write {
    /// Returns the message as the write leaves it.
    async fn commit_message(self, room: Room, caller: &Caller, message: Arc<Message>) -> Result<SeenMessage> {
        let message = self.effects.messages.get(&message.id()).cloned().unwrap_or(message);
        Ok(self.commit_room(room, caller).await?.see(message))
    }
}
