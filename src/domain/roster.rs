//! A large audience as the change log keeps it: its ids once, in a roster that many events share, and in each event one
//! character for each recipient.

use serde::{Deserialize, Serialize};

use super::digest::{Digest, Digester};
use super::event::Recipient;
use super::ids::UserId;
use super::notify::notification::NotificationKind;
use super::visibility::Visibility;

/// Up to about this many bytes, an audience is written out in its event.
const WRITTEN_OUT_BYTES: usize = 2_048;
/// What a recipient takes there at most, beside their id.
const RECIPIENT_BYTES: usize = 64;

/// The places in these two lists are stored, so add only at their ends.
const CLEARANCES: [Visibility; 3] = [Visibility::Everyone, Visibility::Staff, Visibility::Team];
const NOTIFIED: [Option<NotificationKind>; 8] = [
    None,
    Some(NotificationKind::Message),
    Some(NotificationKind::Mention),
    Some(NotificationKind::Assigned),
    Some(NotificationKind::Escalated),
    Some(NotificationKind::SnoozeEnded),
    Some(NotificationKind::Overdue),
    Some(NotificationKind::Transferred),
];
const FIRST_MARK: u8 = b'0';

#[derive(Clone, Debug)]
pub struct Roster {
    /// Of its ids.
    pub key: Digest,
    pub users: Vec<UserId>,
    /// The number of the latest commit when an event last referred to it.
    pub used_after: i64,
}

/// What an event holds in place of its audience.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OnRoster {
    key: [u8; 16],
    marks: String,
}

fn mark(recipient: &Recipient) -> Option<char> {
    let clearance = CLEARANCES.iter().position(|clearance| *clearance == recipient.clearance)?;
    let notified = NOTIFIED.iter().position(|kind| *kind == recipient.notified)?;
    Some((FIRST_MARK + (notified * 8 + clearance * 2) as u8 + u8::from(recipient.unlisted)).into())
}

fn marked(user: &UserId, mark: u8) -> Option<Recipient> {
    let mark = usize::from(mark.checked_sub(FIRST_MARK)?);
    let (notified, clearance) = (*NOTIFIED.get(mark / 8)?, *CLEARANCES.get(mark % 8 / 2)?);
    Some(Recipient { user: user.clone(), clearance, unlisted: mark % 2 == 1, notified })
}

impl OnRoster {
    /// `None` for an audience that is better written out.
    pub fn of(audience: &[Recipient]) -> Option<Self> {
        if audience.iter().map(|recipient| recipient.user.0.len() + RECIPIENT_BYTES).sum::<usize>() <= WRITTEN_OUT_BYTES
        {
            return None;
        }
        let ids = audience.iter().map(|recipient| &*recipient.user.0).collect::<Vec<_>>().join("\0");
        let key = Digester::new("roster").with("ids", ids).finish();
        Some(Self { key: key.0, marks: audience.iter().map(mark).collect::<Option<_>>()? })
    }

    pub fn key(&self) -> Digest {
        Digest(self.key)
    }

    /// `None` if a later version has written it.
    pub fn audience(&self, roster: &Roster) -> Option<Vec<Recipient>> {
        roster.users.iter().zip(self.marks.bytes()).map(|(user, mark)| marked(user, mark)).collect()
    }
}
