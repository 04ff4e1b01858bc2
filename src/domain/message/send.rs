//! One send, and everything that it brings about.

use std::sync::Arc;

use super::attachment::File;
use super::content::{self, Draft, ReferencedRows};
use crate::domain::conversation::reading;
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::event::ChangeReason;
use crate::domain::inbox::receiving::{self, Received};
use crate::domain::message::{self, Extras, Message, UnreadExemption};
use crate::domain::notify::notifying;
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller, Identity, Subject};
use crate::domain::policy::{self, Access, SeenMessage};
use crate::domain::safety::screening::{Halt, Proposal, Screening};
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;

#[derive(Clone, Debug)]
pub struct Sent {
    pub access: Access,
    pub message: SeenMessage,
    pub replayed: bool,
}

/// Who says something: the name that it goes out under, and the person behind it.
#[derive(Clone, Debug)]
pub struct Speaker {
    pub acting_as: Identity,
    pub sender: Actor,
    pub by_bot: bool,
}

pub fn speaker(
    state: &ConversationState,
    people: &People,
    access: &Access,
    wanted: Option<&Subject>,
) -> Result<Speaker> {
    let name = state.choose_name(people, access, wanted)?;
    Ok(Speaker {
        acting_as: state.identity(&name, people).ok_or_else(policy::identity_not_allowed)?,
        sender: access.actor_as(people, Some(&name))?,
        by_bot: access.caller().user_id().is_some_and(|user| people.is_bot(user)),
    })
}

/// Answers a request whose client id is taken. It needs only the right to read, and has no effects.
pub fn replay(
    access: Access,
    earlier: Arc<Message>,
    draft: &Draft,
    referenced: &ReferencedRows,
    now: Timestamp,
) -> Result<Sent> {
    let same_name = draft.acting_as.as_ref().is_none_or(|subject| *subject == earlier.acting_as.subject);
    let fingerprint =
        || referenced.files(&draft.content, access.caller(), now).map(|files| draft.content.fingerprint(&files));
    if !earlier.is_deleted() && (!same_name || earlier.fingerprint != fingerprint()?) {
        return Err(Error::client_id_reused("clientMessageId"));
    }
    Ok(Sent { message: access.see(earlier), access, replayed: true })
}

/// One attempt at a send.
pub struct Attempt<'a> {
    pub caller: &'a Caller,
    pub draft: &'a Draft,
    pub screening: &'a Screening,
    /// The message stored under this request's key, if there is one.
    pub earlier: Option<Arc<Message>>,
}

pub fn send(
    state: &mut ConversationState,
    people: &People,
    Attempt { caller, draft, screening, earlier }: Attempt,
    referenced: &ReferencedRows,
    effects: &mut Effects,
) -> Result<Sent, Halt> {
    let access = state.access(caller)?;
    if let Some(earlier) = earlier {
        return Ok(replay(access, earlier, draft, referenced, effects.now())?);
    }
    let speaker = speaker(state, people, &access, draft.acting_as.as_ref())?;
    draft.content.require_allowed_to(caller, people)?;
    let files = referenced.files(&draft.content, caller, effects.now())?;
    let key = message::request_key(state.conversation.id, caller, &draft.client_message_id);
    let mut message = compose(state, speaker, key, draft, files, referenced, effects.tick())?;
    screening.pass(people, caller, Proposal::of(&mut message, state))?;
    message.extras.mentions =
        draft.content.mentions.iter().filter_map(|subject| state.mention(subject, people)).collect();

    let message = Arc::new(message);
    append(state, people, &message, effects);
    let access = state.access(caller)?;
    Ok(Sent { message: access.see(message), access, replayed: false })
}

/// The conversation's next message, as yet without mentions.
pub(in crate::domain) fn compose(
    state: &ConversationState,
    speaker: Speaker,
    request_key: Digest,
    draft: &Draft,
    files: Vec<File>,
    referenced: &ReferencedRows,
    now: Timestamp,
) -> Result<Message> {
    let (conversation, content) = (&state.conversation, &draft.content);
    let (fingerprint, quote) = (content.fingerprint(&files), referenced.quote(content, conversation.id));
    let sticker = referenced.sticker(content, conversation.id);
    let extras = Extras {
        files,
        reply_to: content.reply_to.clone(),
        sticker,
        by_bot: speaker.by_bot,
        card: content.card.clone(),
        silent: draft.silent,
        ..Extras::default()
    };
    content::require_not_empty(&content.body, &extras)?;
    Ok(Message {
        conversation_id: conversation.id,
        sequence: conversation.last_sequence + 1,
        revision: conversation.revision + 1,
        request_key,
        fingerprint,
        client_message_id: draft.client_message_id.clone(),
        body: content.body.clone(),
        acting_as: speaker.acting_as,
        sender: speaker.sender,
        extras,
        quoted_sequence: quote.as_ref().map(|quote| quote.sequence),
        quote,
        uncounted: None,
        metadata: content.metadata.clone(),
        // Another node's clock may be ahead of this one's.
        created_at: now.max(Timestamp(conversation.last_activity_at.0 + 1)),
    })
}

/// Makes `message` the last one, with all that follows: unread counts, the status, the log, notifications, the
/// event, and an inbox's closed message.
pub(in crate::domain) fn append(
    state: &mut ConversationState,
    people: &People,
    message: &Arc<Message>,
    effects: &mut Effects,
) {
    let now = message.created_at;
    count_in(state, message, effects);
    let broadcast = message.extras.broadcast_id.is_some();

    if let Some(user) = message.sender.user_id().filter(|_| !broadcast) {
        reading::move_position(state, user, message.sequence, now);
        state.participant_or_insert(user, now).has_sent = true;
    }
    let Received { opened, status_changed } = receiving::receive(state, message, effects);
    // Staff hear of a broadcast once, at its end.
    let mut event = state.event_among(
        if broadcast { &[] } else { &state.inboxes },
        ChangeReason::MessageSent,
        &message.sender,
        now,
    );
    (event.outbox_facts.opened_inquiry, event.outbox_facts.status_changed) = (opened, status_changed);
    state.notify(&mut event, &notifying::for_message(state, people, message));
    (event.sequence, event.message) = (Some(message.sequence), Some(message.clone()));
    effects.announce(event);
    if let Some(closed) = receiving::closed_message(state, message, effects) {
        append(state, people, &Arc::new(closed), effects);
    }
}

/// Moves the conversation's numbers, its place in lists and everyone's unread count on to this message.
pub(in crate::domain) fn count_in(state: &mut ConversationState, message: &Message, effects: &mut Effects) {
    effects.count_file_uses(&message.extras.files, 1);
    let conversation = &mut state.conversation;
    (conversation.last_sequence, conversation.revision) = (message.sequence, message.revision);
    conversation.last_activity_at = message.created_at;
    conversation.deleted_count += i32::from(message.uncounted == Some(UnreadExemption::Deleted));
    conversation.broadcast_count += i32::from(message.uncounted == Some(UnreadExemption::ForStaff));
    for participant in state.participants.values_mut() {
        participant.unread_count += i32::from(participant.counts_as_unread(message.uncounted));
        participant.listed_at = participant.role.map(|_| message.created_at);
    }
}
