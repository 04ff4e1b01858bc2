//! What an imported message becomes.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::checking::metadata;
use super::voices::{Voices, subject};
use crate::domain::conversation::state::ConversationState;
use crate::domain::custody::format::{MessageLine, each, is};
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::message::attachment::File;
use crate::domain::message::{Extras, Message, Reaction, UnreadExemption, emoji};
use crate::domain::people::identity::{Caller, Identity, SenderRole, Subject};
use crate::domain::safety::report::Evidence;
use crate::domain::text;
use crate::domain::write::working_set::WorkingSet;

/// A file that a message needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub path: String,
    pub name: String,
    pub owner: Caller,
}

/// A batch is decided once to learn which files it needs, since none is stored for a message that is skipped, and then again.
#[derive(Default)]
pub struct Attachments {
    pub stored: HashMap<Wanted, File>,
    pub missing: HashSet<Wanted>,
}

impl Attachments {
    /// Makes those that the write's messages carry ready, and leaves the others to the sweep. Returns how many are carried.
    pub fn finish(&self, WorkingSet { referenced, effects, .. }: &mut WorkingSet) -> Result<usize> {
        for (wanted, file) in &self.stored {
            let upload = referenced.uploads.get_mut(&file.key).filter(|upload| !upload.is_due(effects.now()));
            let upload =
                upload.ok_or_else(|| Error::bad_input("storing the files took so long that they have been swept"))?;
            upload.owner = wanted.owner.clone();
            if effects.file_uses.contains_key(&file.key) { upload.finish(effects.now()) } else { upload.sweep_now() }
        }
        Ok(effects.file_uses.len())
    }

    fn of(&mut self, line: &MessageLine) -> Result<Vec<File>> {
        let owner = line.sender_id.as_ref().map_or(Caller::Backend, |id| Caller::User(id.user()));
        let mut files = Vec::new();
        for file in each(&line.files) {
            let wanted = Wanted { path: file.path.clone(), name: file.name()?, owner: owner.clone() };
            match self.stored.get(&wanted) {
                Some(file) => files.push(file.clone()),
                None => self.missing.extend([wanted]),
            }
        }
        Ok(files)
    }
}

impl MessageLine {
    fn acting_as(&self, state: Option<&ConversationState>, voices: Voices) -> Result<Identity> {
        let name = subject(state, &self.sender_id, &self.inbox_id);
        // A name that the line gives to a member of staff is not the inbox's.
        let then = self.sent_as.as_ref().filter(|_| name == subject(None, &self.sender_id, &self.inbox_id));
        voices.identity(&name, then.map(|then| (&then.name, &then.avatar_url)))
    }

    fn text(&self) -> Result<String> {
        text::body("body", self.body.as_deref().unwrap_or_default())
    }

    /// The conversation's next message, as yet without a quote.
    pub(super) fn message(
        &self,
        state: &ConversationState,
        search_rank: i64,
        voices: Voices,
        attachments: &mut Attachments,
    ) -> Result<Message> {
        let (acting_as, conversation) = (self.acting_as(Some(state), voices)?, &state.conversation);
        let sender =
            voices.actor(&self.sender_id, &self.sent_by, voices.role(state, &acting_as.subject, &self.sender_id))?;
        let (id, broadcast_id) = (
            MessageId { conversation_id: conversation.id, sequence: conversation.last_sequence + 1 },
            self.broadcast()?,
        );
        let is_erased = voices.is_erased(&acting_as.subject);
        let by_bot = sender.user_id().is_some_and(|user| voices.people.is_bot(user));
        let is_closed_message =
            is(self.closed_message) && acting_as.subject.inbox_id().is_some() && self.sender_id.is_none();
        let mut message = Message {
            conversation_id: id.conversation_id,
            sequence: id.sequence,
            revision: conversation.revision + 1,
            request_key: unrequested(id),
            fingerprint: Digest([0; 16]),
            client_message_id: if is_erased { String::new() } else { self.r#ref.0.to_string() },
            body: String::new(),
            acting_as,
            sender,
            extras: Extras { broadcast_id, by_bot, silent: true, search_rank: Some(search_rank), ..Extras::default() },
            quoted_sequence: None,
            quote: None,
            uncounted: (broadcast_id.is_some() || is_closed_message).then_some(UnreadExemption::ForStaff),
            metadata: None,
            created_at: self.created_at.0,
        };
        if let Some(at) = self.deleted_at.map(|at| at.0).or(is_erased.then_some(voices.people.now)) {
            message = message.tombstone(at);
            message.extras.removed_by_moderator = is(self.removed_by_moderator);
            return Ok(message);
        }
        (message.body, message.metadata) = (self.text()?, metadata(&self.metadata)?);
        message.extras = Extras {
            mentions: self.mentioned(state, voices)?,
            files: attachments.of(self)?,
            reply_to: self.reply_to.as_ref().map(|id| id.0.to_string()),
            sticker: self.sticker.as_ref().map(|sticker| sticker.sticker()),
            reactions: self.reacted(state, voices)?,
            edited_at: self.edited_at.map(|at| at.0),
            card: self.card.as_ref().map(|card| card.card().into()),
            ..message.extras
        };
        Ok(message)
    }

    /// Staff cannot be mentioned.
    fn mentioned(&self, state: &ConversationState, voices: Voices) -> Result<Vec<Identity>> {
        let (mut seen, mut mentioned) = (BTreeSet::new(), Vec::new());
        for mention in each(&self.mentions) {
            let named = subject(None, &mention.user_id, &mention.inbox_id);
            if named == subject(Some(state), &mention.user_id, &mention.inbox_id) && seen.insert(named.clone()) {
                mentioned.push(voices.identity(&named, mention.name.as_ref().map(|name| (name, &mention.avatar_url)))?);
            }
        }
        Ok(mentioned)
    }

    fn reacted(&self, state: &ConversationState, voices: Voices) -> Result<Vec<Reaction>> {
        let (mut seen, mut reactions) = (HashSet::new(), Vec::<Reaction>::new());
        for reaction in each(&self.reactions) {
            let (emoji, reactor) =
                (emoji::qualified(&reaction.emoji)?, subject(Some(state), &reaction.user_id, &reaction.inbox_id));
            if voices.is_erased(&reactor) || !seen.insert((emoji.clone(), reactor.clone())) {
                continue;
            }
            match reactions.iter_mut().find(|known| known.emoji == emoji) {
                Some(known) => known.reactors.push(reactor),
                None => reactions.push(Reaction { emoji, reactors: vec![reactor] }),
            }
        }
        Ok(reactions)
    }

    /// `original` is the message that it is a copy of, if that is here.
    pub(super) fn evidence(
        &self,
        report_id: ConversationId,
        position: i32,
        original: Option<MessageId>,
        voices: Voices,
        attachments: &mut Attachments,
    ) -> Result<Evidence> {
        let acting_as = self.acting_as(None, voices)?;
        let role = if matches!(acting_as.subject, Subject::Inbox(_)) { SenderRole::Agent } else { SenderRole::Member };
        let sender = voices.actor(&self.sender_id, &self.sent_by, role)?;
        let is_gone = voices.is_erased(&acting_as.subject) || self.deleted_at.is_some();
        Ok(Evidence {
            report_id,
            position,
            message_id: original.unwrap_or(MessageId { conversation_id: ConversationId(0), sequence: position }),
            sender_id: voices.unless_erased(&sender),
            body: if is_gone { String::new() } else { self.text()? },
            files: if is_gone { Vec::new() } else { attachments.of(self)? },
            created_at: self.created_at.0,
            removed: is(self.removed_by_moderator),
            acting_as,
            sender,
        })
    }
}

/// A request key that no request has. These follow each other in their index, where digests would each dirty a page.
fn unrequested(id: MessageId) -> Digest {
    Digest(((id.conversation_id.0 as u128) << 64 | id.sequence as u128).to_be_bytes())
}
