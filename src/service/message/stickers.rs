//! Sticker sets.

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, StickerSetId};
use crate::domain::message::sticker::StickerSet;
use crate::domain::message::sticker_choice;
use crate::domain::outcome::Switch;
use crate::domain::people::identity::Caller;
use crate::domain::policy::Access;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;
use crate::service::Service;
use crate::store::Stickers;

impl Service {
    pub async fn sticker_sets(&self, access: &Access) -> Result<Vec<StickerSet>> {
        let id = access.conversation().id;
        Ok(self.store.catalogue(Stickers::All, &[id]).await?.enabled_in(id).cloned().collect())
    }

    pub async fn upsert_sticker_set(&self, caller: &Caller, set: StickerSet) -> Result<StickerSet> {
        caller.require_backend()?;
        set.check()?;
        let write = self.writer.begin(Scope::of(caller).barrier()).await?;
        let ids: Vec<_> = set.stickers.iter().map(|sticker| sticker.id.clone()).collect();
        set.require_unique(&write.tx.catalogue(Stickers::Only(&ids), &[]).await?.sets)?;
        write.tx.save_sticker_set(set.clone()).await?;
        write.commit().await.map(|()| set)
    }

    /// Returns the sets that may now be used there.
    pub async fn choose_sticker_set(
        &self,
        caller: &Caller,
        id: ConversationId,
        set: StickerSetId,
        enabled: Switch,
    ) -> Result<Vec<StickerSet>> {
        let mut write = self.writer.begin(Scope::of(caller).conversation(id)).await?;
        let WorkingSet { conversations, people, effects, .. } = &mut write.set;
        let state = conversations.get(id)?;
        let access = state.access(caller)?;
        // First, so that a stranger cannot have every set loaded while others wait.
        access.require_sticker_chooser(people.standing(caller))?;
        let mut catalogue = write.tx.catalogue(Stickers::All, &[id]).await?;
        sticker_choice::choose(state, people, &access, &mut catalogue, &set, enabled, effects)?;
        write.tx.choose_sticker_set(id, set, enabled).await?;
        write.commit().await.map(|()| catalogue.enabled_in(id).cloned().collect())
    }
}
