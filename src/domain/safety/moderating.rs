//! Choosing the moderation inbox, and removing a reported message.

use super::report::Evidence;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, MessageId};
use crate::domain::inbox::inquiry::WithoutMessage;
use crate::domain::inbox::log::LogEntryKind;
use crate::domain::inbox::{Inbox, InboxKind, StaffedInbox, StaffedInboxes, logging};
use crate::domain::message::revise::{self, Deleter};
use crate::domain::people::identity::Caller;
use crate::domain::policy::Access;
use crate::domain::visibility::Visibility;
use crate::domain::write::working_set::WorkingSet;

/// `inboxes` hold both the `current` one and the `chosen` one.
pub fn choose_inbox(
    inboxes: &mut StaffedInboxes,
    current: Option<&InboxId>,
    chosen: Option<&InboxId>,
) -> Result<Option<Inbox>> {
    if let Some(id) = chosen
        && inboxes.get(id)?.inbox.kind != InboxKind::Team
    {
        return Err(Error::invalid("inboxId", "name a TEAM inbox"));
    }
    for id in current.into_iter().chain(chosen) {
        let StaffedInbox { inbox, staff } = StaffedInbox::clone(inboxes.get(id)?);
        inboxes.put(Inbox { receives_reports: Some(id) == chosen, ..inbox }, staff);
    }
    chosen.map(|id| Ok(inboxes.get(id)?.inbox.clone())).transpose()
}

/// One request to remove a message. Its scope has the report, and the message with its conversation.
pub struct RemovalRequest {
    pub report_id: ConversationId,
    /// `None` for an id that dengon cannot have made.
    pub message_id: Option<MessageId>,
}

impl RemovalRequest {
    /// `evidence` is the report's, and `left` is as for [`revise::delete`]. Returns the access to the report.
    pub fn carry_out(
        &self,
        set: &mut WorkingSet,
        caller: &Caller,
        evidence: Vec<Evidence>,
        left: Option<WithoutMessage>,
    ) -> Result<Access> {
        let access = set.conversations.get(self.report_id)?.access(caller)?;
        access.require_staff()?;
        let piece = evidence.into_iter().find(|piece| Some(piece.message_id) == self.message_id);
        if piece.as_ref().is_some_and(|piece| piece.removed) {
            return Ok(access);
        }
        access.require_working_staff(set.people.standing(caller))?;
        let (piece, actor) = (piece.ok_or_else(|| Error::not_found("message"))?, access.actor(&set.people)?);
        // The message may have expired, or its conversation been deleted.
        if let Some(message) = set.message(piece.message_id)
            && let Ok(state) = set.conversations.get_mut(message.conversation_id)
        {
            revise::take_down(state, &message, Deleter::Moderator, left, &mut set.effects);
        }
        set.effects.evidence.push(Evidence { removed: true, ..piece });
        let report = set.conversations.get_mut(self.report_id)?;
        report.announce_update(Visibility::Staff, &actor, &mut set.effects);
        logging::record(report, LogEntryKind::MessageRemoved, &actor, &mut set.effects);
        report.access(caller)
    }
}
