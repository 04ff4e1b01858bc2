//! Web Push: the request (RFC 8030), its encryption (RFC 8291) and VAPID (RFC 8292).

use aws_lc_rs::aead::{AES_128_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::signature::ECDSA_P256_SHA256_FIXED;
use aws_lc_rs::{agreement, hmac};

use super::*;

const ALLOW_PRIVATE: &str = "DENGON_ALLOW_PRIVATE_PUSH";

/// HKDF-SHA-256, for outputs of at most one block.
fn hkdf(salt: &[u8], secret: &[u8], info: &[u8]) -> Vec<u8> {
    let mac = |key: &[u8], data: &[u8]| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), data).as_ref().to_vec();
    mac(&mac(salt, secret), &[info, &[1_u8][..]].concat())
}

struct Browser {
    private: agreement::PrivateKey,
    public: Vec<u8>,
    auth: [u8; 16],
}

impl Browser {
    fn new() -> Self {
        let private = agreement::PrivateKey::generate(&agreement::ECDH_P256).unwrap();
        let public = private.compute_public_key().unwrap().as_ref().to_vec();
        Self { private, public, auth: std::array::from_fn(|_| fastrand::u8(..)) }
    }

    fn device(&self, service: &Receiver, index: usize) -> Value {
        let endpoint = format!("{}/push/{}", service.origin, device_token(index));
        json!({"provider": "WEB_PUSH", "token": endpoint, "p256dh": encode(&self.public), "auth": encode(&self.auth)})
    }

    fn decrypt(&self, body: &[u8]) -> Value {
        let (salt, sender, mut record) = (&body[..16], &body[21..86], body[86..].to_vec());
        assert_eq!(body[20], 65, "the key id is an uncompressed point");
        let record_size = u32::from_be_bytes(body[16..20].try_into().unwrap());
        assert!(record.len() <= record_size as usize, "a push is one record");
        let peer = agreement::UnparsedPublicKey::new(&agreement::ECDH_P256, sender);
        let shared = agreement::agree(&self.private, peer, (), |secret| Ok(secret.to_vec())).unwrap();
        let secret = hkdf(&self.auth, &shared, &[&b"WebPush: info\0"[..], &self.public[..], sender].concat());
        let key = UnboundKey::new(&AES_128_GCM, &hkdf(salt, &secret, b"Content-Encoding: aes128gcm\0")[..16]).unwrap();
        let nonce = Nonce::try_assume_unique_for_key(&hkdf(salt, &secret, b"Content-Encoding: nonce\0")[..12]).unwrap();
        let padded = LessSafeKey::new(key).open_in_place(nonce, Aad::empty(), &mut record).expect("a valid tag");
        let end = padded.iter().rposition(|byte| *byte != 0).unwrap();
        assert_eq!(padded[end], 2, "the last record's delimiter");
        serde_json::from_slice(&padded[..end]).unwrap()
    }
}

async fn public_key(user: &Client) -> String {
    text(&user.query("serverInfo", "webPushPublicKey").await["webPushPublicKey"])
}

fn assert_vapid(request: &Received, key: &str, origin: &str) {
    let parameters = request.header("authorization").strip_prefix("vapid ").expect("the vapid scheme");
    let parameter = |name: &str| parameters.split(',').find_map(|part| part.trim().strip_prefix(name)).unwrap();
    assert_eq!(parameter("k="), key);
    let [header, claims] = verified(parameter("t="), &ECDSA_P256_SHA256_FIXED, &decode(key));
    assert_eq!(json!([header["alg"], claims["aud"]]), json!(["ES256", origin]));
    assert!((now() + 1..=now() + 86_400).contains(&claims["exp"].as_u64().unwrap()), "{claims}");
    let contact = text(&claims["sub"]);
    assert!(contact.starts_with("mailto:") || contact.starts_with("https://"), "{contact}");
}

#[tokio::test]
async fn a_push_is_encrypted_fits_and_is_signed_with_a_key_that_survives_a_restart() {
    let (service, browser) = (Receiver::start(|_, _| Answer::status(201)).await, Browser::new());
    let mut server = Server::start_with(&[(ALLOW_PRIVATE, "true")]).await;
    let alice = server.user("alice").await;
    let key = public_key(&alice).await;
    server.restart().await;
    assert_eq!(public_key(&alice).await, key);

    assert_payloads(&server, &service, &browser.device(&service, 1), |request| {
        assert_eq!(request.method, Method::POST);
        assert_eq!(request.path, format!("/push/{}", device_token(1)));
        assert_eq!(request.header("content-encoding"), "aes128gcm");
        assert!(request.header("ttl").parse::<u32>().unwrap() > 0);
        assert!(request.body.len() <= 2_800, "{} bytes", request.body.len());
        assert_vapid(request, &key, &service.origin);
        browser.decrypt(&request.body)
    })
    .await;
    let pushes = service.requests();
    assert_eq!(pushes[0].header("authorization"), pushes[1].header("authorization"), "a token is used again");
    let (first, second) = (&pushes[0].body, &pushes[1].body);
    assert_ne!(first[..16], second[..16], "each push has its own salt");
    assert_ne!(first[21..86], decode(&key)[..], "the signing key is not used to encrypt");
}

#[tokio::test]
async fn only_404_and_410_remove_a_device_and_no_redirect_is_followed() {
    let failures = [404, 410, 301, 307, 400, 401, 403, 413, 429, 500, 503].map(|status: u16| {
        let fate = match status {
            404 | 410 => Fate::Dead,
            400 | 401 | 403 | 413 => Fate::Dropped,
            _ => Fate::Retried,
        };
        Failure::new(status, json!({}), fate)
    });
    let (service, browser) = (failing(&failures, 201).await, Browser::new());
    let server = Server::start_with(&[(ALLOW_PRIVATE, "true")]).await;
    assert_fates(&server, &service, &failures, |index| browser.device(&service, index)).await;
    assert!(service.requests().iter().all(|request| request.path.starts_with("/push/")));
}

#[tokio::test]
async fn no_retry_reaches_someone_who_has_read_left_or_given_up_the_device() {
    // The last device's retry comes well after the others' would have.
    let failures = [4, 4, 4, 4, 8]
        .map(|seconds| Failure { retry_after: Some(seconds), ..Failure::new(503, json!({}), Fate::Retried) });
    let (service, browser) = (failing(&failures, 201).await, Browser::new());
    let server = Server::start_with(&[(ALLOW_PRIVATE, "true")]).await;
    let devices: Vec<Value> = (0..5).map(|index| browser.device(&service, index)).collect();
    let (alice, group, owners) = group_with(&server, &devices).await;
    let newcomer = server.user("newcomer").await;
    let message = alice.send(&group, "Hello").await;
    service.wait_for(5).await;

    owners[0].mark_read(&group, message["sequence"].as_u64().unwrap()).await;
    alice.remove_member(&group, &owners[1]).await;
    newcomer.perform("registerDevice", devices[2].clone()).await;
    assert!(unregister(&owners[3], &devices[3]).await);
    let retries: Vec<usize> = service.wait_for(6).await[5..].iter().map(device_of).collect();
    assert_eq!(retries, [4]);
    assert!(!unregister(&owners[2], &devices[2]).await);
    assert!(unregister(&newcomer, &devices[2]).await);
}

#[tokio::test]
async fn a_malformed_subscription_is_refused() {
    let (service, browser) = (Receiver::start(|_, _| Answer::status(201)).await, Browser::new());
    let server = Server::start_with(&[(ALLOW_PRIVATE, "true")]).await;
    let (alice, device) = (server.user("alice").await, browser.device(&service, 1));
    let mut off_the_curve = browser.public.clone();
    off_the_curve[64] ^= 1;
    for change in [
        json!({"token": ""}),
        json!({"token": "not a URL"}),
        json!({"token": service.origin.replace("http:", "ftp:")}),
        json!({"p256dh": null}),
        json!({"p256dh": "not base64!"}),
        json!({"p256dh": encode(&browser.public[..64])}),
        json!({"p256dh": encode(&off_the_curve)}),
        json!({"auth": null}),
        json!({"auth": "not base64!"}),
        json!({"auth": encode(&browser.auth[..15])}),
    ] {
        let input = with(&device, change.clone());
        assert_eq!(alice.try_mutate("registerDevice", input).await, "BAD_USER_INPUT", "{change}");
    }
    assert_eq!(alice.try_mutate("registerDevice", device).await, "OK");
}

#[tokio::test]
async fn without_the_setting_a_private_endpoint_is_neither_registered_nor_called() {
    let (service, browser) = (Receiver::start(|_, _| Answer::status(201)).await, Browser::new());
    let mut server = Server::start_with(&[(ALLOW_PRIVATE, "true")]).await;
    let (alice, id) = writer_to(&server, browser.device(&service, 1)).await;
    server.sandbox.unset(ALLOW_PRIVATE);
    server.restart().await;
    alice.send(&id, "Hello").await;
    for endpoint in [service.origin.clone(), service.origin.replace("http:", "https:")] {
        let input = with(&browser.device(&service, 2), json!({"token": endpoint}));
        assert_eq!(alice.try_mutate("registerDevice", input).await, "BAD_USER_INPUT", "{endpoint}");
    }
    // Nothing shows that a push has been refused, so give it time to arrive.
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert!(service.requests().is_empty());
}

#[tokio::test]
async fn no_retry_tells_of_what_has_been_taken_back() {
    let busy = |seconds| Failure { retry_after: Some(seconds), ..Failure::new(503, json!({}), Fate::Retried) };
    let (service, browser) = (failing(&[4, 4, 4, 8].map(busy), 201).await, Browser::new());
    let server = Server::start_with(&[(ALLOW_PRIVATE, "true")]).await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let [written_to, named, control] = server.users(["dario", "edith", "frank"]).await;
    for (index, user) in [&written_to, &named, &agent, &control].into_iter().enumerate() {
        user.perform("registerDevice", browser.device(&service, index)).await;
    }
    let slip = customer.send(&customer.open_direct(&written_to).await, "A slip").await;
    let group = customer.create_group(&[&named, &control]).await;
    let mention = customer.mutate("send", mentioning(&group, &[as_user(&named)]), "message { id }").await;
    manager.assign(&inquiry, &agent).await;
    service.wait_for(4).await;

    customer.delete(&slip).await;
    customer.perform("editMessage", json!({"messageId": mention["message"]["id"], "body": "No", "mentions": []})).await;
    manager.assign(&inquiry, &manager).await;
    assert_eq!(service.wait_for(5).await[4..].iter().map(device_of).collect::<Vec<_>>(), [3]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn giving_up_a_device_as_it_is_found_dead_is_no_deadlock() {
    let (service, browser) = (Receiver::start(|_, _| Answer::status(410)).await, Browser::new());
    let mut sandbox = Sandbox::on_postgres().await;
    sandbox.set(ALLOW_PRIVATE, "true");
    let server = Server::launch(sandbox, "serve").await;
    // Holds the worker between its deletion of the device and that of the push.
    let linger =
        "CREATE FUNCTION linger() RETURNS trigger AS 'BEGIN PERFORM pg_sleep(2); RETURN NULL; END' LANGUAGE plpgsql;
        CREATE TRIGGER linger AFTER DELETE ON device FOR EACH ROW EXECUTE FUNCTION linger()";
    server.sandbox.alter(linger).await;
    let (alice, group, owners) = group_with(&server, &[browser.device(&service, 0)]).await;
    alice.send(&group, "Hello").await;
    let lingering =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    eventually("the worker to linger", async || (server.sandbox.count(lingering).await == 1).then_some(())).await;
    unregister(&owners[0], &browser.device(&service, 0)).await;
    assert!(!server.process.stderr().contains("deadlock"));
}

#[tokio::test]
async fn of_a_report_only_its_reporter_is_pushed_the_answer_and_nobody_a_team_note_or_a_silent_message() {
    let (service, browser) = (Receiver::start(|_, _| Answer::status(201)).await, Browser::new());
    let server = Server::start_with(&[(ALLOW_PRIVATE, "true")]).await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let (moderator, insult) = (server.moderator().await, agent.send(&inquiry, "Go away").await);
    for (index, user) in [&customer, &agent, &manager].into_iter().enumerate() {
        user.perform("registerDevice", browser.device(&service, index)).await;
    }
    let report = customer.report_message(&insult).await;
    support.team_note(&inquiry, "Rude again").await;
    server.backend.perform("send", with(&draft(&inquiry, "Your parcel has moved"), json!({"silent": true}))).await;
    moderator.send(&report, "We are on it").await;
    let drained = async || (server.sandbox.count("SELECT count(*) FROM outbox").await == 0).then_some(());
    eventually("the outbox to empty", drained).await;

    let pushes = service.wait_for(1).await;
    assert_eq!(pushes.iter().map(device_of).collect::<Vec<_>>(), [0]);
    let push = browser.decrypt(&pushes[0].body);
    assert_eq!(json!([push["conversationId"], push["body"]]), json!([report, "We are on it"]));
    assert!(!push.to_string().to_lowercase().contains("mirko"), "{push}");
}
