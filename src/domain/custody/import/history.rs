//! Adding a piece of a file to its conversation: messages, the log and read positions. Nobody is notified.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::batch::{Heading, Item, Piece, Place};
use super::conversations::Originals;
use super::messages::Attachments;
use super::voices::{Voices, subject};
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Participant, Pin, reading};
use crate::domain::custody::expiring;
use crate::domain::custody::format::{ConversationLine, LogLine, MessageLine, each, is};
use crate::domain::custody::imported::{self, Imported, TOP};
use crate::domain::custody::spelling::Id;
use crate::domain::custody::summary::{Counted, Summary};
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, MessageId, StickerSetId, UserId};
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus};
use crate::domain::inbox::log::{LogEntryId, LogEntryKind};
use crate::domain::inbox::logging;
use crate::domain::message::reply::Quote;
use crate::domain::message::search::{self, Unindexed};
use crate::domain::message::{Message, send};
use crate::domain::people::identity::{Actor, Subject};
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;

/// What is stored already that no scope can name.
#[derive(Default)]
pub struct Stored {
    /// What each line was stored as, by its key.
    pub imported: HashMap<Digest, i64>,
    /// The messages that the batch's replies answer.
    pub answered: HashMap<MessageId, Arc<Message>>,
    /// How many an inquiry has had, if the batch brings it more.
    pub team_only_notes: HashMap<ConversationId, i32>,
}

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
    pub stored: Stored,
    pub added: Additions,
}

impl Stored {
    /// An export's refs are ids, so the server that it came from knows them too.
    pub fn sequence_of(&self, id: ConversationId, conversation: &Id, reference: &Id) -> Option<i32> {
        let imported =
            self.imported.get(&imported::message_key(&conversation.0, &reference.0)).map(|sequence| *sequence as i32);
        imported.or_else(|| {
            MessageId::recognise(&reference.0).filter(|own| own.conversation_id == id).map(|own| own.sequence)
        })
    }
}

impl LogLine {
    fn key(&self) -> Digest {
        imported::key("note", &[&self.conversation.0, &self.r#ref.0])
    }
}

impl Piece {
    fn messages(&self) -> impl Iterator<Item = &MessageLine> {
        self.items.iter().filter_map(|item| match item {
            Item::Message { line, .. } => Some(&**line),
            Item::Log(_) => None,
        })
    }

    /// The stored messages that its new replies answer.
    pub fn answered(&self, stored: &Stored, id: ConversationId) -> impl Iterator<Item = i32> {
        let new = self.messages().filter(|line| !stored.imported.contains_key(&line.key()));
        new.filter_map(move |line| stored.sequence_of(id, &line.conversation, line.reply_to.as_ref()?))
    }

    /// Of all the lines that it holds or names.
    pub fn keys(&self) -> impl Iterator<Item = Digest> {
        let own = self.items.iter().map(|item| match item {
            Item::Message { line, .. } => line.key(),
            Item::Log(line) => line.key(),
        });
        let read = self.heading.reads.iter().filter_map(|(line, _)| Some((&line.conversation, line.up_to.as_ref()?)));
        let answered = self.messages().filter_map(|line| Some((&line.conversation, line.reply_to.as_ref()?)));
        own.chain(
            answered.chain(read).map(|(conversation, message)| imported::message_key(&conversation.0, &message.0)),
        )
    }

    pub fn has_team_only_notes(&self) -> bool {
        self.items.iter().any(|item| matches!(item, Item::Log(line) if is(line.team_only)))
    }
}

impl Import<'_> {
    /// For a conversation that exists. It keeps its own fields, members and status.
    pub fn pass_over_heading(&mut self, piece: &Piece) {
        self.added.summary.add(Counted::Existing, (piece.is_first && piece.heading.line.is_some()).into());
    }

    pub fn skip_deleted(&mut self, piece: &Piece) {
        let heading =
            if piece.is_first { usize::from(piece.heading.line.is_some()) + piece.heading.reads.len() } else { 0 };
        self.added.summary.add(Counted::Deleted, heading + piece.items.len());
    }

    pub fn create(&mut self, id: ConversationId, line: &ConversationLine, piece: &Piece) -> Result<ConversationState> {
        let mut state = line.create(id, piece, self.voices)?;
        state.conversation.unique_key = piece.heading.unique_key(self.originals);
        if piece.heading.last_message.is_some_and(|(at, _)| at < self.cutoff) {
            expiring::forget_subject(&mut state);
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
        self.added.concerned.extend(state.readers().cloned());
        Ok(state)
    }

    /// `state.uncounted` reaches back to the lowest position that [`positions_read`] gives.
    pub fn add(&mut self, state: &mut ConversationState, piece: &Piece) -> Result<()> {
        let (id, before) = (state.conversation.id, state.clone());
        for key in piece.heading.references.iter().map(|reference| imported::conversation_key(&reference.0)) {
            if self.stored.imported.insert(key, id.0).is_none() {
                self.added.imported.push(Imported { conversation_id: TOP, key, stored_as: id.0 });
            }
        }
        // The last message that the piece has come past, whenever it was stored.
        let (mut new, mut passed) = (Vec::new(), state.conversation.first_sequence - 1);
        for item in &piece.items {
            match item {
                Item::Message { line, place, tie } => {
                    if let Some(message) = self.add_message(state, line, *tie)? {
                        self.log_solving(state, &piece.heading, *place);
                        new.push((&**line, *place, message));
                    }
                    passed = self.stored.sequence_of(id, &line.conversation, &line.r#ref).unwrap_or(passed);
                }
                Item::Log(line) => self.add_to_log(state, line, passed)?,
            }
        }
        self.move_positions(state, &piece.heading, &new);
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
        if let Some(reason) = skipped
            .filter(|reason| *reason == Counted::Existing)
            .or((at < self.cutoff).then_some(Counted::PastRetention))
            .or(skipped)
        {
            self.added.summary.add(reason, 1);
            return false;
        }
        state.conversation.kept_since = state.conversation.kept_since.min(at);
        self.stored.imported.insert(line.key, line.stored_as);
        self.added.imported.push(line);
        true
    }

    fn add_message(&mut self, state: &mut ConversationState, line: &MessageLine, tie: i64) -> Result<Option<Message>> {
        let (conversation, at) = (&state.conversation, line.created_at.0);
        let skipped = match self.stored.sequence_of(conversation.id, &line.conversation, &line.r#ref) {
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

    /// An inquiry that the file calls SOLVED, without saying when, was solved at its last message. The report counts that.
    fn log_solving(&mut self, state: &mut ConversationState, heading: &Heading, place: Place) {
        let is_undated = heading.line.as_ref().is_some_and(|line| line.status_changed_at.is_none());
        let is_solved_now =
            |inquiry: &Inquiry| (inquiry.status, inquiry.status_changed_at) == (InquiryStatus::Solved, place.0);
        if is_undated
            && heading.last_message == Some(place)
            && state.inquiry.as_ref().is_some_and(is_solved_now)
            && let Some(entry) = logging::next_entry(state, LogEntryKind::StatusChanged, &Actor::Server, place.0)
        {
            logging::append(state, entry, self.effects);
        }
    }

    fn add_to_log(&mut self, state: &mut ConversationState, line: &LogLine, passed: i32) -> Result<()> {
        let (id, at, kind) = (state.conversation.id, line.created_at.0, line.entry_kind());
        let is_own = LogEntryId::parse("ref", &line.r#ref.0).is_ok_and(|own| own.conversation_id == id);
        let skipped = (is_own || self.stored.imported.contains_key(&line.key())).then_some(Counted::Existing);
        if !self.admit(state, at, Imported { conversation_id: id, key: line.key(), stored_as: 0 }, skipped) {
            return Ok(());
        }
        let role = self.voices.role(state, &subject(Some(state), &line.sender_id, &None), &line.sender_id);
        let actor = self.voices.actor(&line.sender_id, &line.sent_by, role)?;
        let mut entry = logging::next_entry(state, kind, &actor, at).ok_or_else(Error::internal)?;
        (entry.actor_id, entry.body) = (self.voices.unless_erased(&actor), line.note_body()?);
        entry.status = entry.status.and(line.status).map(|status| status.0);
        entry.solved_in =
            state.inbox().filter(|_| entry.status == Some(InquiryStatus::Solved)).map(|inbox| inbox.id.clone());
        entry.assignee_id = line.assignee_id.as_ref().filter(|_| kind == LogEntryKind::Assigned).map(Id::user);
        entry.deleted_at = line.deleted_at.filter(|_| kind == LogEntryKind::Note).map(|at| at.0);
        if at < state.conversation.last_activity_at {
            entry.after_sequence = passed;
        }
        if is(line.team_only) && kind == LogEntryKind::Note {
            let count = self.stored.team_only_notes.entry(id).or_default();
            *count += 1;
            (entry.position, entry.team_only_after) = (-*count, Some(entry.position - 1));
        }
        logging::append(state, entry, self.effects);
        self.added.summary.add(if kind == LogEntryKind::Note { Counted::Notes } else { Counted::Others }, 1);
        Ok(())
    }

    /// A read line has the last word. Without one, members have read all, and staff as far as their own last message.
    /// As everywhere, a position only moves forward.
    fn move_positions(&self, state: &mut ConversationState, heading: &Heading, new: &[(&MessageLine, Place, Message)]) {
        let position = |message: &Message| (message.sequence, Some(message.created_at));
        let mut targets: BTreeMap<UserId, (i32, Option<Timestamp>)> = BTreeMap::new();
        for (_, _, message) in new.iter().filter(|(_, _, message)| message.extras.broadcast_id.is_none()) {
            targets.extend(message.sender.user_id().map(|sender| (sender.clone(), position(message))));
        }
        if let Some((_, _, last)) = new.last() {
            targets.extend(state.members().map(|member| (member.user_id.clone(), position(last))));
        }
        for (line, _) in &heading.reads {
            targets.remove(&line.user_id.user());
        }
        for (line, bound) in &heading.reads {
            let reached = new[..new.partition_point(|(_, place, _)| Some(*place) <= *bound)]
                .last()
                .map(|(_, _, message)| position(message));
            let earlier = line
                .up_to
                .as_ref()
                .and_then(|message| self.stored.sequence_of(state.conversation.id, &line.conversation, message));
            let Some((sequence, at)) = reached.or(earlier.map(|sequence| (sequence, bound.map(|(at, _)| at)))) else {
                continue;
            };
            let at =
                line.read_at.map(|at| at.0).or(at).or(Some(self.voices.people.now)).filter(|_| !is(line.no_receipt));
            let target = targets.entry(line.user_id.user()).or_default();
            *target = (sequence.min(state.conversation.last_sequence), at).max(*target);
        }
        for (user, (sequence, at)) in targets {
            if let Some(receipt) =
                reader(state, &user).filter(|reader| reader.last_read_sequence < sequence).map(|reader| reader.read_at)
            {
                reading::move_position(state, &user, sequence, at.unwrap_or_default());
                state.participant_or_insert(&user, Timestamp::default()).read_at = at.or(receipt);
            }
        }
    }

    /// Quotes come last, since a reply may have its original's time and an earlier line.
    fn finish_messages(&mut self, id: ConversationId, new: Vec<(&MessageLine, Place, Message)>) {
        let Some((first_sequence, last_sequence)) =
            new.first().zip(new.last()).map(|(first, last)| (first.2.sequence, last.2.sequence))
        else {
            return;
        };
        self.added.unindexed.push(Unindexed { conversation_id: id, first_sequence, last_sequence });
        let answered = |line: &MessageLine| {
            let original = MessageId {
                conversation_id: id,
                sequence: self.stored.sequence_of(id, &line.conversation, line.reply_to.as_ref()?)?,
            };
            let among_new = usize::try_from(original.sequence - first_sequence).ok().and_then(|place| new.get(place));
            let message =
                among_new.map(|(_, _, message)| message).or(self.stored.answered.get(&original).map(Arc::as_ref));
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

/// The positions that read lines would move people to, among the messages that are stored already.
pub fn positions_read(state: &ConversationState, heading: &Heading, stored: &Stored) -> impl Iterator<Item = i32> {
    heading.reads.iter().filter_map(|(line, _)| {
        let sequence = stored.sequence_of(state.conversation.id, &line.conversation, line.up_to.as_ref()?)?;
        let current = state.participants.get(&line.user_id.user()).map_or(0, |reader| reader.last_read_sequence);
        (current < sequence).then_some(sequence)
    })
}

/// The row of someone who can have a read position. In an inquiry that is anyone, since staff who return keep theirs.
fn reader<'a>(state: &'a mut ConversationState, user: &UserId) -> Option<&'a mut Participant> {
    (state.inquiry.is_some() || state.is_member(user)).then(|| leave_trace(state, user))
}

/// An erasure finds someone's words and name by their row in the conversation, so a stranger to it gets one too.
fn leave_trace<'a>(state: &'a mut ConversationState, user: &UserId) -> &'a mut Participant {
    let (conversation, departed) = (&state.conversation, state.inquiry.is_none());
    state.participants.get_or_put(user, || Participant {
        departed,
        ..Participant::staff(conversation, user.clone(), conversation.created_at)
    })
}

/// The queue and the report follow an imported message, but the status is the file's or the server's own.
fn follow(inquiry: &mut Inquiry, message: &Message) {
    let Inquiry { status, status_changed_at, waited_since, first_reply_at, .. } = *inquiry;
    inquiry.receive(message, None);
    (inquiry.status, inquiry.status_changed_at, inquiry.waited_since) = (status, status_changed_at, waited_since);
    if message.is_deleted() || inquiry.first_reply_at < inquiry.opened_at {
        inquiry.first_reply_at = first_reply_at;
    }
}
