//! Sending a message.

use std::sync::Arc;

use crate::domain::error::Result;
use crate::domain::ids::ConversationId;
use crate::domain::message;
use crate::domain::message::content::Draft;
use crate::domain::message::send::{self, Attempt, Sent};
use crate::domain::people::identity::Caller;
use crate::domain::safety::screening::BODY;
use crate::domain::write::scope::Scope;
use crate::service::Service;

impl Service {
    pub async fn send(&self, caller: &Caller, id: ConversationId, draft: Draft) -> Result<Sent> {
        if draft.silent {
            caller.require_backend().map_err(|error| error.on("silent"))?;
        }
        let (request_key, draft) = (message::request_key(id, caller, &draft.client_message_id), Arc::new(draft));
        let attempt = |screening| {
            let scope = Scope::of(caller).conversation(id).content(&draft.content).earlier_message(request_key);
            let (caller, draft) = (caller.clone(), draft.clone());
            self.batcher.run_screened(scope, move |set| {
                let earlier = set.earlier_message(id, request_key);
                let attempt = Attempt { caller: &caller, draft: &draft, screening: &screening, earlier };
                send::send(set.conversations.get_mut(id)?, &set.people, attempt, &set.referenced, &mut set.effects)
            })
        };
        self.screened(caller, &[(BODY, &draft.content.body)], attempt).await
    }
}
