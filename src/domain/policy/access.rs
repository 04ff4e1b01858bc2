//! Who may read a conversation, and what they are in it. Nothing else can make an [`Access`].

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::inbox::staff_only;
use crate::domain::inbox::label::Label;

use crate::domain::conversation::{Conversation, ConversationKind, MemberRole, Participant};
use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus};
use crate::domain::inbox::{InboxKind, InboxRole};
use crate::domain::message::Message;
use crate::domain::notify::notification::NotificationLevel;
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller, SenderRole, Subject};
use crate::domain::safety::report::AbuseCategory;
use crate::domain::visibility::Visibility;

/// The current rows that bear on one caller and one conversation.
#[derive(Clone, Debug)]
pub struct AccessFacts {
    pub caller: Caller,
    pub conversation: Conversation,
    pub inquiry: Option<Inquiry>,
    /// The caller's own row.
    pub own: Option<Participant>,
    /// The caller's membership of the inquiry's inbox, then of its supervisor, where they have one.
    pub positions: Vec<StaffPosition>,
    /// Whether it is an inquiry with the moderation inbox.
    pub is_with_moderators: bool,
    /// Only when a list has loaded it in the same statement. It has no bearing on access.
    pub last_message: Option<Arc<Message>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StaffPosition {
    pub inbox_id: InboxId,
    pub kind: InboxKind,
    pub role: InboxRole,
}

/// The right to read one conversation, with the state in which it was judged.
#[derive(Clone, Debug)]
pub struct Access(Arc<AccessFacts>);

/// Each judgement is equal only to its own copies, which is all that a loader's key needs.
impl PartialEq for Access {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Access {}

impl Hash for Access {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// Proof of an [`Access`], small enough to be a loader's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReadPermit(ConversationId);

impl ReadPermit {
    pub fn conversation_id(self) -> ConversationId {
        self.0
    }

    pub fn message_id(self, sequence: i32) -> MessageId {
        MessageId { conversation_id: self.0, sequence }
    }
}

/// A report, and the proof that its evidence may be shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AbuseReport {
    permit: ReadPermit,
    pub category: AbuseCategory,
    pub user_id: Option<UserId>,
}

impl AbuseReport {
    /// Of its inquiry.
    pub fn id(&self) -> ConversationId {
        self.permit.0
    }
}

pub fn is_open_to_backend(conversation: &Conversation) -> bool {
    match conversation.kind {
        ConversationKind::Direct => false,
        ConversationKind::Group => conversation.creator == Caller::Backend,
        ConversationKind::Inquiry | ConversationKind::Arranged => true,
    }
}

/// The clearance of a user who is a member of inboxes of these kinds, among an inquiry's own inbox and its supervisor.
pub fn clearance_of(staffed: impl Iterator<Item = InboxKind>) -> Visibility {
    let clearance = |kind| match kind {
        InboxKind::Shop => Visibility::Staff,
        InboxKind::Team => Visibility::Team,
    };
    staffed.map(clearance).max().unwrap_or(Visibility::Everyone)
}

impl Access {
    pub fn judge(facts: AccessFacts) -> Result<Self> {
        let member = facts.own.as_ref().is_some_and(|own| own.role.is_some());
        let may_read = match facts.caller {
            Caller::Backend => is_open_to_backend(&facts.conversation),
            Caller::User(_) => {
                member || (facts.conversation.kind == ConversationKind::Inquiry && !facts.positions.is_empty())
            }
        };
        if may_read { Ok(Self(Arc::new(facts))) } else { Err(Error::not_found("conversation")) }
    }

    pub fn caller(&self) -> &Caller {
        &self.0.caller
    }

    pub fn conversation(&self) -> &Conversation {
        &self.0.conversation
    }

    pub fn inquiry(&self) -> Option<&Inquiry> {
        self.0.inquiry.as_ref()
    }

    pub fn require_inquiry(&self) -> Result<&Inquiry> {
        self.inquiry().ok_or_else(|| Error::invalid("conversationId", "name an inquiry"))
    }

    /// For reading the log. Work on an inquiry needs good standing too.
    pub fn require_staff(&self) -> Result<&Inquiry> {
        let inquiry = self.require_inquiry()?;
        if self.sees(Visibility::Staff) { Ok(inquiry) } else { Err(staff_only()) }
    }

    /// For taking an escalation back, so that a shop cannot withdraw a complaint about itself.
    pub fn require_supervisor(&self) -> Result<()> {
        let own = &self.require_inquiry()?.inbox_id;
        if *self.caller() == Caller::Backend || self.positions().iter().any(|position| position.inbox_id != *own) {
            return Ok(());
        }
        Err(Error::forbidden(Reason::StaffOnly, "Only the supervising team can take an escalation back."))
    }

    /// The caller, as events and the log record them. Staff are recorded in their role in the inquiry's own inbox, if
    /// they have one there.
    pub fn actor(&self, people: &People) -> Result<Actor> {
        let staffed = self.0.positions.first().map(|position| Subject::Inbox(position.inbox_id.clone()));
        self.actor_as(people, staffed.as_ref())
    }

    pub fn permit(&self) -> ReadPermit {
        ReadPermit(self.0.conversation.id)
    }

    pub(super) fn positions(&self) -> &[StaffPosition] {
        &self.0.positions
    }

    pub fn is_with_moderators(&self) -> bool {
        self.0.is_with_moderators
    }

    /// By name. `None` for a requester.
    pub fn labels(&self) -> Option<impl Iterator<Item = &Label>> {
        Some(self.require_staff().ok()?.workflow.labels.iter().filter(|label| self.sees(label.visibility())))
    }

    /// What an inquiry or an arranged chat is about.
    pub fn subject(&self) -> Option<&str> {
        self.inquiry().map_or(&self.conversation().subject, |inquiry| &inquiry.subject).as_deref()
    }

    /// What a report is about. Its reporter is not told, since that may be who wrote an official reply.
    pub fn abuse_report(&self) -> Option<AbuseReport> {
        let inquiry = self.inquiry().filter(|_| self.sees(Visibility::Staff))?;
        Some(AbuseReport {
            permit: self.permit(),
            category: inquiry.report_category?,
            user_id: inquiry.reported_id.clone(),
        })
    }

    pub(super) fn role(&self) -> Option<MemberRole> {
        self.0.own.as_ref()?.role
    }

    pub fn is_requester(&self) -> bool {
        self.inquiry().is_some_and(|inquiry| self.caller().is(&inquiry.requester_id))
    }

    /// The narrowest [`Visibility`] that includes the caller. The backend sees all of what it may read.
    pub fn clearance(&self) -> Visibility {
        match self.caller() {
            Caller::Backend => Visibility::Team,
            Caller::User(_) => clearance_of(self.0.positions.iter().map(|position| position.kind)),
        }
    }

    pub fn sees(&self, visibility: Visibility) -> bool {
        visibility.admits(self.clearance())
    }

    pub(super) fn last_message(&self) -> Option<&Arc<Message>> {
        self.0.last_message.as_ref()
    }

    pub fn last_read_sequence(&self) -> i32 {
        self.0.own.as_ref().map_or(0, |own| own.last_read_sequence)
    }

    pub fn unread_count(&self) -> i32 {
        match (&self.0.own, self.caller()) {
            (Some(own), _) => own.unread_count,
            (None, Caller::User(_)) => self.conversation().unread_for_new_staff(),
            (None, Caller::Backend) => 0,
        }
    }

    pub fn notification_level(&self) -> NotificationLevel {
        self.0.own.as_ref().map_or(NotificationLevel::All, |own| own.notification_level)
    }

    /// Whom this viewer's list names the conversation after; `None` for a group, which has a title.
    pub fn titled_by(&self) -> Option<Subject> {
        match self.inquiry() {
            Some(inquiry) if self.is_requester() => Some(Subject::Inbox(inquiry.inbox_id.clone())),
            Some(inquiry) => Some(Subject::User(inquiry.requester_id.clone())),
            None => self.counterpart().cloned().map(Subject::User),
        }
    }

    /// The person on whose account and settings the right to write depends.
    pub fn counterpart(&self) -> Option<&UserId> {
        match self.inquiry() {
            Some(inquiry) => Some(&inquiry.requester_id),
            None => self.conversation().other_than(self.caller().user_id()?),
        }
    }

    /// The caller, in the role that they have when they write under this name.
    pub fn actor_as(&self, people: &People, name: Option<&Subject>) -> Result<Actor> {
        let Caller::User(id) = self.caller() else { return Ok(Actor::Backend) };
        let is_named = |position: &&StaffPosition| matches!(name, Some(Subject::Inbox(id)) if *id == position.inbox_id);
        let role = match (self.0.positions.iter().find(is_named), self.role()) {
            (Some(position), _) => position.role.into(),
            (None, _) if self.is_requester() => SenderRole::Requester,
            (None, Some(MemberRole::Owner)) => SenderRole::Owner,
            (None, _) => SenderRole::Member,
        };
        Ok(people.get(id)?.actor(role))
    }

    pub fn selectable_statuses(&self) -> &'static [InquiryStatus] {
        use InquiryStatus::{Recognised, Solved, Waiting};
        if self.sees(Visibility::Staff) { &[Waiting, Recognised, Solved] } else { &[Waiting, Solved] }
    }

    /// Whether the caller is this user, or one of this inbox's members.
    pub fn stands_for(&self, subject: &Subject) -> bool {
        match subject {
            Subject::User(user) => self.caller().is(user),
            Subject::Inbox(inbox) => self.0.positions.iter().any(|position| position.inbox_id == *inbox),
            Subject::System => *self.caller() == Caller::Backend,
        }
    }
}
