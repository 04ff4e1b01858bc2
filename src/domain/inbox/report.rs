//! An inbox's report: what was opened and solved on each day, how long the first reply took, the ratings, and
//! each member of staff's part.

use std::collections::{BTreeMap, HashSet};

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::inquiry::Rating;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::limits;
use crate::domain::message::fold;
use crate::domain::people::identity::{Actor, SenderRole};
use crate::domain::people::user::User;
use crate::domain::time::{self, Timestamp};

/// The last few days in one time zone, oldest first, each with the instant at which it starts.
#[derive(Clone, Debug)]
pub struct Period(Vec<(Date, Timestamp)>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Day {
    pub date: String,
    pub opened: i32,
    pub solved: i32,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub days: Vec<Day>,
    /// In seconds, shortest first.
    first_replies: Vec<f64>,
    pub ratings: Ratings,
    /// Bots among them.
    agents: BTreeMap<UserId, AgentFigures>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Ratings {
    pub count: i32,
    sum: i64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct AgentFigures {
    pub first_replies: i32,
    pub solved: i32,
    pub ratings: Ratings,
}

/// In one inbox, since the start of a period.
#[derive(Debug, Default)]
pub struct Happened {
    /// The time of each inquiry's first question, and its first reply's time and author.
    pub opened: Vec<(Timestamp, Option<Timestamp>, Option<UserId>)>,
    pub solved: Vec<(Timestamp, ConversationId, Actor)>,
    pub ratings: Vec<Rating>,
}

impl Period {
    pub fn ending(now: Timestamp, days: i32, time_zone: Option<&str>) -> Result<Self> {
        let days = usize::try_from(days).ok().filter(|days| *days > 0);
        let days = days.ok_or_else(|| Error::invalid("days", "be at least 1"))?;
        limits::at_most("days", days, limits::REPORT_DAYS)?;
        let zone = time_zone.map_or(Ok(TimeZone::UTC), time::zone)?;
        let today = jiff::Timestamp::from_microsecond(now.0)
            .map_err(|_| Error::internal())?
            .to_zoned_datetime(zone.clone())
            .date();
        let dates = std::iter::successors(Some(today), |date| date.yesterday().ok()).take(days);
        // Where the clocks skip midnight, this is the first instant after the gap.
        let start = |date: Date| {
            Some((date, Timestamp(date.to_zoned_datetime(zone.clone()).ok()?.timestamp().as_microsecond())))
        };
        let mut starts: Vec<_> = dates.filter_map(start).collect();
        starts.reverse();
        Ok(Self(starts))
    }

    pub fn start(&self) -> Timestamp {
        self.0.first().map(|(_, start)| *start).unwrap_or_default()
    }

    fn day_of(&self, at: Timestamp) -> Option<usize> {
        self.0.partition_point(|(_, start)| *start <= at).checked_sub(1)
    }

    /// An inquiry that was solved twice on a day counts once.
    pub fn report(&self, happened: &Happened) -> Report {
        let mut days: Vec<Day> =
            self.0.iter().map(|(date, _)| Day { date: date.to_string(), opened: 0, solved: 0 }).collect();
        let (mut first_replies, mut agents) = (Vec::new(), BTreeMap::<UserId, AgentFigures>::new());
        for (asked, answered, agent) in &happened.opened {
            let Some(day) = self.day_of(*asked) else { continue };
            days[day].opened += 1;
            first_replies.extend(answered.map(|answered| answered.since(*asked).as_secs_f64()));
            agent.iter().for_each(|agent| agents.entry(agent.clone()).or_default().first_replies += 1);
        }
        first_replies.sort_by(f64::total_cmp);

        let (mut on_days, mut by_agents) = (HashSet::new(), HashSet::new());
        for (at, id, actor) in &happened.solved {
            let Some(day) = self.day_of(*at) else { continue };
            days[day].solved += i32::from(on_days.insert((day, id)));
            if let Some(agent) = actor.user().filter(|user| user.role != SenderRole::Requester) {
                agents.entry(agent.user_id.clone()).or_default().solved +=
                    i32::from(by_agents.insert((&agent.user_id, id)));
            }
        }

        let mut ratings = Ratings::default();
        for Rating { score, agent_id, .. } in &happened.ratings {
            ratings.add(*score);
            agent_id.iter().for_each(|agent| agents.entry(agent.clone()).or_default().ratings.add(*score));
        }
        Report { days, first_replies, ratings, agents }
    }
}

impl Ratings {
    fn add(&mut self, score: i32) {
        (self.count, self.sum) = (self.count + 1, self.sum + i64::from(score));
    }

    pub fn average(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum as f64 / f64::from(self.count))
    }
}

impl Report {
    pub fn agent_ids(&self) -> Vec<UserId> {
        self.agents.keys().cloned().collect()
    }

    /// By name, and without bots. `users` are the accounts of [`Self::agent_ids`].
    pub fn agents(&self, users: Vec<User>) -> Vec<(User, AgentFigures)> {
        let people = users.into_iter().filter(|user| !user.bot);
        let mut agents =
            Vec::from_iter(people.filter_map(|user| self.agents.get(&user.id).map(|figures| (user, *figures))));
        agents.sort_by_cached_key(|(user, _)| (fold::without_case(&user.name), user.id.clone()));
        agents
    }

    /// The quantile at `share`, interpolated between its two neighbours.
    pub fn first_reply_seconds(&self, share: f64) -> Option<f64> {
        let rank = self.first_replies.len().checked_sub(1)? as f64 * share;
        let (below, above) = (self.first_replies.get(rank as usize)?, self.first_replies.get(rank.ceil() as usize)?);
        Some(below + (above - below) * rank.fract())
    }
}
