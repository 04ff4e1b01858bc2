//! Small types that say what a bare boolean would leave to be guessed.

/// A setting that is turned on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    On,
    Off,
}

impl From<bool> for Switch {
    fn from(on: bool) -> Self {
        if on { Self::On } else { Self::Off }
    }
}

/// The answer to a request that is safe to repeat.
#[derive(Clone, Debug)]
pub struct Saved<T> {
    pub value: T,
    /// False if an earlier request had stored it.
    pub is_new: bool,
}

impl<T> Saved<T> {
    pub fn new(value: T) -> Self {
        Self { value, is_new: true }
    }

    pub fn existing(value: T) -> Self {
        Self { value, is_new: false }
    }
}

/// What came of removing something that need not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    Removed,
    NothingThere,
}

/// Where work stands that is done in steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    MoreToDo,
    CaughtUp,
}
