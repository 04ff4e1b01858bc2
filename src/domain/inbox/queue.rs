//! What puts an inquiry into an inbox's lists and counts.

use std::fmt;

use super::inquiry::{Inquiry, InquiryStatus};
use super::label::{self, Label};
use crate::domain::digest::{Digest, Digester};
use crate::domain::ids::{InboxId, UserId};
use crate::domain::page::{InquiryOrder, ListPosition};
use crate::domain::time::Timestamp;

#[derive(Clone, Debug, Default)]
pub struct InquiryFilter {
    pub statuses: Option<Vec<InquiryStatus>>,
    pub unread_only: bool,
    pub escalated_only: bool,
    pub assignee_id: Option<UserId>,
    pub unassigned_only: bool,
    pub requester_id: Option<UserId>,
    pub key: Option<String>,
    pub label: Option<String>,
    pub snoozed: Option<bool>,
    /// Only those whose reply was due by then.
    pub overdue_at: Option<Timestamp>,
}

/// Something that sets an inquiry apart. Those that have it are kept in a list of their own, in the queue's orders.
#[derive(Clone, Copy, Debug)]
pub enum Mark<'a> {
    Snoozed,
    Overdue,
    Label(&'a str),
    TeamLabel(&'a str),
}

impl Mark<'_> {
    /// The snoozed have a list apart under every mark, since a queue usually leaves them out.
    pub fn key(self, is_snoozed: bool) -> Digest {
        let (sort, name) = match self {
            Self::Snoozed => ("snoozed", None),
            Self::Overdue => ("overdue", None),
            Self::Label(name) => ("label", Some(name)),
            Self::TeamLabel(name) => ("team label", Some(name)),
        };
        Digester::new("mark")
            .with("sort", sort)
            .with("snoozed", [is_snoozed.into()])
            .with_each("label", name.map(|name| label::key_of(name).0))
            .finish()
    }
}

/// One of an inbox's counters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tally {
    Status(InquiryStatus),
    Snoozed,
    /// Of its own unsolved inquiries.
    AssignedTo(UserId),
}

/// As it is stored.
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => f.write_str(status.into()),
            Self::Snoozed => f.write_str("SNOOZED"),
            Self::AssignedTo(user) => write!(f, "ASSIGNED:{user}"),
        }
    }
}

impl Inquiry {
    pub fn list_position(&self, order: InquiryOrder) -> ListPosition {
        let time = match order {
            InquiryOrder::LatestFirst => self.active_at.unwrap_or_default(),
            InquiryOrder::LongestWaitingFirst => self.status_changed_at,
        };
        (time, self.conversation_id)
    }

    /// The inboxes that list and count it.
    pub fn queues(&self) -> impl Iterator<Item = &InboxId> + Clone {
        [&self.inbox_id].into_iter().chain(&self.escalated_to).filter(|_| self.active_at.is_some())
    }

    pub fn marks(&self) -> impl Iterator<Item = Mark<'_>> {
        let labels = self.workflow.labels.iter();
        let labels =
            labels.map(|Label { name, team_only }| if *team_only { Mark::TeamLabel(name) } else { Mark::Label(name) });
        labels.chain(self.snoozed_until.map(|_| Mark::Snoozed)).chain(self.overdue.then_some(Mark::Overdue))
    }

    /// The counters that count it.
    pub fn tallies(&self) -> impl Iterator<Item = (&InboxId, Tally)> {
        let listed = [Tally::Status(self.status)].into_iter().chain(self.snoozed_until.map(|_| Tally::Snoozed));
        let listed = listed.flat_map(|tally| self.queues().map(move |inbox| (inbox, tally.clone())));
        let assignee = self.assignee_id.clone().filter(|_| self.status != InquiryStatus::Solved);
        listed.chain(assignee.map(|user| (&self.inbox_id, Tally::AssignedTo(user))))
    }
}
