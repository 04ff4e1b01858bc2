//! Groups and their membership.

use std::collections::HashSet;

use super::state::ConversationState;
use super::{Conversation, ConversationKind, MemberRole, Participant};
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{About, Result};
use crate::domain::event::Event;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::limits;
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::policy::{self, Acquaintance};
use crate::domain::safety::screening::Screening;
use crate::domain::text::{self, Metadata, Patch};
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

#[derive(Clone, Debug)]
pub struct NewGroup {
    pub key: String,
    pub title: String,
    pub member_ids: Vec<UserId>,
    pub avatar_url: Option<String>,
    pub metadata: Option<Metadata>,
}

impl NewGroup {
    /// Leaves each member in the list once, without the creator.
    pub fn checked(mut self, creator: &Caller) -> Result<Self> {
        text::key("key", &self.key)?;
        text::label("title", &self.title)?;
        text::optional("avatarUrl", self.avatar_url.as_ref(), text::web_url)?;
        let mut everyone: HashSet<UserId> = creator.user_id().into_iter().cloned().collect();
        self.member_ids.retain(|id| everyone.insert(id.clone()));
        limits::at_most("memberIds", everyone.len(), limits::GROUP_MEMBERS).map(|()| self)
    }

    pub fn unique_key(&self, creator: &Caller) -> Digest {
        unique_key(creator, &self.key)
    }
}

pub fn unique_key(creator: &Caller, key: &str) -> Digest {
    let creator = creator.user_id().map(|id| id.0.as_bytes());
    Digester::new("group").with_each("creator", creator).with("key", key).finish()
}

#[derive(Clone, Debug)]
pub struct GroupUpdate {
    pub title: Patch<String>,
    pub avatar_url: Patch<String>,
    pub metadata: Patch<Metadata>,
}

impl GroupUpdate {
    pub fn new_title(&self) -> Option<&String> {
        self.title.as_ref()?.as_ref()
    }

    pub fn check(&self) -> Result<()> {
        text::optional("title", self.new_title(), text::label)?;
        text::optional("avatarUrl", self.avatar_url.iter().flatten().next(), text::web_url)
    }
}

/// What is known of the people whom the caller wants to put into a group.
pub struct Invitees<'a> {
    pub people: &'a People,
    /// Those who have sent the caller a direct message.
    pub known_by: HashSet<UserId>,
}

impl Invitees<'_> {
    fn require(&self, caller: &Caller, newcomer: &UserId) -> Result<()> {
        self.people.get(newcomer)?;
        let Caller::User(user) = caller else { return Ok(()) };
        let acquaintance =
            if self.known_by.contains(newcomer) { Acquaintance::HasWritten } else { Acquaintance::Stranger };
        Ok(policy::may_reach(user, newcomer, acquaintance, self.people)?)
    }
}

fn admit(state: &mut ConversationState, user: &UserId, role: MemberRole, effects: &mut Effects) {
    state.participants.put(Participant::member(&state.conversation, user.clone(), role, effects.tick()));
}

pub fn create(
    id: ConversationId,
    caller: &Caller,
    new: NewGroup,
    invitees: &Invitees,
    screening: &Screening,
    effects: &mut Effects,
) -> Result<ConversationState> {
    invitees.people.standing(caller).require_good()?;
    new.member_ids.iter().try_for_each(|member| invitees.require(caller, member).about(member))?;
    screening.pass_rules(invitees.people, caller, ConversationKind::Group)?;
    let mut state = ConversationState::new(Conversation {
        unique_key: Some(new.unique_key(caller)),
        key: Some(new.key),
        title: Some(new.title),
        avatar_url: new.avatar_url,
        metadata: new.metadata,
        ..Conversation::new(id, ConversationKind::Group, caller.clone(), effects.tick())
    });
    if let Some(creator) = caller.user_id() {
        admit(&mut state, creator, MemberRole::Owner, effects);
    }
    for member in &new.member_ids {
        admit(&mut state, member, MemberRole::Member, effects);
    }
    state.announce_update(Visibility::Everyone, &state.access(caller)?.actor(invitees.people)?, effects);
    Ok(state)
}

pub fn update(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    update: GroupUpdate,
    screening: &Screening,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    access.require_group_manager(people.standing(caller))?;
    let actor = access.actor(people)?;

    if update.title.as_ref().is_some_and(|title| *title != state.conversation.title) {
        screening.pass_rules(people, caller, ConversationKind::Group)?;
    }
    text::apply(&mut state.conversation.title, update.title);
    text::apply(&mut state.conversation.avatar_url, update.avatar_url);
    text::apply(&mut state.conversation.metadata, update.metadata);
    if state.conversation != *access.conversation() {
        state.announce_update(Visibility::Everyone, &actor, effects);
    }
    Ok(())
}

/// `invitees.people` holds all of the members too, since any of them may inherit the group.
pub fn set_member(
    state: &mut ConversationState,
    caller: &Caller,
    user: &UserId,
    role: MemberRole,
    invitees: &Invitees,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    access.require_group_manager(invitees.people.standing(caller))?;
    let actor = access.actor(invitees.people)?;
    match state.participants.get_mut(user).and_then(|participant| participant.role.as_mut()) {
        Some(current) if *current == role => return Ok(()),
        Some(current) => *current = role,
        None => {
            invitees.require(caller, user)?;
            limits::at_most("members", state.members().count() + 1, limits::GROUP_MEMBERS)?;
            admit(state, user, role, effects);
        }
    }
    keep_an_owner(state, invitees.people, Some(user));
    state.announce_update(Visibility::Everyone, &actor, effects);
    Ok(())
}

/// `people` holds all of the members.
pub fn remove_member(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    user: &UserId,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    if caller.is(user) { access.require_group() } else { access.require_group_manager(people.standing(caller)) }?;
    people.get(user)?;
    let actor = access.actor(people)?;
    let Some(member) = state.participants.get_mut(user).filter(|member| member.role.is_some()) else { return Ok(()) };
    (member.role, member.departed, member.listed_at, member.read_at) = (None, true, None, None);
    keep_an_owner(state, people, None);
    effects.events.push(Event::ConversationLost {
        user: user.clone(),
        conversation: state.conversation.id,
        inbox: None,
    });
    state.announce_update(Visibility::Everyone, &actor, effects);
    Ok(())
}

/// For a member who will never act again. Their deactivation has found the group another owner.
pub(in crate::domain) fn step_down(state: &mut ConversationState, user: &UserId, effects: &mut Effects) {
    if let Some(owner) = state.participants.get_mut(user).filter(|member| member.role == Some(MemberRole::Owner)) {
        owner.role = Some(MemberRole::Member);
        state.announce_update(Visibility::Everyone, &Actor::Server, effects);
    }
}

/// After members have been deactivated or brought back. `people` holds all of the members.
pub fn reconcile(state: &mut ConversationState, people: &People, effects: &mut Effects) {
    if keep_an_owner(state, people, None).is_some() {
        state.announce_update(Visibility::Everyone, &Actor::Server, effects);
    }
}

/// The longest-standing active member inherits a user's group that has no active owner. One who has just
/// `stepped_down` is the last in line. Returns the heir, if one was needed.
pub(in crate::domain) fn keep_an_owner(
    state: &mut ConversationState,
    people: &People,
    stepped_down: Option<&UserId>,
) -> Option<UserId> {
    if state.conversation.kind != ConversationKind::Group || state.conversation.creator == Caller::Backend {
        return None;
    }
    let is_owner = |member: &Participant| member.role == Some(MemberRole::Owner);
    let active = state.participants.values_mut().filter(|one| one.role.is_some() && people.is_active(&one.user_id));
    let first =
        active.min_by_key(|member| (!is_owner(member), Some(&member.user_id) == stepped_down, member.joined_at));
    let heir = first.filter(|member| !is_owner(member))?;
    heir.role = Some(MemberRole::Owner);
    Some(heir.user_id.clone())
}
