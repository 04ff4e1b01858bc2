//! The state at any moment, plus `messageChanges`, equals a fresh read, along random histories that a seed replays.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::support::*;

const MESSAGE: &str = "id sequence revision body editedAt deletedAt reactions { emoji count viewerHasReacted }
    replyTo { messageId quote { excerpt } }";

/// What a client held when its connection dropped.
struct Held {
    revision: Value,
    messages: BTreeMap<u64, Value>,
}

impl Held {
    async fn read(user: &Client, id: &str) -> Self {
        let field = format!("messages(conversationId: {id:?}, first: 100)");
        let page = user.query(&field, &format!("revision nodes {{ {MESSAGE} }}")).await;
        let mut held = Self { revision: page["revision"].clone(), messages: BTreeMap::new() };
        items(&page).iter().for_each(|message| held.merge(message));
        held
    }

    fn merge(&mut self, message: &Value) {
        self.messages.insert(message["sequence"].as_u64().unwrap(), message.clone());
        let replies = self.messages.values_mut().filter(|held| held["replyTo"]["messageId"] == message["id"]);
        replies.filter(|_| !message["deletedAt"].is_null()).for_each(|reply| reply["replyTo"]["quote"] = Value::Null);
    }

    /// Returns whether there is more.
    async fn catch_up(&mut self, user: &Client, id: &str, size: usize) -> bool {
        let field = format!("messageChanges(conversationId: {id:?}, afterRevision: {}, first: {size})", self.revision);
        let page = user.query(&field, &format!("revision hasMore messages {{ {MESSAGE} }}")).await;
        items(&page["messages"]).iter().for_each(|message| self.merge(message));
        self.revision = page["revision"].clone();
        page["hasMore"] == true
    }
}

async fn act(rng: &mut Rng, user: &Client, id: &str, known: &Held) {
    let target = rng.choice(known.messages.values()).map_or(json!("none"), |message| message["id"].clone());
    let body = rng.u32(..).to_string();
    let (name, input) = match rng.u8(..8) {
        0 | 1 => ("send", draft(id, &body)),
        2 => ("send", saying(id, json!({"body": body, "replyToId": target}))),
        3 => ("editMessage", json!({"messageId": target, "body": body})),
        4 => ("deleteMessage", json!({"messageId": target})),
        5 => ("markRead", json!({"conversationId": id, "sequence": rng.usize(..=known.messages.len())})),
        _ => ("react", json!({"messageId": target, "emoji": rng.choice(["👍", "🎉"])})),
    };
    let reply = user.try_mutate(name, input).await;
    assert!(reply == "OK" || reply == "FORBIDDEN" || reply == "NOT_FOUND", "{reply:?}");
}

#[tokio::test]
async fn any_old_state_plus_its_changes_is_the_present() {
    let server = Server::start().await;
    let [alice, bob, carol] = server.users(["alice", "bob", "carol"]).await;
    for seed in seeds(3) {
        let (mut rng, id, mut past) = (Rng::with_seed(seed), alice.create_group(&[&bob, &carol]).await, Vec::new());
        for _ in 0..50 {
            let (now, actor) = (Held::read(&bob, &id).await, rng.choice([&alice, &bob, &carol]).unwrap());
            let own = bob.conversation(&id, "lastReadSequence unreadCount").await;
            let later = now.messages.range(own["lastReadSequence"].as_u64().unwrap() + 1..);
            assert_eq!(
                own["unreadCount"],
                later.filter(|(_, message)| message["deletedAt"].is_null()).count(),
                "seed {seed}"
            );
            act(&mut rng, actor, &id, &now).await;
            past.push(now);
            // Some clients get a page in, and lose their connection again.
            let lucky = rng.usize(..past.len());
            past[lucky].catch_up(&bob, &id, 2).await;
        }
        let present = Held::read(&bob, &id).await;
        for mut held in past {
            while held.catch_up(&bob, &id, rng.usize(3..30)).await {}
            assert_eq!((&held.revision, &held.messages), (&present.revision, &present.messages), "seed {seed}");
        }
    }
}
