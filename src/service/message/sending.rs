//! Sending a message.

use crate::domain::error::Result;
use crate::domain::ids::ConversationId;
use crate::domain::message;
use crate::domain::message::content::Draft;
use crate::domain::message::send::{self, Sent};
use crate::domain::people::identity::Caller;
use crate::domain::write::scope::Scope;
use crate::service::Service;

impl Service {
    pub async fn send(&self, caller: &Caller, id: ConversationId, draft: Draft) -> Result<Sent> {
        let request_key = message::request_key(id, caller, &draft.client_message_id);
        let scope = Scope::of(caller).conversation(id).content(&draft.content).earlier_message(request_key);
        let caller = caller.clone();
        self.batcher
            .run(scope, move |set| {
                let earlier = set.earlier_message(id, request_key);
                send::send(
                    set.conversations.get_mut(id)?,
                    &set.people,
                    &caller,
                    &draft,
                    &set.referenced,
                    earlier,
                    &mut set.effects,
                )
            })
            .await
    }
}
