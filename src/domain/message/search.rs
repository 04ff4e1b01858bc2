//! Search: the tokens that lead from a query to the messages that may match it.
//!
//! A token is the hash of one character, of two in a row, or of a place that a message is in. The index only narrows
//! the field: each message that it offers is then judged by its text and by the searcher's access. Tokens are
//! stored, so how they are made is part of the data format.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::fold::{fold, fold_as_first_format};
use super::{Extras, Message};
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::policy::Access;
use crate::domain::text;
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;

/// More than this many narrow nothing further.
const TOKENS_PER_QUERY: usize = 32;

pub type Token = i32;

fn token(text: &str) -> Token {
    (crc32fast::hash(text.as_bytes()) >> 1) as Token
}

/// Of each run of `length` characters.
fn runs(word: &str, length: usize) -> impl Iterator<Item = Token> {
    let starts = word.char_indices().map(|(at, _)| at);
    starts.clone().zip(starts.chain([word.len()]).skip(length)).map(|(start, end)| token(&word[start..end]))
}

/// Where to search. A message is filed under each of these that it is in when it is sent, escalation and groups aside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SearchScope {
    Conversation(ConversationId),
    /// For a team, with what is escalated to it.
    Inbox(InboxId),
    /// The conversations in the user's own list.
    Member(UserId),
}

impl SearchScope {
    /// No message holds a NUL.
    pub fn token(&self) -> Token {
        token(&match self {
            Self::Conversation(id) => format!("\0conversation {}", id.0),
            Self::Inbox(id) => format!("\0inbox {id}"),
            Self::Member(id) => format!("\0member {id}"),
        })
    }

    /// Its own token, and those of the conversations that are in it for now.
    pub fn places(&self, current: Vec<ConversationId>) -> Vec<Token> {
        current.into_iter().map(|id| Self::Conversation(id).token()).chain([self.token()]).collect()
    }

    pub fn covers(&self, access: &Access) -> bool {
        match self {
            Self::Conversation(id) => access.conversation().id == *id,
            Self::Inbox(id) => {
                access.sees(Visibility::Staff)
                    && access.inquiry().is_some_and(|inquiry| inquiry.queues().any(|queue| queue == id))
            }
            Self::Member(_) => access.inquiry().is_none() || access.is_requester(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Terms {
    folded: String,
    /// Every message that matches has all of these. There are none if all of the query is ignored.
    pub tokens: Vec<Token>,
    /// The same, for an entry that the first format made.
    pub first_format_tokens: Vec<Token>,
}

impl Terms {
    pub fn parse(query: &str) -> Result<Self> {
        text::label("query", query)?;
        if query.trim().is_empty() {
            return Err(Error::invalid("query", "not be empty"));
        }
        let folded = fold(query);
        Ok(Self {
            tokens: required_by(&folded),
            first_format_tokens: required_by(&fold_as_first_format(query)),
            folded,
        })
    }

    pub fn are_in(&self, body: &str) -> bool {
        let body = fold(body);
        self.folded.split_whitespace().all(|term| body.contains(term))
    }
}

fn required_by(folded: &str) -> Vec<Token> {
    let tokens = folded.split_whitespace().flat_map(|term| runs(term, term.chars().take(2).count()));
    BTreeSet::from_iter(tokens).into_iter().take(TOKENS_PER_QUERY).collect()
}

/// A message's place in the index, which is in order of time. The low bits tell apart those of one microsecond.
fn rank(id: MessageId, created_at: Timestamp, extras: &Extras) -> i64 {
    let low_bits = i64::from(crc32fast::hash(&id.conversation_id.0.to_be_bytes()) % 1024);
    extras.search_rank.unwrap_or(created_at.0.saturating_mul(1024) | low_bits)
}

pub fn rank_of(message: &Message) -> i64 {
    rank(message.id(), message.created_at, &message.extras)
}

/// For an imported message, of which many may have one time. `tie` counts those before it in its file, and `run` is a random
/// number that keeps the file apart from others. Both move it by less than a millisecond.
pub fn imported_rank(created_at: Timestamp, tie: i64, run: u32) -> i64 {
    created_at.0.saturating_mul(1024) + 1 + i64::from(run % 500_000) + tie
}

/// What the index holds of one message.
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: MessageId,
    pub rank: i64,
    /// Empty for a message without text, which has no entry.
    pub tokens: Vec<Token>,
}

impl Entry {
    /// `scopes` are its inbox, its requester or a DM's two people.
    pub fn new(
        id: MessageId,
        created_at: Timestamp,
        body: &str,
        extras: &Extras,
        scopes: impl Iterator<Item = SearchScope>,
    ) -> Self {
        let mut tokens: Vec<Token> =
            fold(body).split_whitespace().flat_map(|word| runs(word, 1).chain(runs(word, 2))).collect();
        if !tokens.is_empty() {
            tokens.extend(scopes.chain([SearchScope::Conversation(id.conversation_id)]).map(|scope| scope.token()));
        }
        tokens.sort_unstable();
        tokens.dedup();
        Self { id, rank: rank(id, created_at, extras), tokens }
    }
}

/// Imported messages that have no entries yet.
#[derive(Clone, Debug)]
pub struct Unindexed {
    pub conversation_id: ConversationId,
    pub first_sequence: i32,
    pub last_sequence: i32,
}

impl Unindexed {
    /// The indexer takes each whole.
    const LONGEST: i32 = 100;

    pub fn runs(conversation_id: ConversationId, sequences: RangeInclusive<i32>) -> impl Iterator<Item = Self> {
        let end = *sequences.end();
        sequences.step_by(Self::LONGEST as usize).map(move |first| Self {
            conversation_id,
            first_sequence: first,
            last_sequence: end.min(first + Self::LONGEST - 1),
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = MessageId> {
        (self.first_sequence..=self.last_sequence)
            .map(|sequence| MessageId { conversation_id: self.conversation_id, sequence })
    }
}
