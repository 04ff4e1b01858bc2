//! Search.

use futures_util::future::join_all;

use crate::support::*;

/// Pieces of text, each with its folded form written out, so that the scan below owes nothing to the server's folding.
const PIECES: &[(&str, &str)] = &[
    ("a", "a"),
    ("A", "a"),
    ("Ａ", "a"),
    ("é", "e"),
    ("E\u{301}", "e"),
    ("ß", "ss"),
    ("s", "s"),
    ("OR", "or"),
    ("店", "店"),
    ("舗", "舗"),
    ("ハ", "ハ"),
    ("パ", "パ"),
    ("ﾊﾟ", "パ"),
    ("㍿", "株式会社"),
    ("会", "会"),
    ("Й", "й"),
    ("и", "и"),
    ("한", "한"),
    ("😀", "😀"),
    ("%", "%"),
    ("_", "_"),
    ("*", "*"),
    ("\"", "\""),
    ("'", "'"),
    ("\\", "\\"),
    (" ", " "),
    ("\u{3000}", " "),
    ("\n", " "),
];

/// A text that is not blank, and its folded form.
fn written(random: &mut fastrand::Rng, most: usize) -> (String, String) {
    loop {
        let (text, folded): (String, String) =
            (0..random.usize(1..=most)).map(|_| *random.choice(PIECES).unwrap()).unzip();
        if !text.trim().is_empty() {
            return (text.trim().into(), folded);
        }
    }
}

#[tokio::test]
async fn it_returns_what_a_scan_of_the_folded_text_returns() {
    let server = Server::start().await;
    let [alice, bob, carol] = server.users(["alice", "bob", "carol"]).await;
    let places = [alice.open_direct(&bob).await, alice.create_group(&[&bob]).await, alice.open_direct(&carol).await];
    let (mut random, mut sent) = (fastrand::Rng::with_seed(6), Vec::new());
    for _ in 0..150 {
        let (place, (body, folded)) = (random.usize(..3), written(&mut random, 30));
        sent.push((place, alice.send(&places[place], &body).await, body, folded));
    }
    for _ in 0..15 {
        alice.delete(&sent.remove(random.usize(..sent.len())).1).await;
        let chosen = random.usize(..sent.len());
        let (_, message, body, folded) = &mut sent[chosen];
        (*body, *folded) = written(&mut random, 30);
        alice.perform("editMessage", json!({"messageId": message["id"], "body": body})).await;
    }
    alice.send(&places[2], "xyz").await;
    alice.finds("xyz", "", &["xyz"]).await;

    let mut found = 0;
    for _ in 0..150 {
        let (query, terms) = written(&mut random, 3);
        let (scope, covered) =
            [(String::new(), 0..2), (format!("conversationId: {:?}", places[1]), 1..2)][random.usize(..2)].clone();
        let scanned = sent.iter().rev().filter(|(place, .., folded)| {
            covered.contains(place) && terms.split_whitespace().all(|term| folded.contains(term))
        });
        let expected: Vec<String> = scanned.map(|(_, _, body, _)| body.clone()).collect();
        assert_eq!(bob.search(&query, &scope).await, expected, "{query:?} in {scope:?}");
        found += usize::from(!expected.is_empty());
    }
    assert!(found > 50, "too few queries found anything: {found}");
}

#[tokio::test]
async fn a_match_behind_many_near_misses_is_reached_through_short_pages() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    alice.send(&id, "abc").await;
    for _ in 0..16 {
        join_all((0..50).map(|_| alice.send(&id, "ab bc"))).await;
    }
    alice.send(&id, "xyz").await;
    bob.finds("xyz", "", &["xyz"]).await;
    let first = bob.query(r#"searchMessages(query: "abc")"#, "nodes { __typename } pageInfo { hasNextPage }").await;
    assert_eq!(first, json!({"nodes": [], "pageInfo": {"hasNextPage": true}}));
    assert_eq!(bob.search("abc", "").await, ["abc"]);
}

#[tokio::test]
async fn it_follows_access_as_it_is_now() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let group = manager.create_group(&[&agent]).await;
    agent.note(&inquiry, "A note about shipping").await;
    manager.send(&group, "Who ships today?").await;
    agent.finds("ship", "", &["Who ships today?"]).await;
    manager.remove_member(&group, &agent).await;
    manager.set_member(&group, &support, "MEMBER").await;
    assert_eq!((agent.search("ship", "").await.len(), support.search("ship", "").await.len()), (0, 1));
    assert_eq!(customer.search("ship", "").await, ["Do you ship abroad?"]);
    assert!(support.search("ship", r#"inboxId: "team""#).await.is_empty());
    agent.perform("setEscalated", json!({"conversationId": inquiry, "escalated": true})).await;
    assert_eq!(support.search("ship", r#"inboxId: "team""#).await, ["Do you ship abroad?"]);
    for (query, outcome) in
        [(" \u{3000}".into(), "BAD_USER_INPUT"), ("a".repeat(256), "BAD_USER_INPUT/TOO_LONG"), ("㍿".repeat(255), "OK")]
    {
        assert_eq!(agent.try_query(&format!("searchMessages(query: {})", json!(query))).await, outcome);
    }
}

#[tokio::test]
async fn the_index_catches_up_after_a_kill_and_is_built_anew_when_the_log_has_moved_on() {
    let mut server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    alice.send(&id, "Locker 1").await;
    server.restart().await;
    bob.finds("locker", "", &["Locker 1"]).await;
    server.process.kill();
    server.sandbox.alter("DELETE FROM search; UPDATE search_progress SET n = 0; DELETE FROM change_log").await;
    server.restart().await;
    alice.send(&id, "Locker 2").await;
    bob.finds("locker", "", &["Locker 2", "Locker 1"]).await;
}

#[tokio::test]
async fn it_finds_a_word_however_it_was_typed() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    let alike = [
        ("don’t", "don't"),
        ("“big”", "\"big\""),
        ("Qurʾan", "Qur'an"),
        ("❝new❞", "\"new\""),
        ("ship\u{ad}ping", "shipping"),
        ("καφές", "καφες"),
        ("ёлка", "елка"),
        ("أَحْمَد", "احمد"),
        ("שָׁלוֹם", "שלום"),
    ];
    for (one, other) in alike {
        alice.send(&id, one).await;
        alice.send(&id, other).await;
        for query in [one, other] {
            bob.finds(query, "", &[other, one]).await;
        }
    }
    for (stored, different) in [("バス", "ハス"), ("мой", "мои"), ("กิน", "กน"), ("किताब", "कताब")]
    {
        alice.send(&id, stored).await;
        bob.finds(stored, "", &[stored]).await;
        assert!(bob.search(different, "").await.is_empty(), "{different}");
    }
    assert!(bob.search("\u{200b}", "").await.is_empty());
}

#[tokio::test]
async fn someone_in_many_groups_finds_the_same_as_anyone() {
    let server = Server::start().await;
    let Shop { customer, agent, .. } = Shop::open(&server).await;
    let mut expected = Vec::new();
    for n in 0..40 {
        let group = customer.create_group(&[&agent]).await;
        customer.send(&group, &format!("ship {n}")).await;
        match n % 4 {
            0 => customer.remove_member(&group, &agent).await,
            _ => expected.insert(0, format!("ship {n}")),
        }
        agent.create_group(&[]).await;
    }
    customer.send(&customer.open_direct(&agent).await, "ship direct").await;
    customer.send(&customer.create_group(&[]).await, "ship privately").await;
    expected.insert(0, "ship direct".into());
    let expected: Vec<&str> = expected.iter().map(String::as_str).collect();
    agent.finds("ship", "", &expected).await;
    agent.finds("ship 39", "", &["ship 39"]).await;
    agent.finds("nowhere", "", &[]).await;

    // More newer matches of other people's than a search goes through.
    let tokens = ["sh", "hi", "ip"].map(|run| (crc32fast::hash(run.as_bytes()) >> 1).to_string()).join(",");
    let (id, tokens) =
        if server.sandbox.is_postgres() { ("id", format!("'{{{tokens}}}'")) } else { ("rowid", format!("'{tokens}'")) };
    let noise = format!(
        "WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 6000)
        INSERT INTO search ({id}, conversation_id, sequence, tokens) SELECT 9000000000000000000 + n, 1, n, {tokens} FROM counted"
    );
    server.sandbox.alter(&noise).await;
    agent.finds("ship", "", &expected).await;
}
