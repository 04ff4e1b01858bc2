//! Who may see and do what.

mod access;

pub use self::access::*;
