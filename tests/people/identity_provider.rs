//! Tokens from an identity provider, whose key set is served on loopback.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{
    self, EcdsaKeyPair, EcdsaSigningAlgorithm, Ed25519KeyPair, KeyPair, RsaEncoding, RsaKeyPair,
};
use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::support::*;

const ISSUER: &str = "https://login.example.com";
const AUDIENCE: &str = "chat";

fn encode(bytes: &[u8]) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

type Sign = Box<dyn Fn(&[u8]) -> Vec<u8>>;

/// Signs without the server's JWT library, so that the two cannot share a mistake.
struct Key {
    jwk: Value,
    sign: Sign,
}

impl Key {
    fn ed25519(kid: &str) -> Self {
        let pair = Ed25519KeyPair::generate().unwrap();
        let x = encode(pair.public_key().as_ref());
        let jwk = json!({"kid": kid, "alg": "EdDSA", "kty": "OKP", "crv": "Ed25519", "x": x});
        Self { jwk, sign: Box::new(move |message: &[u8]| pair.sign(message).as_ref().to_vec()) }
    }

    fn p256(kid: &str) -> Self {
        Self::elliptic(kid, 256, &signature::ECDSA_P256_SHA256_FIXED_SIGNING)
    }

    fn elliptic(kid: &str, bits: usize, curve: &'static EcdsaSigningAlgorithm) -> Self {
        let pair = EcdsaKeyPair::generate(curve).unwrap();
        // One tag byte, then both coordinates.
        let (x, y) = pair.public_key().as_ref()[1..].split_at(bits / 8);
        let (alg, crv) = (format!("ES{bits}"), format!("P-{bits}"));
        let jwk = json!({"kid": kid, "alg": alg, "kty": "EC", "crv": crv, "x": encode(x), "y": encode(y)});
        let sign = move |message: &[u8]| pair.sign(&SystemRandom::new(), message).unwrap().as_ref().to_vec();
        Self { jwk, sign: Box::new(sign) }
    }

    fn rsa(alg: &str, padding: &'static dyn RsaEncoding) -> Self {
        let pair = RsaKeyPair::generate(KeySize::Rsa2048).unwrap();
        let n = encode(pair.public_key().modulus().big_endian_without_leading_zero());
        let e = encode(pair.public_key().exponent().big_endian_without_leading_zero());
        let sign = move |message: &[u8]| {
            let mut signature = vec![0; pair.public_modulus_len()];
            pair.sign(padding, &SystemRandom::new(), message, &mut signature).unwrap();
            signature
        };
        Self { jwk: json!({"kid": alg, "alg": alg, "kty": "RSA", "n": n, "e": e}), sign: Box::new(sign) }
    }

    /// Asks for the viewer with a token whose claims are right, but for `changes`.
    async fn sign_in(&self, server: &Server, changes: Value) -> Reply {
        let header = json!({"alg": self.jwk["alg"], "kid": self.jwk["kid"]});
        let mut claims = with(&json!({"sub": "alice", "iss": ISSUER, "aud": AUDIENCE, "exp": now() + 600}), changes);
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        let signed = [header, claims].map(|part| encode(part.to_string().as_bytes())).join(".");
        let signature = encode(&(self.sign)(signed.as_bytes()));
        server.anonymous.with_token(&format!("{signed}.{signature}")).try_query("viewer").await
    }
}

#[derive(Default)]
struct Published {
    /// `None` during an outage.
    keys: Option<Vec<Value>>,
    fetches: u64,
    delay: Duration,
}

struct Provider {
    url: String,
    published: Arc<Mutex<Published>>,
}

impl Provider {
    async fn start(keys: &[&Key]) -> Self {
        let published = Arc::new(Mutex::new(Published::default()));
        let shared = Arc::clone(&published);
        let answer = move |headers: HeaderMap| {
            let mut published = shared.lock().unwrap();
            published.fetches += 1;
            let key_set = published.keys.as_ref().map(|keys| axum::Json(json!({"keys": keys})));
            let delay = published.delay;
            async move {
                tokio::time::sleep(delay).await;
                // As the firewalls of some hosts do.
                headers.get("user-agent").ok_or(StatusCode::FORBIDDEN)?;
                key_set.ok_or(StatusCode::SERVICE_UNAVAILABLE)
            }
        };
        let app: axum::Router = axum::Router::new().route("/keys", axum::routing::get(answer));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let provider = Self { url: format!("http://{}/keys", listener.local_addr().unwrap()), published };
        provider.publish(keys);
        tokio::spawn(async move { axum::serve(listener, app).await.unwrap() });
        provider
    }

    fn publish(&self, keys: &[&Key]) {
        self.published.lock().unwrap().keys = Some(keys.iter().map(|key| key.jwk.clone()).collect());
    }

    fn fetches(&self) -> u64 {
        self.published.lock().unwrap().fetches
    }

    async fn trusted_by_a_server(&self) -> Server {
        let url = self.url.as_str();
        Server::start_with(&[
            ("DENGON_JWKS_URL", url),
            ("DENGON_JWT_ISSUER", ISSUER),
            ("DENGON_JWT_AUDIENCE", &format!("{AUDIENCE}, mobile")),
        ])
        .await
    }
}

#[tokio::test]
async fn its_tokens_need_a_published_key_the_issuer_and_the_audience() {
    let keys = [
        Key::rsa("RS256", &signature::RSA_PKCS1_SHA256),
        Key::rsa("RS384", &signature::RSA_PKCS1_SHA384),
        Key::rsa("RS512", &signature::RSA_PKCS1_SHA512),
        Key::rsa("PS256", &signature::RSA_PSS_SHA256),
        Key::rsa("PS384", &signature::RSA_PSS_SHA384),
        Key::rsa("PS512", &signature::RSA_PSS_SHA512),
        Key::p256("p"),
        Key::elliptic("q", 384, &signature::ECDSA_P384_SHA384_FIXED_SIGNING),
        Key::ed25519("e"),
    ];
    let provider = Provider::start(&keys.each_ref()).await;
    let server = provider.trusted_by_a_server().await;
    let cases = [
        (json!({}), "OK"),
        (json!({"aud": ["billing", AUDIENCE]}), "OK"),
        (json!({"aud": "billing"}), "UNAUTHENTICATED"),
        (json!({"aud": "mobile"}), "OK"),
        (json!({"aud": null}), "UNAUTHENTICATED"),
        (json!({"aud": null, "client_id": AUDIENCE}), "OK"),
        (json!({"aud": null, "azp": "mobile"}), "OK"),
        (json!({"aud": null, "client_id": "billing", "azp": "billing"}), "UNAUTHENTICATED"),
        (json!({"aud": "billing", "client_id": AUDIENCE, "azp": AUDIENCE}), "UNAUTHENTICATED"),
        (json!({"iss": "https://login.example.org"}), "UNAUTHENTICATED"),
        (json!({"iss": null}), "UNAUTHENTICATED"),
        (json!({"exp": now() - 1}), "UNAUTHENTICATED"),
    ];
    for key in &keys {
        for (changes, expected) in &cases {
            assert_eq!(key.sign_in(&server, changes.clone()).await, *expected, "{} {changes}", key.jwk["alg"]);
        }
    }
    assert_eq!(Key::ed25519("e").sign_in(&server, json!({})).await, "UNAUTHENTICATED", "another key under a known kid");
    assert_eq!(server.user("bruno").await.try_query("viewer").await, "OK", "the secret's tokens need neither claim");
    let log = server.process.stderr();
    for reason in ["DENGON_JWT_AUDIENCE", "DENGON_JWT_ISSUER", "expired", "signature"] {
        assert_eq!(log.matches(reason).count(), 1, "{reason}: {log}");
    }
}

#[tokio::test]
async fn a_new_key_is_picked_up_without_hammering_the_provider() {
    let (old, new) = (Key::ed25519("old"), Key::ed25519("new"));
    let provider = Provider::start(&[&old]).await;
    let started = std::time::Instant::now();
    let server = provider.trusted_by_a_server().await;
    let same_token = json!({"exp": now() + 600});
    assert_eq!(old.sign_in(&server, same_token.clone()).await, "OK");
    for _ in 0..10 {
        assert_eq!(new.sign_in(&server, json!({})).await, "UNAUTHENTICATED");
    }
    provider.publish(&[&new]);
    eventually("the new key", async || (new.sign_in(&server, json!({})).await == "OK").then_some(())).await;
    // A slow machine only raises the allowance.
    assert!(provider.fetches() <= 2 + started.elapsed().as_secs() / 5, "{} fetches", provider.fetches());
    assert_eq!(old.sign_in(&server, json!({"jti": "unseen"})).await, "UNAUTHENTICATED", "it has been withdrawn");
    assert_eq!(old.sign_in(&server, same_token).await, "UNAUTHENTICATED", "also for a token that has passed before");
}

#[tokio::test]
async fn known_keys_outlive_an_outage() {
    let (known, unknown) = (Key::ed25519("known"), Key::ed25519("unknown"));
    let provider = Provider::start(&[&known]).await;
    let server = provider.trusted_by_a_server().await;
    assert_eq!(known.sign_in(&server, json!({})).await, "OK");

    provider.published.lock().unwrap().keys = None;
    let before = provider.fetches();
    eventually("a fetch that fails", async || {
        assert_ne!(unknown.sign_in(&server, json!({})).await, "OK");
        (provider.fetches() > before).then_some(())
    })
    .await;
    assert_eq!(known.sign_in(&server, json!({"sub": "bruno"})).await, "OK");
}

#[tokio::test]
async fn a_key_set_alone_is_not_enough_to_start() {
    let provider = Provider::start(&[]).await;
    let mut sandbox = Sandbox::create().await;
    sandbox.set("DENGON_JWKS_URL", &provider.url);
    sandbox.set("DENGON_JWT_ISSUER", ISSUER);
    let mut process = sandbox.spawn(&["serve"]);
    assert!(!process.exit().await.success());
    assert!(process.stderr().to_lowercase().contains("audience"));
}

#[tokio::test]
async fn no_token_is_called_bad_before_any_keys_have_come() {
    let (key, provider) = (Key::ed25519("key"), Provider::start(&[]).await);
    provider.published.lock().unwrap().keys = None;
    let server = provider.trusted_by_a_server().await;
    assert_eq!(key.sign_in(&server, json!({})).await, "UNAVAILABLE");
    provider.publish(&[&key]);
    eventually("the keys", async || {
        let reply = key.sign_in(&server, json!({})).await;
        assert!(reply == "OK" || reply == "UNAVAILABLE", "{reply:?}");
        (reply == "OK").then_some(())
    })
    .await;
}

#[tokio::test]
async fn impatient_clients_cannot_keep_a_new_key_away() {
    let (old, new) = (Key::ed25519("old"), Key::ed25519("new"));
    let provider = Provider::start(&[&old]).await;
    let server = provider.trusted_by_a_server().await;
    assert_eq!(old.sign_in(&server, json!({})).await, "OK");
    provider.publish(&[&new]);
    provider.published.lock().unwrap().delay = Duration::from_secs(2);
    eventually("the new key", async || {
        let reply = tokio::time::timeout(Duration::from_millis(500), new.sign_in(&server, json!({}))).await;
        reply.ok().filter(|reply| *reply == "OK")
    })
    .await;
}
