//! Sticker sets, and each conversation's choice among them.

use std::collections::HashMap;

use dengon_entity::{sticker, sticker_choice, sticker_set};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QueryTrait};

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, StickerId, StickerSetId};
use crate::domain::message::sticker::{Catalogue, Sticker, StickerSet};
use crate::domain::outcome::Switch;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::record;

struct SetRow {
    id: StickerSetId,
    name: String,
    enabled_by_default: bool,
}

struct StickerRow {
    id: StickerId,
    set_id: StickerSetId,
    position: i32,
    image_url: String,
    alt_text: String,
}

struct Choice {
    conversation_id: ConversationId,
    set_id: StickerSetId,
    enabled: bool,
}

record!(SetRow in sticker_set { id, name, enabled_by_default });
record!(StickerRow in sticker { id, set_id, position, image_url, alt_text });
record!(Choice in sticker_choice { conversation_id, set_id, enabled });

#[derive(Clone, Copy)]
pub enum Stickers<'a> {
    All,
    /// Each within its set.
    Only(&'a [StickerId]),
}

impl Db {
    /// Stickers in their sets, with these conversations' choices among the sets.
    pub async fn catalogue(&self, wanted: Stickers<'_>, conversations: &[ConversationId]) -> Result<Catalogue> {
        let only = match wanted {
            Stickers::All => None,
            Stickers::Only([]) => return Ok(Catalogue::default()),
            Stickers::Only(ids) => Some(ids),
        };
        let stickers =
            sticker::Entity::find().apply_if(only, |all, ids| all.filter(self.among(sticker::Column::Id, ids)));
        let stickers: Vec<StickerRow> = self.records(stickers.order_by_asc(sticker::Column::Position)).await?;
        let theirs = only.map(|_| self.among(sticker_set::Column::Id, stickers.iter().map(|row| &row.set_id)));
        let sets = sticker_set::Entity::find().apply_if(theirs, QueryFilter::filter);
        let sets: Vec<SetRow> = self.records(sets.order_by_asc(sticker_set::Column::Id)).await?;
        let choices = self.sticker_choices(conversations).await?;

        let sticker = |row: &StickerRow| Sticker {
            id: row.id.clone(),
            image_url: row.image_url.clone(),
            alt_text: row.alt_text.clone(),
        };
        let set = |SetRow { id, name, enabled_by_default }| {
            let stickers = stickers.iter().filter(|row| row.set_id == id).map(sticker).collect();
            StickerSet { id, name, enabled_by_default, stickers }
        };
        Ok(Catalogue { sets: sets.into_iter().map(set).collect(), choices })
    }

    pub async fn sticker_choices(
        &self,
        conversations: &[ConversationId],
    ) -> Result<HashMap<(ConversationId, StickerSetId), bool>> {
        let chosen = self.among(sticker_choice::Column::ConversationId, conversations);
        let choices: Vec<Choice> = self.records(sticker_choice::Entity::find().filter(chosen)).await?;
        Ok(choices.into_iter().map(|row| ((row.conversation_id, row.set_id), row.enabled)).collect())
    }
}

impl Tx {
    pub async fn save_sticker_set(&self, set: StickerSet) -> Result<()> {
        let StickerSet { id: set_id, name, enabled_by_default, stickers } = set;
        sticker::Entity::delete_many().filter(sticker::Column::SetId.eq(&set_id)).exec(&self.db).await?;
        let row = |(position, Sticker { id, image_url, alt_text })| StickerRow {
            id,
            set_id: set_id.clone(),
            position,
            image_url,
            alt_text,
        };
        let rows: Vec<StickerRow> = (0..).zip(stickers).map(row).collect();
        self.insert(rows.iter().collect()).await?;
        self.upsert(vec![&SetRow { id: set_id, name, enabled_by_default }]).await
    }

    pub async fn choose_sticker_set(
        &self,
        conversation_id: ConversationId,
        set_id: StickerSetId,
        enabled: Switch,
    ) -> Result<()> {
        self.save_sticker_choices(vec![(conversation_id, set_id, enabled == Switch::On)]).await
    }

    pub async fn save_sticker_choices(&self, choices: Vec<(ConversationId, StickerSetId, bool)>) -> Result<()> {
        let rows = Vec::from_iter(choices.into_iter().map(|(conversation_id, set_id, enabled)| Choice {
            conversation_id,
            set_id,
            enabled,
        }));
        self.upsert(rows.iter().collect()).await
    }
}
