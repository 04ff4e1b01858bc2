//! Which of the waiting commands go into the next transaction.

use std::collections::{HashMap, HashSet};

use crate::domain::ids::{ConversationId, UserId};

/// Each takes two or three of PostgreSQL's locks, of which it has some thousands in all.
pub const COMMANDS: usize = 128;
/// What the costly commands of one transaction may write together. Far fewer would make a rush take much longer, since
/// each commit rewrites a page of the database for each reader anyway.
pub const ROWS: usize = 8_000;
/// A command that concerns no more people than this never has to wait for room.
pub const FEW_READERS: usize = 16;
/// Further commands in one conversation rewrite the same rows, which are saved only once.
const REPEAT_DISCOUNT: usize = 20;
/// A guess at the pushes and webhook calls for one reader of a message. Each is a row, and no two messages share any.
const DELIVERIES_PER_READER: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    /// `None` for the backend.
    pub user: Option<&'a UserId>,
    pub conversation: Option<ConversationId>,
    /// It may write a row for each of them. 0 while that is not known.
    pub readers: usize,
    /// It stores a message, and there are webhooks or devices to tell.
    pub delivers: bool,
}

/// Which commands a transaction is open to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admits {
    All,
    CheapOnly,
}

/// Whether each of `waiting`, the oldest first, goes now. The oldest is considered first. After it, callers are served in
/// turn, and cheap commands before costly ones, but nobody's commands in one conversation pass each other.
pub fn choose(waiting: &[Candidate], admits: Admits) -> Vec<bool> {
    let mut earlier: HashMap<Option<&UserId>, usize> = HashMap::new();
    let mut order = Vec::with_capacity(waiting.len());
    for (place, candidate) in waiting.iter().enumerate() {
        let round = *earlier.entry(candidate.user).and_modify(|count| *count += 1).or_default();
        order.push((place > 0, round, candidate.readers, place));
    }
    order.sort_unstable();

    let (mut chosen, mut commands, mut rows) = (vec![false; waiting.len()], 0, 0);
    let (mut written, mut held_back) = (HashSet::new(), HashSet::new());
    for (.., place) in order {
        let Candidate { user, conversation, readers, delivers } = waiting[place];
        let deliveries = if delivers { readers * DELIVERIES_PER_READER } else { 0 };
        let cost = match conversation {
            _ if readers <= FEW_READERS => 0,
            Some(id) if written.contains(&id) => readers.div_ceil(REPEAT_DISCOUNT) + deliveries,
            _ => readers + deliveries,
        };
        let fits = cost == 0 || (admits == Admits::All && (rows == 0 || rows + cost <= ROWS));
        if fits && commands < COMMANDS && conversation.is_none_or(|id| !held_back.contains(&(user, id))) {
            (chosen[place], commands, rows) = (true, commands + 1, rows + cost);
            written.extend(conversation.filter(|_| cost > 0));
        } else {
            held_back.extend(conversation.map(|id| (user, id)));
        }
    }
    chosen
}
