//! Creating and managing groups.

use std::collections::HashSet;
use std::slice::from_ref;

use crate::domain::conversation::group::{self, GroupUpdate, Invitees, NewGroup};
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{ConversationKind, MemberRole, direct};
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::people::identity::Caller;
use crate::domain::policy::Access;
use crate::service::Service;
use crate::service::write::writer::Write;

impl Service {
    /// Also returns whether the group is new.
    pub async fn create_group(&self, caller: &Caller, new: NewGroup) -> Result<(Access, bool)> {
        let new = new.checked(caller)?;
        let mut write = self.writer.begin_as(caller, &new.member_ids).await?;
        if let Some(state) = write.room_with(new.unique_key(caller)).await? {
            return Ok((state.access(caller)?, false));
        }
        if *caller != Caller::Backend {
            ConversationKind::Group.require_startable(&self.rules.users_may_open)?;
        }
        let id = write.new_conversation_id();
        let invitees = Invitees { known_by: known_by(&write, caller, &new.member_ids).await?, people: &write.people };
        let state = group::create(id, caller, new, &invitees, &mut write.effects)?;
        Ok((write.commit_room(state, caller).await?, true))
    }

    pub async fn update_group(&self, caller: &Caller, id: ConversationId, update: GroupUpdate) -> Result<Access> {
        self.writer.in_room(caller, id, |state, _, effects| group::update(state, caller, update, effects)).await
    }

    pub async fn set_group_member(
        &self,
        caller: &Caller,
        id: ConversationId,
        user: &UserId,
        role: MemberRole,
    ) -> Result<Access> {
        let (mut write, mut state) = self.begin_among_members(caller, id, user).await?;
        let invitees = Invitees { known_by: known_by(&write, caller, from_ref(user)).await?, people: &write.people };
        group::set_member(&mut state, caller, user, role, &invitees, &mut write.effects)?;
        write.commit_room(state, caller).await
    }

    /// `None` when the caller has just left.
    pub async fn remove_group_member(
        &self,
        caller: &Caller,
        id: ConversationId,
        user: &UserId,
    ) -> Result<Option<Access>> {
        let (mut write, mut state) = self.begin_among_members(caller, id, user).await?;
        group::remove_member(&mut state, &write.people, caller, user, &mut write.effects)?;
        write.commit(&[&state]).await?;
        Ok(state.access(caller).ok())
    }

    /// Any of the members may inherit the group, so all of them are looked up.
    async fn begin_among_members(
        &self,
        caller: &Caller,
        id: ConversationId,
        user: &UserId,
    ) -> Result<(Write, ConversationState)> {
        let mut write = self.writer.begin_as(caller, from_ref(user)).await?;
        let state = write.state(id).await?;
        state.access(caller)?;
        write.load_people(state.readers().collect()).await?;
        Ok((write, state))
    }
}

/// Those of `others` who have sent the caller a direct message.
async fn known_by(write: &Write, caller: &Caller, others: &[UserId]) -> Result<HashSet<UserId>> {
    let Caller::User(user) = caller else { return Ok(HashSet::new()) };
    let directs: Vec<_> = others.iter().map(|other| direct::unique_key(user, other)).collect();
    Ok(write.tx.senders_in(&directs).await?.into_iter().map(|(_, sender)| sender).collect())
}
