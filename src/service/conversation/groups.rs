//! Creating and managing groups.

use std::collections::HashSet;
use std::slice::from_ref;

use crate::domain::conversation::group::{self, GroupUpdate, Invitees, NewGroup};
use crate::domain::conversation::{ConversationKind, MemberRole, direct};
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::outcome::Saved;
use crate::domain::people::identity::Caller;
use crate::domain::policy::Access;
use crate::domain::safety::screening::TITLE;
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;

impl Service {
    pub async fn create_group(&self, caller: &Caller, new: NewGroup) -> Result<Saved<Access>> {
        let new = new.checked(caller)?;
        let (unique_key, screening) = (new.unique_key(caller), self.match_rules(caller, &[(TITLE, &new.title)]).await?);
        let mut write = self.writer.begin(Scope::of(caller).users(&new.member_ids).creating(Some(unique_key))).await?;
        if let Some(state) = write.set.conversations.keyed(unique_key) {
            return state.access(caller).map(Saved::existing);
        }
        if *caller != Caller::Backend {
            ConversationKind::Group.require_startable(&self.rules.users_may_open)?;
        }
        let id = ConversationId(write.set.new_id()?);
        let invitees =
            Invitees { known_by: known_by(&write, caller, &new.member_ids).await?, people: &write.set.people };
        let state = group::create(id, caller, new, &invitees, &screening, &mut write.set.effects)?;
        let access = write.set.conversations.add(state, caller)?;
        write.commit().await.map(|()| Saved::new(access))
    }

    pub async fn update_group(&self, caller: &Caller, id: ConversationId, update: GroupUpdate) -> Result<Access> {
        update.check()?;
        let title = update.new_title();
        let screening = self.match_rules(caller, title.map(|title| (TITLE, title.as_str())).as_slice()).await?;
        self.writer
            .run_in_conversation(caller, id, |state, people, effects| {
                group::update(state, people, caller, update, &screening, effects)
            })
            .await
    }

    pub async fn set_group_member(
        &self,
        caller: &Caller,
        id: ConversationId,
        user: &UserId,
        role: MemberRole,
    ) -> Result<Access> {
        let mut write = self.writer.begin(Scope::of(caller).users([user]).conversation_with_members(id)).await?;
        let invitees =
            Invitees { known_by: known_by(&write, caller, from_ref(user)).await?, people: &write.set.people };
        let state = write.set.conversations.get_mut(id)?;
        group::set_member(state, caller, user, role, &invitees, &mut write.set.effects)?;
        let access = state.access(caller)?;
        write.commit().await.map(|()| access)
    }

    /// `None` when the caller has just left.
    pub async fn remove_group_member(
        &self,
        caller: &Caller,
        id: ConversationId,
        user: &UserId,
    ) -> Result<Option<Access>> {
        self.writer
            .run(Scope::of(caller).users([user]).conversation_with_members(id), |set| {
                let state = set.conversations.get_mut(id)?;
                group::remove_member(state, &set.people, caller, user, &mut set.effects)?;
                Ok(state.access(caller).ok())
            })
            .await
    }
}

/// Those of `others` who have sent the caller a direct message.
async fn known_by(write: &Write, caller: &Caller, others: &[UserId]) -> Result<HashSet<UserId>> {
    let Caller::User(user) = caller else { return Ok(HashSet::new()) };
    let directs: Vec<_> = others.iter().map(|other| direct::unique_key(user, other)).collect();
    Ok(write.tx.senders_in(&directs).await?.into_iter().map(|(_, sender)| sender).collect())
}
