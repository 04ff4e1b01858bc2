//! FCM HTTP v1, with a service account whose token endpoint is a mock too.

use std::collections::HashMap;

use aws_lc_rs::encoding::{AsDer, Pkcs8V1Der};
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{KeyPair, RSA_PKCS1_2048_8192_SHA256, RsaKeyPair};

use super::*;

const CREDENTIALS: &str = "DENGON_FCM_CREDENTIALS";
const EMAIL: &str = "push@corner-shop.example";
const SCOPE: &str = "https://www.googleapis.com/auth/firebase.messaging";

struct Account {
    json: Value,
    file: NamedTempFile,
    public: Vec<u8>,
    oauth: Receiver,
}

impl Account {
    /// Its token endpoint fails `outages` times, then grants `access-1`, `access-2` and so on.
    async fn new(outages: usize) -> Self {
        let oauth = Receiver::start(move |count, _| {
            if count <= outages {
                return Answer::status(503);
            }
            let access = format!("access-{}", count - outages);
            Answer::json(200, json!({"access_token": access, "expires_in": 3599, "token_type": "Bearer"}))
        })
        .await;
        let pair = RsaKeyPair::generate(KeySize::Rsa2048).unwrap();
        let pkcs8: Pkcs8V1Der<'static> = pair.as_der().unwrap();
        let json = json!({
            "type": "service_account", "project_id": "corner-shop", "private_key_id": "key-1",
            "private_key": pem(pkcs8.as_ref()), "client_email": EMAIL, "token_uri": format!("{}/token", oauth.origin),
        });
        Self { file: file_holding(&json.to_string()), json, public: pair.public_key().as_ref().to_vec(), oauth }
    }

    async fn server(&self, fcm: &Receiver) -> Server {
        let path = self.file.path().to_str().unwrap();
        Server::start_with(&[(CREDENTIALS, path), ("DENGON_FCM_URL", fcm.origin.as_str())]).await
    }

    fn assert_grant(&self, request: &Received) {
        assert_eq!(request.method, Method::POST);
        assert_eq!(request.path, "/token");
        assert!(request.header("content-type").starts_with("application/x-www-form-urlencoded"));
        let fields: HashMap<String, String> = url::form_urlencoded::parse(&request.body).into_owned().collect();
        assert_eq!(fields["grant_type"], "urn:ietf:params:oauth:grant-type:jwt-bearer");
        let [header, claims] = verified(&fields["assertion"], &RSA_PKCS1_2048_8192_SHA256, &self.public);
        assert_eq!(
            json!([header["alg"], claims["iss"], claims["scope"], claims["aud"]]),
            json!(["RS256", EMAIL, SCOPE, self.json["token_uri"]])
        );
        let (issued, expires) = (claims["iat"].as_u64().unwrap(), claims["exp"].as_u64().unwrap());
        assert!(issued <= now() && now() < expires && expires - issued <= 3600, "{claims}");
    }
}

fn device(index: usize) -> Value {
    json!({"provider": "FCM", "token": device_token(index)})
}

fn accepted() -> Answer {
    Answer::json(200, json!({"name": "projects/corner-shop/messages/1"}))
}

fn error(code: u16, status: &str, message: &str, details: Value) -> Value {
    json!({"error": {"code": code, "message": message, "status": status, "details": details}})
}

fn fcm_error(code: &str) -> Value {
    json!({"@type": "type.googleapis.com/google.firebase.fcm.v1.FcmError", "errorCode": code})
}

#[tokio::test]
async fn a_push_fits_and_goes_out_under_the_service_accounts_token() {
    let (fcm, account) = (Receiver::start(|_, _| accepted()).await, Account::new(0).await);
    let server = account.server(&fcm).await;
    let providers = server.backend.query("serverInfo", "pushProviders").await["pushProviders"].take();
    assert_eq!(sorted(providers), json!(["FCM", "WEB_PUSH"]));
    assert_payloads(&server, &fcm, &device(1), |request| {
        assert_eq!(request.method, Method::POST);
        assert_eq!(request.path, "/v1/projects/corner-shop/messages:send");
        assert_eq!(request.header("authorization"), "Bearer access-1");
        assert!(request.header("content-type").starts_with("application/json"));
        let message = request.json()["message"].take();
        let (notification, data) = (&message["notification"], &message["data"]);
        assert_eq!(message["token"], device_token(1));
        assert_eq!(message["apns"]["payload"]["aps"]["sound"], "default");
        assert_eq!(*notification, json!({"title": data["title"], "body": data["body"]}));
        // `text` also insists that each value is a string, as FCM does.
        let fields = [notification, data].into_iter().flat_map(|part| part.as_object().unwrap());
        let size: usize = fields.map(|(key, value)| key.len() + text(value).len()).sum();
        assert!(size <= SIZE_LIMIT, "{size} bytes");
        let number = |name: &str| text(&data[name]).parse::<u64>().unwrap();
        with(data, json!({"sequence": number("sequence"), "badge": number("badge")}))
    })
    .await;
    let grants = account.oauth.requests();
    assert_eq!(grants.len(), 1);
    account.assert_grant(&grants[0]);
}

#[tokio::test]
async fn the_access_token_is_fetched_again_after_an_outage_and_after_a_401() {
    let fcm = Receiver::start(|count, _| match count {
        2 => Answer::json(401, error(401, "UNAUTHENTICATED", "Invalid authentication credentials.", json!([]))),
        _ => accepted(),
    })
    .await;
    let account = Account::new(1).await;
    let server = account.server(&fcm).await;
    let (alice, id) = writer_to(&server, device(1)).await;
    alice.send(&id, "One").await;
    fcm.wait_for(1).await;
    alice.send(&id, "Two").await;
    let pushes = fcm.wait_for(3).await;
    let bearers: Vec<&str> = pushes.iter().map(|push| push.header("authorization")).collect();
    assert_eq!(bearers, ["Bearer access-1", "Bearer access-1", "Bearer access-2"]);
    assert_eq!(pushes[2].json()["message"]["data"]["body"], "Two");
    account.oauth.requests().iter().for_each(|grant| account.assert_grant(grant));
}

#[tokio::test]
async fn each_error_removes_the_device_drops_the_push_or_waits_as_long_as_google_asks() {
    use super::Fate::{Dead, Dropped, Retried, RetriedAfter};
    let bad_token = "The registration token is not a valid FCM registration token";
    let mut failures = [
        (404, "NOT_FOUND", "UNREGISTERED", "Requested entity was not found.", Dead),
        (403, "PERMISSION_DENIED", "SENDER_ID_MISMATCH", "SenderId mismatch", Dead),
        (400, "INVALID_ARGUMENT", "INVALID_ARGUMENT", bad_token, Dead),
        (400, "INVALID_ARGUMENT", "INVALID_ARGUMENT", "Message is too big", Dropped),
        (401, "UNAUTHENTICATED", "THIRD_PARTY_AUTH_ERROR", "Auth error from APNS or Web Push Service", Dropped),
        (429, "RESOURCE_EXHAUSTED", "QUOTA_EXCEEDED", "Quota exceeded.", Retried),
        (500, "INTERNAL", "INTERNAL", "Internal error encountered.", RetriedAfter(10)),
        (500, "UNKNOWN", "UNSPECIFIED_ERROR", "Unknown error.", RetriedAfter(10)),
        (503, "UNAVAILABLE", "UNAVAILABLE", "The service is currently unavailable.", RetriedAfter(10)),
    ]
    .map(|(code, status, reason, message, fate)| {
        Failure::new(code, error(code, status, message, json!([fcm_error(reason)])), fate)
    })
    .to_vec();
    for (field, fate) in [("message.token", Dead), ("message.data[0].value", Dropped), ("message.fid", Dead)] {
        let violations = json!([{"field": field, "description": "Invalid value"}]);
        let bad_request = json!({"@type": "type.googleapis.com/google.rpc.BadRequest", "fieldViolations": violations});
        let details = json!([fcm_error("INVALID_ARGUMENT"), bad_request]);
        let body = error(400, "INVALID_ARGUMENT", "Request contains an invalid argument.", details);
        failures.push(Failure::new(400, body, fate));
    }
    // A wrong project or a missing role says nothing about the device.
    for (code, status) in [(404, "NOT_FOUND"), (403, "PERMISSION_DENIED")] {
        failures.push(Failure::new(code, error(code, status, "Check the project.", json!([])), Dropped));
    }
    failures.push(Failure { retry_after: None, ..Failure::new(429, json!({}), RetriedAfter(60)) });
    failures.push(Failure { retry_after: Some(1), ..Failure::new(503, json!({}), RetriedAfter(10)) });
    let (fcm, account) = (failing(&failures, 200).await, Account::new(0).await);
    assert_fates(&account.server(&fcm).await, &fcm, &failures, device).await;
}

#[tokio::test]
async fn a_bad_credentials_file_stops_the_start() {
    let (fcm, account) = (Receiver::start(|_, _| accepted()).await, Account::new(0).await);
    let changed = |change: Value| file_holding(&with(&account.json, change).to_string());
    let files = [
        file_holding("not JSON"),
        changed(json!({"project_id": null})),
        changed(json!({"private_key": "not a key"})),
        changed(json!({"private_key": pem(b"not a key")})),
    ];
    for path in files.iter().map(|file| file.path().to_str().unwrap()).chain(["missing.json"]) {
        assert_start_refused(&[(CREDENTIALS, path), ("DENGON_FCM_URL", fcm.origin.as_str())], CREDENTIALS).await;
    }
}

#[tokio::test]
async fn an_installation_id_is_sent_as_one() {
    let (fcm, account) = (Receiver::start(|_, _| accepted()).await, Account::new(0).await);
    let (server, installation) = (account.server(&fcm).await, "dKx3-vQ9T_2mZr8aLw0pYc");
    let (alice, id) = writer_to(&server, json!({"provider": "FCM", "token": installation})).await;
    alice.send(&id, "One").await;
    let message = fcm.wait_for(1).await[0].json()["message"].take();
    assert_eq!(json!([message["fid"], message["token"]]), json!([installation, null]));
}
