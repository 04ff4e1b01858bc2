//! What the check of a whole file needs of each line: what it declares, and what it refers to.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use strum::FromRepr;

use crate::domain::conversation::{Conversation, ConversationKind};
use crate::domain::custody::format::{ConversationLine, Line, MessageLine, each};
use crate::domain::custody::imported;
use crate::domain::custody::parsing;
use crate::domain::custody::spelling::Id;
use crate::domain::ids::InboxId;
use crate::domain::inbox::InboxKind;
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::time::Timestamp;

/// In the order in which they are stored. From `Conversation` on, that is within each conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, FromRepr)]
#[repr(u8)]
pub enum Sort {
    User,
    Inbox,
    StickerSet,
    /// What nothing refers to, and may be there twice.
    Relation,
    Conversation,
    Read,
    Message,
    Note,
}

/// Something that a line declares or refers to.
#[derive(Clone, Debug)]
pub struct Name {
    pub sort: Sort,
    /// The conversation's ref, for what is in one. Otherwise it is empty.
    pub within: Arc<str>,
    pub name: Arc<str>,
    /// An inbox's or a conversation's. In a reference, the kind that it must be.
    pub kind: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Outline {
    pub declares: Name,
    pub at: Option<Timestamp>,
    /// A read line's message. A conversation's unique key, in hex.
    pub target: Option<Arc<str>>,
    /// A conversation's [`parties`].
    pub parties: Option<String>,
    /// A digest of a conversation's members.
    pub members: Option<String>,
    /// It is stored after the others of its sort, to which it may refer: a shop, or a report.
    pub is_late: bool,
}

/// With the field that holds it.
pub type Reference = (&'static str, Name);

impl Name {
    fn new(sort: Sort, name: &Id) -> Self {
        Self { sort, within: Arc::default(), name: name.0.clone(), kind: None }
    }

    fn within(self, conversation: &Id) -> Self {
        Self { within: conversation.0.clone(), ..self }
    }

    fn of_kind(self, kind: Option<impl Into<&'static str>>) -> Self {
        Self { kind: kind.map(Into::into), ..self }
    }
}

impl Outline {
    fn bare(declares: Name) -> Self {
        Self { declares, at: None, target: None, parties: None, members: None, is_late: false }
    }

    /// What a faulty line was meant to declare, so that the lines that refer to it are not called faulty too.
    pub fn of_faulty(json: &Value) -> Option<Self> {
        let id = |field: &str| Id::deserialize(json.get(field)?).ok();
        Some(Self::bare(match parsing::type_of(json)?.as_str() {
            "user" => Name::new(Sort::User, &id("id")?),
            "inbox" => Name::new(Sort::Inbox, &id("id")?),
            "conversation" => Name::new(Sort::Conversation, &id("ref")?),
            "message" => Name::new(Sort::Message, &id("ref")?).within(&id("conversation")?),
            _ => return None,
        }))
    }

    pub fn of(line: &Line) -> Self {
        let timed = |name, at| Self { at: Some(at), ..Self::bare(name) };
        match line {
            Line::User(line) => Self::bare(Name::new(Sort::User, &line.id)),
            Line::Inbox(line) => Self {
                is_late: line.kind.0 == InboxKind::Shop,
                ..Self::bare(Name::new(Sort::Inbox, &line.id).of_kind(Some(line.kind.0)))
            },
            Line::StickerSet(line) => Self::bare(Name::new(Sort::StickerSet, &line.id)),
            Line::Block(_) | Line::Device(_) | Line::InboxBlock(_) | Line::BroadcastOptOut(_) => {
                Self::bare(Name::new(Sort::Relation, &Id::of("")))
            }
            Line::Conversation(line) => Self {
                target: line.unique_key().map(|key| hex::encode(key.0).into()),
                parties: Some(line.parties()),
                members: Some(hex::encode(
                    imported::key(
                        "members",
                        &Vec::from_iter(BTreeSet::from_iter(line.members().iter().map(|id| &*id.0))),
                    )
                    .0,
                )),
                is_late: line.abuse_report.is_some(),
                ..Self::bare(Name::new(Sort::Conversation, &line.r#ref).of_kind(Some(line.kind.0)))
            },
            Line::Message(line) => {
                timed(Name::new(Sort::Message, &line.r#ref).within(&line.conversation), line.created_at.0)
            }
            Line::Note(line) | Line::LogEntry(line) => {
                timed(Name::new(Sort::Note, &line.r#ref).within(&line.conversation), line.created_at.0)
            }
            Line::Read(line) => Self {
                target: line.up_to.as_ref().map(|id| id.0.clone()),
                ..Self::bare(Name::new(Sort::Read, &line.user_id).within(&line.conversation))
            },
        }
    }
}

/// The kind of a conversation and whom it is between, as far as that can never change. A ref that has been imported must not
/// come back with others, or its messages would be shown to the wrong people. A transferred inquiry has two forms.
pub fn parties(conversation: &Conversation, inquiry: Option<&Inquiry>) -> String {
    let pair = conversation.creator.user_id().zip(conversation.peer_id.as_ref());
    let pair = pair.map(|(one, other)| [&*one.min(other).0, &*one.max(other).0]);
    let Some(Inquiry { inbox_id, first_inbox_id, requester_id, .. }) = inquiry else {
        return describe_parties(conversation.kind, pair.into_iter().flatten());
    };
    let with = |inbox: &InboxId| describe_parties(conversation.kind, [&*inbox.0, &*requester_id.0].into_iter());
    Vec::from_iter(first_inbox_id.iter().chain([inbox_id]).map(with)).join(", now ")
}

fn describe_parties<'a>(kind: ConversationKind, names: impl Iterator<Item = &'a str>) -> String {
    format!("{} {:?}", <&str>::from(kind), Vec::from_iter(names))
}

impl ConversationLine {
    fn parties(&self) -> String {
        let mut names = match self.kind.0 {
            ConversationKind::Group => Vec::new(),
            ConversationKind::Direct | ConversationKind::Arranged => self.members(),
            ConversationKind::Inquiry => self.inbox_id.iter().chain(&self.requester_id).collect(),
        };
        if self.kind.0 != ConversationKind::Inquiry {
            names.sort_by_key(|id| &id.0);
        }
        describe_parties(self.kind.0, names.into_iter().map(|id| &*id.0))
    }
}

#[derive(Default)]
struct References(Vec<Reference>);

impl References {
    fn users<'a>(&mut self, field: &'static str, ids: impl IntoIterator<Item = &'a Id>) {
        self.0.extend(ids.into_iter().map(|id| (field, Name::new(Sort::User, id))));
    }

    fn inboxes<'a>(&mut self, field: &'static str, ids: impl IntoIterator<Item = &'a Id>) {
        self.0.extend(ids.into_iter().map(|id| (field, Name::new(Sort::Inbox, id))));
    }

    fn conversation(&mut self, field: &'static str, reference: &Id, kind: Option<ConversationKind>) {
        self.0.push((field, Name::new(Sort::Conversation, reference).of_kind(kind)));
    }

    /// Returns whether it names an inbox.
    fn named_in(&mut self, line: &MessageLine) -> bool {
        let start = self.0.len();
        self.users("senderId", &line.sender_id);
        self.inboxes("inboxId", &line.inbox_id);
        if line.deleted_at.is_none() {
            let reactions = each(&line.reactions).map(|part| ("reactions", &part.user_id, &part.inbox_id));
            let mentions = each(&line.mentions).map(|part| ("mentions", &part.user_id, &part.inbox_id));
            for (field, user, inbox) in
                reactions.chain(mentions).chain(line.pin.iter().map(|pin| ("pin", &pin.user_id, &pin.inbox_id)))
            {
                self.users(field, user);
                self.inboxes(field, inbox);
            }
        }
        self.0[start..].iter().any(|(_, name)| name.sort == Sort::Inbox)
    }
}

/// All that must be in the file, or on the server. A `replyTo` need not be.
pub fn references(line: &Line) -> Vec<Reference> {
    let mut all = References::default();
    match line {
        Line::User(_) | Line::StickerSet(_) | Line::Device(_) => {}
        Line::Block(line) => {
            all.users("userId", [&line.user_id]);
            all.users("blockedId", [&line.blocked_id]);
        }
        Line::Inbox(line) => {
            all.users("members", each(&line.members).map(|member| &member.user_id));
            all.0.extend(
                line.supervisor_id
                    .iter()
                    .map(|id| ("supervisorId", Name::new(Sort::Inbox, id).of_kind(Some(InboxKind::Team)))),
            );
        }
        Line::InboxBlock(line) | Line::BroadcastOptOut(line) => {
            all.inboxes("inboxId", [&line.inbox_id]);
            all.users("userId", [&line.user_id]);
        }
        Line::Conversation(line) => {
            for member in line.members() {
                all.users(
                    if each(&line.member_ids).any(|id| id == member) { "memberIds" } else { "ownerIds" },
                    [member],
                );
            }
            all.users("creatorId", line.creator().filter(|_| line.creator_id.is_some()));
            if line.kind.0 == ConversationKind::Inquiry {
                all.inboxes("inboxId", &line.inbox_id);
                all.users("requesterId", &line.requester_id);
                all.users("assigneeId", &line.assignee_id);
                all.users("abuseReport", line.abuse_report.iter().flat_map(|report| &report.user_id));
                all.users("firstReplyById", &line.first_reply_by_id);
                all.users("snoozedById", &line.snoozed_by_id);
                all.users("ratedAgentId", &line.rated_agent_id);
            }
            for piece in line.evidence() {
                all.named_in(piece);
            }
        }
        Line::Message(line) => {
            let kind = all.named_in(line).then_some(ConversationKind::Inquiry);
            all.conversation(if kind.is_some() { "inboxId" } else { "conversation" }, &line.conversation, kind);
        }
        Line::Note(line) | Line::LogEntry(line) => {
            all.conversation("conversation", &line.conversation, Some(ConversationKind::Inquiry));
            all.users("senderId", &line.sender_id);
            all.users("assigneeId", &line.assignee_id);
            all.inboxes("inboxId", &line.inbox_id);
        }
        Line::Read(line) => {
            all.conversation("conversation", &line.conversation, None);
            all.users("userId", [&line.user_id]);
            all.0.extend(line.up_to.iter().map(|id| ("upTo", Name::new(Sort::Message, id).within(&line.conversation))));
        }
    }
    all.0
}

/// What shows only when lines are held against each other, and against the server.
#[derive(Clone, Debug)]
pub enum Clash {
    Repeated {
        name: String,
        first_line: i64,
    },
    Unknown {
        field: String,
        name: String,
    },
    WrongKind {
        field: String,
        name: String,
        wanted: String,
    },
    /// Two groups have one key and one creator, and so would be one.
    OtherMembers {
        first_line: i64,
    },
    /// With the [`parties`] that it was imported with.
    Changed {
        name: String,
        was: String,
    },
}

impl Clash {
    pub fn describe(&self, sort: Sort) -> String {
        let (thing, key) = match sort {
            Sort::User => ("user", "id"),
            Sort::Inbox => ("inbox", "id"),
            Sort::StickerSet | Sort::Relation => ("sticker set", "id"),
            Sort::Conversation => ("conversation", "ref"),
            Sort::Read => ("read line", "userId"),
            Sort::Message => ("message", "ref"),
            Sort::Note => ("note", "ref"),
        };
        match self {
            Self::Repeated { name, first_line } => {
                format!("the `{key}` {name:?} is repeated: the {thing} on line {first_line} has it too")
            }
            Self::Unknown { field, name } => {
                let field = if sort == Sort::Conversation { "conversation" } else { field };
                format!("`{field}`: the {thing} {name:?} is unknown; it is neither in the file nor on the server")
            }
            Self::WrongKind { field, name, wanted } => {
                format!("`{field}`: the {thing} {name:?} must be of the kind {wanted} for this")
            }
            Self::OtherMembers { first_line } => format!(
                "the group on line {first_line} has this `key` too, but other members; give this one a key of its own"
            ),
            Self::Changed { name, was } => format!(
                "the `ref` {name:?} has been imported as another conversation ({was}); give this one a ref of its own"
            ),
        }
    }
}
