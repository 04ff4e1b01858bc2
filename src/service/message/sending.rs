//! Sending a message.

use std::sync::Arc;

use crate::domain::error::Result;
use crate::domain::ids::ConversationId;
use crate::domain::message;
use crate::domain::message::content::Draft;
use crate::domain::message::send::{self, Attempt, Sent};
use crate::domain::people::identity::Caller;
use crate::domain::people::user::Profile;
use crate::domain::safety::screening::BODY;
use crate::domain::write::scope::Scope;
use crate::service::Service;

impl Service {
    /// `unchecked` is the caller's token, if they have yet to be signed in. The write loads their account anyway, and is
    /// refused as UNAUTHENTICATED unless that shows all to be in order.
    pub async fn send(
        &self,
        caller: &Caller,
        id: ConversationId,
        draft: Arc<Draft>,
        unchecked: Option<&Arc<Profile>>,
    ) -> Result<Sent> {
        if draft.silent {
            caller.require_backend().map_err(|error| error.on("silent"))?;
        }
        let (request_key, mail) = (message::request_key(id, caller, &draft.client_message_id), self.mail());
        let attempt = |screening| {
            let scope = Scope::of(caller).conversation(id).content(&draft.content).earlier_message(request_key);
            let (caller, draft, unchecked) = (caller.clone(), draft.clone(), unchecked.cloned());
            self.batcher.run_screened(scope, move |set| {
                if let Some(profile) = &unchecked {
                    profile.require_signed_in(set.people.find(&profile.id), mail)?;
                }
                let earlier = set.earlier_message(id, request_key);
                let attempt = Attempt { caller: &caller, draft: &draft, screening: &screening, earlier };
                send::send(set.conversations.get_mut(id)?, &set.people, attempt, &set.referenced, &mut set.effects)
            })
        };
        self.screened(caller, &[(BODY, &draft.content.body)], attempt).await
    }
}
