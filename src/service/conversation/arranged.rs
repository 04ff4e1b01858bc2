//! Arranging a chat, and freezing what the backend has made.

use crate::domain::conversation::arranged::Arrangement;
use crate::domain::conversation::freezing;
use crate::domain::error::Result;
use crate::domain::ids::ConversationId;
use crate::domain::outcome::{Saved, Switch};
use crate::domain::people::identity::Caller;
use crate::domain::policy::Access;
use crate::service::Service;

impl Service {
    pub async fn arrange_chat(&self, caller: &Caller, arrangement: Arrangement) -> Result<Saved<Access>> {
        caller.require_backend()?;
        self.batcher.run(arrangement.scope(), move |set| arrangement.arrange(set)).await
    }

    pub async fn set_frozen(&self, caller: &Caller, id: ConversationId, frozen: Switch) -> Result<Access> {
        self.writer
            .run_in_conversation(caller, id, |state, _, effects| freezing::set_frozen(state, caller, frozen, effects))
            .await
    }
}
