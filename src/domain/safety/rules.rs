//! Content rules: the host's patterns, and what they find in a text.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::normal_form::Text;
use super::pattern::{self, Pattern};
use crate::domain::conversation::ConversationKind;
use crate::domain::error::{About, Error, Result};
use crate::domain::{limits, text};

/// For all the patterns together, which every node holds.
const COMPILED_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContentRule {
    pub id: String,
    pub pattern: String,
    pub notice: String,
    /// `None` for all, those of later releases too.
    pub kinds: Option<Vec<ConversationKind>>,
}

impl ContentRule {
    pub fn applies_to(&self, kind: ConversationKind) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind))
    }

    fn compile(&self) -> Result<Pattern> {
        text::key("id", &self.id)?;
        text::not_blank("notice", &self.notice)?;
        text::paragraph("notice", &self.notice)?;
        text::within("pattern", &self.pattern, limits::PATTERN)?;
        Pattern::compile(&self.pattern)
    }
}

/// A rule whose pattern is in one of a request's texts.
#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: Arc<ContentRule>,
    pub field: &'static str,
}

/// All the rules, compiled and in order.
#[derive(Debug, Default)]
pub struct Rulebook(Vec<(Arc<ContentRule>, Pattern)>);

impl Rulebook {
    /// It can take a second.
    pub fn compile(rules: &[ContentRule]) -> Result<Self> {
        limits::at_most("rules", rules.len(), limits::CONTENT_RULES)?;
        let (mut ids, mut bytes) = (HashSet::new(), 0);
        let mut compile = |rule: &ContentRule| {
            if !ids.insert(rule.id.clone()) {
                return Err(Error::invalid("id", "be different for each rule"));
            }
            let pattern = rule.compile()?;
            bytes += pattern.bytes();
            if bytes > COMPILED_BYTES { Err(pattern::too_large()) } else { Ok((Arc::new(rule.clone()), pattern)) }
        };
        rules.iter().map(|rule| compile(rule).about(&rule.id)).collect::<Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In the rules' order, and whatever their kinds: where a text is going is known only once that is locked.
    pub fn breaches(&self, texts: &[(&'static str, impl AsRef<str>)]) -> Vec<Breach> {
        let texts: Vec<_> = texts.iter().map(|(field, text)| (*field, Text::new(text.as_ref()))).collect();
        let mut breaches = Vec::new();
        for (rule, pattern) in &self.0 {
            let found = texts.iter().filter(|(_, text)| pattern.is_found_in(text));
            breaches.extend(found.map(|(field, _)| Breach { rule: rule.clone(), field }));
        }
        breaches
    }
}
