//! A support team's everyday operations, and letting its timers run.

use chrono::DateTime;
use serde_json::{Value, json};

use super::{Client, Server, Shop, eventually, items, now, pluck, sorted, text, with};

pub const HOUR: u64 = 3600;

/// From now, by the real clock.
pub fn in_hours(hours: u64) -> String {
    DateTime::from_timestamp((now() + hours * HOUR) as i64, 0).unwrap().to_rfc3339()
}

/// A `DateTime`, in microseconds.
pub fn instant(value: &Value) -> i64 {
    DateTime::parse_from_rfc3339(&text(value)).unwrap().timestamp_micros()
}

impl Shop {
    /// With tokens that last while the server's clock is moved.
    pub async fn for_days(server: &Server) -> Self {
        let shop = Self::open(server).await;
        let [customer, manager, agent, support] =
            [&shop.customer, &shop.manager, &shop.agent, &shop.support].map(Client::for_days);
        Self { customer, manager, agent, support, ..shop }
    }
}

impl Server {
    /// Kills the server, starts it this far ahead of the real time, and waits for all the timers that are due by then.
    pub async fn run_timers(&mut self, seconds: u64) {
        self.advance_clock(seconds).await;
        self.timers_are_done(seconds).await;
    }

    /// `ahead` is how far its clock is. A job that is leased is set for a little later.
    pub async fn timers_are_done(&self, ahead: u64) {
        eventually("the timers", async || {
            let soon = (now() + ahead + 10) * 1_000_000;
            let due = format!("SELECT count(*) FROM dengon_job WHERE kind = 'TIMERS' AND run_at < {soon}");
            (self.sandbox.count(&due).await == 0).then_some(())
        })
        .await;
    }
}

impl Client {
    pub async fn configure(&self, inbox: &str, settings: Value) {
        self.perform("configureInbox", with(&json!({"inboxId": inbox}), settings)).await;
    }

    /// One field of an inquiry, such as `status` or `labels { name }`.
    pub async fn inquiry(&self, id: &str, field: &str) -> Value {
        self.conversation(id, &format!("inquiry {{ one: {field} }}")).await["inquiry"]["one"].take()
    }

    pub async fn open_inquiries<const N: usize>(&self, inbox: &str) -> [String; N] {
        let mut ids = Vec::new();
        for _ in 0..N {
            ids.push(self.open_inquiry(inbox).await);
        }
        ids.try_into().unwrap()
    }

    /// The ids in an inbox's queue, oldest inquiry first. `filter` is such as `snoozed: true`.
    pub async fn queue(&self, inbox: &str, filter: &str) -> Value {
        sorted(self.ids(&format!("inquiryInbox(inboxId: {inbox:?}, filter: {{{filter}}}, first: 100)")).await)
    }

    pub async fn label(&self, id: &str, name: &str) {
        self.perform("setLabel", json!({"conversationId": id, "name": name, "applied": true})).await;
    }

    pub async fn team_label(&self, id: &str, name: &str) {
        self.perform("setLabel", json!({"conversationId": id, "name": name, "applied": true, "teamOnly": true})).await;
    }

    pub async fn snooze(&self, id: &str, hours: u64) {
        self.perform("snooze", json!({"conversationId": id, "until": in_hours(hours)})).await;
    }

    pub async fn set_escalated(&self, id: &str, escalated: bool) {
        self.perform("setEscalated", json!({"conversationId": id, "escalated": escalated})).await;
    }

    pub async fn rate(&self, id: &str, score: u8, comment: &str) {
        self.perform("rateInquiry", json!({"conversationId": id, "score": score, "comment": comment})).await;
    }

    pub async fn transfer(&self, id: &str, inbox: &str) {
        self.perform("transferInquiry", json!({"conversationId": id, "inboxId": inbox})).await;
    }

    /// The conversations of which the user has an unread notification of this kind, oldest first.
    pub async fn told_of(&self, kind: &str) -> Value {
        let all = self.query("notifications(unreadOnly: true, first: 100)", "nodes { kind conversation { id } }").await;
        sorted(pluck(&items(&all).iter().filter(|one| one["kind"] == kind).cloned().collect(), "conversation/id"))
    }

    /// For each entry of this kind in an inquiry's log, its actor's id.
    pub async fn actors_of(&self, id: &str, kind: &str) -> Value {
        let log = self.log(id, "kind actor { userId }").await;
        pluck(&items(&log).iter().filter(|entry| entry["kind"] == kind).cloned().collect(), "actor/userId")
    }
}
