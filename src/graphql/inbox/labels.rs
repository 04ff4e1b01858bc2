//! Labels.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use crate::domain::error::Result;
use crate::domain::inbox::label;
use crate::domain::inbox::labelling::SetLabel;
use crate::graphql::context::{conversation_id, service_and_caller};
use crate::graphql::conversation::conversations::Conversation;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;

/// It has no `id`: its name is all there is to it.
#[derive(SimpleObject)]
pub struct Label<'a> {
    pub name: &'a str,
    pub team_only: bool,
}

#[derive(InputObject)]
struct SetLabelInput {
    conversation_id: ID,
    /// Trimmed, at most 50 code points, and 20 an inquiry. Names that are equal after NFKC and ignoring case are one label, in
    /// its first spelling.
    name: String,
    applied: bool,
    /// For the supervising team and the backend (else STAFF_ONLY). It is hidden from the shop as such a note is, in filters
    /// too, and is apart from the shop's label of the same name and its limit.
    team_only: Option<bool>,
}

payloads!(SetLabelPayload => conversation: Conversation);

#[derive(Default)]
pub struct LabelMutation;

#[Object]
impl LabelMutation {
    /// For staff and the backend. A call that changes nothing succeeds and announces nothing.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn set_label(&self, ctx: &Context<'_>, input: SetLabelInput) -> Result<SetLabelPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let label =
            label::Label { name: label::parse_name("name", &input.name)?, team_only: input.team_only == Some(true) };
        let access = service.set_label(caller, id, SetLabel { label, applied: input.applied.into() }).await?;
        Ok(SetLabelPayload { conversation: Conversation(access) })
    }
}
