//! A ready-made shop, and inputs.

use aws_lc_rs::agreement::{ECDH_P256, PrivateKey};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Client, Server, with};

pub const SHOP: &str = "shop";
pub const TEAM: &str = "team";
pub const MODERATION: &str = "trust";

/// [`SHOP`] ("Corner Shop"), supervised by [`TEAM`] ("Help Desk"), with one inquiry of one message.
pub struct Shop {
    /// `carla`, who asked.
    pub customer: Client,
    /// `marek`
    pub manager: Client,
    /// `akira`
    pub agent: Client,
    /// `sonja`, an agent of the team.
    pub support: Client,
    pub inquiry: String,
}

impl Shop {
    pub async fn open(server: &Server) -> Self {
        let [customer, manager, agent, support] = server.users(["carla", "marek", "akira", "sonja"]).await;
        let members = json!([{"userId": support.id, "role": "AGENT"}]);
        let team = json!({"id": TEAM, "kind": "TEAM", "name": "Help Desk", "members": members});
        server.backend.perform("upsertInbox", team).await;
        let members = json!([{"userId": manager.id, "role": "MANAGER"}, {"userId": agent.id, "role": "AGENT"}]);
        let shop = json!({"id": SHOP, "kind": "SHOP", "name": "Corner Shop", "supervisorId": TEAM, "members": members});
        server.backend.perform("upsertInbox", shop).await;
        let inquiry = customer.open_inquiry(SHOP).await;
        Self { customer, manager, agent, support, inquiry }
    }
}

impl Server {
    /// Makes [`MODERATION`] ("Trust Desk") the moderation inbox, and returns its manager, `mirko`.
    pub async fn moderator(&self) -> Client {
        let moderator = self.user("mirko").await;
        let members = json!([{"userId": moderator.id, "role": "MANAGER"}]);
        let team = json!({"id": MODERATION, "kind": "TEAM", "name": "Trust Desk", "members": members});
        self.backend.perform("upsertInbox", team).await;
        self.backend.perform("setModerationInbox", json!({"inboxId": MODERATION})).await;
        moderator
    }

    pub async fn bot(&self, id: &str) -> Client {
        self.backend.perform("upsertUsers", json!({"users": [{"id": id, "bot": true}]})).await;
        self.user(id).await
    }
}

/// An input for `send`, with a fresh client id.
pub fn draft(conversation: &str, body: &str) -> Value {
    json!({"conversationId": conversation, "clientMessageId": Uuid::new_v4().to_string(), "content": {"body": body}})
}

/// A [`draft`] with this content.
pub fn saying(conversation: &str, content: Value) -> Value {
    with(&draft(conversation, ""), json!({"content": content}))
}

/// A [`draft`] that mentions these identities.
pub fn mentioning(conversation: &str, mentions: &[Value]) -> Value {
    with(&draft(conversation, ""), json!({"content": {"body": "Have a look", "mentions": mentions}}))
}

/// An input for `openInquiry`, with a fresh client id.
pub fn question(inbox: &str, body: &str) -> Value {
    json!({"inboxId": inbox, "clientMessageId": Uuid::new_v4().to_string(), "content": {"body": body}})
}

/// An input for `reportAbuse`, with a fresh client id. `about` holds the `messageId` or the `userId`.
pub fn complaint(about: Value) -> Value {
    with(&json!({"clientReportId": Uuid::new_v4().to_string(), "category": "SCAM", "comment": "Please look"}), about)
}

/// An input for `registerDevice`, whose pushes nobody can read.
pub fn browser(endpoint: &str) -> Value {
    let key = PrivateKey::generate(&ECDH_P256).unwrap().compute_public_key().unwrap();
    json!({"provider": "WEB_PUSH", "token": endpoint, "p256dh": URL_SAFE_NO_PAD.encode(key), "auth": "A".repeat(22)})
}

pub fn as_user(user: &Client) -> Value {
    json!({"type": "USER", "subjectId": user.id})
}

pub fn as_inbox(id: &str) -> Value {
    json!({"type": "INBOX", "subjectId": id})
}
