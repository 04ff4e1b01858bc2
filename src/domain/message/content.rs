//! What a sender asks to say, checked as far as it can be without a database.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::attachment::{File, Upload};
use super::card::Card;
use super::reply::Quote;
use super::sticker::{Catalogue, Sticker};
use super::{Extras, Message};
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{About, Error, Reason, Result};
use crate::domain::ids::{ConversationId, FileKey, MessageId, StickerId};
use crate::domain::limits;
use crate::domain::people::People;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::text::{self, Metadata};
use crate::domain::time::Timestamp;
use crate::domain::tracked::Tracked;

#[derive(Clone, Debug, Default)]
pub struct Content {
    pub body: String,
    pub mentions: Vec<Subject>,
    pub metadata: Option<Metadata>,
    pub uploads: Vec<FileKey>,
    pub reply_to: Option<String>,
    pub sticker: Option<StickerId>,
    pub card: Option<Box<Card>>,
}

impl Content {
    /// Trims the body, drops repeated mentions and holds everything to its limit.
    pub fn checked(mut self) -> Result<Self> {
        self.body = text::body("body", &self.body)?;
        self.mentions = distinct_mentions(self.mentions)?;
        limits::at_most("uploadIds", self.uploads.len(), limits::ATTACHMENTS)?;
        text::optional("replyToId", self.reply_to.as_ref(), text::label)?;
        self.card.as_deref().map_or(Ok(()), Card::check)?;
        Ok(self)
    }

    /// No person can forge a card.
    pub fn require_allowed_to(&self, caller: &Caller, people: &People) -> Result<()> {
        if self.card.is_none() || people.is_automated(caller) {
            return Ok(());
        }
        Err(Error::forbidden(Reason::BackendOnly, "Only the backend and bots can send a card.").on("card"))
    }

    pub fn replied_to_id(&self) -> Option<MessageId> {
        MessageId::recognise(self.reply_to.as_ref()?)
    }

    /// `files` are its uploads, which count by their contents and not by their ids.
    pub fn fingerprint(&self, files: &[File]) -> Digest {
        let mentions: BTreeSet<String> = self.mentions.iter().map(Subject::to_key).collect();
        Digester::new("content")
            .with("body", &self.body)
            .with_each("mention", mentions)
            .with_each("metadata", self.metadata.as_ref().map(Metadata::canonical))
            .with_each("file", files.iter().map(|file| &file.hash))
            .with_each("reply", &self.reply_to)
            .with_each("sticker", self.sticker.as_ref().map(|id| id.0.as_bytes()))
            .with_each("card", self.card.as_ref().map(|card| card.fingerprint().0))
            .finish()
    }
}

pub fn distinct_mentions(mut mentions: Vec<Subject>) -> Result<Vec<Subject>> {
    limits::at_most("mentions", mentions.len(), limits::MENTIONS)?;
    let mut seen = BTreeSet::new();
    mentions.retain(|subject| seen.insert(subject.clone()));
    Ok(mentions)
}

/// The stored messages, uploads and stickers that a write refers to, looked up in bulk.
#[derive(Debug, Default)]
pub struct ReferencedRows {
    pub uploads: Tracked<FileKey, Upload>,
    /// Private, like the stickers, since a commit does not save them. A changed message goes into `Effects`.
    messages: HashMap<MessageId, Arc<Message>>,
    stickers: Catalogue,
}

impl ReferencedRows {
    pub fn load_messages(&mut self, messages: Vec<Arc<Message>>) {
        self.messages.extend(messages.into_iter().map(|message| (message.id(), message)));
    }

    pub fn load_stickers(&mut self, Catalogue { sets, choices }: Catalogue) {
        self.stickers.sets.extend(sets);
        self.stickers.choices.extend(choices);
    }

    /// What the commit saves.
    pub fn changed_uploads(&self) -> Vec<&Upload> {
        // Every field is named, so that a new one does not compile until it is saved or passed over here.
        let Self { uploads, messages: _, stickers: _ } = self;
        uploads.changes().map(|(_, upload)| upload).collect()
    }

    pub fn message(&self, id: MessageId) -> Option<&Arc<Message>> {
        self.messages.get(&id)
    }

    pub fn stickers(&self) -> &Catalogue {
        &self.stickers
    }

    /// Takes in uploads as they are stored.
    pub fn load_uploads(&mut self, uploads: Vec<Upload>) {
        self.uploads.load(uploads.into_iter().map(|upload| (upload.key.clone(), upload)));
    }

    /// Takes in uploads as they are stored, and changes each.
    pub fn change_uploads(&mut self, uploads: Vec<Upload>, change: impl Fn(&mut Upload)) {
        for upload in uploads {
            let key = upload.key.clone();
            self.uploads.load([(key.clone(), upload)]);
            self.uploads.get_mut(&key).into_iter().for_each(&change);
        }
    }

    pub fn quote(&self, content: &Content, conversation: ConversationId) -> Option<Quote> {
        self.messages.get(&content.replied_to_id().filter(|id| id.conversation_id == conversation)?)?.as_quote()
    }

    pub fn sticker(&self, content: &Content, conversation: ConversationId) -> Option<Sticker> {
        self.stickers.allowed(conversation, content.sticker.as_ref()?).cloned()
    }

    pub fn files(&self, content: &Content, caller: &Caller, now: Timestamp) -> Result<Vec<File>> {
        let file = |key| {
            let upload = self.uploads.get(key).filter(|upload| upload.is_sendable_by(caller, now));
            upload
                .map(|upload| upload.file.clone())
                .ok_or_else(|| Error::not_found("upload").on("uploadIds"))
                .about(key)
        };
        content.uploads.iter().map(file).collect()
    }
}

pub fn require_not_empty(body: &str, extras: &Extras) -> Result<()> {
    if body.is_empty() && extras.card.is_some() {
        return Err(
            Error::invalid("body", "come with a card, for pushes and search to show").because(Reason::EmptyMessage)
        );
    }
    if body.is_empty() && extras.files.is_empty() && extras.sticker.is_none() {
        return Err(Error::bad_input("The message is empty. Write something first.")
            .because(Reason::EmptyMessage)
            .on("body"));
    }
    Ok(())
}

/// One request to send.
#[derive(Clone, Debug)]
pub struct Draft {
    pub client_message_id: String,
    pub content: Content,
    pub acting_as: Option<Subject>,
    pub silent: bool,
}

impl Draft {
    pub fn new(client_message_id: String, content: Content, acting_as: Option<Subject>) -> Result<Self> {
        text::key("clientMessageId", &client_message_id)?;
        Ok(Self { client_message_id, content: content.checked()?, acting_as, silent: false })
    }
}
