//! Forgetting a person: what goes from each thing that holds their words or their name.

use std::sync::Arc;

use super::erasure::Erasure;
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{ConversationKind, group};
use crate::domain::ids::UserId;
use crate::domain::message::{Message, revise};
use crate::domain::people::identity::{Actor, Identity};
use crate::domain::people::user::ERASED_NAME;
use crate::domain::safety::report::Evidence;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// One step ends once its events have this many recipients in all.
const RECIPIENTS_PER_STEP: usize = 20_000;

impl Erasure {
    /// Goes through some or all of `messages`, which are the next ones in order.
    pub fn advance(&mut self, state: &mut ConversationState, messages: &[Arc<Message>], effects: &mut Effects) {
        if self.sequence == 0 {
            self.clear_subject(state, effects);
            group::step_down(state, &self.user_id, effects);
        }
        self.sequence = self.sequence.max(state.conversation.first_sequence - 1);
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

    fn wrote(&self, message: &Message) -> bool {
        self.is_named_by(&message.acting_as)
    }

    fn is_named_by(&self, identity: &Identity) -> bool {
        identity.subject.user_id() == Some(&self.user_id)
    }

    fn clear_subject(&self, state: &mut ConversationState, effects: &mut Effects) {
        let subject = match &mut state.inquiry {
            Some(inquiry) if inquiry.requester_id == self.user_id => {
                inquiry.forget_comment();
                inquiry.settle();
                &mut inquiry.subject
            }
            None if state.conversation.kind == ConversationKind::Arranged => &mut state.conversation.subject,
            _ => return,
        };
        *subject = None;
        // What the backend attached is the host's own record.
        state.conversation.metadata.take_if(|_| !state.conversation.managed);
        state.announce_update(Visibility::Everyone, &Actor::Server, effects);
    }

    fn clear_message(&self, state: &mut ConversationState, stored: &Message, effects: &mut Effects) {
        let mut message = stored.clone();
        if self.wrote(stored) {
            if !stored.is_deleted() {
                message = revise::make_tombstone(state, stored, &Actor::Server, effects);
            }
            message.client_message_id.clear();
        }
        for identity in
            message.extras.mentions.iter_mut().chain([&mut message.acting_as]).filter(|one| self.is_named_by(one))
        {
            (identity.name, identity.avatar_url) = (ERASED_NAME.into(), None);
        }
        erase_name(&mut message.sender, &self.user_id);
        for reaction in &mut message.extras.reactions {
            reaction.reactors.retain(|reactor| reactor.user_id() != Some(&self.user_id));
        }
        message.extras.reactions.retain(|reaction| !reaction.reactors.is_empty());
        if message != *stored {
            // The quotes of their messages are cleared in the table, and saving this older copy must not put one back.
            if message.quote.take_if(|quote| self.is_named_by(&quote.acting_as)).is_some() {
                message.quoted_sequence = None;
            }
            revise::publish_change(state, &Actor::Server, message, effects);
        }
    }
}

/// For a piece of evidence that the user sent. An official reply is the inbox's, and loses only their name.
pub fn clear_evidence(mut evidence: Evidence, user: &UserId, effects: &mut Effects) {
    if evidence.acting_as.subject.user_id() == Some(user) {
        (evidence.acting_as.name, evidence.acting_as.avatar_url) = (ERASED_NAME.into(), None);
        evidence.body.clear();
        effects.count_evidence_uses(&std::mem::take(&mut evidence.files), -1);
    }
    erase_name(&mut evidence.sender, user);
    evidence.sender_id = None;
    effects.evidence.push(evidence);
}

pub fn erase_name(actor: &mut Actor, user: &UserId) {
    if let Actor::User(sender) = actor
        && sender.user_id == *user
    {
        sender.name = ERASED_NAME.into();
    }
}
