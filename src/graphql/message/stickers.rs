//! Stickers and their sets.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use crate::domain::error::Result;
use crate::domain::ids::{StickerId, StickerSetId};
use crate::domain::message::sticker;
use crate::graphql::context::{conversation_id, service_and_caller, session};
use crate::graphql::guards::{Callers, MayRead, Nullable, Write, guarded};
use crate::graphql::payload::payloads;

pub struct Sticker<'a>(pub &'a sticker::Sticker);

#[Object]
impl Sticker<'_> {
    /// Unique across all sets.
    async fn id(&self) -> ID {
        ID::from(&self.0.id)
    }

    #[graphql(tag = "points=5")]
    async fn image_url(&self) -> &str {
        &self.0.image_url
    }

    async fn alt_text(&self) -> &str {
        &self.0.alt_text
    }
}

struct StickerSet(sticker::StickerSet);

#[Object]
impl StickerSet {
    async fn id(&self) -> ID {
        ID::from(&self.0.id)
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    #[graphql(tag = "items=10")]
    async fn stickers(&self) -> Vec<Sticker<'_>> {
        self.0.stickers.iter().map(Sticker).collect()
    }
}

#[derive(Default)]
pub struct StickerQuery;

#[Object]
impl StickerQuery {
    /// The sticker sets that may be used in this conversation.
    #[graphql(tag = "items=1")]
    async fn sticker_sets(&self, ctx: &Context<'_>, conversation_id: ID) -> Nullable<Vec<StickerSet>> {
        guarded(ctx, MayRead(&conversation_id), async {
            let session = session(ctx)?;
            let sets = session.service().sticker_sets(&session.access(&conversation_id).await?).await?;
            Ok(sets.into_iter().map(StickerSet).collect())
        })
        .await
    }
}

#[derive(InputObject)]
struct UpsertStickerSetInput {
    id: ID,
    name: String,
    enabled_by_default: bool,
    stickers: Vec<StickerInput>,
}

#[derive(InputObject)]
struct StickerInput {
    id: ID,
    image_url: String,
    alt_text: String,
}

#[derive(InputObject)]
struct SetStickerSetEnabledInput {
    conversation_id: ID,
    sticker_set_id: ID,
    enabled: bool,
}

payloads!(UpsertStickerSetPayload => sticker_set: StickerSet);

#[derive(SimpleObject)]
struct SetStickerSetEnabledPayload {
    #[graphql(tag = "items=1")]
    sticker_sets: Vec<StickerSet>,
}

#[derive(Default)]
pub struct StickerMutation;

#[Object]
impl StickerMutation {
    /// Backend only. Replaces the set's stickers: one that is left out can no longer be sent.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn upsert_sticker_set(
        &self,
        ctx: &Context<'_>,
        input: UpsertStickerSetInput,
    ) -> Result<UpsertStickerSetPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let sticker = |StickerInput { id, image_url, alt_text }| {
            Ok(sticker::Sticker { id: StickerId::parse_item("id", &id)?, image_url, alt_text })
        };
        let set = sticker::StickerSet {
            id: StickerSetId::parse("id", &input.id)?,
            name: input.name,
            enabled_by_default: input.enabled_by_default,
            stickers: input.stickers.into_iter().map(sticker).collect::<Result<_>>()?,
        };
        Ok(UpsertStickerSetPayload { sticker_set: StickerSet(service.upsert_sticker_set(caller, set).await?) })
    }

    /// Overrides a set's default in one conversation: for a group's owner, an inbox's manager, or the backend where
    /// it may read.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn set_sticker_set_enabled(
        &self,
        ctx: &Context<'_>,
        input: SetStickerSetEnabledInput,
    ) -> Result<SetStickerSetEnabledPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let set = StickerSetId::parse("stickerSetId", &input.sticker_set_id)?;
        let sets = service.choose_sticker_set(caller, id, set, input.enabled.into()).await?;
        Ok(SetStickerSetEnabledPayload { sticker_sets: sets.into_iter().map(StickerSet).collect() })
    }
}
