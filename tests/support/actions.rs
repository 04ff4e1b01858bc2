//! The everyday operations, each of which must succeed.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Client, complaint, draft, eventually, items, pluck, question, text};

impl Client {
    pub async fn viewer(&self, selection: &str) -> Value {
        self.query("viewer", selection).await
    }

    pub async fn conversation(&self, id: &str, selection: &str) -> Value {
        self.query(&format!("conversation(id: {id:?})"), selection).await
    }

    pub async fn inbox(&self, id: &str, selection: &str) -> Value {
        self.query(&format!("inbox(id: {id:?})"), selection).await
    }

    /// The first 100 messages, as a list.
    pub async fn history(&self, id: &str, selection: &str) -> Value {
        let field = format!("messages(conversationId: {id:?}, first: 100)");
        self.query(&field, &format!("nodes {{ {selection} }}")).await["nodes"].take()
    }

    /// The bodies of the first 100 messages, as a list.
    pub async fn bodies(&self, id: &str) -> Value {
        pluck(&self.history(id, "body").await, "body")
    }

    /// The ids on one page of a root list, such as `conversations(first: 5)`.
    pub async fn ids(&self, field: &str) -> Value {
        pluck(&self.query(field, "nodes { id }").await, "id")
    }

    /// Returns the message's `id`, `sequence` and `body`.
    pub async fn send(&self, id: &str, body: &str) -> Value {
        self.mutate("send", draft(id, body), "message { id sequence body }").await["message"].take()
    }

    pub async fn delete(&self, message: &Value) {
        self.perform("deleteMessage", json!({"messageId": message["id"]})).await;
    }

    pub async fn react(&self, message: &Value, emoji: &str) {
        self.perform("react", json!({"messageId": message["id"], "emoji": emoji})).await;
    }

    pub async fn mark_read(&self, id: &str, sequence: u64) {
        self.perform("markRead", json!({"conversationId": id, "sequence": sequence})).await;
    }

    pub async fn assign(&self, id: &str, assignee: &Client) {
        self.perform("assign", json!({"conversationId": id, "assigneeId": assignee.id})).await;
    }

    pub async fn note(&self, id: &str, body: &str) {
        self.perform("addNote", json!({"conversationId": id, "clientNoteId": body, "body": body})).await;
    }

    /// Returns the entry's `id`.
    pub async fn team_note(&self, id: &str, body: &str) -> Value {
        let input = json!({"conversationId": id, "clientNoteId": body, "body": body, "teamOnly": true});
        self.mutate("addNote", input, "entry { id }").await["entry"]["id"].take()
    }

    /// The first 100 entries, as a list.
    pub async fn log(&self, id: &str, selection: &str) -> Value {
        let field = format!("inquiryLog(conversationId: {id:?}, first: 100)");
        self.query(&field, &format!("nodes {{ {selection} }}")).await["nodes"].take()
    }

    /// The bodies of all hits, page after page. `scope` holds further arguments, such as `inboxId: "shop"`.
    pub async fn search(&self, query: &str, scope: &str) -> Vec<String> {
        let document = format!(
            "query ($query: String!, $after: String) {{ searchMessages(query: $query, after: $after, {scope}) {{
        nodes {{ message {{ body }} }} pageInfo {{ hasNextPage endCursor }} }} }}"
        );
        let (mut bodies, mut after) = (Vec::new(), Value::Null);
        loop {
            let page = self.execute(&document, json!({"query": query, "after": after})).await.field();
            bodies.extend(items(&page).iter().map(|hit| text(&hit["message"]["body"])));
            if page["pageInfo"]["hasNextPage"] == false {
                return bodies;
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
    }

    /// Waits until the index has caught up and a search gives exactly these bodies.
    pub async fn finds(&self, query: &str, scope: &str, bodies: &[&str]) {
        eventually(&format!("{query} to find {bodies:?}"), async || {
            (self.search(query, scope).await == bodies).then_some(())
        })
        .await;
    }

    pub async fn set_status(&self, id: &str, status: &str) {
        self.perform("setStatus", json!({"conversationId": id, "status": status})).await;
    }

    /// The id of the conversation in a mutation's payload.
    pub async fn open(&self, name: &str, input: Value) -> String {
        text(&self.mutate(name, input, "conversation { id }").await["conversation"]["id"])
    }

    pub async fn open_direct(&self, other: &Client) -> String {
        self.open("openDirect", json!({"userId": other.id})).await
    }

    pub async fn open_inquiry(&self, inbox: &str) -> String {
        self.open("openInquiry", question(inbox, "Do you ship abroad?")).await
    }

    /// A new group with the title `Choir`.
    pub async fn create_group(&self, members: &[&Client]) -> String {
        let ids: Vec<&String> = members.iter().map(|member| &member.id).collect();
        self.open("createGroup", json!({"key": Uuid::new_v4().to_string(), "title": "Choir", "memberIds": ids})).await
    }

    pub async fn set_member(&self, group: &str, user: &Client, role: &str) {
        self.perform("setGroupMember", json!({"conversationId": group, "userId": user.id, "role": role})).await;
    }

    pub async fn remove_member(&self, group: &str, user: &Client) {
        self.perform("removeGroupMember", json!({"conversationId": group, "userId": user.id})).await;
    }

    pub async fn set_blocked(&self, user: &Client, blocked: bool) {
        self.perform("setBlocked", json!({"userId": user.id, "blocked": blocked})).await;
    }

    pub async fn set_staff(&self, inbox: &str, user: &Client, role: &str) {
        self.perform("setInboxMember", json!({"inboxId": inbox, "userId": user.id, "role": role})).await;
    }

    pub async fn remove_staff(&self, inbox: &str, user: &Client) {
        self.perform("removeInboxMember", json!({"inboxId": inbox, "userId": user.id})).await;
    }

    pub async fn set_active(&self, user: &Client, active: bool) {
        self.perform("upsertUsers", json!({"users": [{"id": user.id, "active": active}]})).await;
    }

    /// Creates a shop without staff, named by its id, or changes its supervisor.
    pub async fn upsert_shop(&self, id: &str, supervisor: Option<&str>) {
        self.perform("upsertInbox", json!({"id": id, "kind": "SHOP", "name": id, "supervisorId": supervisor})).await;
    }

    pub async fn arrange(&self, people: [&Client; 2], key: &str) -> String {
        self.open("arrangeChat", json!({"userIds": [people[0].id, people[1].id], "key": key})).await
    }

    pub async fn set_frozen(&self, id: &str, frozen: bool) {
        self.perform("setFrozen", json!({"conversationId": id, "frozen": frozen})).await;
    }

    /// The id of the report's inquiry.
    pub async fn report_message(&self, message: &Value) -> String {
        self.open("reportAbuse", complaint(json!({"messageId": message["id"]}))).await
    }

    /// The id of the report's inquiry.
    pub async fn report_user(&self, user: &Client) -> String {
        self.open("reportAbuse", complaint(json!({"userId": user.id}))).await
    }

    pub async fn abuse_report(&self, id: &str, selection: &str) -> Value {
        let selection = format!("inquiry {{ abuseReport {{ {selection} }} }}");
        self.conversation(id, &selection).await["inquiry"]["abuseReport"].take()
    }

    /// A report's evidence, as a list.
    pub async fn evidence(&self, id: &str, selection: &str) -> Value {
        self.abuse_report(id, &format!("evidence {{ {selection} }}")).await["evidence"].take()
    }

    pub async fn remove_reported(&self, report: &str, message: &Value) {
        self.perform("removeReportedMessage", json!({"conversationId": report, "messageId": message["id"]})).await;
    }

    pub async fn set_suspended(&self, user: &Client, suspended: bool) {
        self.perform("setSuspension", json!({"userId": user.id, "suspended": suspended})).await;
    }

    pub async fn set_inbox_block(&self, inbox: &str, user: &Client, blocked: bool) {
        self.perform("setInboxBlock", json!({"inboxId": inbox, "userId": user.id, "blocked": blocked})).await;
    }

    /// Makes this the only content rule, with the notice `Not here`.
    pub async fn forbid(&self, pattern: &str) {
        let rule = json!({"id": "only", "pattern": pattern, "notice": "Not here"});
        self.perform("setContentRules", json!({"rules": [rule]})).await;
    }
}
