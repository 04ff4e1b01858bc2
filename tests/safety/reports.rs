//! Reports, and the inbox that receives them.

use futures_util::future::join_all;

use crate::notify::notifications::unread;
use crate::support::*;

#[tokio::test]
async fn reports_go_to_the_team_that_the_backend_names_and_stay_there() {
    let server = Server::start().await;
    let (Shop { customer, manager, agent, support, .. }, backend) = (Shop::open(&server).await, &server.backend);
    let named = async || customer.query("moderationInbox", "id").await["id"].clone();
    let choose = async |id: Value| {
        backend.mutate("setModerationInbox", json!({"inboxId": id}), "inbox { id }").await["inbox"].take()
    };
    let closed = [("reportAbuse", complaint(json!({"userId": manager.id})))];
    customer.assert_each(&closed, "FORBIDDEN/REPORTS_CLOSED").await;
    assert_eq!(named().await, Value::Null);

    let moderator = server.moderator().await;
    for (id, outcome) in [(SHOP, "BAD_USER_INPUT"), ("missing", "NOT_FOUND")] {
        assert_eq!(backend.try_mutate("setModerationInbox", json!({"inboxId": id})).await, outcome);
    }
    assert_eq!(named().await, MODERATION);
    let first = complaint(json!({"userId": agent.id}));
    let earlier = customer.open("reportAbuse", first.clone()).await;

    assert_eq!((choose(json!(TEAM)).await, named().await), (json!({"id": TEAM}), json!(TEAM)));
    assert_eq!(customer.report_user(&agent).await, earlier, "a further report joins the first, wherever that is");
    let later = customer.report_user(&support).await;
    for (staff, own, other) in [(&moderator, &earlier, &later), (&support, &later, &earlier)] {
        assert_eq!(staff.ids("inquiryInbox").await, json!([own]));
        assert_eq!(staff.abuse_report(own, "category").await["category"], "SCAM");
        assert_eq!(staff.try_query(&format!("conversation(id: {other:?})")).await, "NOT_FOUND");
    }
    let suspension = json!({"userId": agent.id, "suspended": true});
    assert_eq!(moderator.try_mutate("setSuspension", suspension).await, "FORBIDDEN/STAFF_ONLY");

    assert_eq!((choose(Value::Null).await, named().await), (Value::Null, Value::Null));
    customer.assert_each(&closed, "FORBIDDEN/REPORTS_CLOSED").await;
    assert_eq!(customer.mutate("reportAbuse", first, "replayed").await["replayed"], true);
}

#[tokio::test]
async fn a_report_is_an_inquiry_that_opens_whatever_the_intake_and_the_settings() {
    let server = Server::start_with(&[("DENGON_USERS_MAY_OPEN", "direct")]).await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    moderator.perform("setIntake", json!({"inboxId": MODERATION, "intake": "CLOSED"})).await;
    let mut watcher = server.watch(&moderator, Transport::Sse, "").await;
    let input = complaint(json!({"userId": bruno.id, "category": "HARASSMENT", "comment": " He follows me\n"}));
    let id = alice.open("reportAbuse", input).await;
    assert_eq!(watcher.drain().await, json!([{"reason": "MESSAGE_SENT", "conversationId": id}]));
    assert_eq!(unread(&moderator).await, ["MESSAGE of 1"]);
    let inquiry = json!({"status": "WAITING", "inbox": {"id": MODERATION}, "requester": {"id": "alice"}});
    assert_eq!(
        alice.conversation(&id, "kind key managed inquiry { status inbox { id } requester { id } }").await,
        json!({"kind": "INQUIRY", "key": null, "managed": false, "inquiry": inquiry})
    );
    let report = json!({"category": "HARASSMENT", "user": {"id": "bruno"}, "evidence": [], "reporterCount": 1});
    for (caller, expected) in [(&moderator, &report), (&server.backend, &report), (&alice, &Value::Null)] {
        assert_eq!(caller.abuse_report(&id, "category user { id } evidence { body } reporterCount").await, *expected);
    }

    moderator.assign(&id, &moderator).await;
    moderator.note(&id, "The second this week").await;
    moderator.send(&id, "We are on it").await;
    alice.send(&id, "Thank you").await;
    assert_eq!(alice.bodies(&id).await, json!(["He follows me", "We are on it", "Thank you"]));
    assert_eq!(alice.ids("conversations").await, json!([id]));
}

#[tokio::test]
async fn a_retry_is_stored_once_and_a_further_report_joins_the_first() {
    let server = Server::start().await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    let direct = alice.open_direct(&bruno).await;
    let (message, other) = (bruno.send(&direct, "Pay me").await, bruno.send(&direct, "Pay me now").await);
    let input = complaint(json!({"messageId": message["id"], "clientReportId": "1", "comment": "A scam"}));
    let attempts = (0..4).map(|_| alice.mutate("reportAbuse", input.clone(), "replayed conversation { id }"));
    let answers = Value::from(join_all(attempts).await);
    assert_eq!(sorted(pluck(&answers, "replayed")), json!([false, true, true, true]));
    let changes = [
        json!({"comment": "Another scam"}),
        json!({"category": "SPAM"}),
        json!({"messageId": other["id"]}),
        json!({"messageId": null, "userId": bruno.id}),
    ];
    alice.assert_each(&changes.map(|change| ("reportAbuse", with(&input, change))), "CONFLICT/CLIENT_ID_REUSED").await;

    let id = text(&answers[0]["conversation"]["id"]);
    moderator.set_status(&id, "SOLVED").await;
    let further = with(&input, json!({"clientReportId": "2", "category": "SPAM", "comment": "Still there"}));
    for replayed in [false, true] {
        let answer =
            alice.mutate("reportAbuse", further.clone(), "replayed conversation { id inquiry { status } }").await;
        assert_eq!(answer, json!({"replayed": replayed, "conversation": {"id": id, "inquiry": {"status": "WAITING"}}}));
    }
    assert_eq!(moderator.abuse_report(&id, "category").await["category"], "SCAM");

    // The same client id reaches the report neither from another reporter nor by another mutation.
    bruno.perform("reportAbuse", with(&input, json!({"messageId": null, "userId": alice.id}))).await;
    let asked = with(&question(MODERATION, "A scam"), json!({"clientMessageId": "1"}));
    let asked = alice.open("openInquiry", asked).await;
    assert_eq!(moderator.abuse_report(&asked, "category").await, Value::Null);
    for key in ["", "1", bruno.id.as_str(), message["id"].as_str().unwrap()] {
        let input = json!({"inboxId": MODERATION, "requesterId": alice.id, "key": key});
        let reply = server.backend.execute(&mutation("ensureInquiry", "created"), json!({"input": input})).await;
        assert!(reply == "BAD_USER_INPUT" || reply.field()["created"] == true, "{key}: {reply:?}");
    }
    assert_eq!(moderator.bodies(&id).await, json!(["A scam", "Still there"]));
}

#[tokio::test]
async fn one_reports_another_user_or_anothers_undeleted_message_that_one_may_read() {
    let server = Server::start().await;
    let [alice, bruno, chloe] = server.users(["alice", "bruno", "chloe"]).await;
    let moderator = server.moderator().await;
    let group = bruno.create_group(&[&alice, &chloe]).await;
    let (own, his) = (alice.send(&group, "Hello").await, bruno.send(&group, "Go away").await);
    let wrong = [
        json!({"messageId": own["id"]}),
        json!({"userId": alice.id}),
        json!({}),
        json!({"messageId": his["id"], "userId": bruno.id}),
        json!({"messageId": his["id"], "comment": " \n"}),
    ];
    alice.assert_each(&wrong.map(|about| ("reportAbuse", complaint(about))), "BAD_USER_INPUT").await;
    let about_his = || ("reportAbuse", complaint(json!({"messageId": his["id"]})));
    bruno.remove_member(&group, &chloe).await;
    chloe.assert_each(&[about_his(), ("reportAbuse", complaint(json!({"userId": "nobody"})))], "NOT_FOUND").await;
    assert_eq!(moderator.ids("inquiryInbox").await, json!([]));

    let stored = [about_his()];
    alice.assert_each(&stored, "OK").await;
    bruno.delete(&his).await;
    alice.assert_each(&[about_his()], "NOT_FOUND").await;
    alice.assert_each(&stored, "OK").await;
    bruno.remove_member(&group, &alice).await;
    alice.assert_each(&stored, "OK").await;
}

#[tokio::test]
async fn a_person_has_at_most_twenty_unsolved_reports() {
    let server = Server::start().await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    let users: Vec<Value> = (0..24).map(|number| json!({"id": format!("u-{number}")})).collect();
    server.backend.perform("upsertUsers", json!({"users": users})).await;
    let about = |number: usize| complaint(json!({"userId": format!("u-{number}")}));
    alice.open_inquiry(MODERATION).await;
    let first = alice.open("reportAbuse", about(0)).await;
    moderator.send(&first, "Answered, but not solved").await;
    let replies = join_all((1..23).map(|number| alice.try_mutate("reportAbuse", about(number)))).await;
    let refused: Vec<&Reply> = replies.iter().filter(|reply| **reply != "OK").collect();
    assert_eq!(refused.len(), 3);
    for reply in refused {
        assert!(*reply == "BAD_USER_INPUT/TOO_MANY" && reply.extension("limit") == 20, "{reply:?}");
    }
    assert_eq!(alice.open("reportAbuse", about(0)).await, first);
    bruno.perform("reportAbuse", about(23)).await;

    moderator.set_status(&first, "SOLVED").await;
    alice.perform("reportAbuse", about(23)).await;
    assert_eq!(alice.try_mutate("reportAbuse", about(0)).await, "BAD_USER_INPUT/TOO_MANY", "it would wait again");
}

#[tokio::test]
async fn a_report_names_the_real_sender_and_counts_their_different_reporters() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let moderator = server.moderator().await;
    let summary = async |id: &str| {
        let report = moderator.abuse_report(id, "user { id } reporterCount").await;
        json!([report["user"]["id"], report["reporterCount"]])
    };
    let reply = agent.send(&inquiry, "Go away").await;
    assert_eq!(agent.try_mutate("reportAbuse", complaint(json!({"messageId": reply["id"]}))).await, "BAD_USER_INPUT");
    let (of_reply, of_user) = (customer.report_message(&reply).await, customer.report_user(&agent).await);
    assert_ne!(of_reply, of_user);
    assert_eq!(summary(&of_reply).await, json!(["akira", 1]));
    assert_ne!(manager.report_message(&reply).await, of_reply);
    // Moderators see the reports by and about themselves too.
    let by_moderator = moderator.report_user(&agent).await;
    for id in [&of_reply, &of_user, &by_moderator] {
        assert_eq!(summary(id).await, json!(["akira", 3]));
    }
    assert_eq!(summary(&customer.report_user(&moderator).await).await, json!(["mirko", 1]));

    let notice = server.backend.send(&inquiry, "Your order is late").await;
    manager.report_message(&notice).await;
    assert_eq!(summary(&customer.report_message(&notice).await).await, json!([null, 1]));
}
