//! Typing. Nothing is stored, so it is no write and takes no lock.

use std::slice::from_ref;
use std::sync::Arc;

use futures_util::{Stream, stream};

use crate::domain::conversation::typing::Typing;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::people::identity::Subject;
use crate::domain::policy::Access;
use crate::domain::visibility::Visibility;
use crate::live::{self, Interest, Notice};
use crate::service::Service;
use crate::service::feed::Feed;

impl Service {
    pub async fn send_typing(&self, access: &Access, acting_as: Option<&Subject>) -> Result<()> {
        let right = Box::pin(self.send_rights(from_ref(access))).await?.pop().ok_or_else(Error::internal)?;
        let (conversation_id, caller) = (access.conversation().id, access.caller().clone());
        let typing = Typing { conversation_id, caller, acting_as: right.choose(acting_as)? };
        live::spread_typing(&self.store, &self.hub, typing).await
    }

    /// Each typist, as this user may know them.
    pub async fn typists(
        self: &Arc<Self>,
        user: &UserId,
        id: ConversationId,
    ) -> Result<impl Stream<Item = Subject> + use<>> {
        let feed = Feed::open(self, user, Interest::Typing(id)).await?;
        Ok(stream::unfold((feed, user.clone()), move |(mut feed, user)| async move {
            loop {
                if let Notice::Typing(typing) = feed.next().await?
                    && !typing.caller.is(&user)
                {
                    // The watcher's access is looked up only where it makes a difference.
                    let clearance = match typing.acting_as.author_visibility() {
                        Visibility::Everyone => Visibility::Everyone,
                        _ => feed.access_now(id).await?.clearance(),
                    };
                    return Some((typing.typist(clearance), (feed, user)));
                }
            }
        }))
    }
}
