//! The lines of a sound file, in the order of storing, cut into what one transaction takes.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::outline::{self, Sort};
use crate::domain::custody::format::{ConversationLine, Line, LogLine, MessageLine, ReadLine};
use crate::domain::custody::spelling::Id;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::time::Timestamp;
use crate::domain::write::scope::Scope;

/// In messages' worth of work. On SQLite, the server's writes wait for this much.
const WEIGHT: usize = 640;
/// A file takes a lock, and is held in a temporary file until its batch is stored.
const FILE_WEIGHT: usize = 10;
/// A conversation takes locks, and an inbox or a sticker set statements of its own.
const HEAVY_WEIGHT: usize = 5;
const BYTES_PER_WEIGHT: usize = 2_048;

/// Where a message or a note stands in its conversation: its time, then its line.
pub type Place = (Timestamp, i64);

/// A line, with what the check of the whole file has found out about it.
pub struct Planned {
    /// `None` stands for a conversation that an earlier import declared.
    pub line: Option<Line>,
    pub bytes: usize,
    /// The same for all the lines of one conversation; `None` for the others.
    pub conversation: Option<i64>,
    /// A conversation's ref.
    pub reference: Option<Id>,
    /// A message's or a note's own. For a read line, that of its message, and for a conversation that of its last.
    pub place: Option<Place>,
    /// How many of the file's earlier messages have a message's time.
    pub tie: i64,
}

/// All that a file says of one conversation, but for its messages and its log.
#[derive(Debug, Default)]
pub struct Heading {
    /// Several, if the API would find them as one.
    pub references: Vec<Id>,
    /// The first one's.
    pub line: Option<Box<ConversationLine>>,
    pub reads: Vec<(ReadLine, Option<Place>)>,
    pub last_message: Option<Place>,
}

#[derive(Debug)]
pub enum Item {
    Message { line: Box<MessageLine>, place: Place, tie: i64 },
    Log(Box<LogLine>),
}

/// A conversation with some of its history.
#[derive(Debug)]
pub struct Piece {
    pub heading: Arc<Heading>,
    pub is_first: bool,
    pub items: Vec<Item>,
}

/// The users and inboxes that some lines name.
#[derive(Clone, Debug, Default)]
struct Mentioned {
    users: BTreeSet<UserId>,
    inboxes: BTreeSet<InboxId>,
}

/// It has either lines or pieces.
#[derive(Debug, Default)]
pub struct Batch {
    /// Of users, inboxes and whatever else is in no conversation.
    pub lines: Vec<Line>,
    pub pieces: Vec<Piece>,
    /// How many of the file's lines it completes.
    pub length: u64,
    mentioned: Mentioned,
    weight: usize,
}

impl Item {
    pub fn created_at(&self) -> Timestamp {
        match self {
            Self::Message { line, .. } => line.created_at.0,
            Self::Log(line) => line.created_at.0,
        }
    }
}

impl Mentioned {
    fn add(&mut self, line: &Line) {
        let declared = outline::Outline::of(line).declares;
        for name in outline::references(line).into_iter().map(|(_, name)| name).chain([declared]) {
            match name.sort {
                Sort::User => self.users.extend([UserId(name.name)]),
                Sort::Inbox => self.inboxes.extend([InboxId(name.name)]),
                _ => {}
            }
        }
    }
}

impl Batch {
    /// The users and inboxes that its lines name.
    pub fn scope(&self) -> Scope {
        self.mentioned.inboxes.iter().fold(Scope::default().users(&self.mentioned.users), Scope::inbox)
    }

    fn is_full(&self) -> bool {
        self.weight >= WEIGHT || self.mentioned.users.len() >= 2 * WEIGHT
    }
}

#[derive(Default)]
pub struct Cutter {
    batch: Batch,
    /// The conversation that is being read, and whom its heading names.
    current: Option<i64>,
    in_heading: Mentioned,
    /// Until its first message or note.
    unfinished: Option<Heading>,
    has_met_report: bool,
}

impl Cutter {
    /// Returns the batch before this line, if that is complete.
    pub fn push(&mut self, planned: Planned) -> Option<Batch> {
        let Planned { line, bytes, conversation, reference, place, tie } = planned;
        let is_history = matches!(line, Some(Line::Message(_) | Line::Note(_) | Line::LogEntry(_)));
        let mut complete = None;
        if conversation.is_none() || conversation != self.current {
            self.finish_heading();
            // A report's evidence is looked up among the messages that have been stored.
            let is_report = matches!(&line, Some(Line::Conversation(line)) if line.abuse_report.is_some());
            let begins_a_part = conversation.is_some() != self.current.is_some() || (is_report && !self.has_met_report);
            complete = (self.batch.is_full() || begins_a_part).then(|| std::mem::take(&mut self.batch));
            (self.current, self.in_heading, self.unfinished) =
                (conversation, Mentioned::default(), conversation.map(|_| Heading::default()));
            self.has_met_report |= is_report;
        } else if is_history && !self.finish_heading() && self.batch.is_full() {
            let rest = self.batch.pieces.last().map(|last| Piece {
                heading: last.heading.clone(),
                is_first: false,
                items: Vec::new(),
            });
            let next = Batch { pieces: Vec::from_iter(rest), mentioned: self.in_heading.clone(), ..Batch::default() };
            complete = Some(std::mem::replace(&mut self.batch, next));
        }

        if let Some(heading) = self.unfinished.as_mut().filter(|_| reference.is_some()) {
            heading.references.extend(reference);
            heading.last_message = heading.last_message.max(place);
        }
        if let Some(line) = line {
            self.weigh(&line, bytes);
            self.add(line, place, tie);
        }
        complete.filter(|batch| !batch.lines.is_empty() || !batch.pieces.is_empty())
    }

    pub fn finish(mut self) -> Batch {
        self.finish_heading();
        self.batch
    }

    /// Returns whether there was one to finish.
    fn finish_heading(&mut self) -> bool {
        let Some(heading) = self.unfinished.take() else { return false };
        self.batch.weight += HEAVY_WEIGHT;
        self.batch.pieces.push(Piece { heading: heading.into(), is_first: true, items: Vec::new() });
        true
    }

    fn weigh(&mut self, line: &Line, bytes: usize) {
        let own = match line {
            Line::Inbox(_) | Line::StickerSet(_) => 4 * HEAVY_WEIGHT,
            Line::Conversation(line) => line.members().len(),
            _ => 1,
        };
        self.batch.weight += own + bytes / BYTES_PER_WEIGHT + line.files().len() * FILE_WEIGHT;
        self.batch.length += 1;
        self.batch.mentioned.add(line);
        if self.unfinished.is_some() {
            self.in_heading.add(line);
        }
    }

    fn add(&mut self, line: Line, place: Option<Place>, tie: i64) {
        let items = self.batch.pieces.last_mut().map(|piece| &mut piece.items);
        match (line, &mut self.unfinished, items) {
            (Line::Conversation(line), Some(heading), _) => drop(heading.line.get_or_insert(line)),
            (Line::Read(line), Some(heading), _) => heading.reads.push((line, place)),
            (Line::Message(line), _, Some(items)) => {
                items.push(Item::Message { line, place: place.unwrap_or_default(), tie })
            }
            (Line::Note(line) | Line::LogEntry(line), _, Some(items)) => items.push(Item::Log(line.into())),
            (line, ..) => self.batch.lines.push(line),
        }
    }
}
