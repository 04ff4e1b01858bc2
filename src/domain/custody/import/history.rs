//! Adding a piece of a file to its conversation: messages, the log and read positions. Nobody is notified.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::batch::{Item, Piece, Place};
use super::conversations::Originals;
use super::earlier::Earlier;
use super::messages::Attachments;
use super::positions::{leave_trace, move_positions, reader};
use super::voices::{Voices, subject};
use crate::domain::conversation::Pin;
use crate::domain::conversation::state::ConversationState;
use crate::domain::custody::expiring;
use crate::domain::custody::format::{ConversationLine, LogLine, MessageLine, each, is};
use crate::domain::custody::imported::{self, Imported, TOP};
use crate::domain::custody::spelling::Id;
use crate::domain::custody::summary::{Counted, Summary};
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, MessageId, StickerSetId, UserId};
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus};
use crate::domain::inbox::log::{LogEntryId, LogEntryKind};
use crate::domain::inbox::logging;
use crate::domain::message::reply::Quote;
use crate::domain::message::search::{self, Unindexed};
use crate::domain::message::{Message, send};
use crate::domain::people::identity::Subject;
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;

/// The rows to add that are no part of a working set.
#[derive(Default)]
pub struct Additions {
    pub imported: Vec<Imported>,
    pub unindexed: Vec<Unindexed>,
    pub sticker_choices: Vec<(ConversationId, StickerSetId, bool)>,
    /// Who gets a RESYNC.
    pub concerned: BTreeSet<UserId>,
    pub summary: Summary,
}

/// One batch on its way in.
pub struct Import<'a> {
    pub voices: Voices<'a>,
    pub effects: &'a mut Effects,
    pub attachments: &'a mut Attachments,
    pub originals: &'a Originals,
    /// Whatever is older is past retention.
    pub cutoff: Timestamp,
    /// For [`search::imported_rank`].
    pub run: u32,
    pub earlier: Earlier,
    pub added: Additions,
}

impl Import<'_> {
    /// For a conversation that exists. It keeps its own fields, members and status.
    pub fn pass_over_heading(&mut self, piece: &Piece) {
        if piece.is_first {
            self.added.summary.add(Counted::Existing, piece.heading.declared);
            self.added.summary.add(Counted::ReadsOfExisting, piece.heading.reads.len());
        }
    }

    pub fn skip_deleted(&mut self, piece: &Piece) {
        let heading = if piece.is_first { piece.heading.declared + piece.heading.reads.len() } else { 0 };
        self.added.summary.add(Counted::Deleted, heading + piece.items.len());
    }

    pub fn create(&mut self, id: ConversationId, line: &ConversationLine, piece: &Piece) -> Result<ConversationState> {
        let mut state = line.create(id, piece, self.voices)?;
        state.conversation.unique_key = piece.heading.unique_key(self.originals);
        if piece.heading.last_message.is_some_and(|(at, _)| at < self.cutoff) {
            expiring::forget_subject_and_comment(&mut state);
        }
        let choices = BTreeMap::from_iter(
            each(&line.sticker_choices).map(|choice| (StickerSetId(choice.set_id.0.clone()), choice.enabled)),
        );
        self.added.sticker_choices.extend(choices.into_iter().map(|(set, enabled)| (id, set, enabled)));
        for (position, copy) in (1..).zip(line.evidence()).filter(|_| state.conversation.created_at >= self.cutoff) {
            let evidence =
                copy.evidence(id, position, self.originals.get(&copy.key()).copied(), self.voices, self.attachments)?;
            self.effects.count_evidence_uses(&evidence.files, 1);
            self.effects.evidence.push(evidence);
        }
        for (line, _) in &piece.heading.reads {
            let Some(reader) = reader(&mut state, &line.user_id.user()) else {
                self.added.summary.add(Counted::NotMembers, 1);
                continue;
            };
            reader.notification_level = line.notification_level.map_or(reader.notification_level, |level| level.0);
            (reader.has_sent, reader.read_at) = (is(line.has_sent), line.read_at.map(|at| at.0));
            self.added.summary.add(Counted::Reads, 1);
        }
        let is_unassigned =
            line.assignee_id.is_some() && state.inquiry.as_ref().is_some_and(|inquiry| inquiry.assignee_id.is_none());
        self.added.summary.add(Counted::Unassigned, is_unassigned.into());
        self.added.summary.add(Counted::Conversations, 1);
        self.added.summary.add(Counted::Merged, piece.heading.declared - 1);
        self.added.concerned.extend(state.readers().cloned());
        Ok(state)
    }

    /// `state.uncounted` reaches back to the lowest position that `positions_read` gives.
    pub fn add(&mut self, state: &mut ConversationState, piece: &Piece) -> Result<()> {
        let (id, before) = (state.conversation.id, state.clone());
        for key in piece.heading.references.iter().map(|reference| imported::conversation_key(&reference.0)) {
            if self.earlier.imported.insert(key, id.0).is_none() {
                self.added.imported.push(Imported { conversation_id: TOP, key, stored_as: id.0 });
            }
        }
        let mut new = Vec::new();
        for item in &piece.items {
            match item {
                Item::Message { line, place, tie } => {
                    new.extend(self.add_message(state, line, *tie)?.map(|message| (&**line, *place, message)));
                }
                Item::Log(line) => self.add_to_log(state, line)?,
            }
        }
        move_positions(&self.earlier, self.voices.people.now, state, &piece.heading, &new);
        self.finish_messages(id, new);
        if *state != before || piece.has_team_only_notes() {
            self.added.concerned.extend(state.readers().cloned());
        }
        Ok(())
    }

    /// Counts the line, and records it unless it is skipped.
    fn admit(
        &mut self,
        state: &mut ConversationState,
        at: Timestamp,
        line: Imported,
        skipped: Option<Counted>,
    ) -> bool {
        let is_past_retention = at < self.cutoff && skipped != Some(Counted::Existing);
        if let Some(reason) = if is_past_retention { Some(Counted::PastRetention) } else { skipped } {
            self.added.summary.add(reason, 1);
            return false;
        }
        state.conversation.kept_since = state.conversation.kept_since.min(at);
        self.earlier.imported.insert(line.key, line.stored_as);
        self.added.imported.push(line);
        true
    }

    fn add_message(&mut self, state: &mut ConversationState, line: &MessageLine, tie: i64) -> Result<Option<Message>> {
        let (conversation, at) = (&state.conversation, line.created_at.0);
        let skipped = match self.earlier.sequence_of(conversation.id, &line.conversation, &line.r#ref) {
            Some(sequence) if sequence <= conversation.last_sequence => Some(Counted::Existing),
            _ => (conversation.last_sequence > 0 && at < conversation.last_activity_at).then_some(Counted::TooOld),
        };
        let record = Imported {
            conversation_id: conversation.id,
            key: line.key(),
            stored_as: i64::from(conversation.last_sequence) + 1,
        };
        if !self.admit(state, at, record, skipped) {
            return Ok(None);
        }
        let message = line.message(state, search::imported_rank(at, tie, self.run), self.voices, self.attachments)?;
        self.added.summary.add(Counted::Messages, 1);
        self.added.summary.add(Counted::Erased, (message.is_deleted() && line.deleted_at.is_none()).into());

        let reactors = message.extras.reactions.iter().flat_map(|reaction| &reaction.reactors);
        let named =
            message.extras.mentions.iter().map(|mention| &mention.subject).chain(reactors).filter_map(Subject::user_id);
        for user in named.chain(message.sender.user_id()) {
            let has_sent = message.sender.is(user) && message.extras.broadcast_id.is_none();
            leave_trace(state, user).has_sent |= has_sent;
        }
        send::count_in(state, &message, self.effects);
        state.uncounted.extend(message.uncounted.map(|why| (message.sequence, why)));
        if let Some(inquiry) = &mut state.inquiry {
            follow(inquiry, &message);
        }
        if let Some(pin) = line.pin.as_ref().filter(|_| !message.is_deleted() && state.conversation.pin.is_none()) {
            state.conversation.pin = Some(Pin {
                sequence: message.sequence,
                by: subject(Some(state), &pin.user_id, &pin.inbox_id),
                at: pin.at.0,
            });
        }
        Ok(Some(message))
    }

    fn add_to_log(&mut self, state: &mut ConversationState, line: &LogLine) -> Result<()> {
        let (id, at, kind) = (state.conversation.id, line.created_at.0, line.entry_kind());
        let is_own = LogEntryId::parse("ref", &line.r#ref.0).is_ok_and(|own| own.conversation_id == id);
        let skipped = (is_own || self.earlier.imported.contains_key(&line.key())).then_some(Counted::Existing);
        if !self.admit(state, at, Imported { conversation_id: id, key: line.key(), stored_as: 0 }, skipped) {
            return Ok(());
        }
        let role = self.voices.role(state, &subject(Some(state), &line.sender_id, &None), &line.sender_id);
        let actor = self.voices.actor(&line.sender_id, &line.sent_by, role)?;
        let mut entry = logging::next_entry(state, kind, &actor, at).ok_or_else(Error::internal)?;
        (entry.actor_id, entry.body) = (self.voices.unless_erased(&actor), line.note_body()?);
        entry.status = entry.status.and(line.status).map(|status| status.0);
        let inbox_then = line.inbox_id.as_ref().map(Id::inbox).or(state.inbox().map(|inbox| inbox.id.clone()));
        entry.solved_in = inbox_then.clone().filter(|_| entry.status == Some(InquiryStatus::Solved));
        entry.assignee_id = line.assignee_id.as_ref().filter(|_| kind == LogEntryKind::Assigned).map(Id::user);
        entry.deleted_at = line.deleted_at.filter(|_| kind == LogEntryKind::Note).map(|at| at.0);
        (entry.label, entry.inbox_id) = (line.label_name()?, entry.inbox_id.and(inbox_then));
        entry.until = line.until.filter(|_| kind == LogEntryKind::Snoozed).map(|until| until.0);
        if at < state.conversation.last_activity_at {
            entry.after_sequence =
                self.earlier.preceding.get(&(id, at)).copied().unwrap_or(state.conversation.first_sequence - 1);
        }
        if is(line.team_only) && (kind == LogEntryKind::Note || entry.label.is_some()) {
            let count = self.earlier.team_only_notes.entry(id).or_default();
            entry.make_team_only(*count);
            *count += 1;
        }
        logging::store(state, entry, self.effects);
        self.added.summary.add(if kind == LogEntryKind::Note { Counted::Notes } else { Counted::Others }, 1);
        Ok(())
    }

    /// Quotes come last, since a reply may have its original's time and an earlier line.
    fn finish_messages(&mut self, id: ConversationId, new: Vec<(&MessageLine, Place, Message)>) {
        let Some((first_sequence, last_sequence)) =
            new.first().zip(new.last()).map(|(first, last)| (first.2.sequence, last.2.sequence))
        else {
            return;
        };
        self.added.unindexed.extend(Unindexed::runs(id, first_sequence..=last_sequence));
        let answered = |line: &MessageLine| {
            let original = MessageId {
                conversation_id: id,
                sequence: self.earlier.sequence_of(id, &line.conversation, line.reply_to.as_ref()?)?,
            };
            let among_new = usize::try_from(original.sequence - first_sequence).ok().and_then(|place| new.get(place));
            let message =
                among_new.map(|(_, _, message)| message).or(self.earlier.answered.get(&original).map(Arc::as_ref));
            Some((original, message.and_then(Message::as_quote)))
        };
        let answered: Vec<_> =
            new.iter().map(|(line, _, message)| answered(line).filter(|_| !message.is_deleted())).collect();
        for ((line, _, mut message), answered) in new.into_iter().zip(answered) {
            if let Some((original, quote)) = answered {
                message.extras.reply_to = Some(original.to_string());
                message.quoted_sequence = quote.as_ref().map(|quote| quote.sequence);
                message.quote = quote.map(|quote| match &line.quoted_text {
                    Some(then) => Quote::new(quote.sequence, quote.acting_as, then),
                    None => quote,
                });
            }
            self.effects.messages.insert(message.id(), message.into());
        }
    }
}

/// The queue and the report follow an imported message, but the status is the file's or the server's own.
fn follow(inquiry: &mut Inquiry, message: &Message) {
    let Inquiry { status, status_changed_at, waited_since, first_reply_at, reply_sequence, unanswered_since, .. } =
        *inquiry;
    inquiry.receive(message, None);
    (inquiry.status, inquiry.status_changed_at, inquiry.waited_since) = (status, status_changed_at, waited_since);
    // The old system may not have kept who answered.
    if message.acting_as.subject.inbox_id().is_some() && message.sender.user().is_none() && message.uncounted.is_none()
    {
        inquiry.count_as_reply(message);
    }
    if message.is_deleted() || inquiry.first_reply_at < inquiry.opened_at {
        inquiry.first_reply_at = first_reply_at;
        inquiry.first_reply_by.take_if(|_| first_reply_at.is_none());
    }
    if message.is_deleted() {
        (inquiry.reply_sequence, inquiry.unanswered_since) = (reply_sequence, unanswered_since);
    }
    if message.is_closed_message() && message.acting_as.subject.inbox_id() == Some(&inquiry.inbox_id) {
        inquiry.workflow.told_closed_at = Some(message.created_at);
    }
    // It calls no timer: an old "thank you" must not have the next question escalated at once.
    if inquiry.escalate_at.is_none() {
        inquiry.settle();
    }
}
