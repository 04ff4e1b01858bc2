//! Changes to messages that have been sent, and the pin.

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::message::pin::{self, PinTarget};
use crate::domain::message::reaction::{self, React};
use crate::domain::message::revise::{self, Edit};
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::{Access, SeenMessage};
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;

fn scope_of(caller: &Caller, id: MessageId) -> Scope {
    Scope::of(caller).conversation(id.conversation_id).messages([id])
}

impl Service {
    pub async fn edit_message(&self, caller: &Caller, id: MessageId, edit: Edit) -> Result<SeenMessage> {
        let scope = scope_of(caller, id).users(edit.mentions.iter().flatten().filter_map(Subject::user_id));
        self.writer
            .run(scope, |set| {
                let (message, state) =
                    (set.readable_message(caller, id)?, set.conversations.get_mut(id.conversation_id)?);
                revise::edit(state, &set.people, caller, &message, edit, &mut set.effects)?;
                set.seen_message(caller, id)
            })
            .await
    }

    pub async fn delete_message(&self, caller: &Caller, id: MessageId) -> Result<SeenMessage> {
        let mut write = self.writer.begin(scope_of(caller, id)).await?;
        let Write { set, tx, .. } = &mut write;
        let (message, state) = (set.readable_message(caller, id)?, set.conversations.get_mut(id.conversation_id)?);
        let last_undeleted = match state.inquiry {
            Some(_) => tx.last_undeleted(id.conversation_id, id.sequence..=state.conversation.last_sequence, 1).await?,
            None => Vec::new(),
        };
        revise::delete(
            state,
            &set.people,
            caller,
            &message,
            last_undeleted.first().map(|last| last.sequence),
            &mut set.effects,
        )?;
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
