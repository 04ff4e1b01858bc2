//! Opening an inquiry, by its requester or by the backend.

use std::sync::Arc;

use super::StaffedInbox;
use super::inquiry::{Inquiry, InquiryStatus, OpenInquiryRequest, Workflow, digester};
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Conversation, ConversationKind, MemberRole, Participant};
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::message;
use crate::domain::message::content::Draft;
use crate::domain::message::send::{self, Attempt, Sent};
use crate::domain::outcome::Saved;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::policy::Access;
use crate::domain::safety::screening::{Halt, Screening};
use crate::domain::safety::suspension::Standing;
use crate::domain::text::{self, Metadata, Patch};
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;
use crate::domain::write::scope::OpenInquiryKeys;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;

/// What an inquiry is opened or ensured with.
#[derive(Clone, Debug)]
pub struct InquiryDetails {
    pub inbox_id: InboxId,
    pub requester_id: UserId,
    pub key: Option<String>,
    pub subject: Patch<String>,
    pub metadata: Patch<Metadata>,
}

impl InquiryDetails {
    pub fn check(&self) -> Result<()> {
        text::optional("key", self.key.as_ref(), text::key)?;
        text::optional("subject", self.subject.iter().flatten().next(), text::label)
    }

    pub fn unique_key(&self) -> Option<Digest> {
        self.key.as_ref().map(|key| unique_key(&self.inbox_id, &self.requester_id, key))
    }

    fn request_key(&self, client_message_id: &str) -> Digest {
        OpenInquiryRequest::key(&self.inbox_id, &self.requester_id, client_message_id)
    }

    fn fingerprint(&self) -> Digest {
        Digester::new("topic").with_each("key", &self.key).with_each("subject", self.subject.iter().flatten()).finish()
    }

    /// An empty inquiry. `inboxes` are its inbox and that inbox's supervisor.
    pub fn create(
        &self,
        id: ConversationId,
        creator: &Caller,
        inboxes: Vec<Arc<StaffedInbox>>,
        now: Timestamp,
    ) -> ConversationState {
        let conversation = Conversation {
            unique_key: self.unique_key(),
            key: self.key.clone(),
            metadata: self.metadata.clone().flatten(),
            ..Conversation::new(id, ConversationKind::Inquiry, creator.clone(), now)
        };
        let requester = Participant::member(&conversation, self.requester_id.clone(), MemberRole::Member, now);
        let inquiry = Inquiry {
            conversation_id: id,
            inbox_id: self.inbox_id.clone(),
            requester_id: self.requester_id.clone(),
            subject: self.subject.clone().flatten(),
            status: if *creator == Caller::Backend { InquiryStatus::Solved } else { InquiryStatus::Waiting },
            status_changed_at: now,
            active_at: None,
            escalated_to: None,
            requester_sequence: 0,
            assignee_id: None,
            log_length: 0,
            expired_entries: 0,
            expired_team_notes: 0,
            opened_at: None,
            first_reply_at: None,
            waited_since: None,
            report_category: None,
            reported_id: None,
            first_inbox_id: None,
            first_reply_by: None,
            reply_sequence: 0,
            settled_sequence: 0,
            unanswered_since: None,
            quiet_since: now,
            snoozed_until: None,
            reply_due_at: None,
            overdue: false,
            solve_at: None,
            escalate_at: None,
            rated_at: None,
            workflow: Workflow::default(),
        };
        let mut state = ConversationState { inquiry: Some(inquiry), inboxes, ..ConversationState::new(conversation) };
        state.participants.put(requester);
        state
    }

    /// The backend's change to an inquiry that exists.
    fn update(self, state: &mut ConversationState, effects: &mut Effects) {
        let before = (state.conversation.clone(), state.inquiry.clone());
        state.conversation.managed |= self.metadata.is_some();
        text::apply(&mut state.conversation.metadata, self.metadata);
        if let Some(inquiry) = &mut state.inquiry {
            text::apply(&mut inquiry.subject, self.subject);
        }
        if state.conversation != before.0 || state.inquiry != before.1 {
            state.announce_update(Visibility::Everyone, &Actor::Backend, effects);
        }
    }
}

/// A requester has at most one inquiry with each key in each inbox.
pub(super) fn unique_key(inbox: &InboxId, requester: &UserId, key: &str) -> Digest {
    digester("inquiry", inbox, requester).with("key", key).finish()
}

pub fn scope_to_open(details: &InquiryDetails, draft: &Draft) -> Scope {
    let requester = Caller::User(details.requester_id.clone());
    let unique_key = details.unique_key();
    let scope = Scope::of(&requester).inbox(&details.inbox_id).content(&draft.content).creating(unique_key);
    scope.open_inquiry_retry(OpenInquiryKeys {
        request_key: details.request_key(&draft.client_message_id),
        unique_key,
        requester,
        client_message_id: draft.client_message_id.clone(),
    })
}

/// The requester's `openInquiry`: a message, in their inquiry with this key or else in a new one. `startable` are the
/// kinds of conversation that users may start.
pub fn open(
    set: &mut WorkingSet,
    details: &InquiryDetails,
    draft: &Draft,
    screening: &Screening,
    startable: &[ConversationKind],
) -> Result<Sent, Halt> {
    let caller = Caller::User(details.requester_id.clone());
    let request_key = details.request_key(&draft.client_message_id);
    if let Some(request) = set.open_requests.get(&request_key) {
        let earlier = set.message(request.message_id());
        let earlier = earlier.filter(|earlier| earlier.is_deleted() || request.fingerprint == details.fingerprint());
        let earlier = earlier.ok_or_else(|| Error::client_id_reused("clientMessageId"))?;
        let access = set.conversations.get(request.conversation_id)?.access(&caller)?;
        return Ok(send::replay(access, earlier, draft, &set.referenced, set.effects.now())?);
    }
    let sent = match existing(set, details) {
        Some(id) => {
            let earlier = set.earlier_message(id, message::request_key(id, &caller, &draft.client_message_id));
            let attempt = Attempt { caller: &caller, draft, screening, earlier };
            send::send(set.conversations.get_mut(id)?, &set.people, attempt, &set.referenced, &mut set.effects)?
        }
        None => {
            let mut state = create(set, details, &caller)?;
            state.send_right(&set.people, &state.access(&caller)?).choose(draft.acting_as.as_ref())?;
            // Whoever is suspended and has come this far is appealing, which no setting closes off.
            if set.people.standing(&caller) == Standing::Good {
                ConversationKind::Inquiry.require_startable(startable)?;
                set.inboxes.get(&details.inbox_id)?.inbox.require_open()?;
            }
            let attempt = Attempt { caller: &caller, draft, screening: &screening.for_new_inquiry(), earlier: None };
            let sent = send::send(&mut state, &set.people, attempt, &set.referenced, &mut set.effects)?;
            // Only now, so that a refused message leaves no empty inquiry.
            set.conversations.add(state, &caller)?;
            sent
        }
    };
    let (MessageId { conversation_id, sequence }, fingerprint) = (sent.message.id(), details.fingerprint());
    set.open_requests.put(request_key, OpenInquiryRequest { request_key, fingerprint, conversation_id, sequence });
    Ok(sent)
}

/// The backend's `ensureInquiry`.
pub fn ensure(set: &mut WorkingSet, details: InquiryDetails) -> Result<Saved<Access>> {
    set.people.get(&details.requester_id)?.require_describable("requesterId", &details.subject, &details.metadata)?;
    let Some(id) = existing(set, &details) else {
        let state = create(set, &details, &Caller::Backend)?;
        return set.conversations.add(state, &Caller::Backend).map(Saved::new);
    };
    let state = set.conversations.get_mut(id)?;
    details.update(state, &mut set.effects);
    state.access(&Caller::Backend).map(Saved::existing)
}

fn existing(set: &WorkingSet, details: &InquiryDetails) -> Option<ConversationId> {
    Some(set.conversations.keyed(details.unique_key()?)?.conversation.id)
}

fn create(set: &mut WorkingSet, details: &InquiryDetails, creator: &Caller) -> Result<ConversationState> {
    set.inboxes.get(&details.inbox_id)?;
    let (id, inboxes) = (ConversationId(set.new_id()?), set.inboxes.with_supervisor(&details.inbox_id));
    Ok(details.create(id, creator, inboxes, set.effects.tick()))
}
