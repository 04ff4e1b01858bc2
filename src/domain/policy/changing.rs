//! Who may change what in a conversation that they may read, other than by writing in it.

use std::time::Duration;

use super::access::Access;
use super::inbox::managers_only;
use super::sending::SendRefusal;
use crate::domain::conversation::{ConversationKind, MemberRole};
use crate::domain::error::{Code, Error, Reason, Result};
use crate::domain::inbox::InboxRole;
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus};
use crate::domain::inbox::log::LogEntry;
use crate::domain::inbox::settings::InboxSettings;
use crate::domain::message::Message;
use crate::domain::people::identity::Caller;
use crate::domain::safety::suspension::Standing;
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;

/// How long a sender has to delete a message in an inquiry.
const TAKE_BACK_WITHIN: Duration = Duration::from_secs(600);

impl Access {
    /// Editing needs the right to write as well, which this does not check.
    pub fn require_editor(&self, message: &Message) -> Result<()> {
        let own = message.require_undeleted()?.is_from(self.caller());
        if self.inquiry().is_some() {
            return Err(Error::new(Code::Forbidden, "An inquiry is a record. Send a correction instead."));
        }
        if own { Ok(()) } else { Err(Error::new(Code::Forbidden, "Only its sender can edit a message.")) }
    }

    fn moderates(&self) -> bool {
        *self.caller() == Caller::Backend || self.role() == Some(MemberRole::Owner)
    }

    fn require_thawed(&self) -> Result<()> {
        if self.is_frozen_for_caller() { Err(SendRefusal::Frozen.into()) } else { Ok(()) }
    }

    /// Deleting again what is gone is a retry: it is judged as of the deletion, and no suspension or freeze stops it.
    pub fn require_deleter(&self, message: &Message, standing: Standing, now: Timestamp) -> Result<()> {
        let own = message.is_from(self.caller());
        if !message.is_deleted() {
            if !own {
                standing.require_good()?;
            }
            self.require_thawed()?;
        }
        let age = message.extras.deleted_at.unwrap_or(now).since(message.created_at);
        match self.inquiry() {
            _ if self.moderates() => Ok(()),
            None if own => Ok(()),
            None => Err(Error::new(Code::Forbidden, "Only its sender or a group's owner can delete a message.")),
            Some(_) if own && age <= TAKE_BACK_WITHIN => Ok(()),
            Some(_) => Err(Error::forbidden(
                Reason::BackendOnly,
                "In an inquiry, only its sender can delete a message, within ten minutes.",
            )),
        }
    }

    pub fn require_sticker_chooser(&self, standing: Standing) -> Result<()> {
        match self.inquiry() {
            _ if self.moderates() || self.positions().iter().any(|position| position.role == InboxRole::Manager) => {
                standing.require_good().and_then(|()| self.require_thawed())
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
    pub fn require_group_manager(&self, standing: Standing) -> Result<()> {
        self.require_group()?;
        if self.conversation().creator == Caller::Backend {
            return self.caller().require_backend();
        }
        if self.role() != Some(MemberRole::Owner) {
            return Err(Error::new(Code::Forbidden, "Ask an owner of the group to do this."));
        }
        standing.require_good()
    }

    pub fn require_working_staff(&self, standing: Standing) -> Result<&Inquiry> {
        let inquiry = self.require_staff()?;
        standing.require_good().map(|()| inquiry)
    }

    /// Someone who is suspended may still solve their own inquiry, and reopen an appeal.
    pub fn require_status_setter(&self, status: InquiryStatus, standing: Standing) -> Result<()> {
        if !self.selectable_statuses().contains(&status) {
            return Err(Error::forbidden(
                Reason::StatusNotAllowed,
                "Choose one of the inquiry's `selectableStatuses`.",
            ));
        }
        match status {
            InquiryStatus::Solved if self.is_requester() => Ok(()),
            InquiryStatus::Waiting if self.is_requester() && self.is_with_moderators() => Ok(()),
            _ => standing.require_good(),
        }
    }

    /// For a note or a label.
    pub fn require_staff_who_see(&self, visibility: Visibility) -> Result<()> {
        self.require_staff()?;
        if self.sees(visibility) {
            return Ok(());
        }
        Err(Error::forbidden(Reason::StaffOnly, "Only the supervising team can use `teamOnly`."))
    }

    /// A shop must not put off a complaint about itself.
    pub fn require_snoozer(&self, standing: Standing) -> Result<&Inquiry> {
        let inquiry = self.require_working_staff(standing)?;
        if inquiry.escalated_to.is_none() || self.sees(Visibility::Team) {
            return Ok(inquiry);
        }
        Err(Error::forbidden(Reason::StaffOnly, "Only the supervising team can snooze an escalated inquiry."))
    }

    /// `settings` are those of the inquiry's inbox.
    pub fn may_rate(&self, settings: &InboxSettings) -> bool {
        let is_done = |inquiry: &Inquiry| inquiry.status == InquiryStatus::Solved && inquiry.reply_sequence > 0;
        self.is_requester() && settings.asks_for_rating && self.inquiry().is_some_and(is_done)
    }

    pub fn require_rater(&self, settings: &InboxSettings, standing: Standing) -> Result<()> {
        standing.require_good()?;
        if self.may_rate(settings) {
            return Ok(());
        }
        Err(Error::new(Code::Forbidden, "Only its requester can rate an inquiry, while `viewerCanRate` is true."))
    }

    /// For an entry that the caller sees. As with a message, no suspension stops a retry.
    pub fn require_note_deleter(&self, note: &LogEntry, standing: Standing) -> Result<()> {
        if self.caller().user_id().is_some_and(|user| !note.actor.is(user)) {
            return Err(Error::new(Code::Forbidden, "Only its author can delete a note."));
        }
        if note.deleted_at.is_some() { Ok(()) } else { standing.require_good() }
    }
}
