//! The reply target, and solving and escalating by the clock.

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};

use crate::inbox::broadcasts::{announcement, finished};
use crate::support::*;

#[tokio::test]
async fn a_wait_is_overdue_once_snoozed_or_not() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry: older } = Shop::for_days(&server).await;
    manager.configure(SHOP, json!({"replyWithinSeconds": HOUR})).await;
    let [snoozed, assigned, answered, taken_back] = customer.open_inquiries(SHOP).await;
    agent.snooze(&snoozed, 9).await;
    agent.assign(&assigned, &support).await;
    agent.send(&answered, "We do").await;
    let due = agent.inquiry(&taken_back, "replyDueAt").await;
    agent.delete(&agent.send(&taken_back, "A slip").await).await;
    customer.send(&taken_back, "Hello?").await;
    assert_eq!(
        [agent.inquiry(&taken_back, "replyDueAt").await, agent.inquiry(&older, "replyDueAt").await],
        [due, Value::Null]
    );

    server.run_timers(2 * HOUR).await;
    assert_eq!(agent.queue(SHOP, "overdueOnly: true").await, json!([snoozed, assigned, taken_back]));
    assert_eq!(support.queue(TEAM, "overdueOnly: true").await, json!([assigned]));
    assert_eq!(
        [manager.told_of("OVERDUE").await, support.told_of("OVERDUE").await],
        [json!([snoozed, taken_back]), json!([assigned])]
    );

    agent.perform("markNotificationsRead", json!({})).await;
    customer.send(&taken_back, "Hello??").await;
    customer.send(&older, "Hello?").await;
    agent.send(&snoozed, "Sorry").await;
    server.run_timers(2 * HOUR + 60).await;
    assert_eq!(agent.told_of("OVERDUE").await, json!([older]), "the limit applies from its next message");
    assert_eq!(manager.told_of("OVERDUE").await, json!([older, taken_back]), "an answer clears everyone's badge");
}

#[tokio::test]
async fn the_filter_does_not_wait_for_the_timer() {
    let mut server = Server::start().await;
    let Shop { customer, manager, support, .. } = Shop::for_days(&server).await;
    manager.configure(SHOP, json!({"replyWithinSeconds": HOUR})).await;
    let id = customer.open_inquiry(SHOP).await;
    manager.set_escalated(&id, true).await;
    server.sandbox.alter("DELETE FROM dengon_job").await;
    server.advance_clock(2 * HOUR).await;
    for inbox in [SHOP, TEAM] {
        assert_eq!(support.queue(inbox, "overdueOnly: true").await, json!([id]));
    }
}

#[tokio::test]
async fn an_answered_inquiry_is_solved_once_it_has_been_quiet() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry: unanswered } = Shop::for_days(&server).await;
    let bot = server.bot("robo").await.for_days();
    server.backend.set_staff(SHOP, &bot, "AGENT").await;
    manager.configure(SHOP, json!({"solveAfterSeconds": 2 * HOUR})).await;
    let all @ [quiet, continued, snoozed, escalated, asked_again, withdrawn] = &customer.open_inquiries(SHOP).await;
    for id in all {
        agent.send(id, "We do").await;
    }
    agent.snooze(snoozed, 3).await;
    agent.set_escalated(escalated, true).await;
    customer.send(asked_again, "And Peru?").await;
    bot.send(&unanswered, "Beep").await;
    customer.delete(&customer.send(withdrawn, "A slip").await).await;
    for id in [asked_again, withdrawn, &unanswered] {
        agent.set_status(id, "RECOGNISED").await;
    }
    server.run_timers(HOUR).await;
    agent.send(continued, "And to Peru").await;
    bot.send(quiet, "Beep").await;
    server.backend.send(quiet, "Order shipped").await;
    agent.note(quiet, "Done").await;

    for (minutes, solved) in [
        (130, json!([quiet, withdrawn])),
        (190, json!([quiet, continued, withdrawn])),
        (300, json!([quiet, continued, withdrawn])),
    ] {
        server.run_timers(minutes * 60).await;
        assert_eq!(agent.queue(SHOP, "statuses: [SOLVED]").await, solved, "after {minutes} minutes");
    }
    support.set_escalated(escalated, false).await;
    server.run_timers(320 * 60).await;
    assert_eq!(agent.queue(SHOP, "statuses: [SOLVED]").await, json!([quiet, continued, snoozed, escalated, withdrawn]));
    assert_eq!(agent.actors_of(quiet, "STATUS_CHANGED").await, json!(["akira", null]));
}

#[tokio::test]
async fn nothing_that_a_shop_does_but_answering_keeps_a_question_from_its_team() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, support, .. } = Shop::for_days(&server).await;
    let bot = server.bot("robo").await;
    server.backend.set_staff(SHOP, &bot, "AGENT").await;
    server.backend.configure(TEAM, json!({"escalateAfterSeconds": 2 * HOUR})).await;
    let ignored @ [snoozed, solved, by_bot, taken_back, buried, repeated, _broadcast_to] =
        &customer.open_inquiries(SHOP).await;
    manager.perform("broadcast", announcement("Sale")).await;
    finished(&manager).await;
    agent.snooze(snoozed, 9).await;
    agent.set_status(solved, "SOLVED").await;
    bot.send(by_bot, "Beep").await;
    agent.delete(&agent.send(taken_back, "A slip").await).await;
    let slip = agent.send(buried, "A slip").await;

    let [answered, twice, withdrawn, closed, closed_again, by_team] = customer.open_inquiries(SHOP).await;
    support.send(&answered, "They do").await;
    agent.send(&twice, "We do").await;
    agent.delete(&agent.send(&twice, "A slip").await).await;
    customer.delete(&customer.history(&withdrawn, "id").await[0]).await;
    let reply = agent.send(&closed, "We do").await;
    customer.set_status(&closed, "SOLVED").await;
    agent.delete(&reply).await;
    agent.set_status(&closed_again, "SOLVED").await;
    customer.set_status(&closed_again, "SOLVED").await;
    support.set_status(&by_team, "SOLVED").await;
    let teams_own = customer.open_inquiry(TEAM).await;

    server.run_timers(HOUR).await;
    for id in [repeated, buried] {
        customer.send(id, "Hello?").await;
    }
    server.backend.delete(&slip).await;
    assert_eq!(support.queue(TEAM, "").await, json!([teams_own]));
    server.run_timers(2 * HOUR + 600).await;
    assert_eq!(support.queue(TEAM, "escalatedOnly: true").await, json!(ignored));
    assert_eq!(support.told_of("ESCALATED").await, json!(ignored));
    assert_eq!(support.queue(TEAM, "snoozed: true").await, json!([]));

    for id in [snoozed, repeated] {
        support.set_escalated(id, false).await;
    }
    customer.send(repeated, "Still waiting").await;
    server.run_timers(5 * HOUR).await;
    assert_eq!(support.actors_of(snoozed, "ESCALATED").await, json!([null]), "a question is escalated once");
    assert_eq!(support.actors_of(repeated, "ESCALATED").await, json!([null, null]));
}

/// Three inquiries, in which each of the three limits is running.
async fn running(server: &Server) -> (Shop, [String; 3]) {
    let shop = Shop::for_days(server).await;
    set_limits(server, json!(HOUR)).await;
    let ids = shop.customer.open_inquiries(SHOP).await;
    shop.agent.send(&ids[1], "We do").await;
    shop.agent.set_status(&ids[2], "SOLVED").await;
    (shop, ids)
}

async fn set_limits(server: &Server, seconds: Value) {
    server.backend.configure(SHOP, json!({"replyWithinSeconds": seconds, "solveAfterSeconds": seconds})).await;
    server.backend.configure(TEAM, json!({"escalateAfterSeconds": seconds})).await;
}

/// The overdue, the solved and the escalated.
async fn outcomes(agent: &Client) -> Value {
    join_all(["overdueOnly: true", "statuses: [SOLVED]", "escalatedOnly: true"].map(|filter| agent.queue(SHOP, filter)))
        .await
        .into()
}

#[tokio::test]
async fn a_changed_limit_leaves_the_running_timers_as_they_are() {
    let mut server = Server::start().await;
    let (Shop { agent, .. }, [waiting, answered, solved]) = running(&server).await;
    set_limits(&server, json!(9 * HOUR)).await;
    server.run_timers(2 * HOUR).await;
    assert_eq!(outcomes(&agent).await, json!([[waiting], [answered, solved], [waiting, solved]]));

    assert_eq!(agent.told_of("OVERDUE").await, json!([waiting]));
    let mut watcher = server.watch(&agent, Transport::Sse, "").await;
    set_limits(&server, Value::Null).await;
    assert_eq!(pluck(&watcher.drain().await, "reason"), json!(["RESYNC"]));
    assert_eq!(agent.told_of("OVERDUE").await, json!([]));
    assert_eq!((agent.inquiry(&waiting, "replyDueAt").await, &outcomes(&agent).await[0]), (Value::Null, &json!([])));
}

#[tokio::test]
async fn a_cleared_limit_stops_them_even_if_it_is_set_again() {
    let mut server = Server::start().await;
    let (Shop { agent, .. }, [_, _, solved]) = running(&server).await;
    set_limits(&server, Value::Null).await;
    set_limits(&server, json!(HOUR)).await;
    server.run_timers(2 * HOUR).await;
    assert_eq!((outcomes(&agent).await, agent.told_of("OVERDUE").await), (json!([[], [solved], []]), json!([])));
}

#[tokio::test]
async fn a_teams_limit_does_not_follow_a_shop_to_another_team() {
    let mut server = Server::start().await;
    let (Shop { agent, .. }, _) = running(&server).await;
    server.moderator().await;
    server.backend.upsert_shop(SHOP, Some(MODERATION)).await;
    server.run_timers(2 * HOUR).await;
    assert_eq!(agent.queue(SHOP, "escalatedOnly: true").await, json!([]));
}

#[tokio::test]
async fn neither_a_waking_nor_a_deletion_brings_a_new_limit_to_bear() {
    let mut server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::for_days(&server).await;
    let (answered, slip) = (customer.open_inquiry(SHOP).await, customer.history(&inquiry, "id").await[0].take());
    customer.send(&inquiry, "To Peru?").await;
    agent.send(&answered, "We do").await;
    for id in [&inquiry, &answered] {
        agent.snooze(id, 1).await;
    }
    let asked_again = customer.open_inquiry(SHOP).await;
    agent.send(&asked_again, "We do").await;
    let afterthought = agent.send(&asked_again, "By sea").await;
    customer.send(&asked_again, "To Peru?").await;
    set_limits(&server, json!(1)).await;
    customer.delete(&slip).await;
    server.backend.delete(&afterthought).await;
    server.run_timers(2 * HOUR).await;
    assert_eq!((outcomes(&agent).await, agent.queue(SHOP, "snoozed: true").await), (json!([[], [], []]), json!([])));
}

/// More than one batch of inquiries that are snoozed for an hour, and will be overdue and escalated by then.
async fn many_due(server: &Server) -> usize {
    let Shop { customer, agent, .. } = Shop::open(server).await;
    set_limits(server, json!(HOUR)).await;
    let snoozing = stream::iter(0..250).map(async |_| agent.snooze(&customer.open_inquiry(SHOP).await, 1).await);
    snoozing.buffer_unordered(8).count().await
}

async fn assert_each_acted_once(server: &Server, inquiries: usize) {
    server.timers_are_done(2 * HOUR).await;
    let entries = "SELECT kind || ' ' || count(*) || ' ' || count(DISTINCT conversation_id) FROM log_entry GROUP BY kind ORDER BY 1";
    let expected = ["ESCALATED", "SNOOZED", "SNOOZE_ENDED"].map(|kind| format!("{kind} {inquiries} {inquiries}"));
    assert_eq!(sorted(server.sandbox.texts(entries).await.into()), sorted(json!(expected)));
    assert_eq!(server.sandbox.count("SELECT count(*) FROM inquiry WHERE overdue").await, inquiries as i64);
}

#[tokio::test]
async fn a_kill_among_many_timers_neither_loses_nor_repeats_one() {
    let mut server = Server::start().await;
    let inquiries = many_due(&server).await;
    // The last one cannot be saved, so the kill comes while the rest of its batch is being tried one by one.
    let last = server.sandbox.count("SELECT max(conversation_id) FROM inquiry").await;
    server.sandbox.refuse_rows("log_entry", &format!("conversation_id = {last}")).await;
    server.advance_clock(2 * HOUR).await;
    let escalated = "SELECT count(*) FROM log_entry WHERE kind = 'ESCALATED'";
    eventually("some to act", async || (server.sandbox.count(escalated).await > 0).then_some(())).await;
    server.process.kill();
    server.sandbox.accept_rows("log_entry").await;
    server.restart().await;
    assert_each_acted_once(&server, inquiries).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn two_nodes_run_each_timer_once() {
    let mut server = Server::launch(Sandbox::on_postgres().await, "serve").await;
    let inquiries = many_due(&server).await;
    let mut shared = server.sandbox.share();
    shared.set("DENGON_TEST_CLOCK_AHEAD", &(2 * HOUR).to_string());
    let (_second, ()) = tokio::join!(Server::launch(shared, "serve"), server.advance_clock(2 * HOUR));
    assert_each_acted_once(&server, inquiries).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn a_rush_is_taken_a_batch_at_a_time_whatever_the_statistics_say() {
    let server = Server::launch(Sandbox::on_postgres().await, "serve").await;
    // The trigger counts the rows that each statement leases.
    let rush = "ALTER TABLE dengon_job SET (autovacuum_enabled = false); ANALYZE dengon_job;
        CREATE TABLE leased (count bigint); CREATE FUNCTION count_leased() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO leased SELECT count(*) FROM moved; RETURN NULL; END';
        CREATE TRIGGER counting AFTER UPDATE ON dengon_job REFERENCING NEW TABLE AS moved EXECUTE FUNCTION count_leased();
        INSERT INTO dengon_job SELECT 'TIMERS', 'c_' || to_hex(n), 1 FROM generate_series(1, 1000) n";
    server.sandbox.alter(rush).await;
    server.timers_are_done(0).await;
    assert_eq!(server.sandbox.count("SELECT max(count) FROM leased").await, 100);
}
