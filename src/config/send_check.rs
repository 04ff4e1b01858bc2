//! The settings of the send check.

use std::time::Duration;

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};

use super::{given, web_url};
use crate::delivery::{OnFailure, SendCheck};

const USUAL_TIMEOUT: Duration = Duration::from_millis(1_500);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Args, Clone)]
#[command(next_help_heading = "The send check")]
pub struct SendCheckSettings {
    /// Asked before each message of a person's is stored. It sees every DM
    #[arg(long, env = "DENGON_SEND_CHECK_URL", hide_env_values = true, value_name = "URL")]
    send_check_url: Option<String>,
    /// whsec_ and a key in base64, which signs each call as a webhook is signed
    #[arg(long, env = "DENGON_SEND_CHECK_SECRET", hide_env_values = true, value_name = "SECRET")]
    send_check_secret: Option<String>,
    /// For its one attempt; at most 5s [default: 1500ms]
    #[arg(long, env = "DENGON_SEND_CHECK_TIMEOUT", value_name = "DURATION")]
    send_check_timeout: Option<String>,
    /// Whether to allow or refuse a message when the check gives no valid answer in time [default: allow]
    #[arg(long, env = "DENGON_SEND_CHECK_ON_FAILURE", value_name = "ACTION")]
    send_check_on_failure: Option<String>,
}

impl SendCheckSettings {
    pub fn check(&self) -> anyhow::Result<Option<SendCheck>> {
        let timeout = given(&self.send_check_timeout).map_or(Ok(USUAL_TIMEOUT), humantime::parse_duration);
        let timeout = timeout.context("DENGON_SEND_CHECK_TIMEOUT is not a duration, such as 1500ms")?;
        ensure!(
            !timeout.is_zero() && timeout <= LONGEST_TIMEOUT,
            "DENGON_SEND_CHECK_TIMEOUT must be above 0, and at most 5s"
        );
        let on_failure = OnFailure::from_str(given(&self.send_check_on_failure).unwrap_or("allow").trim(), true);
        let on_failure = on_failure.ok().context("DENGON_SEND_CHECK_ON_FAILURE must be allow or refuse")?;

        let Some(url) = given(&self.send_check_url) else { return Ok(None) };
        let url = web_url("DENGON_SEND_CHECK_URL", url)?;
        let secret = given(&self.send_check_secret).context("DENGON_SEND_CHECK_URL needs DENGON_SEND_CHECK_SECRET")?;
        let check = SendCheck::new(url, secret.trim(), timeout, on_failure);
        check.context("DENGON_SEND_CHECK_SECRET must be whsec_ and then a key in base64").map(Some)
    }
}
