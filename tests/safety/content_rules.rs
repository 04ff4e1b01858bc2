//! Patterns that refuse what people write.

use crate::inbox::broadcasts::announcement;
use crate::support::*;

const REFUSED: &str = "FORBIDDEN/CONTENT_REFUSED";

/// Its id is its notice too.
fn rule(id: &str, pattern: &str) -> Value {
    json!({"id": id, "pattern": pattern, "notice": id})
}

#[tokio::test]
async fn they_judge_every_body_subject_and_title_that_a_person_writes() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let (direct, group) = (manager.open_direct(&agent).await, manager.create_group(&[&agent]).await);
    let chat = server.backend.arrange([&manager, &customer], "bicycle").await;
    let own = manager.send(&direct, "Hello").await;
    let writes = [
        ("send", draft(&direct, "Swordfish"), "body"),
        ("send", draft(&group, "Swordfish"), "body"),
        ("send", draft(&chat, "Swordfish"), "body"),
        ("send", draft(&inquiry, "Swordfish"), "body"),
        ("editMessage", json!({"messageId": own["id"], "body": "Swordfish"}), "body"),
        ("openInquiry", question(TEAM, "Swordfish"), "body"),
        ("openInquiry", with(&question(TEAM, "Hello"), json!({"subject": "Swordfish"})), "subject"),
        ("broadcast", announcement("Swordfish"), "body"),
        ("createGroup", json!({"key": "1", "title": "Swordfish", "memberIds": [agent.id]}), "title"),
        ("updateGroup", json!({"conversationId": group, "title": "Swordfish"}), "title"),
    ];
    server.backend.forbid("swordfis[h]").await;
    for (name, input, field) in &writes {
        let reply = manager.try_mutate(name, input.clone()).await;
        assert_eq!(reply, REFUSED, "{name} {input}");
        let told = json!([reply.body["errors"][0]["message"], reply.extension("notice"), reply.extension("field")]);
        assert_eq!(told, json!(["Not here", "Not here", field]), "{name}");
    }
    assert!(!server.sandbox.dump().await.contains("Swordfish"));
    server.backend.perform("setContentRules", json!({"rules": []})).await;
    manager.assert_each(&writes.map(|(name, input, _)| (name, input)), "OK").await;
}

#[tokio::test]
async fn the_backend_bots_the_moderation_inbox_notes_and_what_changes_nothing_are_not_judged() {
    let server = Server::start().await;
    let (Shop { customer, agent, inquiry, .. }, backend) = (Shop::open(&server).await, &server.backend);
    let (moderator, robo) = (server.moderator().await, server.bot("robo").await);
    let cash_group = |key: &str| json!({"key": key, "title": "Cash", "memberIds": [agent.id, robo.id]});
    let group = customer.open("createGroup", cash_group("old")).await;
    let old = customer.send(&group, "Cash").await;
    customer.perform("openInquiry", with(&question(SHOP, "Hello"), json!({"key": "order"}))).await;
    backend.forbid("cash").await;

    let report = customer.open("reportAbuse", complaint(json!({"userId": agent.id, "comment": "Wants cash"}))).await;
    let exempt = [
        (backend, "send", draft(&inquiry, "Cash")),
        (backend, "broadcast", announcement("Cash")),
        (backend, "createGroup", cash_group("new")),
        (backend, "ensureInquiry", json!({"inboxId": SHOP, "requesterId": "carla", "key": "1", "subject": "Cash"})),
        (backend, "arrangeChat", json!({"userIds": ["carla", "akira"], "key": "1", "subject": "Cash"})),
        (&robo, "send", draft(&group, "Cash")),
        (&robo, "openInquiry", with(&question(SHOP, "Cash"), json!({"subject": "Cash"}))),
        (&customer, "send", draft(&report, "Cash, he said")),
        (&customer, "openInquiry", with(&question(MODERATION, "Cash"), json!({"subject": "Cash"}))),
        (&moderator, "send", draft(&report, "Never pay cash")),
        (&agent, "addNote", json!({"conversationId": inquiry, "clientNoteId": "1", "body": "Cash"})),
        (&customer, "createGroup", cash_group("old")),
        (&customer, "updateGroup", json!({"conversationId": group, "title": "Cash", "metadata": {"a": "Cash"}})),
        (&customer, "editMessage", json!({"messageId": old["id"], "body": "Cash"})),
        (&customer, "openInquiry", with(&question(SHOP, "Hello"), json!({"key": "order", "subject": "Cash"}))),
    ];
    for (caller, name, input) in exempt {
        caller.assert_each(&[(name, input)], "OK").await;
    }
    let to_reporters = with(&announcement("Never pay cash"), json!({"inboxId": MODERATION}));
    assert_eq!(moderator.try_mutate("broadcast", to_reporters).await, REFUSED, "a broadcast is no inquiry");

    let appeal = customer.open_inquiry(MODERATION).await;
    backend.perform("setModerationInbox", json!({"inboxId": TEAM})).await;
    assert_eq!(customer.try_mutate("send", draft(&appeal, "Cash")).await, REFUSED, "that inbox is an ordinary one now");
    assert_eq!(customer.try_mutate("send", draft(&report, "Cash")).await, "OK", "a reporter can still quote");
}

#[tokio::test]
async fn the_first_pattern_that_matches_the_normalised_text_anywhere_gives_its_notice() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let id = server.backend.create_group(&[&alice]).await;
    let rules = [
        rule("digits", "[0-9]{3}-[0-9]{4}"),
        rule("cash", r"\bcash\b"),
        rule("line", "ＬＩＮＥ@"),
        rule("card", "ｶｰﾄﾞ|口座"),
        rule("money", "деньги|café"),
    ];
    server.backend.perform("setContentRules", json!({"rules": rules})).await;
    let texts = [
        ("Pay\nin CASH, please", Some("cash")),
        ("Cash, or call 555-0142", Some("digits")),
        ("５５５－０１４２", Some("digits")),
        ("⑤⑤⑤-0142", Some("digits")),
        ("𝐜𝐚𝐬𝐡", Some("cash")),
        ("c\u{200b}a\u{ad}s\u{2060}\u{fe0f}\u{3164}\u{e0041}h", Some("cash")),
        ("my line@ is", Some("line")),
        ("カードで", Some("card")),
        ("ｶｰﾄﾞで", Some("card")),
        ("ДЕНЬГИ", Some("money")),
        ("cafe\u{301}", Some("money")),
        ("Cashmere, c a s h, カート, cafe", None),
    ];
    for (body, notice) in texts {
        let reply = alice.try_mutate("send", draft(&id, body)).await;
        assert_eq!(reply, if notice.is_some() { REFUSED } else { "OK" }, "{body}");
        assert_eq!(reply.extension("notice"), json!(notice), "{body}");
    }
    assert_eq!(alice.send(&id, "Ｈｅ\u{200b}llo").await["body"], "Ｈｅ\u{200b}llo", "it is stored as it was sent");
}

#[tokio::test]
async fn a_rule_applies_to_its_kinds_and_a_broadcast_counts_as_an_inquiry() {
    let server = Server::start().await;
    let Shop { manager, agent, inquiry, .. } = Shop::open(&server).await;
    let (direct, group) = (manager.open_direct(&agent).await, manager.create_group(&[&agent]).await);
    let chat = server.backend.arrange([&manager, &agent], "bicycle").await;
    let kinds = ["ARRANGED", "DIRECT", "GROUP", "INQUIRY"];
    let mut rules = vec![with(&rule("none", "cash"), json!({"kinds": []}))];
    rules.extend(kinds.map(|kind| with(&rule(kind, "cash"), json!({"kinds": [kind]}))));
    rules.push(rule("all", "gift"));
    let set =
        server.backend.mutate("setContentRules", json!({"rules": rules}), "rules { id pattern notice kinds }").await;
    assert_eq!(items(&set["rules"])[..5], rules[..5]);
    assert_eq!(sorted(set["rules"][5]["kinds"].clone()), json!(kinds));
    let writes = [
        ("send", draft(&chat, "Cash"), "ARRANGED"),
        ("send", draft(&direct, "Cash"), "DIRECT"),
        ("send", draft(&group, "Cash"), "GROUP"),
        ("updateGroup", json!({"conversationId": group, "title": "Cash"}), "GROUP"),
        ("send", draft(&inquiry, "Cash"), "INQUIRY"),
        ("openInquiry", question(TEAM, "Cash"), "INQUIRY"),
        ("broadcast", announcement("Cash"), "INQUIRY"),
    ];
    for (name, input, kind) in writes {
        assert_eq!(manager.try_mutate(name, input).await.extension("notice"), kind, "{name}");
    }
}

#[tokio::test]
async fn a_wrong_rule_is_named_and_the_old_ones_stay_across_a_restart_too() {
    let mut server = Server::start().await;
    let alice = server.user("alice").await;
    let id = server.backend.create_group(&[&alice]).await;
    let many = |count: usize| {
        let rules: Value = (0..count).map(|n| rule(&format!("r{n}"), &format!("w{n}x"))).collect();
        json!({"rules": rules})
    };
    server.backend.perform("setContentRules", many(100)).await;
    assert_eq!(server.backend.try_mutate("setContentRules", many(101)).await, "BAD_USER_INPUT/TOO_MANY");
    let wrong = [
        rule("unclosed", "("),
        rule("look-ahead", "a(?=b)"),
        rule("vast", "((a{1000}){1000}){1000}"),
        rule("fine", "twice"),
        with(&rule("mute", "a"), json!({"notice": ""})),
    ];
    for bad in wrong {
        let reply = server.backend.try_mutate("setContentRules", json!({"rules": [rule("fine", "a"), bad]})).await;
        assert!(reply == "BAD_USER_INPUT" && reply.extension("id") == bad["id"], "{bad}: {reply:?}");
    }
    server.restart().await;
    assert_eq!(alice.try_mutate("send", draft(&id, "w99x")).await.extension("notice"), "r99");
    assert_eq!(server.backend.query("contentRules", "id pattern notice").await, many(100)["rules"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn new_rules_reach_another_node() {
    let server = Server::launch(Sandbox::on_postgres().await, "serve").await;
    let node = Server::launch(server.sandbox.share(), "serve").await;
    let alice = node.user("alice").await;
    let id = server.backend.create_group(&[&alice]).await;
    for (pattern, outcome) in [("gift", "OK"), ("cash", REFUSED), ("gift", "OK")] {
        server.backend.forbid(pattern).await;
        let judged = async || (alice.try_mutate("send", draft(&id, "Cash")).await == outcome).then_some(());
        eventually(&format!("{outcome} on the other node"), judged).await;
    }
}
