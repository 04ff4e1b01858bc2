//! The content rules, kept as one value, with a version beside it that nodes can poll cheaply.

use crate::domain::error::Result;
use crate::domain::safety::rules::ContentRule;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::values::{from_json, to_json};

const RULES: &str = "content_rules";
const VERSION: &str = "content_rules_version";

impl Db {
    pub async fn content_rules(&self) -> Result<Vec<ContentRule>> {
        Ok(self.setting(RULES).await?.map(|json| from_json(&json)).transpose()?.unwrap_or_default())
    }

    /// `None` until rules have been set.
    pub async fn content_rules_version(&self) -> Result<Option<String>> {
        self.setting(VERSION).await
    }
}

impl Tx {
    pub async fn save_content_rules(&self, rules: &[ContentRule], version: String) -> Result<()> {
        self.save_settings([(RULES, to_json(rules)), (VERSION, version)]).await
    }
}
