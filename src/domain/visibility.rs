//! Which of a conversation's readers something is for.

/// From the widest circle to the narrowest. A reader's *clearance* is the narrowest circle that they are in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    /// All who may read the conversation.
    Everyone,
    /// An inquiry's staff, its supervising team and the backend, but not its requester.
    Staff,
    /// The supervising team and the backend, but not the shop. In a team's own inquiry, its staff.
    Team,
}

impl Visibility {
    pub fn admits(self, clearance: Self) -> bool {
        clearance >= self
    }
}
