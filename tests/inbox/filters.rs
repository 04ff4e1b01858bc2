//! The lists by label, snooze and reply target, and the counters, which are all copies: after a seeded history they must agree
//! with what the inquiries themselves say.

use fastrand::Rng;

use crate::support::*;

const LABELS: [&str; 2] = ["red", "blue"];
const FIELDS: &str =
    "id inquiry { status escalated inbox { id } assignee { id } labels { name } snoozedUntil replyDueAt }";

async fn do_something(rng: &mut Rng, shop: &Shop, backend: &Client, id: &str) {
    let at = |rest| with(&json!({"conversationId": id}), rest);
    let label = json!({"name": rng.choice(LABELS), "applied": rng.u8(..4) > 0, "teamOnly": rng.bool()});
    let (caller, name, input) = match rng.u8(..10) {
        0 => (&shop.customer, "send", draft(id, "Hello?")),
        1 => (&shop.agent, "send", draft(id, "We do")),
        2 => (backend, "setStatus", at(json!({"status": rng.choice(["WAITING", "RECOGNISED", "SOLVED"])}))),
        3 => (backend, "setEscalated", at(json!({"escalated": rng.bool()}))),
        4 => (backend, "assign", at(json!({"assigneeId": rng.bool().then_some("akira")}))),
        5 => (backend, "transferInquiry", at(json!({"inboxId": rng.choice([TEAM, MODERATION])}))),
        6 | 7 => (backend, "snooze", at(json!({"until": in_hours(rng.u64(1..9))}))),
        _ => (backend, "setLabel", at(label)),
    };
    let reply = caller.try_mutate(name, input).await;
    assert!(reply == "OK" || reply == "BAD_USER_INPUT" || reply == "NOT_FOUND", "{reply:?}");
}

/// Two at a time.
async fn paged(caller: &Client, arguments: &str) -> Vec<Value> {
    let (mut all, mut after) = (Vec::new(), Value::Null);
    loop {
        let field = format!("inquiryInbox({arguments}, first: 2, after: {after})");
        let page = caller.query(&field, &format!("nodes {{ {FIELDS} }} pageInfo {{ hasNextPage endCursor }}")).await;
        all.extend_from_slice(items(&page));
        if page["pageInfo"]["hasNextPage"] == false {
            return all;
        }
        after = page["pageInfo"]["endCursor"].clone();
    }
}

/// A filter, and what it asks of an inquiry.
fn random_filter(rng: &mut Rng, now: i64) -> (String, impl Fn(&Value) -> bool + use<>) {
    let (label, snoozed) = (rng.bool().then(|| LABELS[rng.usize(..2)]), rng.bool().then(|| rng.bool()));
    let [overdue, unassigned, waiting, own] = [(); 4].map(|()| rng.u8(..4) == 0);
    let filter = format!(
        "label: {}, snoozed: {}, overdueOnly: {overdue}, unassignedOnly: {unassigned}, statuses: {}, requesterId: {}",
        json!(label),
        json!(snoozed),
        if waiting { "[WAITING]" } else { "null" },
        json!(own.then_some("carla")),
    );
    let matches = move |inquiry: &Value| {
        label.is_none_or(|name| items(&inquiry["labels"]).contains(&json!({"name": name})))
            && snoozed.is_none_or(|snoozed| snoozed != inquiry["snoozedUntil"].is_null())
            && (!overdue || (!inquiry["replyDueAt"].is_null() && instant(&inquiry["replyDueAt"]) <= now))
            && (!unassigned || inquiry["assignee"].is_null())
            && (!waiting || inquiry["status"] == "WAITING")
    };
    (filter, matches)
}

#[tokio::test]
async fn lists_and_counts_agree_with_the_inquiries() {
    for seed in seeds(2) {
        let (mut server, rng) = (Server::start().await, &mut Rng::with_seed(seed));
        let (shop, _) = (Shop::for_days(&server).await, server.moderator().await);
        let mut ids = Vec::new();
        for inbox in [SHOP, SHOP, TEAM] {
            server.backend.configure(inbox, json!({"replyWithinSeconds": 5_400})).await;
            ids.extend(shop.customer.open_inquiries::<4>(inbox).await);
        }
        for hours in [2, 4] {
            for _ in 0..70 {
                let id = rng.choice(&ids).unwrap();
                do_something(rng, &shop, &server.backend, id).await;
            }
            server.run_timers(hours * HOUR + 600).await;
            let now = (now() + hours * HOUR + 600) as i64 * 1_000_000;
            for (caller, inbox) in [(&shop.agent, SHOP), (&shop.support, SHOP), (&shop.support, TEAM)] {
                assert_agreement(rng, caller, inbox, now).await;
            }
        }
        let counted = "SELECT inbox_id || ' ' || total FROM inbox_tally WHERE status = 'ASSIGNED:akira' AND total <> 0";
        let held = "SELECT inbox_id || ' ' || count(*) FROM inquiry WHERE assignee_id = 'akira' AND status <> 'SOLVED' GROUP BY inbox_id";
        assert_eq!(server.sandbox.texts(counted).await, server.sandbox.texts(held).await, "seed {seed}");
    }
}

async fn assert_agreement(rng: &mut Rng, caller: &Client, inbox: &str, now: i64) {
    for order in ["LATEST_FIRST", "LONGEST_WAITING_FIRST"] {
        let listed = async |filter: &str| {
            paged(caller, &format!("inboxId: {inbox:?}, order: {order}, filter: {{{filter}}}")).await
        };
        // A requester's are read from the inquiries' own table alone.
        let all = listed(r#"requesterId: "carla""#).await;
        for _ in 0..8 {
            let (filter, matches) = random_filter(rng, now);
            let expected = Vec::from_iter(all.iter().filter(|one| matches(&one["inquiry"])).cloned());
            assert_eq!(listed(&filter).await, expected, "{inbox} for {}, {order}, {filter}", caller.id);
        }
        let snoozed = all.iter().filter(|one| !one["inquiry"]["snoozedUntil"].is_null()).count();
        assert_eq!(caller.inbox(inbox, "counts { snoozed }").await["counts"]["snoozed"], snoozed);
    }
}
