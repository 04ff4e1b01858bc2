//! Read positions, and the receipts that others see of them.

use std::cmp::Reverse;
use std::sync::Arc;

use super::Participant;
use super::state::Room;
use crate::domain::error::Result;
use crate::domain::event::ChangeReason;
use crate::domain::ids::UserId;
use crate::domain::inbox::Desk;
use crate::domain::limits;
use crate::domain::notify::notification::NotificationLevel;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::Access;
use crate::domain::time::Timestamp;
use crate::domain::write::Effects;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub reader: Subject,
    pub last_read_sequence: i32,
    pub read_at: Timestamp,
}

impl Receipt {
    pub fn of(participant: &Participant) -> Option<Self> {
        Some(Self {
            read_at: participant.read_at?,
            reader: Subject::User(participant.user_id.clone()),
            last_read_sequence: participant.last_read_sequence,
        })
    }

    fn furthest_first(&self) -> impl Ord + use<> {
        (Reverse(self.last_read_sequence), self.read_at)
    }
}

/// An inbox has read as far as its furthest current member, since the first of them got there.
fn inbox_receipt<'a>(desk: &Desk, readers: impl Iterator<Item = &'a Participant>) -> Option<Receipt> {
    let staff = readers.filter(|reader| desk.staff.contains_key(&reader.user_id));
    let furthest = staff.filter_map(Receipt::of).min_by_key(Receipt::furthest_first)?;
    Some(Receipt { reader: Subject::Inbox(desk.inbox.id.clone()), ..furthest })
}

/// How far the others have read, as this viewer may know it.
pub fn receipts(access: &Access, readers: &[Participant], desks: &[Arc<Desk>]) -> Vec<Receipt> {
    let desks = desks.iter();
    let mut receipts: Vec<Receipt> = if access.inquiry().is_some() && !access.sees_staff() {
        desks.filter_map(|desk| inbox_receipt(desk, readers.iter())).collect()
    } else {
        let is_staff = |user| desks.clone().any(|desk| desk.staff.contains_key(user));
        let current = readers.iter().filter(|reader| reader.role.is_some() || is_staff(&reader.user_id));
        current.filter(|reader| !access.caller().is(&reader.user_id)).filter_map(Receipt::of).collect()
    };
    receipts.sort_by_key(Receipt::furthest_first);
    receipts.truncate(limits::RECEIPTS);
    receipts
}

pub(in crate::domain) fn move_position(room: &mut Room, user: &UserId, sequence: i32, now: Timestamp) {
    let later: Vec<_> = room.uncounted.iter().filter(|(at, _)| *at > sequence).map(|(_, why)| *why).collect();
    let following = room.conversation.last_sequence - sequence;
    let participant = room.participant(user, now);
    participant.unread_count =
        following - later.into_iter().filter(|why| !participant.counts(Some(*why))).count() as i32;
    (participant.last_read_sequence, participant.read_at) = (sequence, Some(now));
}

pub fn mark_read(room: &mut Room, caller: &Caller, sequence: i32, effects: &mut Effects) -> Result<Access> {
    let user = caller.require_user()?;
    let access = room.access(caller)?;
    let sequence = limits::natural("sequence", sequence)?.min(room.conversation.last_sequence);
    if access.inquiry().is_some() && access.sees_staff() {
        effects.looked.insert((user.clone(), room.conversation.id));
    }
    if sequence <= access.last_read_sequence() {
        return Ok(access);
    }
    let inbox_receipts = |room: &Room| -> Vec<_> {
        room.desks.iter().map(|desk| inbox_receipt(desk, room.participants.values())).collect()
    };
    let (before, now) = (inbox_receipts(room), effects.tick());
    move_position(room, user, sequence, now);
    let inbox_moved = inbox_receipts(room) != before;

    let mut event = room.event(ChangeReason::Read, caller, now);
    let everyone = event.audience.len() <= limits::READ_AUDIENCE || access.is_requester();
    let requester = room.inquiry.as_ref().map(|inquiry| &inquiry.requester_id);
    event.audience.retain(|recipient| match &recipient.user {
        reader if reader == user => true,
        // Any other READ would tell a requester that there is more than one person behind the inbox.
        other if Some(other) == requester => inbox_moved || recipient.staff,
        _ => everyone,
    });
    effects.announce(event);
    room.access(caller)
}

pub fn set_level(room: &mut Room, caller: &Caller, level: NotificationLevel, effects: &mut Effects) -> Result<()> {
    let user = caller.require_user()?;
    if room.access(caller)?.notification_level() != level {
        let now = effects.tick();
        room.participant(user, now).notification_level = level;
        effects.announce(room.private_update(caller, now));
    }
    Ok(())
}
