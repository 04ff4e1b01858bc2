//! Sticker sets, and each conversation's choice among them.

use dengon_entity::{sticker, sticker_choice, sticker_set};
use sea_orm::sea_query::Order;

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, StickerId, StickerSetId};
use crate::domain::message::sticker::{Catalogue, Sticker, StickerSet};
use crate::store::database::db::{Db, Tx};
use crate::store::record::{Record, record};
use crate::store::select::{col, is};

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

impl Db {
    /// Every set, or `only` these stickers within their sets, with these conversations' choices.
    pub async fn catalogue(
        &self,
        only: Option<Vec<&StickerId>>,
        conversations: &[ConversationId],
    ) -> Result<Catalogue> {
        if only.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Catalogue::default());
        }
        let (mut stickers, mut sets) = (StickerRow::select(), SetRow::select());
        stickers.and_where_option(only.clone().map(|ids| self.among(col(sticker::Column::Id), ids)));
        let stickers: Vec<StickerRow> =
            self.records(stickers.order_by_expr(col(sticker::Column::Position), Order::Asc)).await?;
        sets.and_where_option(
            only.map(|_| self.among(col(sticker_set::Column::Id), stickers.iter().map(|row| &row.set_id))),
        );
        let sets: Vec<SetRow> = self.records(sets.order_by_expr(col(sticker_set::Column::Id), Order::Asc)).await?;
        let chosen = self.among(col(sticker_choice::Column::ConversationId), conversations);
        let choices: Vec<Choice> = self.records(Choice::select().and_where(chosen)).await?;

        let sticker = |row: &StickerRow| Sticker {
            id: row.id.clone(),
            image_url: row.image_url.clone(),
            alt_text: row.alt_text.clone(),
        };
        let set = |SetRow { id, name, enabled_by_default }| {
            let stickers = stickers.iter().filter(|row| row.set_id == id).map(sticker).collect();
            StickerSet { id, name, enabled_by_default, stickers }
        };
        Ok(Catalogue {
            sets: sets.into_iter().map(set).collect(),
            choices: choices.into_iter().map(|row| ((row.conversation_id, row.set_id), row.enabled)).collect(),
        })
    }
}

impl Tx {
    pub async fn save_sticker_set(&mut self, set: StickerSet) -> Result<()> {
        let StickerSet { id: set_id, name, enabled_by_default, stickers } = set;
        self.delete(sticker::Entity, is(sticker::Column::SetId, &set_id)).await?;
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
        &mut self,
        conversation_id: ConversationId,
        set_id: StickerSetId,
        enabled: bool,
    ) -> Result<()> {
        self.upsert(vec![&Choice { conversation_id, set_id, enabled }]).await
    }
}
