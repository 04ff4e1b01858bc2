//! Searching messages.

use async_graphql::{Context, ID, Object};

use super::messages::Message;
use crate::domain::error::Error;
use crate::domain::ids::InboxId;
use crate::domain::message::search::{SearchScope, Terms};
use crate::domain::page::List;
use crate::graphql::connection::connection;
use crate::graphql::context::{self, service_and_caller};
use crate::graphql::conversation::conversations::Conversation;
use crate::graphql::guards::{Callers, IfGiven, IsInboxStaff, MayRead, Nullable, guarded};
use crate::service::Hit;

pub struct SearchHit(Hit);

#[Object]
impl SearchHit {
    async fn message(&self) -> Message {
        Message(self.0.message.clone())
    }

    async fn conversation(&self) -> Conversation {
        Conversation(self.0.access.clone())
    }
}

connection!(SearchHitConnection, SearchHitEdge, SearchHit);

#[derive(Default)]
pub struct SearchQuery;

#[Object]
impl SearchQuery {
    /// Messages that contain every space-separated part of `query` as a substring, newest first, in any script, after
    /// NFKC. It ignores case, invisible characters, the shape of quotes and apostrophes, and the marks that writers
    /// leave out (Latin and Greek accents, the dots of ё, Arabic and Hebrew vowel marks, hamza on alef), but not kana
    /// voicing, й, or the vowel signs of Thai and Indic scripts. No character is an operator. A message is found
    /// within 2 s of being sent. Searches one conversation, one inbox, or else the viewer's own conversations. A page
    /// may be short while `hasNextPage` is true.
    async fn search_messages(
        &self,
        ctx: &Context<'_>,
        query: String,
        conversation_id: Option<ID>,
        inbox_id: Option<ID>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<SearchHitConnection> {
        let guard = IfGiven(
            conversation_id.as_ref().map(MayRead),
            IfGiven(inbox_id.as_ref().map(IsInboxStaff), Callers::Users),
        );
        guarded(ctx, guard, async {
            let (service, caller) = service_and_caller(ctx)?;
            let scope = match (&conversation_id, &inbox_id) {
                (Some(_), Some(_)) => {
                    return Err(Error::invalid("inboxId", "be left out when `conversationId` is given"));
                }
                (Some(id), None) => SearchScope::Conversation(context::conversation_id(id)?),
                (None, Some(id)) => SearchScope::Inbox(InboxId::parse("inboxId", id)?),
                (None, None) => SearchScope::Member(caller.require_user()?.clone()),
            };
            let (terms, page) = (Terms::parse(&query)?, List::Search.request(first, after.as_deref())?);
            let (page, reached) = service.search(caller, &scope, &terms, &page).await?;
            let mut hits = SearchHitConnection::new(page.map(SearchHit), |hit| List::Search.cursor(&hit.0.rank));
            hits.paged.end = reached.map(|rank| List::Search.cursor(&rank));
            Ok(hits)
        })
        .await
    }
}
