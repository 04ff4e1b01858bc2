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
const WEIGHT: usize = 512;
/// A file takes a lock, and is held in a temporary file until its batch is stored.
const FILE_WEIGHT: usize = 10;
/// A conversation takes locks, and an inbox or a sticker set statements of its own.
const HEAVY_WEIGHT: usize = 5;
/// So that many members or reactions count too.
const BYTES_PER_WEIGHT: usize = 1_024;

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
    /// How many of them this file has a line for.
    pub declared: usize,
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

impl Piece {
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &MessageLine> {
        self.items.iter().filter_map(|item| match item {
            Item::Message { line, .. } => Some(&**line),
            Item::Log(_) => None,
        })
    }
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
}

#[derive(Default)]
pub struct Cutter {
    batch: Batch,
    /// The conversation that is being read, and whom its heading names.
    current: Option<i64>,
    in_heading: Mentioned,
    /// Until its first message or note.
    unfinished: Option<Heading>,
    /// What the batch weighed when its last piece began.
    weight_before_piece: usize,
    has_met_report: bool,
}

impl Cutter {
    /// Returns the batch before this line, if that is complete.
    pub fn push(&mut self, planned: Planned) -> Option<Batch> {
        let Planned { line, bytes, conversation, reference, place, tie } = planned;
        let complete = match &line {
            _ if conversation.is_none() || conversation != self.current => self.move_on(conversation, line.as_ref()),
            Some(Line::Message(_) | Line::Note(_) | Line::LogEntry(_)) => self.cut_history_before(place),
            _ => None,
        };
        if let Some((heading, reference)) = self.unfinished.as_mut().zip(reference) {
            heading.references.push(reference);
            heading.last_message = heading.last_message.max(place);
        }
        if let Some(line) = line {
            self.weigh(&line, bytes);
            self.add(line, place, tie);
        }
        complete.filter(|batch| !batch.lines.is_empty() || !batch.pieces.is_empty())
    }

    /// To the next conversation, or to a line that is in none.
    fn move_on(&mut self, conversation: Option<i64>, line: Option<&Line>) -> Option<Batch> {
        self.finish_heading();
        // A report's evidence is looked up among the messages that have been stored.
        let is_report = matches!(line, Some(Line::Conversation(line)) if line.abuse_report.is_some());
        let begins_a_part = conversation.is_some() != self.current.is_some() || (is_report && !self.has_met_report);
        (self.current, self.in_heading) = (conversation, Mentioned::default());
        self.unfinished = conversation.map(|_| Heading::default());
        self.has_met_report |= is_report;
        (self.batch.weight >= WEIGHT || begins_a_part).then(|| std::mem::take(&mut self.batch))
    }

    /// Only a long conversation is cut, and if possible not within one instant, where a reply can come before its original.
    fn cut_history_before(&mut self, next: Option<Place>) -> Option<Batch> {
        self.finish_heading();
        let (piece, weight) = (self.batch.pieces.last()?, self.batch.weight);
        let is_same_instant = piece.items.last()?.created_at() == next?.0;
        if weight < WEIGHT || weight - self.weight_before_piece < if is_same_instant { WEIGHT } else { WEIGHT / 2 } {
            return None;
        }
        let rest = Piece { heading: piece.heading.clone(), is_first: false, items: Vec::new() };
        self.weight_before_piece = 0;
        Some(std::mem::replace(
            &mut self.batch,
            Batch { pieces: vec![rest], mentioned: self.in_heading.clone(), ..Batch::default() },
        ))
    }

    pub fn finish(mut self) -> Batch {
        self.finish_heading();
        self.batch
    }

    fn finish_heading(&mut self) {
        let Some(heading) = self.unfinished.take() else { return };
        self.batch.weight += HEAVY_WEIGHT;
        self.batch.pieces.push(Piece { heading: heading.into(), is_first: true, items: Vec::new() });
        self.weight_before_piece = self.batch.weight;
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
            (Line::Conversation(line), Some(heading), _) => {
                heading.line.get_or_insert(line);
                heading.declared += 1;
            }
            (Line::Read(line), Some(heading), _) => heading.reads.push((line, place)),
            (Line::Message(line), _, Some(items)) => {
                items.push(Item::Message { line, place: place.unwrap_or_default(), tie })
            }
            (Line::Note(line) | Line::LogEntry(line), _, Some(items)) => items.push(Item::Log(line.into())),
            (line, ..) => self.batch.lines.push(line),
        }
    }
}
