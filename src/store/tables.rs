//! Which of the domain's types is kept in which table, and as what.

use super::database::db::corrupt;
use super::record::{Stored, from_json, record, stored, to_json};
use crate::domain::conversation::{Conversation, ConversationKind, MemberRole, Participant};
use crate::domain::custody::erasure::Erasure;
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{
    BroadcastId, ConversationId, FileKey, InboxId, MessageId, StickerId, StickerSetId, UserId, WebhookId,
};
use crate::domain::inbox::broadcast::Broadcast;
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus, OpenInquiryRequest};
use crate::domain::inbox::log::{LogEntry, LogEntryKind};
use crate::domain::inbox::{Inbox, InboxKind, InboxRole, IntakeMode};
use crate::domain::message::attachment::{File, Upload};
use crate::domain::message::pin::Pin;
use crate::domain::message::reply::Quote;
use crate::domain::message::{Extras, Message, UnreadExemption};
use crate::domain::notify::device::{Device, PushProvider};
use crate::domain::notify::notification::{Notification, NotificationKind, NotificationLevel};
use crate::domain::notify::outbox::{Delivery, DeliveryTopic, Lane};
use crate::domain::notify::webhook::Webhook;
use crate::domain::people::identity::{Identity, Sender};
use crate::domain::people::user::{DirectMessagePolicy, User};
use crate::domain::text::Metadata;
use crate::domain::time::Timestamp;

macro_rules! as_text {
    ($($type:ident),+) => { $(stored!($type as String, |text| text.0.to_string(), |sql| Ok($type(sql.into())));)+ };
}
macro_rules! as_number {
    ($($type:ident),+) => { $(stored!($type as i64, |number| number.0, |sql| Ok($type(sql)));)+ };
}
macro_rules! by_name {
    ($($type:ident),+) => {
        $(stored!($type as String, |value| <&str>::from(value).into(), |sql| sql.parse().map_err(corrupt));)+
    };
}
macro_rules! as_json {
    ($($type:ident),+) => { $(stored!($type as String, to_json, from_json);)+ };
}

as_text!(Lane, WebhookId, FileKey, StickerId, StickerSetId, UserId, InboxId, Metadata);
as_number!(BroadcastId, ConversationId, Timestamp);
by_name!(ConversationKind, MemberRole, InboxKind, InboxRole, IntakeMode, InquiryStatus);
by_name!(LogEntryKind, PushProvider, UnreadExemption, NotificationKind, NotificationLevel, DirectMessagePolicy);
as_json!(MessageId, DeliveryTopic, Pin, Quote, Identity, Sender, File);
stored!(Extras as Option<String>, |extras| (*extras != Extras::default()).then(|| to_json(extras)), |sql| {
    sql.map_or(Ok(Extras::default()), from_json)
});
stored!(Digest as Vec<u8>, |digest| digest.0.into(), |sql| {
    sql.try_into().map(Digest).map_err(|_| corrupt("a digest has the wrong length"))
});

record!(User in account {
    id, name, avatar_url, active, bot, metadata, direct_policy, name_from_backend, avatar_from_backend, profile_issued_at, erased, erased_at,
});
record!(Inbox in inbox { id, kind, name, avatar_url, metadata, intake, external_contact_url, supervisor_id });
record!(Conversation in conversation {
    id, kind, unique_key, key, title, avatar_url, metadata, creator_id, peer_id, last_sequence, revision, deleted_count, broadcast_count, pin, created_at,
    last_activity_at,
});
record!(Participant in participant {
    conversation_id, user_id, role, departed, joined_at, listed_at, last_read_sequence, read_at, unread_count,
    has_sent, notification_level,
});
record!(Inquiry in inquiry {
    conversation_id, inbox_id, requester_id, subject, status, status_changed_at, active_at, escalated_to,
    requester_sequence,
    assignee_id,
    log_length,
    opened_at,
    first_reply_at,
    waited_since,
});
record!(OpenInquiryRequest in opening { request_key, fingerprint, conversation_id, sequence });
record!(Message in message {
    conversation_id, sequence, revision, request_key, fingerprint, client_message_id, body, acting_as, sender, extras, quoted_sequence, quote, uncounted, metadata, created_at,
});
record!(Notification in notification { user_id, conversation_id, kind, inbox_id, sequence, read, created_at });

record!(Upload in upload { key, owner_id, file, ready, uses, sweep_at });

record!(Webhook in webhook { id, url, events, bot_id, secret, last_error });
record!(Device in device { key, user_id, provider, token, p256dh, auth, sandbox, registered_at });
record!(Delivery in outbox { id, lane, device, news, attempts, since, due_at });
record!(Broadcast in broadcast {
    id, inbox_id, request_key, fingerprint, client_id, acting_as, sender, sender_id, body, extras, sticker_id, metadata,
    recipient_count, delivered_count, created_at, finished_at,
});

record!(LogEntry in log_entry {
    conversation_id, position, kind, actor, actor_id, after_sequence, body, status, assignee_id, request_key, solved_in,
    created_at,
});
record!(Erasure in erasure { conversation_id, user_id, sequence });
