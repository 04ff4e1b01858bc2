//! Searching messages.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use crate::domain::error::Result;
use crate::domain::ids::MessageId;
use crate::domain::message::Message;
use crate::domain::message::search::{self, SearchScope, Terms, Token};
use crate::domain::page::{Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::policy::{Access, SeenMessage};
use crate::service::Service;

/// The index also offers messages that turn out not to match. After this many queries of it, a page goes out short.
const MAX_INDEX_QUERIES: usize = 4;
const CANDIDATES_PER_QUERY: usize = 250;
/// Up to this many, a search names a user's groups to the index.
const FEW_GROUPS: usize = 32;
/// Of text that is folded before other requests get a turn.
const BYTES_PER_TURN: usize = 32 * 1024;

pub struct Hit {
    pub rank: i64,
    pub message: SeenMessage,
    pub access: Access,
}

impl Service {
    /// Also returns the rank to go on from, when the page is short but not the last. Access is judged for each hit.
    pub async fn search(
        &self,
        caller: &Caller,
        scope: &SearchScope,
        terms: &Terms,
        page: &PageRequest<i64>,
    ) -> Result<(Page<Hit>, Option<i64>)> {
        let mut places = match self.store.conversations_now_in(scope, Some(FEW_GROUPS as u64 + 1)).await? {
            current if current.len() > FEW_GROUPS && matches!(scope, SearchScope::Member(_)) => None,
            current => Some(scope.places(current)),
        };
        let (spellings, mut hits, mut below) =
            (self.spellings(terms).await?, Vec::new(), page.after.unwrap_or(i64::MAX));
        for look in 0..MAX_INDEX_QUERIES {
            let limit = if look == 0 { page.size + 1 } else { CANDIDATES_PER_QUERY };
            let mut found = BTreeSet::new();
            for tokens in &spellings {
                found.extend(self.candidates(tokens, scope, &mut places, below, limit).await?);
            }
            let candidates: Vec<_> = found.into_iter().rev().take(limit).collect();
            let messages = self.store.messages(&candidates.iter().map(|(_, id)| *id).collect::<Vec<_>>()).await?;
            let messages = matching(messages, terms).await;
            // After the messages were read, so that none is newer than the right to see it.
            let pair = |message: &Arc<Message>| (message.conversation_id, caller.clone());
            let accesses = self.accesses(&Vec::from_iter(messages.iter().map(pair).collect::<HashSet<_>>())).await?;
            hits.extend(messages.into_iter().filter_map(|message| {
                let access = accesses.get(&pair(&message)).filter(|access| scope.covers(access))?.clone();
                Some(Hit { rank: search::rank_of(&message), message: access.see(message), access })
            }));
            hits.sort_by_key(|hit| Reverse(hit.rank));
            match candidates.last() {
                Some(&(rank, _)) if candidates.len() == limit && hits.len() <= page.size => below = rank,
                _ => return Ok((page.page(hits), None)),
            }
        }
        Ok((Page { has_next: true, ..page.page(hits) }, Some(below)))
    }

    /// `places` is `None` for a user of many groups, until naming them all turns out to be the cheaper way.
    async fn candidates(
        &self,
        tokens: &[Token],
        scope: &SearchScope,
        places: &mut Option<Vec<Token>>,
        below: i64,
        limit: usize,
    ) -> Result<Vec<(i64, MessageId)>> {
        if let (None, SearchScope::Member(user)) = (&places, scope) {
            if let Some(found) = self.store.candidates_listed_for(tokens, user, below, limit).await? {
                return Ok(found);
            }
            *places = Some(scope.places(self.store.conversations_now_in(scope, None).await?));
        }
        self.store.candidates(tokens, places.as_deref().unwrap_or_default(), below, limit).await
    }

    /// The tokens under which a match may be filed. The older come first, since an entry may be renewed in between.
    async fn spellings<'a>(&self, terms: &'a Terms) -> Result<Vec<&'a [Token]>> {
        if terms.tokens.is_empty() {
            return Ok(Vec::new());
        }
        let differ = !terms.first_format_tokens.is_empty() && terms.first_format_tokens != terms.tokens;
        let both = differ && self.store.search_progress().await?.rebuilt_to.is_some();
        Ok(both.then_some(&*terms.first_format_tokens).into_iter().chain([&*terms.tokens]).collect())
    }
}

async fn matching(messages: Vec<Arc<Message>>, terms: &Terms) -> Vec<Arc<Message>> {
    let (mut matches, mut folded) = (Vec::new(), 0);
    for message in messages {
        folded += message.body.len();
        if folded > BYTES_PER_TURN {
            folded = 0;
            tokio::task::yield_now().await;
        }
        matches.extend(terms.are_in(&message.body).then_some(message));
    }
    matches
}
