//! Forgetting a person: what goes from each thing that holds their words or their name.

use std::sync::Arc;

use crate::domain::conversation::group;
use crate::domain::conversation::state::ConversationState;
use crate::domain::event::ChangeReason;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::message::{Message, revise};
use crate::domain::people::identity::{Caller, Identity, Sender};
use crate::domain::write::Effects;

/// What is shown in place of the name.
pub const NAME: &str = "Deleted user";
/// One step ends once its events have this many recipients in all.
const RECIPIENTS_PER_STEP: usize = 20_000;

/// One conversation that an erasure has yet to finish with.
#[derive(Clone, Debug)]
pub struct Erasure {
    pub conversation_id: ConversationId,
    pub user_id: UserId,
    /// The last message that has been gone through.
    pub sequence: i32,
}

impl Erasure {
    /// Stands for all that is in no conversation, and sorts last.
    pub const REST: ConversationId = ConversationId(i64::MAX);

    /// Goes through some or all of `messages`, which are the next ones in order.
    pub fn advance(&mut self, state: &mut ConversationState, messages: &[Arc<Message>], effects: &mut Effects) {
        if self.sequence == 0 {
            self.clear_topic(state, effects);
            group::step_down(state, &self.user_id, effects);
        }
        let audience =
            state.participants.len() + state.inboxes.iter().map(|staffed| staffed.staff.len()).sum::<usize>();
        for message in messages {
            self.clear_message(state, message, effects);
            self.sequence = message.sequence;
            if effects.events.len() * audience > RECIPIENTS_PER_STEP {
                break;
            }
        }
    }

    pub fn wrote(&self, message: &Message) -> bool {
        self.is_named_by(&message.acting_as)
    }

    fn is_named_by(&self, identity: &Identity) -> bool {
        identity.subject.user_id() == Some(&self.user_id)
    }

    fn clear_topic(&self, state: &mut ConversationState, effects: &mut Effects) {
        let Some(inquiry) = state.inquiry.as_mut().filter(|inquiry| inquiry.requester_id == self.user_id) else {
            return;
        };
        inquiry.subject = None;
        // What the backend attached is the host's own record.
        state.conversation.metadata.take_if(|_| state.conversation.creator_id.is_some());
        let now = effects.tick();
        effects.announce(state.event(ChangeReason::Updated, &Caller::Backend, now));
    }

    fn clear_message(&self, state: &mut ConversationState, stored: &Message, effects: &mut Effects) {
        let mut message = stored.clone();
        if self.wrote(stored) {
            if !stored.is_deleted() {
                message = revise::make_tombstone(state, stored, None, effects);
            }
            message.client_message_id.clear();
        }
        for identity in
            message.extras.mentions.iter_mut().chain([&mut message.acting_as]).filter(|one| self.is_named_by(one))
        {
            (identity.name, identity.avatar_url) = (NAME.into(), None);
        }
        erase_name(&mut message.sender, &self.user_id);
        for reaction in &mut message.extras.reactions {
            reaction.reactors.retain(|reactor| reactor.user_id() != Some(&self.user_id));
        }
        message.extras.reactions.retain(|reaction| !reaction.reactors.is_empty());
        if message != *stored {
            // It was loaded before this step took the quote away.
            if message.quote.take_if(|quote| self.is_named_by(&quote.acting_as)).is_some() {
                message.quoted_sequence = None;
            }
            revise::record(state, &Caller::Backend, message, effects);
        }
    }
}

pub fn erase_name(sender: &mut Option<Sender>, user: &UserId) {
    sender.iter_mut().filter(|sender| sender.user_id == *user).for_each(|sender| sender.name = NAME.into());
}
