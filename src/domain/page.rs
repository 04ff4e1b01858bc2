//! Keyset pages and their cursors.

use std::ops::RangeInclusive;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::ids::ConversationId;
use super::limits;
use super::time::Timestamp;

const DEFAULT_SIZE: i32 = 20;
const DEFAULT_HISTORY_SIZE: i32 = 50;

/// The lists that have cursors. One list's cursor is refused by another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum List {
    Messages,
    Conversations,
    Inquiries(InquiryOrder),
    Notifications,
    Members,
    Users,
    Inboxes,
    Broadcasts,
    Log,
    Search,
    FoundConversations,
}

/// Where a conversation stands in a list that is sorted by time. The id tells apart those of one instant.
pub type ListPosition = (Timestamp, ConversationId);

impl List {
    pub fn cursor(self, key: &impl Serialize) -> String {
        URL_SAFE_NO_PAD.encode(serde_json::to_vec(&(self, key)).unwrap_or_default())
    }

    pub fn key<K: DeserializeOwned>(self, field: &'static str, cursor: Option<&str>) -> Result<Option<K>> {
        let decode = |cursor| {
            let json = URL_SAFE_NO_PAD.decode(cursor).ok()?;
            let (list, key): (Self, serde_json::Value) = serde_json::from_slice(&json).ok()?;
            let storable = key.as_str().is_none_or(|text| !text.contains('\0'));
            (list == self && storable).then(|| K::deserialize(key).ok())?
        };
        cursor.map(|cursor| decode(cursor).ok_or_else(|| Error::invalid(field, "be a cursor of this list"))).transpose()
    }

    pub fn request<K: DeserializeOwned>(self, first: Option<i32>, after: Option<&str>) -> Result<PageRequest<K>> {
        Ok(PageRequest { size: default_size(first)?, after: self.key("after", after)? })
    }
}

fn size(field: &'static str, value: i32) -> Result<i32> {
    limits::at_most(field, limits::natural(field, value)? as usize, limits::PAGE).map(|()| value)
}

pub fn default_size(first: Option<i32>) -> Result<usize> {
    size("first", first.unwrap_or(DEFAULT_SIZE)).map(|size| size as usize)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PageRequest<K> {
    pub size: usize,
    pub after: Option<K>,
}

impl<K> PageRequest<K> {
    /// One more than the page holds, to learn whether another follows.
    pub fn limit(&self) -> u64 {
        self.size as u64 + 1
    }

    pub fn page<T>(&self, mut items: Vec<T>) -> Page<T> {
        let has_next = items.len() > self.size;
        items.truncate(self.size);
        Page { items, has_previous: self.after.is_some(), has_next }
    }
}

#[derive(Clone, Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub has_previous: bool,
    pub has_next: bool,
}

impl<T> Page<T> {
    pub fn filter_map<U>(self, f: impl FnMut(T) -> Option<U>) -> Page<U> {
        let items = self.items.into_iter().filter_map(f).collect();
        Page { items, has_previous: self.has_previous, has_next: self.has_next }
    }

    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Page<U> {
        self.filter_map(|item| Some(f(item)))
    }
}

/// A request for part of something that is numbered from 1 without gaps. Both bounds are exclusive.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub after: Option<i32>,
    pub before: Option<i32>,
    pub first: Option<i32>,
    pub last: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub numbers: RangeInclusive<i32>,
    /// Where the pages that follow it end, if it is one of a walk forwards. Otherwise its own end.
    furthest: i32,
    pub has_previous: bool,
    pub has_next: bool,
}

impl Span {
    /// With no size: the 50 that follow `after` if it is given, else the newest 50.
    pub fn or_history_default(mut self) -> Self {
        if self.first.is_none() && self.last.is_none() {
            *(if self.after.is_some() { &mut self.first } else { &mut self.last }) = Some(DEFAULT_HISTORY_SIZE);
        }
        self
    }

    /// With no size: the first 20, or the 20 before `before` if only that is given.
    pub fn or_default(mut self) -> Self {
        if self.first.is_none() && self.last.is_none() {
            *(if self.before.is_some() && self.after.is_none() { &mut self.last } else { &mut self.first }) =
                Some(DEFAULT_SIZE);
        }
        self
    }

    /// Since there are no gaps, the page is known before anything is read. Of `count` in all, the first `expired` are gone.
    pub fn window(self, expired: i32, count: i32) -> Result<Window> {
        let expired = expired.min(count);
        let lowest = self.after.unwrap_or(0).clamp(expired, count) + 1;
        let highest = self.before.map_or(count, |before| before.saturating_sub(1).clamp(expired, count));
        let (mut from, mut to) = (lowest, highest);
        if let Some(first) = self.first {
            to = to.min(from.saturating_add(size("first", first)? - 1));
        }
        if let Some(last) = self.last {
            from = from.max(to - size("last", last)? + 1);
        }
        Ok(Window {
            numbers: from..=to,
            furthest: if self.last.is_none() { highest } else { to },
            has_previous: from > if self.last.is_some() { lowest } else { expired + 1 },
            has_next: to < if self.first.is_some() { highest } else { count },
        })
    }
}

impl Window {
    pub fn page<T>(&self, items: Vec<T>) -> Page<T> {
        Page { items, has_previous: self.has_previous, has_next: self.has_next }
    }

    /// Where to look, and for how many, if all of it has expired by the time that it is read. An empty page would leave
    /// a walk forwards with no cursor.
    pub fn beyond(&self) -> Option<(RangeInclusive<i32>, u64)> {
        let (end, size) = (*self.numbers.end(), self.numbers.clone().count() as u64);
        (size > 0 && end < self.furthest).then(|| (end + 1..=self.furthest, size))
    }

    /// As [`Self::page`], where the oldest may have expired since the window was worked out.
    pub fn page_of_remaining<T>(&self, items: Vec<T>, number: impl Fn(&T) -> i32) -> Page<T> {
        let is_whole = items.first().map(&number) == self.numbers.clone().next();
        let has_next = match self.beyond() {
            Some(_) => items.last().is_some_and(|last| number(last) < self.furthest),
            None => self.has_next,
        };
        Page { items, has_previous: self.has_previous && is_whole, has_next }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum InquiryOrder {
    #[default]
    LatestFirst,
    LongestWaitingFirst,
}
