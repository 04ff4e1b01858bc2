//! Putting a label on an inquiry, and taking it off.

use super::InboxKind;
use super::label::{KnownLabel, Label};
use super::log::LogEntryKind;
use super::logging;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::limits;
use crate::domain::message::fold;
use crate::domain::outcome::Switch;
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;

/// One request.
pub struct SetLabel {
    pub label: Label,
    pub applied: Switch,
}

/// What is stored that bears on it.
pub struct Labelled {
    /// Its name, as the inquiry's inbox and that inbox's supervisor know it.
    pub known: Vec<KnownLabel>,
    /// How many the log has had. Needed only for a team-only label.
    pub team_only_entries: i32,
}

/// Adds one that is not among them yet.
pub fn add(labels: &mut Vec<Label>, label: Label) -> Result<()> {
    let alike = labels.iter().filter(|other| other.team_only == label.team_only).count();
    limits::at_most("labels", alike + 1, limits::LABELS)?;
    labels.push(label);
    labels.sort_by_cached_key(|label| (fold::without_case(&label.name), label.team_only));
    Ok(())
}

impl SetLabel {
    /// Returns the known labels to save.
    pub fn carry_out(
        &self,
        state: &mut ConversationState,
        people: &People,
        caller: &Caller,
        stored: Labelled,
        effects: &mut Effects,
    ) -> Result<Vec<KnownLabel>> {
        let (access, visibility) = (state.access(caller)?, self.label.visibility());
        access.require_staff_who_see(visibility)?;
        let labels = &access.require_working_staff(people.standing(caller))?.workflow.labels;
        let (place, actor) = (labels.iter().position(|label| label.is_same(&self.label)), access.actor(people)?);
        if Switch::from(place.is_some()) == self.applied {
            return Ok(Vec::new());
        }
        let (name, known) = self.spell(state, caller, stored.known, effects.now());
        let labels = &mut state.inquiry.as_mut().ok_or_else(Error::internal)?.workflow.labels;
        let (kind, name, known) = match place {
            Some(place) => (LogEntryKind::Unlabelled, labels.remove(place).name, Vec::new()),
            None => {
                add(labels, Label { name: name.clone(), ..self.label })?;
                (LogEntryKind::Labelled, name, known)
            }
        };
        state.announce_update(visibility, &actor, effects);
        let mut entry = logging::next_entry(state, kind, &actor, effects.now()).ok_or_else(Error::internal)?;
        entry.label = Some(name);
        if self.label.team_only {
            entry.make_team_only(stored.team_only_entries);
        }
        logging::append(state, entry, effects);
        Ok(known)
    }

    /// The spelling is that of the inquiry's inbox, or of the team for a label of its own. The name is suggested in whichever
    /// of those two the caller is a member of. So a shop learns nothing of the team's labels by either.
    fn spell(
        &self,
        state: &ConversationState,
        caller: &Caller,
        known: Vec<KnownLabel>,
        now: Timestamp,
    ) -> (String, Vec<KnownLabel>) {
        let (mut name, mut changed) = (self.label.name.clone(), Vec::new());
        let told =
            state.inboxes.iter().filter(|staffed| !self.label.team_only || staffed.inbox.kind == InboxKind::Team);
        for (place, staffed) in told.enumerate() {
            let (inbox_id, key) = (staffed.inbox.id.clone(), self.label.key());
            let stored = known.iter().find(|known| known.inbox_id == inbox_id);
            let mut row = stored.cloned().unwrap_or(KnownLabel { inbox_id, key, name: name.clone(), applied_at: None });
            if place == 0 {
                name = row.name.clone();
            }
            if caller.user_id().is_some_and(|user| staffed.staff.contains_key(user)) {
                row.applied_at = Some(now);
                changed.push(row);
            } else if place == 0 && stored.is_none() {
                changed.push(row);
            }
        }
        (name, changed)
    }
}
