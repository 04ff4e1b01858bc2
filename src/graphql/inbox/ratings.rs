//! Ratings.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use crate::domain::error::Result;
use crate::domain::inbox::inquiry;
use crate::graphql::context::{conversation_id, service_and_caller};
use crate::graphql::conversation::conversations::Conversation;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;
use crate::graphql::scalars::DateTime;

#[derive(SimpleObject)]
pub struct Rating<'a> {
    score: i32,
    #[graphql(tag = "points=10")]
    comment: Option<&'a str>,
    rated_at: DateTime,
}

impl<'a> Rating<'a> {
    pub fn of(inquiry: &'a inquiry::Inquiry) -> Option<Self> {
        let (rating, rated_at) = inquiry.workflow.rating.as_ref().zip(inquiry.rated_at)?;
        Some(Self { score: rating.score, comment: rating.comment.as_deref(), rated_at: DateTime(rated_at) })
    }
}

#[derive(InputObject)]
struct RateInquiryInput {
    conversation_id: ID,
    /// From 1 to 5.
    score: i32,
    /// At most 1,000 code points. Erasure and retention remove it.
    comment: Option<String>,
}

payloads!(RateInquiryPayload => conversation: Conversation);

#[derive(Default)]
pub struct RatingMutation;

#[Object]
impl RatingMutation {
    /// For the requester, while `viewerCanRate` (else FORBIDDEN). It changes no status, and stands until it is replaced, though
    /// the inquiry reopen.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn rate_inquiry(&self, ctx: &Context<'_>, input: RateInquiryInput) -> Result<RateInquiryPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let rating = inquiry::Rating::new(input.score, input.comment.as_deref())?;
        Ok(RateInquiryPayload { conversation: Conversation(service.rate_inquiry(caller, id, rating).await?) })
    }
}
