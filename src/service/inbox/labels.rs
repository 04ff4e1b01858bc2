//! Labelling inquiries, and suggesting labels.

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId};
use crate::domain::inbox::labelling::{Labelled, SetLabel};
use crate::domain::message::fold;
use crate::domain::people::identity::Caller;
use crate::domain::policy::Access;
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;

impl Service {
    pub async fn set_label(&self, caller: &Caller, id: ConversationId, request: SetLabel) -> Result<Access> {
        let mut write = self.writer.begin(Scope::of(caller).conversation(id)).await?;
        let team_only_entries = write.team_only_entries(id, request.label.visibility()).await?;
        let Write { set, tx, .. } = &mut write;
        let state = set.conversations.get_mut(id)?;
        let inboxes = Vec::from_iter(state.inboxes.iter().map(|staffed| staffed.inbox.id.clone()));
        let stored = Labelled { known: tx.known_labels(&inboxes, request.label.key()).await?, team_only_entries };
        let known = request.carry_out(state, &set.people, caller, stored, &mut set.effects)?;
        let access = state.access(caller)?;
        tx.save_known_labels(&known).await?;
        write.commit().await.map(|()| access)
    }

    /// For each inbox, by name.
    pub async fn suggested_labels(&self, inboxes: &[InboxId]) -> Result<Vec<Vec<String>>> {
        let names_of = self.store.suggested_labels(inboxes).await?.into_iter().map(|labels| {
            let mut names = Vec::from_iter(labels.into_iter().map(|label| label.name));
            names.sort_by_cached_key(|name| fold::without_case(name));
            names
        });
        Ok(names_of.collect())
    }
}
