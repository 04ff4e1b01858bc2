//! Who may see and do what. It reads records, and knows of no decision.

mod access;
mod changing;
mod inbox;
mod seen;
mod sending;

pub use self::access::*;
pub use self::inbox::InboxAccess;
pub use self::seen::SeenMessage;
pub use self::sending::*;
