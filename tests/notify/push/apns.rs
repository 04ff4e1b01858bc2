//! APNs, over HTTP/2 with a provider token.

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED, ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};

use super::*;

const KEY_FILE: &str = "DENGON_APNS_KEY_FILE";
const KEY_ID: &str = "KEY1234567";
const TEAM_ID: &str = "TEAM123456";
const TOPIC: &str = "com.example.shop";

fn settings<'a>(key_file: &'a str, apns: &'a Receiver) -> [(&'static str, &'a str); 5] {
    [
        (KEY_FILE, key_file),
        ("DENGON_APNS_KEY_ID", KEY_ID),
        ("DENGON_APNS_TEAM_ID", TEAM_ID),
        ("DENGON_APNS_TOPIC", TOPIC),
        ("DENGON_APNS_URL", apns.origin.as_str()),
    ]
}

struct SigningKey {
    file: NamedTempFile,
    public: Vec<u8>,
}

impl SigningKey {
    fn new() -> Self {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        let file = file_holding(&pem(pair.to_pkcs8v1().unwrap().as_ref()));
        Self { file, public: pair.public_key().as_ref().to_vec() }
    }

    async fn server(&self, apns: &Receiver) -> Server {
        Server::start_with(&settings(self.file.path().to_str().unwrap(), apns)).await
    }

    /// The request's provider token, which must be valid.
    fn provider_token(&self, request: &Received) -> String {
        let (scheme, jwt) = request.header("authorization").split_once(' ').unwrap();
        assert!(scheme.eq_ignore_ascii_case("bearer"), "{scheme}");
        let [header, claims] = verified(jwt, &ECDSA_P256_SHA256_FIXED, &self.public);
        assert_eq!(json!([header["alg"], header["kid"], claims["iss"]]), json!(["ES256", KEY_ID, TEAM_ID]));
        assert!((now() - 3600..=now()).contains(&claims["iat"].as_u64().unwrap()), "{claims}");
        jwt.to_owned()
    }
}

fn device(index: usize) -> Value {
    json!({"provider": "APNS", "token": device_token(index)})
}

#[tokio::test]
async fn a_push_is_a_signed_alert_that_fits() {
    let (apns, key) = (Receiver::start(|_, _| Answer::status(200)).await, SigningKey::new());
    let server = key.server(&apns).await;
    let providers = server.backend.query("serverInfo", "pushProviders").await["pushProviders"].take();
    assert_eq!(sorted(providers), json!(["APNS", "WEB_PUSH"]));
    assert_payloads(&server, &apns, &device(1), |request| {
        assert_eq!(request.method, Method::POST);
        assert_eq!(request.version, reqwest::Version::HTTP_2);
        assert_eq!(request.path, format!("/3/device/{}", device_token(1)));
        assert_eq!([request.header("apns-topic"), request.header("apns-push-type")], [TOPIC, "alert"]);
        assert!(request.body.len() <= SIZE_LIMIT, "{} bytes", request.body.len());
        key.provider_token(request);
        let mut fields = request.json();
        let aps = fields.as_object_mut().unwrap().remove("aps").unwrap();
        assert_eq!([&aps["badge"], &aps["thread-id"]], [&fields["badge"], &fields["conversationId"]]);
        assert!(aps["sound"].is_string() && fields.get("title").is_none() && fields.get("body").is_none());
        with(&fields, aps["alert"].clone())
    })
    .await;
}

#[tokio::test]
async fn one_provider_token_serves_until_it_has_expired() {
    let apns = Receiver::start(|count, _| match count {
        2 => Answer::json(403, json!({"reason": "ExpiredProviderToken"})),
        _ => Answer::status(200),
    })
    .await;
    let key = SigningKey::new();
    let server = key.server(&apns).await;
    let (alice, id) = writer_to(&server, device(1)).await;
    alice.send(&id, "One").await;
    apns.wait_for(1).await;
    alice.send(&id, "Two").await;
    let pushes = apns.wait_for(3).await;
    let tokens: Vec<String> = pushes.iter().map(|push| key.provider_token(push)).collect();
    assert_eq!(tokens[0], tokens[1]);
    assert_ne!(tokens[1], tokens[2]);
    assert_eq!(pushes[2].json()["aps"]["alert"]["body"], "Two");
}

#[tokio::test]
async fn each_reason_removes_the_device_drops_the_push_or_is_retried() {
    use super::Fate::{Dead, Dropped, Retried, RetriedAfter};
    let reasons = [
        (400, Dead, "BadDeviceToken DeviceTokenNotForTopic"),
        (410, Dead, "Unregistered ExpiredToken"),
        (403, Dropped, "Forbidden BadEnvironmentKeyIdInToken BadEnvironmentKeyInToken"),
        (413, Dropped, "PayloadTooLarge"),
        (400, Retried, "BadCollapseId BadExpirationDate BadMessageId BadPriority BadTopic DuplicateHeaders"),
        (400, Retried, "IdleTimeout InvalidPushType MissingDeviceToken MissingTopic PayloadEmpty TopicDisallowed"),
        (403, Retried, "BadCertificate BadCertificateEnvironment UnrelatedKeyIdInToken"),
        (403, Retried, "ExpiredProviderToken InvalidProviderToken MissingProviderToken"),
        (404, Retried, "BadPath"),
        (405, Retried, "MethodNotAllowed"),
        (429, Retried, "TooManyProviderTokenUpdates TooManyRequests"),
        (500, RetriedAfter(900), "InternalServerError"),
        (503, RetriedAfter(900), "ServiceUnavailable"),
        (503, Retried, "Shutdown"),
    ];
    let mut failures = Vec::new();
    for (status, fate, names) in reasons {
        failures.extend(names.split(' ').map(|reason| Failure::new(status, json!({"reason": reason}), fate)));
    }
    let (apns, key) = (failing(&failures, 200).await, SigningKey::new());
    let server = key.server(&apns).await;
    assert_fates(&server, &apns, &failures, device).await;
    assert!(server.process.stderr().contains("is for the other environment"));
}

#[tokio::test]
async fn a_token_that_is_not_hexadecimal_is_refused() {
    let (apns, key) = (Receiver::start(|_, _| Answer::status(200)).await, SigningKey::new());
    let server = key.server(&apns).await;
    let alice = server.user("alice").await;
    for wrong in ["", "not hexadecimal", "ab/cd"] {
        let input = json!({"provider": "APNS", "token": wrong});
        assert_eq!(alice.try_mutate("registerDevice", input).await, "BAD_USER_INPUT", "{wrong:?}");
    }
}

#[tokio::test]
async fn a_bad_key_file_stops_the_start() {
    let apns = Receiver::start(|_, _| Answer::status(200)).await;
    let files = [file_holding("not a key"), file_holding(&pem(b"not a key"))];
    for path in files.iter().map(|file| file.path().to_str().unwrap()).chain(["missing.p8"]) {
        assert_start_refused(&settings(path, &apns), KEY_FILE).await;
    }
}
