//! Who may do what. Nothing else can make an [`Access`] or an [`InboxAccess`].

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use crate::domain::conversation::{Conversation, ConversationKind, MemberRole, Participant};
use crate::domain::error::{Code, Error, Reason, Result};
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus};
use crate::domain::inbox::{Inbox, InboxKind, InboxRole};
use crate::domain::message::{Message, SeenMessage, Viewer};
use crate::domain::notify::notification::NotificationLevel;
use crate::domain::people::identity::{Caller, Sender, SenderRole, Subject};
use crate::domain::people::user::{DirectMessagePolicy, People, User};
use crate::domain::time::Timestamp;

/// How long a sender has to delete a message in an inquiry.
const TAKE_BACK_WITHIN: Duration = Duration::from_secs(600);

/// The current rows that bear on one caller and one conversation.
#[derive(Clone, Debug)]
pub struct AccessFacts {
    pub caller: Caller,
    pub conversation: Conversation,
    pub inquiry: Option<Inquiry>,
    pub own: Option<Participant>,
    /// The caller's places in the inquiry's inbox and in its supervisor.
    pub positions: Vec<StaffPosition>,
    /// If it was read along with the rest, for showing.
    pub last_message: Option<Arc<Message>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StaffPosition {
    pub inbox_id: InboxId,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendRefusal {
    BlockedByViewer,
    RecipientUnavailable,
}

impl From<SendRefusal> for Error {
    fn from(refusal: SendRefusal) -> Self {
        match refusal {
            SendRefusal::BlockedByViewer => {
                Self::forbidden(Reason::BlockedByViewer, "You have blocked this person. Unblock them first.")
            }
            SendRefusal::RecipientUnavailable => {
                Self::forbidden(Reason::RecipientUnavailable, "This person cannot be written to now.")
            }
        }
    }
}

/// Whether `from` could send `to` a direct message. `known` says that `to` has sent them one.
pub fn may_reach(from: &UserId, to: &UserId, known: bool, people: &People) -> Result<(), SendRefusal> {
    if people.blocks(from, to) {
        return Err(SendRefusal::BlockedByViewer);
    }
    let welcome = people.users.get(to).is_some_and(|user| match user.direct_policy {
        DirectMessagePolicy::Everyone => user.active,
        DirectMessagePolicy::Known => user.active && known,
        DirectMessagePolicy::Nobody => false,
    });
    if welcome && !people.blocks(to, from) { Ok(()) } else { Err(SendRefusal::RecipientUnavailable) }
}

pub fn is_open_to_backend(conversation: &Conversation) -> bool {
    match conversation.kind {
        ConversationKind::Direct => false,
        ConversationKind::Group => conversation.creator_id.is_none(),
        ConversationKind::Inquiry => true,
    }
}

fn staff_only() -> Error {
    Error::forbidden(Reason::StaffOnly, "Only this inbox's staff can do this.")
}

fn managers_only() -> Error {
    Error::forbidden(Reason::StaffOnly, "Only this inbox's managers can do this.")
}

/// Settles the name to write under, among those that the caller has.
pub fn choose_name(mut names: Vec<Subject>, wanted: Option<&Subject>) -> Result<Subject> {
    names.retain(|name| wanted.is_none_or(|wanted| wanted == name));
    if names.len() > 1 {
        let error = Error::invalid("actingAs", "be given, since you can write here under several names");
        return Err(error.because(Reason::IdentityRequired));
    }
    names.pop().ok_or_else(identity_not_allowed)
}

pub fn identity_not_allowed() -> Error {
    Error::forbidden(Reason::IdentityNotAllowed, "Choose one of this conversation's `sendableIdentities`.")
        .on("actingAs")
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

    /// For the log, and for who handles an inquiry.
    pub fn require_staff(&self) -> Result<&Inquiry> {
        let inquiry = self.require_inquiry()?;
        if self.sees_staff() { Ok(inquiry) } else { Err(staff_only()) }
    }

    /// So that a shop cannot withdraw a complaint about itself.
    pub fn require_supervisor(&self) -> Result<()> {
        let shop = &self.require_inquiry()?.inbox_id;
        if *self.caller() == Caller::Backend || self.0.positions.iter().any(|position| position.inbox_id != *shop) {
            return Ok(());
        }
        Err(Error::forbidden(Reason::StaffOnly, "Only the supervising team can take an escalation back."))
    }

    /// Who is acting, as the log names them. `None` for the backend.
    pub fn actor(&self, people: &People) -> Option<Sender> {
        let user = people.users.get(self.caller().user_id()?)?;
        let name = self
            .0
            .positions
            .first()
            .map_or_else(|| Subject::User(user.id.clone()), |position| Subject::Inbox(position.inbox_id.clone()));
        Some(self.sender(user, &name))
    }

    pub fn permit(&self) -> ReadPermit {
        ReadPermit(self.0.conversation.id)
    }

    fn role(&self) -> Option<MemberRole> {
        self.0.own.as_ref()?.role
    }

    pub fn is_requester(&self) -> bool {
        self.inquiry().is_some_and(|inquiry| self.caller().is(&inquiry.requester_id))
    }

    /// Staff and the backend: those who may know the people behind an inbox.
    pub fn sees_staff(&self) -> bool {
        !self.0.positions.is_empty() || self.0.caller == Caller::Backend
    }

    pub fn see(&self, message: Arc<Message>) -> SeenMessage {
        SeenMessage::new(message, Viewer::Judged(self.clone()))
    }

    pub fn preloaded_message(&self, sequence: i32) -> Option<SeenMessage> {
        self.0.last_message.clone().filter(|message| message.sequence == sequence).map(|message| self.see(message))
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

    /// The names under which the caller may write now. `known` says that a DM's other person has written in it.
    pub fn sendable_names(&self, people: &People, known: bool) -> Result<Vec<Subject>, SendRefusal> {
        match (self.conversation().kind, self.caller(), self.counterpart()) {
            (ConversationKind::Direct, Caller::User(user), Some(other)) => may_reach(user, other, known, people)?,
            (ConversationKind::Inquiry, _, Some(requester)) if !people.is_active(requester) => {
                return Err(SendRefusal::RecipientUnavailable);
            }
            _ => {}
        }
        let Caller::User(user) = self.caller() else { return Ok(vec![Subject::System]) };
        let own = self.role().map(|_| Subject::User(user.clone()));
        Ok(own
            .into_iter()
            .chain(self.0.positions.iter().map(|position| Subject::Inbox(position.inbox_id.clone())))
            .collect())
    }

    /// The record of who really speaks as `name`.
    pub fn sender(&self, user: &User, name: &Subject) -> Sender {
        let position =
            self.0.positions.iter().find(|position| matches!(name, Subject::Inbox(id) if *id == position.inbox_id));
        let role = match (position, self.role()) {
            (Some(position), _) => position.role.into(),
            (None, _) if self.is_requester() => SenderRole::Requester,
            (None, Some(MemberRole::Owner)) => SenderRole::Owner,
            (None, _) => SenderRole::Member,
        };
        Sender { user_id: user.id.clone(), name: user.name.clone(), role }
    }

    pub fn selectable_statuses(&self) -> &'static [InquiryStatus] {
        use InquiryStatus::{Recognised, Solved, Waiting};
        if self.sees_staff() { &[Waiting, Recognised, Solved] } else { &[Waiting, Solved] }
    }

    /// Whether the caller is this user, or one of this inbox's members.
    pub fn stands_for(&self, subject: &Subject) -> bool {
        match subject {
            Subject::User(user) => self.caller().is(user),
            Subject::Inbox(inbox) => self.0.positions.iter().any(|position| position.inbox_id == *inbox),
            Subject::System => *self.caller() == Caller::Backend,
        }
    }

    /// Editing needs the right to write as well.
    pub fn require_editor(&self, message: &Message) -> Result<()> {
        let own = message.standing()?.is_from(self.caller());
        if self.inquiry().is_some() {
            return Err(Error::new(Code::Forbidden, "An inquiry is a record. Send a correction instead."));
        }
        if own { Ok(()) } else { Err(Error::new(Code::Forbidden, "Only its sender can edit a message.")) }
    }

    fn moderates(&self) -> bool {
        *self.caller() == Caller::Backend || self.role() == Some(MemberRole::Owner)
    }

    pub fn require_deleter(&self, message: &Message, now: Timestamp) -> Result<()> {
        let own = message.is_from(self.caller());
        match self.inquiry() {
            _ if self.moderates() => Ok(()),
            None if own => Ok(()),
            None => Err(Error::new(Code::Forbidden, "Only its sender or a group's owner can delete a message.")),
            Some(_) if own && now.since(message.created_at) <= TAKE_BACK_WITHIN => Ok(()),
            Some(_) => Err(Error::forbidden(
                Reason::BackendOnly,
                "In an inquiry, only its sender can delete a message, within ten minutes.",
            )),
        }
    }

    pub fn require_sticker_chooser(&self) -> Result<()> {
        match self.inquiry() {
            _ if self.moderates() || self.0.positions.iter().any(|position| position.role == InboxRole::Manager) => {
                Ok(())
            }
            Some(_) => Err(managers_only()),
            None => Err(Error::new(Code::Forbidden, "Only a group's owner can choose its stickers.")),
        }
    }

    pub fn require_group(&self) -> Result<()> {
        let group = self.conversation().kind == ConversationKind::Group;
        if group { Ok(()) } else { Err(Error::invalid("conversationId", "name a group")) }
    }

    /// A user's group is managed by its owners, and the backend's by the backend alone.
    pub fn require_group_manager(&self) -> Result<()> {
        self.require_group()?;
        if self.conversation().creator_id.is_none() {
            return self.caller().require_backend();
        }
        let owner = self.role() == Some(MemberRole::Owner);
        if owner { Ok(()) } else { Err(Error::new(Code::Forbidden, "Ask an owner of the group to do this.")) }
    }
}

impl From<InboxRole> for SenderRole {
    fn from(role: InboxRole) -> Self {
        match role {
            InboxRole::Agent => Self::Agent,
            InboxRole::Manager => Self::Manager,
        }
    }
}

/// The right to work one inbox: for its staff, its supervising team and the backend.
#[derive(Clone, Debug)]
pub struct InboxAccess {
    caller: Caller,
    inbox_id: InboxId,
    kind: InboxKind,
    own_role: Option<InboxRole>,
}

impl InboxAccess {
    pub fn judge(caller: &Caller, inbox: &Inbox, role_in: impl Fn(&InboxId) -> Option<InboxRole>) -> Result<Self> {
        let own_role = role_in(&inbox.id);
        let supervises = inbox.supervisor_id.as_ref().and_then(role_in).is_some();
        if own_role.is_none() && !supervises && *caller != Caller::Backend {
            return Err(staff_only());
        }
        Ok(Self { caller: caller.clone(), inbox_id: inbox.id.clone(), kind: inbox.kind, own_role })
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn inbox_id(&self) -> &InboxId {
        &self.inbox_id
    }

    pub fn kind(&self) -> InboxKind {
        self.kind
    }

    pub fn own_role(&self) -> Option<InboxRole> {
        self.own_role
    }

    pub fn require_manager(&self) -> Result<()> {
        if self.own_role == Some(InboxRole::Manager) || self.caller == Caller::Backend {
            return Ok(());
        }
        Err(managers_only())
    }
}
