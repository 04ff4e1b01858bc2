//! Values that are made once and then shared by every node.

use dengon_entity::setting;
use sea_orm::EntityTrait;

use super::database::connect::Store;
use super::database::failure::log_as_internal;
use super::record::record;
use crate::domain::error::Result;

struct Setting {
    name: String,
    value: String,
}

record!(Setting in setting { name, value });

impl Store {
    /// The stored value, which is `proposal` only for the first node that ever asks.
    pub async fn setting_or_insert(&self, name: &str, proposal: String) -> Result<String> {
        let find = || self.record::<Setting>(setting::Entity::find_by_id(name));
        if let Some(setting) = find().await? {
            return Ok(setting.value);
        }
        self.housekeeper.insert_if_missing(&Setting { name: name.into(), value: proposal }).await?;
        find().await?.map(|setting| setting.value).ok_or_else(|| log_as_internal("a setting has vanished"))
    }
}
