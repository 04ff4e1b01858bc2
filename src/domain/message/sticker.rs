//! Stickers, in sets that are switched on or off per conversation.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::domain::error::{About, Error, Result};
use crate::domain::ids::{ConversationId, StickerId, StickerSetId};
use crate::domain::{limits, text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sticker {
    pub id: StickerId,
    pub image_url: String,
    pub alt_text: String,
}

impl Sticker {
    pub fn check(&self) -> Result<()> {
        text::web_url("imageUrl", &self.image_url).and(text::label("altText", &self.alt_text))
    }
}

#[derive(Clone, Debug)]
pub struct StickerSet {
    pub id: StickerSetId,
    pub name: String,
    pub enabled_by_default: bool,
    pub stickers: Vec<Sticker>,
}

impl StickerSet {
    pub fn check(&self) -> Result<()> {
        text::label("name", &self.name)?;
        limits::at_most("stickers", self.stickers.len(), limits::STICKERS_PER_SET)?;
        self.stickers.iter().try_for_each(|sticker| sticker.check().about(&sticker.id))
    }

    /// `holders` are the stored sets that hold any of this one's ids.
    pub fn require_unique(&self, holders: &[Self]) -> Result<()> {
        let elsewhere = holders.iter().filter(|holder| holder.id != self.id).flat_map(|holder| &holder.stickers);
        let mut taken: HashSet<_> = elsewhere.map(|sticker| &sticker.id).collect();
        self.stickers.iter().find(|sticker| !taken.insert(&sticker.id)).map_or(Ok(()), |sticker| {
            Err(Error::invalid("stickers", "have ids that no other sticker has, in any set")).about(&sticker.id)
        })
    }
}

/// Some sets, perhaps with only some of their stickers, and some conversations' choices.
#[derive(Debug, Default)]
pub struct Catalogue {
    pub sets: Vec<StickerSet>,
    pub choices: HashMap<(ConversationId, StickerSetId), bool>,
}

impl Catalogue {
    pub fn enabled_in(&self, conversation: ConversationId) -> impl Iterator<Item = &StickerSet> {
        let choice = move |set: &StickerSet| self.choices.get(&(conversation, set.id.clone())).copied();
        self.sets.iter().filter(move |set| choice(set).unwrap_or(set.enabled_by_default))
    }

    pub fn allowed_by_default(&self, id: &StickerId) -> Option<&Sticker> {
        self.sets
            .iter()
            .filter(|set| set.enabled_by_default)
            .flat_map(|set| &set.stickers)
            .find(|sticker| sticker.id == *id)
    }

    pub fn allowed(&self, conversation: ConversationId, id: &StickerId) -> Option<&Sticker> {
        self.enabled_in(conversation).flat_map(|set| &set.stickers).find(|sticker| sticker.id == *id)
    }
}
