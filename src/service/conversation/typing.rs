//! Typing. It takes no turn among the writes.

use std::slice::from_ref;
use std::sync::Arc;

use futures_util::{Stream, stream};

use crate::domain::conversation::typing::Typing;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::people::identity::Subject;
use crate::domain::policy::{self, Access};
use crate::live::{self, Interest, Notice};
use crate::service::Service;
use crate::service::feed::Feed;

impl Service {
    pub async fn send_typing(&self, access: &Access, acting_as: Option<&Subject>) -> Result<()> {
        let names = self.sendable_names(from_ref(access)).await?.pop().ok_or_else(Error::internal)??;
        let (conversation_id, user_id) = (access.conversation().id, access.caller().user_id().cloned());
        let typing = Typing { conversation_id, user_id, voice: policy::choose_name(names, acting_as)? };
        live::spread_typing(&self.store, &self.hub, typing).await
    }

    /// Each typist, as this user may know them.
    pub async fn typists(
        self: &Arc<Self>,
        user: &UserId,
        id: ConversationId,
    ) -> Result<impl Stream<Item = Subject> + use<>> {
        let feed = Feed::open(self, user, Interest::Typing(id)).await?;
        Ok(stream::unfold((feed, user.clone()), move |(feed, user)| async move {
            loop {
                if let Notice::Typing(typing) = feed.next().await?
                    && typing.user_id.as_ref() != Some(&user)
                {
                    let sees_staff = typing.is_official() && feed.access_now(id).await?.sees_staff();
                    return Some((typing.typist(sees_staff), (feed, user)));
                }
            }
        }))
    }
}
