//! An inbox's opening hours and its other settings.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, SimpleObject};

use super::inboxes::Inbox;
use crate::domain::error::Result;
use crate::domain::ids::InboxId;
use crate::domain::inbox::hours;
use crate::domain::inbox::settings::{self, SettingsUpdate};
use crate::domain::text::Patch;
use crate::graphql::context::service_and_caller;
use crate::graphql::enums::Weekday;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;

pub struct InboxSettings<'a>(pub &'a settings::InboxSettings);

/// At first each is null or false.
#[Object]
impl InboxSettings<'_> {
    /// Stored with a requester's first message to an inquiry in each stretch of closed time, in the inbox's name, `automated`
    /// and without a `sender`. It changes no status, is no reply, notifies nobody, and never counts as unread for staff.
    #[graphql(tag = "points=100")]
    async fn closed_message(&self) -> Option<&str> {
        self.0.closed_message.as_deref()
    }

    /// The reply target, in opening hours.
    async fn reply_within_seconds(&self) -> Option<i32> {
        self.0.reply_within.map(i32::from)
    }

    /// A RECOGNISED inquiry whose requester has been answered by a person becomes SOLVED this long after its last personal
    /// message, change of status or waking, unless it is snoozed or escalated.
    async fn solve_after_seconds(&self) -> Option<i32> {
        self.0.solve_after.map(i32::from)
    }

    /// A TEAM's only (else BAD_USER_INPUT). An inquiry with one of its shops is escalated to it when the requester's oldest
    /// unanswered message has gone this long, by the clock, with no reply from a person; a broadcast or a reply that was taken
    /// back is none. No snooze or status that the shop sets stops that; the requester's or the team's SOLVED does.
    async fn escalate_after_seconds(&self) -> Option<i32> {
        self.0.escalate_after.map(i32::from)
    }

    /// A requester's message assigns an inquiry that is not escalated and has no assignee, or one who is away or suspended. It
    /// goes to the member with the fewest of this inbox's unsolved inquiries who is active, no bot, and neither. With none, it
    /// stays as it is.
    async fn auto_assign(&self) -> bool {
        self.0.auto_assign
    }

    async fn asks_for_rating(&self) -> bool {
        self.0.asks_for_rating
    }
}

pub struct Hours<'a>(pub &'a hours::Hours);

#[Object]
impl Hours<'_> {
    async fn time_zone(&self) -> &str {
        &self.0.time_zone
    }

    #[graphql(tag = "items=10", tag = "most=50")]
    async fn spans(&self) -> Vec<OpenSpan> {
        let shown = |hours::OpenSpan { day, opens, closes }: &hours::OpenSpan| OpenSpan {
            day: (*day).into(),
            opens: opens.to_string(),
            closes: closes.to_string(),
        };
        self.0.spans.iter().map(shown).collect()
    }

    #[graphql(tag = "items=10", tag = "most=400")]
    async fn closed_dates(&self) -> &[String] {
        &self.0.closed_dates
    }
}

#[derive(SimpleObject)]
struct OpenSpan {
    day: Weekday,
    opens: String,
    closes: String,
}

/// An omitted field stays as it is; null clears it. Seconds run from 1 to a year's.
#[derive(InputObject)]
struct ConfigureInboxInput {
    inbox_id: ID,
    hours: MaybeUndefined<HoursInput>,
    closed_message: MaybeUndefined<String>,
    reply_within_seconds: MaybeUndefined<i32>,
    solve_after_seconds: MaybeUndefined<i32>,
    escalate_after_seconds: MaybeUndefined<i32>,
    auto_assign: MaybeUndefined<bool>,
    asks_for_rating: MaybeUndefined<bool>,
}

/// By the zone's own clocks, daylight saving included. A time that is skipped there means the end of the gap, and one that is
/// repeated the first.
#[derive(InputObject)]
struct HoursInput {
    /// An IANA name.
    time_zone: String,
    /// From 1 to 50, and they may overlap.
    spans: Vec<OpenSpanInput>,
    /// YYYY-MM-DD, at most 400. No span starts on such a day.
    closed_dates: Option<Vec<String>>,
}

#[derive(InputObject)]
struct OpenSpanInput {
    day: Weekday,
    /// Such as 9:00 or 09:00, before 24:00. The span includes it, and not `closes`. Both come back as HH:MM.
    opens: String,
    /// One that is not after `opens` is on the next day, and so is 24:00 to 47:59.
    closes: String,
}

impl HoursInput {
    fn checked(self) -> Result<hours::Hours> {
        let spans = self.spans.iter().map(|span| hours::OpenSpan::new(span.day.into(), &span.opens, &span.closes));
        hours::Hours::new(&self.time_zone, spans.collect::<Result<_>>()?, self.closed_dates.unwrap_or_default())
    }
}

payloads!(ConfigureInboxPayload => inbox: Inbox);

#[derive(Default)]
pub struct SettingsMutation;

#[Object]
impl SettingsMutation {
    /// For the inbox's managers and the backend. New hours or a new time limit apply to each inquiry from its next message or
    /// change of status; a limit that is cleared stops at once.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn configure_inbox(&self, ctx: &Context<'_>, input: ConfigureInboxInput) -> Result<ConfigureInboxPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, InboxId::parse("inboxId", &input.inbox_id)?);
        let update = SettingsUpdate {
            hours: input.hours.map_value(HoursInput::checked).transpose()?.into(),
            closed_message: input.closed_message.into(),
            reply_within: input.reply_within_seconds.into(),
            solve_after: input.solve_after_seconds.into(),
            escalate_after: input.escalate_after_seconds.into(),
            auto_assign: Patch::from(input.auto_assign).map(Option::unwrap_or_default),
            asks_for_rating: Patch::from(input.asks_for_rating).map(Option::unwrap_or_default),
        };
        Ok(ConfigureInboxPayload { inbox: service.configure_inbox(caller, &id, update).await?.into() })
    }
}
