//! An inbox's report.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};

use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::inbox::report::{AgentFigures, Day, Period, Report};
use crate::graphql::context::session;
use crate::graphql::guards::{IsInboxStaff, Nullable, guarded};
use crate::graphql::people::users::User;

struct InboxReport(Report);

#[Object]
impl InboxReport {
    /// Oldest first, with no day left out.
    #[graphql(tag = "items=1")]
    async fn days(&self) -> Vec<InboxDay> {
        self.0.days.iter().cloned().map(|Day { date, opened, solved }| InboxDay { date, opened, solved }).collect()
    }

    /// From the requester's first message to the next official reply by a person, over the inquiries opened in the
    /// period that have one.
    async fn median_first_reply_seconds(&self) -> Option<f64> {
        self.0.first_reply_seconds(0.5)
    }

    #[graphql(name = "p90FirstReplySeconds")]
    async fn p90_first_reply_seconds(&self) -> Option<f64> {
        self.0.first_reply_seconds(0.9)
    }

    /// Of the ratings that stand, given in the period.
    async fn rating_count(&self) -> i32 {
        self.0.ratings.count
    }

    async fn average_rating(&self) -> Option<f64> {
        self.0.ratings.average()
    }

    /// The staff, bots aside, with something to count in the period, by name. First replies from before this field existed are
    /// not counted.
    #[graphql(tag = "points=100", tag = "items=100")]
    async fn agents(&self, ctx: &Context<'_>) -> Result<Vec<AgentReport>> {
        let shown = |(user, AgentFigures { first_replies, solved, ratings })| AgentReport {
            user: User(Arc::new(user)),
            first_reply_count: first_replies,
            solved_count: solved,
            rating_count: ratings.count,
            average_rating: ratings.average(),
        };
        Ok(session(ctx)?.service().agents_in(&self.0).await?.into_iter().map(shown).collect())
    }
}

#[derive(SimpleObject)]
struct AgentReport {
    user: User,
    /// Of the inquiries opened in the period, those whose first reply was theirs.
    first_reply_count: i32,
    /// The inquiries that they set to SOLVED in the period, each once.
    solved_count: i32,
    /// A rating goes to the person who had replied last when it was given.
    rating_count: i32,
    average_rating: Option<f64>,
}

#[derive(SimpleObject)]
struct InboxDay {
    /// YYYY-MM-DD.
    date: String,
    /// Inquiries whose requester first wrote on this day.
    opened: i32,
    /// Inquiries that were set to SOLVED on this day.
    solved: i32,
}

#[derive(Default)]
pub struct ReportQuery;

#[Object]
impl ReportQuery {
    /// The last `days` days (at most 366), today included, for those who may use `inquiryInbox` on the inbox.
    /// `timeZone` is an IANA name; UTC if omitted.
    async fn inbox_report(
        &self,
        ctx: &Context<'_>,
        inbox_id: ID,
        days: i32,
        time_zone: Option<String>,
    ) -> Nullable<InboxReport> {
        guarded(ctx, IsInboxStaff(&inbox_id), async {
            let (session, period) = (session(ctx)?, Period::ending(now(), days, time_zone.as_deref())?);
            session.service().inbox_report(&session.inbox_access(&inbox_id).await?, &period).await.map(InboxReport)
        })
        .await
    }
}
