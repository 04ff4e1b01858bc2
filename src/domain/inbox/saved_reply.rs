//! Saved replies, and filling in their placeholders.

use std::ops::Range;

use strum::{EnumString, VariantNames};

use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::InboxId;
use crate::domain::message::fold;
use crate::domain::text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedReply {
    pub inbox_id: InboxId,
    pub title: String,
    pub body: String,
}

/// None gives a member of staff's name, which a requester must never learn.
#[derive(Clone, Copy, Debug, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Placeholder {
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
        Ok(Self { inbox_id, title, body })
    }
}

/// What the placeholders stand for in one inquiry, for one inbox's replies. A value that is missing is empty.
#[derive(Debug)]
pub struct Values {
    pub requester: String,
    pub inbox: String,
    pub subject: String,
    pub key: String,
}

impl Values {
    /// Once, so that braces within a value stay as they are. The result can be 36 times as long.
    pub fn fill_in(&self, body: &str) -> String {
        let (mut filled, mut copied) = (String::new(), 0);
        for (place, name) in names_in(body) {
            filled += &body[copied..place.start];
            filled += name.parse().map_or("", |placeholder| self.of(placeholder));
            copied = place.end;
        }
        filled + &body[copied..]
    }

    fn of(&self, placeholder: Placeholder) -> &str {
        match placeholder {
            Placeholder::Requester => &self.requester,
            Placeholder::Inbox => &self.inbox,
            Placeholder::Subject => &self.subject,
            Placeholder::Key => &self.key,
        }
    }
}

/// Each name in double braces, with its place. What holds a quotation mark, such as a piece of JSON, is no name.
fn names_in(body: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    body.match_indices("}}").filter_map(move |(end, _)| {
        let before = body[..end].trim_end_matches(|c| !matches!(c, '{' | '}' | '"'));
        let (start, name) = (before.strip_suffix("{{")?.len(), body[before.len()..end].trim());
        (!name.is_empty()).then_some((start..end + 2, name))
    })
}
