//! Values that every node shares.

use dengon_entity::setting;
use sea_orm::EntityTrait;

use super::database::connect::Store;
use super::database::db::Db;
use super::database::failure::log_as_internal;
use super::database::tx::Tx;
use super::record::record;
use crate::domain::error::Result;

struct Setting {
    name: String,
    value: String,
}

record!(Setting in setting { name, value });

impl Db {
    pub(super) async fn setting(&self, name: &str) -> Result<Option<String>> {
        Ok(self.record::<Setting>(setting::Entity::find_by_id(name)).await?.map(|setting| setting.value))
    }
}

impl Tx {
    pub(super) async fn save_settings<const N: usize>(&self, settings: [(&str, String); N]) -> Result<()> {
        self.upsert(settings.map(|(name, value)| Setting { name: name.into(), value }).iter().collect()).await
    }
}

impl Store {
    /// The stored value, which is `proposal` only for the first node that ever asks.
    pub async fn setting_or_insert(&self, name: &str, proposal: String) -> Result<String> {
        if let Some(value) = self.setting(name).await? {
            return Ok(value);
        }
        self.housekeeper.insert_if_missing(&[Setting { name: name.into(), value: proposal }]).await?;
        self.setting(name).await?.ok_or_else(|| log_as_internal("a setting has vanished"))
    }
}
