//! What every write works with.

mod effects;

pub use self::effects::*;
