//! Old state plus events equals a fresh read, along random histories that a seed replays.

use std::collections::BTreeMap;

use crate::support::*;

const SUMMARY: &str = "id kind title lastSequence revision lastReadSequence unreadCount lastActivityAt
    lastMessage { id } members(first: 10) { nodes { role user { id } } } inquiry { status statusChangedAt escalated }";
const MESSAGE: &str = "id sequence revision body createdAt actingAs { subjectId } sender { userId }";
const SEEDS: u64 = 8;
const STEPS: usize = 60;

/// What an app would hold for one user. It reads again only on RESYNC and for a conversation that is new to it.
struct Mirror {
    watcher: Watcher,
    summaries: BTreeMap<String, Value>,
    histories: BTreeMap<String, Vec<Value>>,
}

impl Mirror {
    async fn open(server: &Server, user: &Client, transport: Transport) -> Self {
        let selection = format!("message {{ {MESSAGE} }} conversation {{ {SUMMARY} }}");
        let watcher = server.watch(user, transport, &selection).await;
        let mut mirror = Self { watcher, summaries: BTreeMap::new(), histories: BTreeMap::new() };
        mirror.reload().await;
        mirror
    }

    async fn read_summaries(&self) -> BTreeMap<String, Value> {
        let page = format!("(first: 30) {{ nodes {{ {SUMMARY} }} }}");
        let document = format!("{{ conversations{page} inquiryInbox{page} }}");
        let data = self.watcher.user.execute(&document, json!({})).await.body["data"].take();
        // Someone who staffs no inbox has no inquiries to list.
        let inquiries = data["inquiryInbox"]["nodes"].as_array().into_iter().flatten();
        let all = items(&data["conversations"]).iter().chain(inquiries);
        let mut summaries: BTreeMap<_, _> = all.map(|summary| (text(&summary["id"]), summary.clone())).collect();
        summaries.remove(&self.watcher.sentinel);
        summaries
    }

    async fn read_history(&self, id: &str) -> Vec<Value> {
        items(&self.watcher.user.history(id, MESSAGE).await).to_vec()
    }

    async fn reload(&mut self) {
        self.summaries = self.read_summaries().await;
        let mut histories = BTreeMap::new();
        for id in self.summaries.keys() {
            histories.insert(id.clone(), self.read_history(id).await);
        }
        self.histories = histories;
    }

    async fn apply(&mut self, event: &Value) {
        if event["reason"] == "RESYNC" {
            self.reload().await;
        }
        // The loss of a whole inbox has no id, and is settled by the RESYNC that follows it.
        let Some(id) = event["conversationId"].as_str() else { return };
        if event["reason"] == "ACCESS_LOST" {
            self.summaries.remove(id);
            self.histories.remove(id);
            return;
        }
        self.summaries.insert(id.to_owned(), event["conversation"].clone());
        match self.histories.get_mut(id) {
            Some(history) if event["reason"] == "MESSAGE_SENT" => history.push(event["message"].clone()),
            Some(_) => {}
            None => {
                let history = self.read_history(id).await;
                self.histories.insert(id.to_owned(), history);
            }
        }
    }
}

/// Does one random thing as, or to, the mirror's user, and says what it was.
async fn act(server: &Server, group: &str, mirror: &Mirror, random: &mut fastrand::Rng) -> String {
    let user = &mirror.watcher.user;
    let employer = match user.id.as_str() {
        "marek" | "akira" => Some(SHOP),
        "sonja" => Some(TEAM),
        _ => None,
    };
    // Ids differ from run to run, so the choice goes by age.
    let mut held: Vec<(&String, &Value)> = mirror.summaries.iter().collect();
    held.sort_by_key(|(_, summary)| text(&summary["lastActivityAt"]));
    let chosen = random.choice(held).map(|(id, summary)| (id.as_str(), summary["kind"] == "INQUIRY"));

    let what = match (random.u8(..12), chosen, employer) {
        (0 | 1, _, _) if mirror.summaries.contains_key(group) => {
            server.backend.remove_member(group, user).await;
            "leaves the group"
        }
        (0 | 1, _, _) => {
            server.backend.set_member(group, user, "MEMBER").await;
            "joins the group"
        }
        (2, _, Some(inbox)) if user.inbox(inbox, "viewerRole").await["viewerRole"].is_string() => {
            server.backend.remove_staff(inbox, user).await;
            "leaves the staff"
        }
        (2 | 3, _, Some(inbox)) => {
            server.backend.set_staff(inbox, user, "AGENT").await;
            "joins the staff"
        }
        (2, _, None) => {
            user.open_inquiry(SHOP).await;
            "opens an inquiry"
        }
        (3 | 4, Some((id, true)), None) => {
            user.perform("send", mentioning(id, &[as_inbox(TEAM)])).await;
            "escalates"
        }
        (5 | 6, Some((id, true)), _) => {
            user.set_status(id, if random.bool() { "SOLVED" } else { "WAITING" }).await;
            "sets a status"
        }
        (7 | 8, Some((id, _)), _) => {
            user.mark_read(id, random.u64(1..8)).await;
            "reads"
        }
        (_, Some((id, _)), _) => {
            user.send(id, "Hello").await;
            "writes"
        }
        (_, None, _) => {
            server.backend.send(group, "Anyone there?").await;
            "has nowhere to write, so the backend does"
        }
    };
    format!("{} {what}", user.id)
}

async fn converge(seed: u64, transport: Transport) {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, .. } = Shop::open(&server).await;
    let [neighbour, fixture] = server.users(["nadia", "felix"]).await;
    // Felix never leaves, so the group is never empty.
    let group = server.backend.create_group(&[&fixture, &customer, &agent]).await;
    customer.send(&customer.open_direct(&neighbour).await, "Hello").await;
    let mut mirrors = Vec::new();
    for user in [&customer, &neighbour, &manager, &agent, &support] {
        mirrors.push(Mirror::open(&server, user, transport).await);
    }

    let mut random = fastrand::Rng::with_seed(seed);
    let mut story = Vec::new();
    for _ in 0..STEPS {
        let actor = &mirrors[random.usize(..mirrors.len())];
        story.push(act(&server, &group, actor, &mut random).await);
        // After every step, or a later event would cover up a missing one.
        for mirror in &mut mirrors {
            let events = mirror.watcher.drain().await;
            for event in items(&events) {
                mirror.apply(event).await;
            }
            let who = &mirror.watcher.user.id;
            assert_eq!(mirror.summaries, mirror.read_summaries().await, "{who}, seed {seed}, after {story:#?}");
        }
    }
    for mirror in &mirrors {
        for (id, history) in &mirror.histories {
            assert_eq!(*history, mirror.read_history(id).await, "{}, seed {seed}", mirror.watcher.user.id);
        }
    }
}

#[tokio::test]
async fn over_websocket() {
    for seed in seeds(SEEDS).step_by(2) {
        converge(seed, Transport::WebSocket).await;
    }
}

#[tokio::test]
async fn over_sse() {
    for seed in seeds(SEEDS).skip(1).step_by(2) {
        converge(seed, Transport::Sse).await;
    }
}
