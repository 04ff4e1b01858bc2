//! What each viewer may see of a message.

use std::sync::Arc;

use super::access::Access;
use crate::domain::event::{ConversationEvent, Recipient};
use crate::domain::ids::MessageId;
use crate::domain::message::attachment::{AttachmentId, Carrier, File};
use crate::domain::message::reply::Quote;
use crate::domain::message::{Extras, Message};
use crate::domain::people::identity::{Caller, Identity, Sender};
use crate::domain::safety::suspension::Standing;
use crate::domain::text::Metadata;
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;

/// A message as one viewer may see it. Everything that shows a message goes through this.
#[derive(Clone, Debug)]
pub struct SeenMessage {
    message: Arc<Message>,
    viewer: Viewer,
}

#[derive(Clone, Debug)]
enum Viewer {
    Judged(Access),
    /// One of an event's audience, whose right to see it was judged when the event was made.
    Recipient {
        caller: Caller,
        clearance: Visibility,
    },
}

impl Access {
    pub fn see(&self, message: Arc<Message>) -> SeenMessage {
        SeenMessage { message, viewer: Viewer::Judged(self.clone()) }
    }

    /// A list of conversations can load their last messages in its own statement, which spares each a look-up.
    pub fn preloaded_message(&self, sequence: i32) -> Option<SeenMessage> {
        self.last_message().filter(|message| message.sequence == sequence).map(|message| self.see(message.clone()))
    }
}

impl SeenMessage {
    /// The message that an event carries, for one of its audience.
    pub fn of_event(event: &ConversationEvent, recipient: &Recipient) -> Option<Self> {
        let viewer = Viewer::Recipient { caller: Caller::User(recipient.user.clone()), clearance: recipient.clearance };
        Some(Self { message: event.message.clone()?, viewer })
    }

    /// `None` when it came with an event.
    pub fn access(&self) -> Option<&Access> {
        match &self.viewer {
            Viewer::Judged(access) => Some(access),
            Viewer::Recipient { .. } => None,
        }
    }

    fn caller(&self) -> &Caller {
        match &self.viewer {
            Viewer::Judged(access) => access.caller(),
            Viewer::Recipient { caller, .. } => caller,
        }
    }

    fn clearance(&self) -> Visibility {
        match &self.viewer {
            Viewer::Judged(access) => access.clearance(),
            Viewer::Recipient { clearance, .. } => *clearance,
        }
    }

    /// Whether it is the caller's to edit, if they may write here at all.
    pub fn is_editable_by(&self, access: &Access) -> bool {
        access.require_editor(&self.message).is_ok()
    }

    pub fn is_deletable_by(&self, access: &Access, standing: Standing, now: Timestamp) -> bool {
        !self.message.is_deleted() && access.require_deleter(&self.message, standing, now).is_ok()
    }

    /// They are the same for every viewer.
    pub fn extras(&self) -> &Extras {
        &self.message.extras
    }

    pub fn is_automated(&self) -> bool {
        self.message.is_automated()
    }

    pub fn quote(&self) -> Option<&Quote> {
        self.message.quote.as_ref()
    }

    pub fn id(&self) -> MessageId {
        self.message.id()
    }

    pub fn revision(&self) -> i32 {
        self.message.revision
    }

    pub fn body(&self) -> &str {
        &self.message.body
    }

    pub fn acting_as(&self) -> &Identity {
        &self.message.acting_as
    }

    /// The real author of an official reply is for staff and the backend alone.
    pub fn sender(&self) -> Option<&Sender> {
        self.message
            .sender
            .user()
            .filter(|_| self.message.acting_as.subject.author_visibility().admits(self.clearance()))
    }

    pub fn viewer_is_sender(&self) -> bool {
        self.message.is_from(self.caller())
    }

    pub fn client_message_id(&self) -> Option<&str> {
        self.viewer_is_sender().then_some(&self.message.client_message_id)
    }

    pub fn attachments(&self) -> impl Iterator<Item = (AttachmentId, &File)> {
        Carrier::Message(self.id()).attachments(&self.message.extras.files)
    }

    pub fn metadata(&self) -> Option<&Metadata> {
        self.message.metadata.as_ref()
    }

    pub fn created_at(&self) -> Timestamp {
        self.message.created_at
    }
}
