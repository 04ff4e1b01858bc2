//! An inbox's report.

use async_graphql::{Context, ID, Object, SimpleObject};

use crate::clock::now;
use crate::domain::inbox::report::{Day, Period};
use crate::graphql::context::session;
use crate::graphql::guards::{IsInboxStaff, Nullable, guarded};

#[derive(SimpleObject)]
struct InboxReport {
    /// Oldest first, with no day left out.
    #[graphql(tag = "items=1")]
    days: Vec<InboxDay>,
    /// From the requester's first message to the next official reply by a person, over the inquiries opened in the
    /// period that have one.
    median_first_reply_seconds: Option<f64>,
    #[graphql(name = "p90FirstReplySeconds")]
    p90_first_reply_seconds: Option<f64>,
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
            let report = session.service().inbox_report(&session.inbox_access(&inbox_id).await?, &period).await?;
            Ok(InboxReport {
                median_first_reply_seconds: report.first_reply_seconds(0.5),
                p90_first_reply_seconds: report.first_reply_seconds(0.9),
                days: report
                    .days
                    .into_iter()
                    .map(|Day { date, opened, solved }| InboxDay { date, opened, solved })
                    .collect(),
            })
        })
        .await
    }
}
