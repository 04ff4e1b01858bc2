//! What an imported inbox and inquiry bring for a support team's day. The limits are the API's own.

use std::collections::BTreeMap;

use crate::domain::custody::format::{ConversationLine, HoursPart, InboxLine, each, is};
use crate::domain::custody::spelling::Id;
use crate::domain::error::{Error, Result};
use crate::domain::inbox::hours::{Hours, OpenSpan};
use crate::domain::inbox::inquiry::{Rating, Workflow};
use crate::domain::inbox::label::{self, KnownLabel, Label};
use crate::domain::inbox::labelling;
use crate::domain::inbox::saved_reply::SavedReply;
use crate::domain::inbox::settings::SettingsUpdate;
use crate::domain::limits;
use crate::domain::time::Timestamp;

impl HoursPart {
    fn hours(&self) -> Result<Hours> {
        let spans = self.spans.iter().map(|span| OpenSpan::new(span.day.0, &span.opens, &span.closes));
        Hours::new(&self.time_zone, spans.collect::<Result<_>>()?, self.closed_dates.clone().unwrap_or_default())
    }
}

impl InboxLine {
    pub(super) fn settings(&self) -> Result<SettingsUpdate> {
        Ok(SettingsUpdate {
            hours: Some(self.hours.as_ref().map(HoursPart::hours).transpose()?),
            // Databases often hold an empty text for none.
            closed_message: Some(self.closed_message.clone().filter(|message| !message.trim().is_empty())),
            reply_within: Some(self.reply_within_seconds),
            solve_after: Some(self.solve_after_seconds),
            escalate_after: Some(self.escalate_after_seconds),
            auto_assign: self.auto_assign,
            asks_for_rating: self.asks_for_rating,
        })
    }

    pub(super) fn replies(&self) -> Result<Vec<SavedReply>> {
        limits::at_most("savedReplies", each(&self.saved_replies).len(), limits::SAVED_REPLIES)?;
        let mut by_title = BTreeMap::new();
        for part in each(&self.saved_replies) {
            let reply = SavedReply::new(self.id.inbox(), &part.title, &part.body)?;
            if by_title.insert(reply.title.clone(), reply).is_some() {
                return Err(Error::invalid("savedReplies", format_args!("not have the title {:?} twice", part.title)));
            }
        }
        Ok(by_title.into_values().collect())
    }

    /// They keep their order, and count as applied before any that is applied here.
    pub(super) fn known_labels(&self) -> Result<Vec<KnownLabel>> {
        limits::at_most("labels", each(&self.labels).len(), limits::SUGGESTED_LABELS)?;
        let mut by_key = BTreeMap::new();
        for (name, order) in each(&self.labels).rev().zip(1..) {
            let name = label::parse_name("labels", name)?;
            let (key, applied_at) = (label::key_of(&name), Some(Timestamp(order)));
            by_key.insert(key, KnownLabel { inbox_id: self.id.inbox(), key, name, applied_at });
        }
        Ok(by_key.into_values().collect())
    }
}

impl ConversationLine {
    pub(super) fn workflow(&self) -> Result<Workflow> {
        let mut labels: Vec<Label> = Vec::new();
        for part in each(&self.labels) {
            let label = Label { name: label::parse_name("labels", &part.name)?, team_only: is(part.team_only) };
            if !labels.iter().any(|other| other.is_same(&label)) {
                labelling::add(&mut labels, label)?;
            }
        }
        let rating = self.rating.as_ref().map(|part| Rating::new(part.score, part.comment.as_deref())).transpose()?;
        Ok(Workflow {
            labels,
            snoozed_by: self.snoozed_by_id.as_ref().map(Id::user),
            rating: rating.map(|rating| Rating { agent_id: self.rated_agent_id.as_ref().map(Id::user), ..rating }),
            told_closed_at: None,
        })
    }
}
