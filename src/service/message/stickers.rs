//! Sticker sets.

use crate::domain::error::{Error, Result};
use crate::domain::event::ChangeReason;
use crate::domain::ids::{ConversationId, StickerSetId};
use crate::domain::message::sticker::StickerSet;
use crate::domain::people::identity::Caller;
use crate::domain::policy::Access;
use crate::service::Service;

impl Service {
    pub async fn sticker_sets(&self, access: &Access) -> Result<Vec<StickerSet>> {
        let id = access.conversation().id;
        Ok(self.store.catalogue(None, &[id]).await?.enabled_in(id).cloned().collect())
    }

    pub async fn upsert_sticker_set(&self, caller: &Caller, set: StickerSet) -> Result<StickerSet> {
        caller.require_backend()?;
        set.check()?;
        let mut write = self.writer.begin().await?;
        let ids = set.stickers.iter().map(|sticker| &sticker.id).collect();
        set.require_unique(&write.tx.catalogue(Some(ids), &[]).await?.sets)?;
        write.tx.save_sticker_set(set.clone()).await?;
        write.commit(&[]).await.map(|()| set)
    }

    /// Returns the sets that may now be used there.
    pub async fn choose_sticker_set(
        &self,
        caller: &Caller,
        id: ConversationId,
        set: StickerSetId,
        enabled: bool,
    ) -> Result<Vec<StickerSet>> {
        let mut write = self.writer.begin_as(caller, &[]).await?;
        let state = write.state(id).await?;
        state.access(caller)?.require_sticker_chooser()?;
        let mut catalogue = write.tx.catalogue(None, &[id]).await?;
        if !catalogue.sets.iter().any(|known| known.id == set) {
            return Err(Error::not_found("sticker set"));
        }
        if catalogue.enabled_in(id).any(|usable| usable.id == set) != enabled {
            write.effects.announce(state.event(ChangeReason::Updated, caller, write.effects.now()));
        }
        catalogue.choices.insert((id, set.clone()), enabled);
        write.tx.choose_sticker_set(id, set, enabled).await?;
        write.commit(&[]).await.map(|()| catalogue.enabled_in(id).cloned().collect())
    }
}
