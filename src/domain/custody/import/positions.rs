//! How far each person has read an imported conversation.

use std::collections::BTreeMap;

use super::batch::{Heading, Place};
use super::earlier::Earlier;
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Participant, reading};
use crate::domain::custody::format::{MessageLine, is};
use crate::domain::ids::UserId;
use crate::domain::message::Message;
use crate::domain::time::Timestamp;

/// A read line has the last word. Without one, members have read all, and staff as far as their own last message.
/// As everywhere, a position only moves forward.
pub(super) fn move_positions(
    earlier: &Earlier,
    now: Timestamp,
    state: &mut ConversationState,
    heading: &Heading,
    new: &[(&MessageLine, Place, Message)],
) {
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
        let stored = line
            .up_to
            .as_ref()
            .and_then(|message| earlier.sequence_of(state.conversation.id, &line.conversation, message));
        let Some((sequence, at)) = reached.or(stored.map(|sequence| (sequence, bound.map(|(at, _)| at)))) else {
            continue;
        };
        let at = line.read_at.map(|at| at.0).or(at).or(Some(now)).filter(|_| !is(line.no_receipt));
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

/// The positions that read lines would move people to, among the messages that are stored already.
pub fn positions_read(state: &ConversationState, heading: &Heading, stored: &Earlier) -> impl Iterator<Item = i32> {
    heading.reads.iter().filter_map(|(line, _)| {
        let sequence = stored.sequence_of(state.conversation.id, &line.conversation, line.up_to.as_ref()?)?;
        let current = state.participants.get(&line.user_id.user()).map_or(0, |reader| reader.last_read_sequence);
        (current < sequence).then_some(sequence)
    })
}

/// The row of someone who can have a read position. In an inquiry that is anyone, since staff who return keep theirs.
pub(super) fn reader<'a>(state: &'a mut ConversationState, user: &UserId) -> Option<&'a mut Participant> {
    (state.inquiry.is_some() || state.is_member(user)).then(|| leave_trace(state, user))
}

/// An erasure finds someone's words and name by their row in the conversation, so a stranger to it gets one too.
pub(super) fn leave_trace<'a>(state: &'a mut ConversationState, user: &UserId) -> &'a mut Participant {
    let (conversation, departed) = (&state.conversation, state.inquiry.is_none());
    state.participants.get_or_put(user, || Participant {
        departed,
        ..Participant::staff(conversation, user.clone(), conversation.created_at)
    })
}
