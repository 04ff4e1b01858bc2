//! Reactions. They are kept by subject, so staff count once, as their inbox, and no name is stored.

use super::{Message, Reaction, revise};
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::Result;
use crate::domain::limits;
use crate::domain::people::People;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::write::effects::Effects;

/// How many of a reaction's reactors are shown.
pub const REACTORS_SHOWN: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReactionChange {
    Add,
    Remove,
    Toggle,
}

#[derive(Clone, Debug)]
pub struct React {
    /// Fully qualified.
    pub emoji: String,
    pub change: ReactionChange,
    pub acting_as: Option<Subject>,
}

pub fn react(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    message: &Message,
    react: React,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    let (name, actor) = (state.choose_name(people, &access, react.acting_as.as_ref())?, access.actor(people)?);
    let mut changed = message.require_undeleted()?.clone();
    let reactions = &mut changed.extras.reactions;
    let place = reactions.iter().position(|reaction| reaction.emoji == react.emoji);
    let had = place.is_some_and(|place| reactions[place].reactors.contains(&name));
    let wanted = react.change == ReactionChange::Add || (react.change == ReactionChange::Toggle && !had);
    match (place, wanted) {
        _ if wanted == had => return Ok(()),
        (Some(place), true) => reactions[place].reactors.push(name),
        (Some(place), false) => reactions[place].reactors.retain(|reactor| *reactor != name),
        (None, _) => {
            limits::at_most("reactions", reactions.len() + 1, limits::REACTIONS)?;
            reactions.push(Reaction { emoji: react.emoji, reactors: vec![name] });
        }
    }
    reactions.retain(|reaction| !reaction.reactors.is_empty());
    revise::publish_change(state, &actor, changed, effects);
    Ok(())
}
