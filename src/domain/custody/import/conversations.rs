//! What an imported conversation is before it has any message.

use std::collections::HashMap;

use super::batch::{Heading, Piece};
use super::checking::{metadata, picture};
use super::voices::Voices;
use crate::domain::conversation::arranged::Arrangement;
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Conversation, ConversationKind, MemberRole, Participant, direct, group};
use crate::domain::custody::format::{ConversationLine, MessageLine, each, is};
use crate::domain::custody::imported;
use crate::domain::custody::spelling::{Id, Time};
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::inbox::handling;
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus};
use crate::domain::inbox::opening::InquiryDetails;
use crate::domain::people::identity::Caller;
use crate::domain::safety::reporting::Reported;
use crate::domain::time::Timestamp;

/// The stored messages that evidence is a copy of, by their lines' keys.
pub type Originals = HashMap<Digest, MessageId>;

impl MessageLine {
    pub fn key(&self) -> Digest {
        imported::message_key(&self.conversation.0, &self.r#ref.0)
    }
}

impl Heading {
    pub fn evidence(&self) -> impl Iterator<Item = &MessageLine> {
        self.line.iter().flat_map(|line| line.evidence())
    }

    /// What the API would find it by.
    pub fn unique_key(&self, originals: &Originals) -> Option<Digest> {
        let line = self.line.as_ref()?;
        let Some(report) = line.abuse_report.as_ref().filter(|_| line.kind.0 == ConversationKind::Inquiry) else {
            return line.unique_key();
        };
        let reported = match is(report.about_message) {
            true => Reported::Message(*originals.get(&line.evidence().last()?.key())?),
            false => Reported::User(report.user_id.as_ref()?.user()),
        };
        Some(reported.unique_key(&line.requester_id.as_ref()?.user()))
    }
}

fn time(given: Option<Time>) -> Option<Timestamp> {
    given.map(|time| time.0)
}

impl ConversationLine {
    fn key_text(&self) -> Option<String> {
        self.key.as_ref().map(|key| key.0.to_string())
    }

    fn group_creator(&self) -> Caller {
        self.creator().map_or(Caller::Backend, |id| Caller::User(id.user()))
    }

    fn arrangement(&self) -> Option<Arrangement> {
        Arrangement::new(self.members().into_iter().map(Id::user).collect(), self.key_text()?, None, None).ok()
    }

    fn details(&self) -> Option<InquiryDetails> {
        let (inbox_id, requester_id) = (self.inbox_id.as_ref()?.inbox(), self.requester_id.as_ref()?.user());
        let key = self.key_text().filter(|_| self.abuse_report.is_none());
        Some(InquiryDetails { inbox_id, requester_id, key, subject: None, metadata: None })
    }

    /// A report's depends on what else is stored, and is its [`Heading`]'s to say.
    pub(super) fn unique_key(&self) -> Option<Digest> {
        match (self.kind.0, &self.members()[..]) {
            (ConversationKind::Direct, [one, other]) => Some(direct::unique_key(&one.user(), &other.user())),
            (ConversationKind::Direct, _) => None,
            (ConversationKind::Arranged, _) => Some(self.arrangement()?.unique_key()),
            (ConversationKind::Group, _) => Some(group::unique_key(&self.group_creator(), &self.key.as_ref()?.0)),
            (ConversationKind::Inquiry, _) => self.details()?.unique_key(),
        }
    }

    /// All that does not follow from its messages is set here, since a run that takes up after a kill finds that it exists.
    pub(super) fn create(&self, id: ConversationId, piece: &Piece, voices: Voices) -> Result<ConversationState> {
        let first_at = piece.items.first().map(|item| item.created_at());
        let created_at = time(self.created_at).or(first_at).unwrap_or(voices.people.now);
        let mut state = self.empty(id, created_at, voices).ok_or_else(Error::internal)?;

        let conversation = &mut state.conversation;
        conversation.metadata = metadata(&self.metadata)?;
        conversation.frozen = is(self.frozen) && conversation.managed && state.inquiry.is_none();
        conversation.first_sequence = self.first_sequence.unwrap_or(1);
        conversation.last_sequence = conversation.first_sequence - 1;
        let idle_since = time(self.last_activity_at).unwrap_or(created_at);
        conversation.last_activity_at =
            first_at.filter(|_| piece.heading.last_message.is_some()).map_or(idle_since, |first| first.min(idle_since));
        for member in state.participants.values_mut() {
            (member.listed_at, member.last_read_sequence) = (conversation.listed_at(), conversation.last_sequence);
        }

        // As an erasure would have left it.
        let has_erased_party = state.parties().any(|party| voices.people.find(party).is_some_and(|user| user.erased));
        let subject = self.subject.clone().filter(|_| !has_erased_party);
        state.conversation.metadata.take_if(|_| has_erased_party && !state.conversation.managed);
        match self.kind.0 {
            ConversationKind::Arranged => state.conversation.subject = subject,
            ConversationKind::Inquiry => {
                self.set_handling(&mut state, subject, piece, voices);
                self.set_workflow(state.inquiry.as_mut().ok_or_else(Error::internal)?, has_erased_party)?;
            }
            ConversationKind::Group => drop(group::keep_an_owner(&mut state, voices.people, None)),
            ConversationKind::Direct => {}
        }
        Ok(state)
    }

    /// `None` only for a line that has not passed its check.
    fn empty(&self, id: ConversationId, at: Timestamp, voices: Voices) -> Option<ConversationState> {
        Some(match (self.kind.0, &self.members()[..]) {
            (ConversationKind::Direct, [one, other]) => direct::create(id, &one.user(), &other.user(), at),
            (ConversationKind::Direct, _) => return None,
            (ConversationKind::Arranged, _) => self.arrangement()?.create(id, at),
            (ConversationKind::Inquiry, _) => {
                let details = self.details()?;
                let creator =
                    if is(self.managed) { Caller::Backend } else { Caller::User(details.requester_id.clone()) };
                details.create(id, &creator, voices.inboxes.with_supervisor(&details.inbox_id), at)
            }
            (ConversationKind::Group, members) => {
                let mut state = ConversationState::new(Conversation {
                    key: self.key_text(),
                    title: self.title.clone(),
                    avatar_url: picture(&self.avatar_url),
                    ..Conversation::new(id, ConversationKind::Group, self.group_creator(), at)
                });
                for (seniority, id) in (0..).zip(members) {
                    let is_owner =
                        each(&self.owner_ids).any(|owner| owner == *id) && !voices.people.find(&id.user())?.erased;
                    let role = if is_owner { MemberRole::Owner } else { MemberRole::Member };
                    state.participants.put(Participant::member(
                        &state.conversation,
                        id.user(),
                        role,
                        Timestamp(at.0 + seniority),
                    ));
                }
                state
            }
        })
    }

    /// Its deadlines start with its next message or change of status here. Only a snooze goes on.
    fn set_workflow(&self, inquiry: &mut Inquiry, requester_is_erased: bool) -> Result<()> {
        (inquiry.workflow, inquiry.rated_at) =
            (self.workflow()?, time(self.rating.as_ref().map(|rating| rating.rated_at)));
        inquiry.snoozed_until = time(self.snoozed_until).filter(|_| inquiry.status != InquiryStatus::Solved);
        inquiry.first_reply_by = inquiry.first_reply_at.and(self.first_reply_by_id.as_ref()).map(Id::user);
        if requester_is_erased {
            inquiry.forget_comment();
        }
        Ok(())
    }

    fn set_handling(&self, state: &mut ConversationState, subject: Option<String>, piece: &Piece, voices: Voices) {
        let assignee = self
            .assignee_id
            .as_ref()
            .map(Id::user)
            .filter(|user| handling::may_be_assigned(state, voices.people, user));
        // Someone who is only on the supervising team would otherwise find it in none of their queues.
        let is_on_team_alone = |user| state.inboxes.first().is_some_and(|own| !own.staff.contains_key(user));
        let is_escalated = self.escalated.unwrap_or(assignee.as_ref().is_some_and(is_on_team_alone));
        let team = state.supervisor().filter(|_| is_escalated).map(|team| team.inbox.id.clone());
        let Some(inquiry) = &mut state.inquiry else { return };
        (inquiry.subject, inquiry.assignee_id, inquiry.escalated_to) = (subject, assignee, team);
        inquiry.status = self.status.map_or(InquiryStatus::Solved, |status| status.0);
        inquiry.status_changed_at =
            time(self.status_changed_at).or(status_since(inquiry, piece)).unwrap_or(inquiry.status_changed_at);
        (inquiry.active_at, inquiry.opened_at, inquiry.first_reply_at) =
            (time(self.queued_at), time(self.opened_at), time(self.first_reply_at));
        if let Some(report) = &self.abuse_report {
            (inquiry.report_category, inquiry.reported_id) =
                (Some(report.category.0), report.user_id.as_ref().map(Id::user));
        }
    }
}

/// As if its messages had set it: a second question does not lose its place in the queue. A solved inquiry, and one that is
/// too long for one batch, go by their last message.
fn status_since(inquiry: &Inquiry, piece: &Piece) -> Option<Timestamp> {
    let last_at = piece.heading.last_message?.0;
    let personal = piece.messages().rev().filter(|line| line.sender_id.is_some() && line.broadcast_id.is_none());
    let status_after = |line: &MessageLine| match line.sender_id.as_ref().filter(|_| line.inbox_id.is_none()) {
        Some(sender) if sender.user() == inquiry.requester_id => InquiryStatus::Waiting,
        _ => InquiryStatus::Recognised,
    };
    let is_whole = piece.messages().next_back().is_some_and(|line| line.created_at.0 == last_at);
    let first = personal.take_while(|line| is_whole && status_after(line) == inquiry.status).last();
    Some(first.map_or(last_at, |line| line.created_at.0))
}
