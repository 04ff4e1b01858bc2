//! One attempt at a webhook, signed as Standard Webhooks specifies.

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::header::CONTENT_TYPE;

use super::call::{Answer, Failure, LazyClient};
use super::look_up::{access_of, look_up};
use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::notify::outbox::Delivery;
use crate::domain::notify::webhook::{SECRET_PREFIX, Webhook};
use crate::domain::people::identity::Caller;
use crate::store::Store;

static CLIENT: LazyClient = LazyClient::new(|client| client);

pub async fn attempt(store: &Store, webhook: &Webhook, delivery: &Delivery, base_url: &str) -> Result<(), Failure> {
    // The host would otherwise pass it on by e-mail to someone who has been removed or shut out.
    if let Some((user, _)) = &delivery.topic.notified
        && access_of(store, &Caller::User(user.clone()), &delivery.topic).await?.is_none()
    {
        return Ok(());
    }
    let (access, message) = look_up(store, &webhook.caller(), &delivery.topic).await?;
    let Some(body) = webhook.body(&delivery.topic, access.as_ref(), message.as_ref(), base_url) else { return Ok(()) };
    let (id, timestamp, body) = (format!("msg_{:x}", delivery.id), now().seconds(), body.to_string());
    let secret = STANDARD.decode(webhook.secret.trim_start_matches(SECRET_PREFIX)).map_err(Failure::retry)?;
    let signature =
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &secret), format!("{id}.{timestamp}.{body}").as_bytes());
    let request = CLIENT
        .post(&webhook.url)?
        .header(CONTENT_TYPE, "application/json")
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", format!("v1,{}", STANDARD.encode(signature)));
    Answer::to(request.body(body)).await?.outcome("")
}
