//! Files on messages. Their bytes travel over routes of their own.

use async_graphql::{Context, ID, Object};

use crate::domain::error::Result;
use crate::domain::message::attachment::{AttachmentId, File};
use crate::graphql::context::session;

pub struct Attachment<'a>(pub AttachmentId, pub &'a File);

/// One file on one message. Sending the same upload again makes another, with its own id and URL.
#[Object]
impl Attachment<'_> {
    async fn id(&self) -> ID {
        ID::from(self.0)
    }

    /// The file's name as it was uploaded, less any folders.
    async fn name(&self) -> &str {
        &self.1.name
    }

    /// Found from the bytes, never taken on trust.
    async fn content_type(&self) -> &str {
        &self.1.content_type
    }

    /// Of the bytes that `url` serves.
    async fn size(&self) -> u64 {
        self.1.size
    }

    /// As displayed, after rotation. Null unless it is an image; HEIC is one.
    async fn width(&self) -> Option<u32> {
        self.1.pixels.map(|(width, _)| width)
    }

    async fn height(&self) -> Option<u32> {
        self.1.pixels.map(|(_, height)| height)
    }

    /// Every request to it needs a credential that may read the message at that moment.
    async fn url(&self, ctx: &Context<'_>) -> Result<String> {
        Ok(self.0.url(&session(ctx)?.service().rules.public_url))
    }

    /// An upright still image of at most 640 pixels a side, protected like `url`. JPEG, PNG, WebP and GIF get one;
    /// null when none could be made.
    async fn thumbnail_url(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        let base = &session(ctx)?.service().rules.public_url;
        Ok(self.1.thumbnail.as_ref().map(|_| self.0.thumbnail_url(base)))
    }
}
