//! Replies and their quotes.

use async_graphql::{ID, Object};

use crate::domain::message::reply;
use crate::graphql::people::identity::Identity;

pub struct Reply<'a> {
    pub message_id: &'a str,
    pub quote: Option<&'a reply::Quote>,
}

#[Object]
impl Reply<'_> {
    async fn message_id(&self) -> ID {
        self.message_id.into()
    }

    /// Null when the message replied to is deleted, unknown, or in another conversation.
    async fn quote(&self) -> Option<Quote<'_>> {
        self.quote.map(Quote)
    }
}

struct Quote<'a>(&'a reply::Quote);

/// What the message said when it was replied to. Later edits do not change it.
#[Object]
impl Quote<'_> {
    async fn sequence(&self) -> i32 {
        self.0.sequence
    }

    async fn acting_as(&self) -> Identity<'_> {
        (&self.0.acting_as).into()
    }

    /// At most 200 characters as a reader counts them, never cut inside one.
    #[graphql(tag = "points=5")]
    async fn excerpt(&self) -> &str {
        &self.0.excerpt
    }
}
