//! Saved replies, and filling in their placeholders.

use std::ops::Range;

use strum::{EnumString, VariantNames};

use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::InboxId;
use crate::domain::message::fold;
use crate::domain::{limits, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedReply {
    pub inbox_id: InboxId,
    pub title: String,
    pub body: String,
}

/// None gives a member of staff's name, which a requester must never learn.
#[derive(Clone, Copy, Debug, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Placeholder {
    Requester,
    Inbox,
    Subject,
    Key,
}

pub fn parse_title(title: &str) -> Result<String> {
    text::key("title", title.trim()).map(|()| title.trim().into())
}

pub fn by_title(mut replies: Vec<SavedReply>) -> Vec<SavedReply> {
    replies.sort_by_cached_key(|reply| (fold::without_case(&reply.title), reply.title.clone(), reply.inbox_id.clone()));
    replies
}

impl SavedReply {
    pub fn new(inbox_id: InboxId, title: &str, body: &str) -> Result<Self> {
        let (title, body) = (parse_title(title)?, text::body("body", body)?);
        text::not_blank("body", &body).map_err(|error| error.because(Reason::EmptyMessage))?;
        if names_in(&body).any(|(_, name)| name.parse::<Placeholder>().is_err()) {
            let known = Placeholder::VARIANTS.join(", ");
            return Err(Error::invalid("body", format_args!("have no name in double braces but these: {known}")));
        }
        if names_in(&body).count() > limits::PLACEHOLDERS {
            let error = Error::invalid("body", format_args!("have at most {} placeholders", limits::PLACEHOLDERS));
            return Err(error.over_limit(Reason::TooMany, limits::PLACEHOLDERS));
        }
        Ok(Self { inbox_id, title, body })
    }

    /// Once, so that braces within a value stay as they are.
    pub fn filled_in<'a>(self, value: impl Fn(Placeholder) -> Option<&'a str>) -> Self {
        let (mut body, mut copied) = (String::new(), 0);
        for (place, name) in names_in(&self.body) {
            body += &self.body[copied..place.start];
            body += name.parse().ok().and_then(&value).unwrap_or_default();
            copied = place.end;
        }
        Self { body: body + &self.body[copied..], ..self }
    }
}

/// Each name in double braces, with its place. Other text in braces, such as a piece of JSON, is no name.
fn names_in(body: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let is_in_name = |c: char| c.is_alphanumeric() || c.is_whitespace() || "_.-".contains(c);
    body.match_indices("}}").filter_map(move |(end, _)| {
        let before = body[..end].trim_end_matches(is_in_name);
        let (start, name) = (before.strip_suffix("{{")?.len(), body[before.len()..end].trim());
        (!name.is_empty()).then_some((start..end + 2, name))
    })
}
