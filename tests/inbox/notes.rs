//! Notes for the supervising team alone, and deleting a note.

use crate::support::*;

fn note(id: &str, body: &str, team_only: bool) -> Value {
    json!({"conversationId": id, "clientNoteId": body, "body": body, "teamOnly": team_only})
}

/// Every page of the log, in the log's order.
async fn pages(reader: &Client, id: &str, size: usize, forwards: bool) -> Vec<Value> {
    let (count, from, cursor, more) = if forwards {
        ("first", "after", "endCursor", "hasNextPage")
    } else {
        ("last", "before", "startCursor", "hasPreviousPage")
    };
    let selection = "edges { cursor node { id body teamOnly afterSequence } }
        pageInfo { startCursor endCursor hasPreviousPage hasNextPage }";
    let (mut pages, mut at) = (Vec::new(), Value::Null);
    loop {
        let field = format!("inquiryLog(conversationId: {id:?}, {count}: {size}, {from}: {at})");
        let page = reader.query(&field, selection).await;
        let info = page["pageInfo"].clone();
        pages.insert(if forwards { pages.len() } else { 0 }, page);
        if info[more] == false {
            return pages;
        }
        assert!(pages.len() < 20, "the paging goes round");
        at = info[cursor].clone();
    }
}

/// The team's own are at the start, in the middle and at the end, alone and in runs.
const NOTES: [&str; 9] = ["team 1", "team 2", "all 3", "team 4", "all 5", "all 6", "team 7", "team 8", "team 9"];

#[tokio::test]
async fn the_shops_pages_ids_and_cursors_are_those_of_an_inquiry_without_team_notes() {
    let server = Server::start().await;
    let Shop { customer, manager, support, inquiry, .. } = Shop::open(&server).await;
    let twin = customer.open_inquiry(SHOP).await;
    for body in NOTES {
        let team_only = body.starts_with("team");
        support.perform("addNote", note(&inquiry, body, team_only)).await;
        if !team_only {
            support.note(&twin, body).await;
        }
    }
    for (size, forwards) in [(1, true), (2, true), (3, true), (1, false), (2, false), (3, false)] {
        // An entry's id holds the digits of its conversation's.
        let seen = async |id: &str| {
            let pages = Value::from(pages(&manager, id, size, forwards).await);
            pages.to_string().replace(id.strip_prefix("c_").unwrap(), "")
        };
        assert_eq!(seen(&inquiry).await, seen(&twin).await, "{size} at a time, forwards: {forwards}");
    }
    assert_eq!(pluck(&manager.log(&inquiry, "body").await, "body"), json!(["all 3", "all 5", "all 6"]));
}

#[tokio::test]
async fn the_team_and_the_backend_page_through_both_sorts_in_the_order_of_writing() {
    let server = Server::start().await;
    let Shop { agent, support, inquiry, .. } = Shop::open(&server).await;
    for body in NOTES {
        support.perform("addNote", note(&inquiry, body, body.starts_with("team"))).await;
    }
    server.backend.set_staff(TEAM, &agent, "AGENT").await;
    for (reader, size) in [(&support, 1), (&support, 2), (&agent, 4), (&server.backend, 9)] {
        for forwards in [true, false] {
            let pages = pages(reader, &inquiry, size, forwards).await;
            let edges: Value = pages.iter().flat_map(|page| items(&page["edges"])).cloned().collect();
            assert_eq!(pluck(&edges, "node/body"), json!(NOTES), "{size} at a time, forwards: {forwards}");
            assert_eq!(pluck(&edges, "node/teamOnly"), json!(NOTES.map(|body| body.starts_with("team"))));
            assert_eq!(pages.len(), NOTES.len().div_ceil(size));
            let mut ids = items(&sorted(pluck(&edges, "node/id"))).to_vec();
            ids.dedup();
            assert_eq!(ids.len(), NOTES.len());
        }
    }
    server.backend.remove_staff(TEAM, &agent).await;
    assert_eq!(items(&agent.log(&inquiry, "id").await).len(), 3);
}

#[tokio::test]
async fn the_shop_hears_nothing_of_a_team_note_coming_or_going() {
    let server = Server::start().await;
    let Shop { customer, manager, support, inquiry, .. } = Shop::open(&server).await;
    manager.perform("setEscalated", json!({"conversationId": inquiry, "escalated": true})).await;
    let mut watchers = Vec::new();
    for user in [&customer, &manager, &support] {
        watchers.push(server.watch(user, Transport::Sse, "").await);
    }
    let mut alone = manager.changes(Transport::WebSocket, Some(&inquiry), "").await;
    let all = "revision lastActivityAt unreadCount inquiry { status statusChangedAt inbox { counts { unread } } }";
    let before = manager.conversation(&inquiry, all).await;
    for author in [&support, &server.backend] {
        let deletion = [("deleteNote", json!({"entryId": author.team_note(&inquiry, "Third complaint").await}))];
        for outsider in [&manager, &customer] {
            outsider.assert_each(&deletion, "NOT_FOUND").await;
        }
        author.assert_each(&deletion, "OK").await;
    }
    for (watcher, count) in watchers.iter_mut().zip([0, 0, 4]) {
        assert_eq!(pluck(&watcher.drain().await, "reason"), json!(vec!["UPDATED"; count]), "{}", watcher.user.id);
    }
    assert_eq!(manager.conversation(&inquiry, all).await, before);
    assert_eq!(pluck(&manager.log(&inquiry, "kind").await, "kind"), json!(["ESCALATED"]));
    customer.send(&inquiry, "Hello?").await;
    assert_eq!(alone.event().await["reason"], "MESSAGE_SENT");
}

#[tokio::test]
async fn only_the_team_writes_one_and_a_retry_compares_it() {
    let server = Server::start().await;
    let Shop { customer, manager, support, inquiry, .. } = Shop::open(&server).await;
    for outsider in [&manager, &customer] {
        assert_eq!(outsider.try_mutate("addNote", note(&inquiry, "Ours", true)).await, "FORBIDDEN/STAFF_ONLY");
    }
    // In a team's own inquiry, its staff are the team.
    for id in [inquiry, customer.open_inquiry(TEAM).await] {
        for (body, team_only) in [("Ours", true), ("Everyone's", false)] {
            for replayed in [false, true] {
                let added = support.mutate("addNote", note(&id, body, team_only), "replayed entry { teamOnly }").await;
                assert_eq!(added, json!({"replayed": replayed, "entry": {"teamOnly": team_only}}));
            }
            assert_eq!(support.try_mutate("addNote", note(&id, body, !team_only)).await, "CONFLICT/CLIENT_ID_REUSED");
        }
        assert_eq!(pluck(&support.log(&id, "body").await, "body"), json!(["Ours", "Everyone's"]));
    }
}

#[tokio::test]
async fn its_author_or_the_backend_deletes_a_note_whose_entry_stays() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let mut outside = server.watch(&customer, Transport::Sse, "").await;
    let mut inside = server.watch(&manager, Transport::Sse, "").await;
    for (deleter, client_id) in [(&agent, "1"), (&server.backend, "2")] {
        let input = with(&note(&inquiry, "The code is swordfish", false), json!({"clientNoteId": client_id}));
        let entry = agent.mutate("addNote", input.clone(), "entry { id deletedAt }").await["entry"].take();
        assert_eq!(entry["deletedAt"], Value::Null);
        let deletion = json!({"entryId": entry["id"]});
        for (other, outcome) in [(&manager, "FORBIDDEN"), (&support, "FORBIDDEN"), (&customer, "NOT_FOUND")] {
            assert_eq!(other.try_mutate("deleteNote", deletion.clone()).await, outcome, "{}", other.id);
        }
        inside.drain().await;

        let selection = "entry { id kind body deletedAt actor { name } }";
        let deleted = deleter.mutate("deleteNote", deletion.clone(), selection).await["entry"].take();
        let kept = json!({"id": entry["id"], "kind": "NOTE", "body": null, "actor": {"name": "Akira"}});
        assert_eq!(deleted, with(&kept, json!({"deletedAt": text(&deleted["deletedAt"])})));
        assert_eq!(pluck(&inside.drain().await, "reason"), json!(["UPDATED"]));
        assert_eq!(deleter.mutate("deleteNote", deletion, selection).await["entry"], deleted);
        for retry in [input.clone(), with(&input, json!({"body": "Another swordfish"}))] {
            let answer = agent.mutate("addNote", retry, &format!("replayed {selection}")).await;
            assert_eq!(answer, json!({"replayed": true, "entry": deleted}));
        }
    }
    assert_eq!(outside.drain().await, json!([]));
    assert!(!server.sandbox.dump().await.contains("swordfish"));

    agent.assign(&inquiry, &agent).await;
    let log = manager.log(&inquiry, "id kind").await;
    assert_eq!(pluck(&log, "kind"), json!(["NOTE", "NOTE", "ASSIGNED"]));
    assert_eq!(agent.try_mutate("deleteNote", json!({"entryId": log[2]["id"]})).await, "BAD_USER_INPUT");
    server.backend.remove_staff(SHOP, &agent).await;
    assert_eq!(agent.try_mutate("deleteNote", json!({"entryId": log[0]["id"]})).await, "NOT_FOUND");
}
