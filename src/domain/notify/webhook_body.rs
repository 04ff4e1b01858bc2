//! What a webhook is told.

use serde_json::{Value, json};

use super::outbox::DeliveryTopic;
use super::webhook::{Webhook, WebhookEvent};
use crate::domain::conversation::Conversation;
use crate::domain::inbox::log::LogEntry;
use crate::domain::message::attachment::{AttachmentId, File};
use crate::domain::people::identity::Sender;
use crate::domain::policy::{Access, SeenMessage};
use crate::domain::text::Metadata;
use crate::domain::visibility::Visibility;

impl Webhook {
    /// `access` is that of [`Self::caller`] at this attempt. `None` when there is nothing that it may be told.
    pub fn body(
        &self,
        topic: &DeliveryTopic,
        access: Option<&Access>,
        message: Option<&SeenMessage>,
        entry: Option<&LogEntry>,
        base_url: &str,
    ) -> Option<Value> {
        let mut data = json!({});
        match &topic.notified {
            Some((user, _)) if self.bot_id.as_ref().is_some_and(|bot| bot != user || access.is_none()) => return None,
            Some((user, kind)) => data["notification"] = json!({"userId": user, "kind": kind}),
            None => drop(access?),
        }
        if let Some(access) = access {
            data["conversation"] = describe_conversation(access.conversation());
            if let Some((inquiry, then)) = access.inquiry().zip(topic.inquiry.as_ref()) {
                data["inquiry"] = json!({
                    "inboxId": then.inbox_id.as_ref().unwrap_or(&inquiry.inbox_id),
                    "requesterId": inquiry.requester_id,
                    "status": then.status,
                    "assigneeId": then.assignee_id.as_ref().filter(|_| access.sees(Visibility::Staff)),
                    "escalated": then.escalated,
                    "rating": then.score.map(|score| json!({"score": score})),
                });
            }
            if let Some(report) = access.abuse_report().filter(|_| topic.event == WebhookEvent::InquiryOpened) {
                data["inquiry"]["abuseReport"] =
                    json!({"category": <&str>::from(report.category), "userId": report.user_id});
            }
            if topic.entry.is_some() {
                data["entry"] = describe_entry(entry.filter(|entry| access.sees(entry.visibility()))?);
            }
            if let Some(message) = message {
                data["message"] = describe(message, base_url);
            }
        }
        Some(json!({"type": topic.event, "timestamp": topic.at.to_string(), "data": data}))
    }
}

pub fn describe_conversation(conversation: &Conversation) -> Value {
    json!({
        "id": conversation.id.to_string(),
        "kind": <&str>::from(conversation.kind),
        "key": conversation.key,
        "metadata": conversation.metadata.as_ref().map(Metadata::to_json),
    })
}

fn describe_sender(sender: &Sender) -> Value {
    json!({"userId": sender.user_id, "name": sender.name, "role": sender.role})
}

fn describe_entry(entry: &LogEntry) -> Value {
    json!({
        "id": entry.id().to_string(),
        "kind": <&str>::from(entry.kind),
        "body": entry.body,
        "label": entry.label,
        "teamOnly": entry.visibility() == Visibility::Team,
        "actor": entry.actor.user().map(describe_sender),
    })
}

fn describe(message: &SeenMessage, base_url: &str) -> Value {
    let name = message.acting_as();
    let attachment = |(id, file): (AttachmentId, &File)| {
        json!({
            "id": id.to_string(),
            "name": file.name,
            "contentType": file.content_type,
            "size": file.size,
            "width": file.pixels.map(|(width, _)| width),
            "height": file.pixels.map(|(_, height)| height),
            "url": id.url(base_url),
            "thumbnailUrl": file.thumbnail.as_ref().map(|_| id.thumbnail_url(base_url)),
        })
    };
    json!({
        "id": message.id().to_string(),
        "sequence": message.id().sequence,
        "revision": message.revision(),
        "body": message.body(),
        "actingAs": {
            "type": <&str>::from(name.subject.kind()),
            "subjectId": name.subject.id(),
            "name": name.name,
            "avatarUrl": name.avatar_url,
        },
        "sender": message.sender().map(describe_sender),
        "attachments": message.attachments().map(attachment).collect::<Value>(),
        "metadata": message.metadata().map(Metadata::to_json),
        "createdAt": message.created_at().to_string(),
        "editedAt": message.extras().edited_at.map(|at| at.to_string()),
        "deletedAt": message.extras().deleted_at.map(|at| at.to_string()),
    })
}
