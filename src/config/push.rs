//! The settings of the push providers.

use anyhow::{Context, bail};
use clap::Args;
use clap::builder::BoolishValueParser;

use super::{given, web_url};
use crate::delivery::{Apns, Fcm, PushSettings};
use crate::domain::notify::address::PushAddresses;

#[derive(Args, Clone)]
#[command(next_help_heading = "Push")]
pub struct Push {
    /// A Firebase service account's JSON file
    #[arg(long, env = "DENGON_FCM_CREDENTIALS", value_name = "FILE")]
    fcm_credentials: Option<String>,
    /// The base URL of FCM's HTTP v1 API [default: Google's]
    #[arg(long, env = "DENGON_FCM_URL", value_name = "URL")]
    fcm_url: Option<String>,
    /// An APNs signing key's .p8 file; needs the key id, the team id and the topic too
    #[arg(long, env = "DENGON_APNS_KEY_FILE", value_name = "FILE")]
    apns_key_file: Option<String>,
    /// The id of that key
    #[arg(long, env = "DENGON_APNS_KEY_ID", value_name = "ID")]
    apns_key_id: Option<String>,
    /// The id of your Apple developer team
    #[arg(long, env = "DENGON_APNS_TEAM_ID", value_name = "ID")]
    apns_team_id: Option<String>,
    /// Your app's bundle id
    #[arg(long, env = "DENGON_APNS_TOPIC", value_name = "TOPIC")]
    apns_topic: Option<String>,
    /// The base URL of APNs, for sandbox devices too [default: Apple's]
    #[arg(long, env = "DENGON_APNS_URL", value_name = "URL")]
    apns_url: Option<String>,
    /// Let a Web Push endpoint be plain http or a private address. For tests
    #[arg(long, env = "DENGON_ALLOW_PRIVATE_PUSH", value_name = "BOOL", num_args = 0..=1, default_value = "false",
          default_missing_value = "true", action = clap::ArgAction::Set, value_parser = BoolishValueParser::new())]
    allow_private_push: bool,
}

fn load<T>(name: &str, path: &str, parse: impl FnOnce(&[u8]) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let loaded = std::fs::read(path).map_err(Into::into).and_then(|bytes| parse(&bytes));
    loaded.with_context(|| format!("{name}: cannot use {path}"))
}

impl Push {
    pub fn settings(&self) -> anyhow::Result<PushSettings> {
        let fcm_url = web_url("DENGON_FCM_URL", given(&self.fcm_url).unwrap_or("https://fcm.googleapis.com"))?;
        let fcm = given(&self.fcm_credentials)
            .map(|path| load("DENGON_FCM_CREDENTIALS", path, |json| Fcm::new(json, &fcm_url)));
        let apns_url = given(&self.apns_url).map(|url| web_url("DENGON_APNS_URL", url)).transpose()?;
        let apns = match [&self.apns_key_file, &self.apns_key_id, &self.apns_team_id, &self.apns_topic].map(given) {
            [None, None, None, None] => None,
            [Some(path), Some(key_id), Some(team_id), Some(topic)] => {
                Some(load("DENGON_APNS_KEY_FILE", path, |key| {
                    Apns::new(key, [key_id, team_id, topic].map(|id| id.trim().into()), apns_url)
                })?)
            }
            _ => bail!(
                "DENGON_APNS_KEY_FILE, DENGON_APNS_KEY_ID, DENGON_APNS_TEAM_ID and DENGON_APNS_TOPIC must all be set"
            ),
        };
        let addresses = if self.allow_private_push { PushAddresses::Any } else { PushAddresses::PublicOnly };
        Ok(PushSettings { fcm: fcm.transpose()?, apns, addresses })
    }
}
