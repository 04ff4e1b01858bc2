//! One message in an inbox's name to many requesters.

use crate::domain::digest::Digest;
use crate::domain::ids::{BroadcastId, InboxId, StickerId, UserId};
use crate::domain::message::Extras;
use crate::domain::people::identity::{Actor, Identity};
use crate::domain::text::Metadata;
use crate::domain::time::Timestamp;

#[derive(Clone, Debug)]
pub struct Broadcast {
    pub id: BroadcastId,
    pub inbox_id: InboxId,
    pub request_key: Digest,
    pub fingerprint: Digest,
    pub client_id: String,
    pub acting_as: Identity,
    pub sender: Actor,
    /// A copy of the sender's id in a column of its own, by which an erasure finds the broadcast.
    pub sender_id: Option<UserId>,
    pub body: String,
    pub extras: Extras,
    /// Only its id, since each conversation may allow it or not.
    pub sticker_id: Option<StickerId>,
    pub metadata: Option<Metadata>,
    pub recipient_count: i32,
    pub delivered_count: i32,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}
