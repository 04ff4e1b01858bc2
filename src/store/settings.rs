//! Values that are made once and then shared by every node.

use dengon_entity::setting;
use sea_orm::sea_query::{ExprTrait, OnConflict};

use super::database::connect::Store;
use super::database::db::{Db, corrupt};
use super::record::{Record, record};
use super::select::col;
use crate::domain::error::Result;

struct Setting {
    name: String,
    value: String,
}

record!(Setting in setting { name, value });

impl Db {
    async fn setting(&self, name: &str) -> Result<Option<String>> {
        let found: Vec<Setting> =
            self.records(Setting::select().and_where(col(setting::Column::Name).eq(name))).await?;
        Ok(found.into_iter().next().map(|setting| setting.value))
    }
}

impl Store {
    /// The stored value, which is `proposal` only for the first node that ever asks.
    pub async fn setting_or_insert(&self, name: &str, proposal: String) -> Result<String> {
        if let Some(value) = self.setting(name).await? {
            return Ok(value);
        }
        let (mut tx, setting) = (self.begin_housekeeping().await?, Setting { name: name.into(), value: proposal });
        tx.0.insert_or(vec![&setting], Some(OnConflict::new().do_nothing().to_owned())).await?;
        tx.commit().await?;
        self.setting(name).await?.ok_or_else(|| corrupt("a setting has vanished"))
    }
}
