//! Three rules are also written in SQL, since each covers too many rows to load. Along random histories that a seed
//! replays, each must agree with its pure twin, whose answers come from the fields that the policy computes.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::broadcasts::{announcement, finished};
use crate::support::*;

const OTHER_SHOP: &str = "other-shop";
const OTHER_TEAM: &str = "other-team";
const INBOXES: [&str; 4] = [SHOP, OTHER_SHOP, TEAM, OTHER_TEAM];
const SEEDS: u64 = 4;

/// Two shops and two teams, and people who may each be a requester and staff anywhere.
struct Market {
    server: Server,
    people: [Client; 4],
    /// Each with its inbox and its requester, oldest first.
    inquiries: Vec<(String, &'static str, String)>,
    random: Rng,
}

impl Market {
    async fn open(seed: u64) -> Self {
        let server = Server::start().await;
        for team in [TEAM, OTHER_TEAM] {
            server.backend.perform("upsertInbox", json!({"id": team, "kind": "TEAM", "name": team})).await;
        }
        for shop in [SHOP, OTHER_SHOP] {
            server.backend.upsert_shop(shop, Some(TEAM)).await;
        }
        let people = server.users(["ann", "ben", "cho", "dev"]).await;
        let mut market = Self { server, people, inquiries: Vec::new(), random: Rng::with_seed(seed) };
        for _ in 0..5 {
            market.ask().await;
            let (inbox, person) = (market.any_inbox(), market.anyone());
            market.server.backend.set_staff(inbox, &person, "AGENT").await;
        }
        market
    }

    fn anyone(&mut self) -> Client {
        self.random.choice(&self.people).unwrap().clone()
    }

    fn any_inbox(&mut self) -> &'static str {
        self.random.choice([SHOP, SHOP, OTHER_SHOP, TEAM]).unwrap()
    }

    async fn ask(&mut self) {
        let (person, inbox) = (self.anyone(), self.any_inbox());
        self.inquiries.push((person.open_inquiry(inbox).await, inbox, person.id));
    }

    /// Someone tries something in some inquiry. Much of it is refused.
    async fn work(&mut self) {
        let (person, other, (id, inbox, _)) =
            (self.anyone(), self.anyone(), self.random.choice(&self.inquiries).unwrap().clone());
        let (backend, about) = (&self.server.backend, |input| with(&json!({"conversationId": id}), input));
        let name = if self.random.bool() { as_user(&person) } else { as_inbox(inbox) };
        let (caller, mutation, input) = match self.random.u8(..9) {
            0 | 1 => (&person, "send", with(&draft(&id, "Hello"), json!({"actingAs": name}))),
            2 => (backend, "send", mentioning(&id, &[as_inbox(TEAM), as_user(&other)])),
            3 | 4 => (&person, "markRead", about(json!({"sequence": self.random.u8(1..4)}))),
            5 => (backend, "setStatus", about(json!({"status": self.random.choice(["SOLVED", "WAITING"])}))),
            6 => (backend, "assign", about(json!({"assigneeId": other.id}))),
            7 => (backend, "setEscalated", about(json!({"escalated": self.random.bool()}))),
            _ => {
                let history = backend.history(&id, "id").await;
                (backend, "deleteMessage", json!({"messageId": self.random.choice(items(&history)).unwrap()["id"]}))
            }
        };
        assert!(caller.try_mutate(mutation, input).await != "INTERNAL");
    }

    async fn restaff(&mut self) {
        let (person, inbox) = (self.anyone(), self.random.choice(INBOXES).unwrap());
        let (backend, team) = (&self.server.backend, self.random.choice([Some(TEAM), Some(OTHER_TEAM), None]).unwrap());
        match self.random.u8(..5) {
            0 | 1 => backend.set_staff(inbox, &person, "AGENT").await,
            2 | 3 => backend.remove_staff(inbox, &person).await,
            _ => backend.upsert_shop(SHOP, team).await,
        }
    }
}

/// The list holds only what the policy lets its user read, while the badge counts the rows that are stored.
async fn notifications(person: &Client) -> (BTreeSet<(String, String)>, Value) {
    let page = person.query("notifications(first: 100, unreadOnly: true)", "nodes { kind conversation { id } }").await;
    let listed = items(&page).iter().map(|one| (text(&one["conversation"]["id"]), text(&one["kind"]))).collect();
    (listed, person.viewer("unreadNotificationCount").await["unreadNotificationCount"].take())
}

#[tokio::test]
async fn a_change_of_staff_takes_exactly_the_notifications_that_the_policy_no_longer_allows() {
    let mut taken = 0;
    for seed in seeds(SEEDS) {
        let mut market = Market::open(seed).await;
        for step in 0..25 {
            for _ in 0..4 {
                market.work().await;
            }
            let (mut before, mut escalated) = (Vec::new(), BTreeSet::new());
            for person in &market.people {
                before.push(notifications(person).await.0);
            }
            market.restaff().await;
            for (id, ..) in &market.inquiries {
                let inquiry = market.server.backend.conversation(id, "inquiry { escalated }").await;
                escalated.extend((inquiry["inquiry"]["escalated"] == true).then_some(id));
            }
            for (person, before) in market.people.iter().zip(before) {
                let mut expected = BTreeSet::new();
                for (id, kind) in &before {
                    let allowed = match kind.as_str() {
                        "MESSAGE" | "MENTION" => person.try_query(&format!("conversation(id: {id:?})")).await == "OK",
                        // These are for staff, and end with an escalation too.
                        _ => {
                            person.try_query(&format!("inquiryLog(conversationId: {id:?})")).await == "OK"
                                && (kind == "ASSIGNED" || escalated.contains(id))
                        }
                    };
                    expected.extend(allowed.then(|| (id.clone(), kind.clone())));
                }
                taken += before.len() - expected.len();
                let badge = json!(expected.len());
                assert_eq!(notifications(person).await, (expected, badge), "{}, seed {seed}, step {step}", person.id);
            }
        }
    }
    assert!(taken > 0, "no history took a notification away");
}

#[tokio::test]
async fn staffs_unread_inquiries_are_those_with_an_unread_count() {
    let mut seen = BTreeSet::new();
    for seed in seeds(SEEDS) {
        let mut market = Market::open(seed).await;
        for step in 0..40 {
            match market.random.u8(..10) {
                0 => market.restaff().await,
                1 => {
                    market.server.backend.perform("broadcast", announcement(&format!("News {step}"))).await;
                    finished(&market.server.backend).await;
                }
                _ => market.work().await,
            }
            let (person, inbox) = (market.anyone(), market.any_inbox());
            let counts = person.inbox(inbox, "counts { unread }").await["counts"].take();
            if counts.is_null() {
                continue;
            }
            let list = |filter: &str| format!("inquiryInbox(inboxId: {inbox:?}, first: 100, filter: {{ {filter} }})");
            let all = person.query(&list(""), "nodes { id unreadCount inquiry { status } }").await;
            let unread = || items(&all).iter().filter(|one| one["unreadCount"] != 0);
            let unsolved = unread().filter(|one| one["inquiry"]["status"] != "SOLVED").count();
            let expected = (Value::from_iter(unread().map(|one| one["id"].clone())), json!({"unread": unsolved}));
            assert_eq!((person.ids(&list("unreadOnly: true")).await, counts), expected, "seed {seed}, step {step}");
            seen.extend(items(&all).iter().map(|one| one["unreadCount"] == 0));
        }
    }
    assert_eq!(seen.len(), 2, "the histories must hold both read and unread inquiries");
}

#[tokio::test]
async fn a_broadcast_reaches_the_newest_inquiry_of_each_requester_whom_the_inbox_may_write_to() {
    let (mut reached, mut kept_out_by_a_block) = (BTreeSet::new(), 0);
    for seed in seeds(SEEDS) {
        let mut market = Market::open(seed).await;
        for step in 0..8 {
            market.ask().await;
            let (backend, people) = (market.server.backend.clone(), market.people.clone());
            let (named, mut expected) =
                (market.random.bool().then(|| [market.anyone().id, market.anyone().id]), Vec::new());
            let mut blocks = Vec::new();
            for person in &people {
                if market.random.bool() {
                    let inbox = market.any_inbox();
                    backend.set_inbox_block(inbox, person, true).await;
                    blocks.push((inbox, person));
                }
                let opt_out = json!({"inboxId": market.any_inbox(), "optedOut": market.random.bool()});
                person.perform("setBroadcastOptOut", opt_out).await;
                let wants_it =
                    person.inbox(SHOP, "viewerOptedOutOfBroadcasts").await["viewerOptedOutOfBroadcasts"] == false;
                backend.set_active(person, market.random.u8(..4) > 0).await;
                let newest =
                    market.inquiries.iter().rfind(|(_, inbox, requester)| *inbox == SHOP && *requester == person.id);
                if let Some((id, ..)) =
                    newest.filter(|_| wants_it && named.as_ref().is_none_or(|ids| ids.contains(&person.id)))
                {
                    // An escalation lets staff answer someone whom they block, but brings no broadcast.
                    let escalation = json!({"conversationId": id, "escalated": market.random.bool()});
                    backend.perform("setEscalated", escalation).await;
                    let state = backend.conversation(id, "sendRefusal inquiry { requesterBlocked }").await;
                    let (open, blocked) =
                        (state["sendRefusal"].is_null(), state["inquiry"]["requesterBlocked"] == true);
                    kept_out_by_a_block += usize::from(open && blocked);
                    expected.extend((open && !blocked).then_some(id.clone()));
                }
            }
            let body = format!("News {step}");
            backend.perform("broadcast", with(&announcement(&body), json!({"requesterIds": named}))).await;
            let state = finished(&backend).await;
            assert_eq!(
                [&state["recipientCount"], &state["deliveredCount"]],
                [expected.len(); 2],
                "seed {seed}, step {step}"
            );
            for (id, ..) in &market.inquiries {
                let last = backend.conversation(id, "lastMessage { body }").await;
                assert_eq!(
                    last["lastMessage"]["body"] == body.as_str(),
                    expected.contains(id),
                    "seed {seed}, step {step}"
                );
            }
            reached.insert(expected.len());
            for person in &people {
                backend.set_active(person, true).await;
            }
            for (inbox, person) in blocks {
                backend.set_inbox_block(inbox, person, false).await;
            }
        }
    }
    assert!(reached.len() > 1, "every broadcast reached as many as the others");
    assert!(kept_out_by_a_block > 0, "no block kept a broadcast from anyone");
}
