//! Content rules.

use std::collections::BTreeSet;

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use crate::domain::conversation;
use crate::domain::error::Result;
use crate::domain::safety::rules;
use crate::graphql::context::service_and_caller;
use crate::graphql::enums::ConversationKind;
use crate::graphql::guards::{Callers, Write};

struct ContentRule(rules::ContentRule);

#[Object]
impl ContentRule {
    async fn id(&self) -> ID {
        ID::from(&self.0.id)
    }

    #[graphql(tag = "points=100")]
    async fn pattern(&self) -> &str {
        &self.0.pattern
    }

    #[graphql(tag = "points=10")]
    async fn notice(&self) -> &str {
        &self.0.notice
    }

    #[graphql(tag = "items=1", tag = "most=4")]
    async fn kinds(&self) -> Vec<ConversationKind> {
        let listed = self.0.kinds.as_deref().unwrap_or(&conversation::ConversationKind::ALL);
        listed.iter().map(|&kind| kind.into()).collect()
    }
}

#[derive(Default)]
pub struct ContentRuleQuery;

#[Object]
impl ContentRuleQuery {
    /// Backend only.
    #[graphql(guard = "Callers::Backend", tag = "items=100", tag = "most=100")]
    async fn content_rules(&self, ctx: &Context<'_>) -> Result<Vec<ContentRule>> {
        let (service, caller) = service_and_caller(ctx)?;
        Ok(service.content_rules(caller).await?.into_iter().map(ContentRule).collect())
    }
}

#[derive(InputObject)]
struct ContentRuleInput {
    /// The host app's own id.
    id: ID,
    /// A regular expression as Rust's `regex` reads it, of at most 10,000 code points.
    pattern: String,
    /// What the sender is told.
    notice: String,
    /// Omit for all.
    kinds: Option<Vec<ConversationKind>>,
}

impl From<ContentRuleInput> for rules::ContentRule {
    fn from(ContentRuleInput { id, pattern, notice, kinds }: ContentRuleInput) -> Self {
        let mut seen = BTreeSet::new();
        let kinds = kinds.map(|kinds| kinds.into_iter().map(Into::into).filter(|kind| seen.insert(*kind)).collect());
        Self { id: id.0, pattern, notice, kinds }
    }
}

#[derive(InputObject)]
struct SetContentRulesInput {
    /// At most 100.
    rules: Vec<ContentRuleInput>,
}

#[derive(SimpleObject)]
struct SetContentRulesPayload {
    #[graphql(tag = "items=100", tag = "most=100")]
    rules: Vec<ContentRule>,
}

#[derive(Default)]
pub struct ContentRuleMutation;

#[Object]
impl ContentRuleMutation {
    /// Backend only. Replaces all the rules, on every node within 2 s.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn set_content_rules(
        &self,
        ctx: &Context<'_>,
        input: SetContentRulesInput,
    ) -> Result<SetContentRulesPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let rules = service.set_content_rules(caller, input.rules.into_iter().map(Into::into).collect()).await?;
        Ok(SetContentRulesPayload { rules: rules.into_iter().map(ContentRule).collect() })
    }
}
