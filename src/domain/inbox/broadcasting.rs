//! Queueing a broadcast, and delivering it to one requester.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::StaffedInbox;
use super::broadcast::Broadcast;
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Error, Result};
use crate::domain::event::Event;
use crate::domain::ids::{BroadcastId, InboxId, UserId};
use crate::domain::job::Job;
use crate::domain::message::content::{self, Content, Draft, ReferencedRows};
use crate::domain::message::send::{self, Speaker};
use crate::domain::message::{Extras, UnreadExemption};
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller, SenderRole};
use crate::domain::safety::screening::{Halt, Proposal, Screening};
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;
use crate::domain::write::working_set::WorkingSet;
use crate::domain::{limits, text};

#[derive(Clone, Debug)]
pub struct BroadcastRequest {
    pub inbox_id: InboxId,
    pub client_id: String,
    pub content: Content,
    /// `None` for everyone.
    pub requester_ids: Option<BTreeSet<UserId>>,
}

impl BroadcastRequest {
    pub fn new(
        inbox_id: InboxId,
        client_id: String,
        content: Content,
        requester_ids: Option<Vec<UserId>>,
    ) -> Result<Self> {
        text::key("clientBroadcastId", &client_id)?;
        limits::at_most("requesterIds", requester_ids.as_ref().map_or(0, Vec::len), limits::BROADCAST_RECIPIENTS)?;
        Ok(Self {
            inbox_id,
            client_id,
            content: content.checked()?,
            requester_ids: requester_ids.map(BTreeSet::from_iter),
        })
    }

    pub fn request_key(&self, caller: &Caller) -> Digest {
        let sender = caller.user_id().map(|id| id.0.as_bytes());
        Digester::new("broadcast")
            .with("inbox", &*self.inbox_id.0)
            .with_each("user", sender)
            .with("client id", &self.client_id)
            .finish()
    }

    fn fingerprint(&self, content: Digest) -> Digest {
        let listed = self.requester_ids.iter().flatten().map(|id| id.0.as_bytes());
        let digester = Digester::new("announcement").with("content", content.0).with_each("requester", listed);
        digester.with_each("listed", self.requester_ids.as_ref().map(|_| "")).finish()
    }

    pub fn require_retry_of(
        &self,
        earlier: &Broadcast,
        caller: &Caller,
        referenced: &ReferencedRows,
        now: Timestamp,
    ) -> Result<()> {
        // The uploads of a broadcast that reached nobody are gone, yet naming them again is the same request.
        let same_uploads = self.content.uploads.iter().eq(earlier.extras.files.iter().map(|file| &file.key));
        let files =
            if same_uploads { earlier.extras.files.clone() } else { referenced.files(&self.content, caller, now)? };
        let identical = self.fingerprint(self.content.fingerprint(&files)) == earlier.fingerprint;
        if identical { Ok(()) } else { Err(Error::client_id_reused("clientBroadcastId")) }
    }

    /// The caller is one of the inbox's managers, or the backend. Mentions are dropped, since a mention of the
    /// supervising team would escalate every inquiry.
    pub fn queue(&self, set: &mut WorkingSet, caller: &Caller, screening: &Screening) -> Result<Broadcast, Halt> {
        let id = BroadcastId(set.new_id()?);
        let WorkingSet { people, inboxes, referenced, effects, .. } = set;
        let inbox = &inboxes.get(&self.inbox_id)?.inbox;
        let sender = match caller {
            Caller::User(manager) => people.get(manager)?.actor(SenderRole::Manager),
            Caller::Backend => Actor::Backend,
        };
        let content = &self.content;
        content.require_allowed_to(caller, people)?;
        let files = referenced.files(content, caller, effects.now())?;
        let fingerprint = self.fingerprint(content.fingerprint(&files));
        let extras = Extras {
            files,
            reply_to: content.reply_to.clone(),
            by_bot: caller.user_id().is_some_and(|user| people.is_bot(user)),
            card: content.card.clone(),
            ..Extras::default()
        };
        let sticker = content.sticker.as_ref().and_then(|id| referenced.stickers().allowed_by_default(id)).cloned();
        let (mut body, as_sent) = (content.body.clone(), Extras { sticker, ..extras.clone() });
        content::require_not_empty(&body, &as_sent)?;
        let proposal = Proposal {
            conversation: None,
            inbox: Some(inbox),
            body: &mut body,
            metadata: content.metadata.as_ref(),
            extras: &as_sent,
            is_edit: false,
            is_exempt: false,
        };
        screening.pass(people, caller, proposal)?;

        effects.count_file_uses(&extras.files, 1);
        effects.schedule(Job::Broadcasts, Timestamp::AT_ONCE);
        Ok(Broadcast {
            id,
            inbox_id: inbox.id.clone(),
            request_key: self.request_key(caller),
            fingerprint,
            client_id: self.client_id.clone(),
            acting_as: inbox.identity(),
            sender,
            sender_id: caller.user_id().cloned(),
            body,
            extras,
            sticker_id: content.sticker.clone(),
            metadata: content.metadata.clone(),
            recipient_count: 0,
            delivered_count: 0,
            created_at: effects.tick(),
            finished_at: None,
        })
    }
}

impl Broadcast {
    pub fn draft(&self) -> Draft {
        let content = Content {
            body: self.body.clone(),
            metadata: self.metadata.clone(),
            reply_to: self.extras.reply_to.clone(),
            sticker: self.sticker_id.clone(),
            card: self.extras.card.clone(),
            ..Content::default()
        };
        Draft { client_message_id: self.client_id.clone(), content, acting_as: None, silent: false }
    }

    /// Skips an inactive requester, an inquiry that has just been transferred, and one in which it would be empty: a lone
    /// sticker that is off there.
    pub fn deliver(
        &mut self,
        state: &mut ConversationState,
        people: &People,
        referenced: &ReferencedRows,
        effects: &mut Effects,
    ) {
        let key = Digester::new("broadcast message").with("broadcast", self.id.0.to_be_bytes());
        let key = key.with("conversation", state.conversation.id.0.to_be_bytes()).finish();
        let speaker =
            Speaker { acting_as: self.acting_as.clone(), sender: self.sender.clone(), by_bot: self.extras.by_bot };
        let message =
            send::compose(state, speaker, key, &self.draft(), self.extras.files.clone(), referenced, effects.tick());
        let is_reached = state.inbox().is_some_and(|inbox| inbox.id == self.inbox_id)
            && state.parties().all(|user| people.is_active(user));
        let Some(mut message) = message.ok().filter(|_| is_reached) else { return };
        (message.extras.broadcast_id, message.uncounted) = (Some(self.id), Some(UnreadExemption::ForStaff));
        if let Some(sender) = &self.sender_id {
            // The row is how an erasure finds the conversations that hold someone's name.
            state.participant_or_insert(sender, message.created_at);
        }
        send::append(state, people, &Arc::new(message), effects);
        self.delivered_count += 1;
    }

    /// Staff, who had no event for each message, get one RESYNC. `inboxes` are its inbox and that inbox's supervisor.
    pub fn finish(&mut self, inboxes: &[Arc<StaffedInbox>], effects: &mut Effects) {
        let staff: BTreeSet<&UserId> = inboxes.iter().flat_map(|staffed| staffed.staff.keys()).collect();
        effects.events.push(Event::Resync { users: staff.into_iter().cloned().collect() });
        self.finished_at = Some(effects.tick());
        effects.count_file_uses(&self.extras.files, -1);
    }
}
