//! Switching a sticker set on or off in one conversation.

use super::sticker::Catalogue;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::ids::StickerSetId;
use crate::domain::outcome::Switch;
use crate::domain::people::People;
use crate::domain::policy::Access;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// `access` has passed `require_sticker_chooser`. `catalogue` holds every set, and this conversation's choices.
pub fn choose(
    state: &ConversationState,
    people: &People,
    access: &Access,
    catalogue: &mut Catalogue,
    set: &StickerSetId,
    enabled: Switch,
    effects: &mut Effects,
) -> Result<()> {
    let id = state.conversation.id;
    if !catalogue.sets.iter().any(|known| known.id == *set) {
        return Err(Error::not_found("sticker set"));
    }
    if Switch::from(catalogue.enabled_in(id).any(|usable| usable.id == *set)) != enabled {
        state.announce_update(Visibility::Everyone, &access.actor(people)?, effects);
    }
    catalogue.choices.insert((id, set.clone()), enabled == Switch::On);
    Ok(())
}
