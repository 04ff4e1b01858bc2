//! Fixed-size keys for things that are named by several long strings.
//!
//! Digests are stored, so what goes into one is part of the data format.

use aws_lc_rs::digest::{Context, SHA256};

/// The first 128 bits of a SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 16]);

pub struct Digester(Context);

impl Digester {
    pub fn new(purpose: &str) -> Self {
        Self(Context::new(&SHA256)).with("for", purpose)
    }

    /// Lengths go in too, so that no two lists of parts read the same.
    pub fn with(mut self, name: &str, value: impl AsRef<[u8]>) -> Self {
        for part in [name.as_bytes(), value.as_ref()] {
            self.0.update(&(part.len() as u64).to_be_bytes());
            self.0.update(part);
        }
        self
    }

    /// An absent part adds nothing, so a new optional part leaves old digests valid.
    pub fn with_each(self, name: &str, values: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        values.into_iter().fold(self, |digester, value| digester.with(name, value))
    }

    pub fn finish(self) -> Digest {
        Digest(self.0.finish().as_ref().first_chunk().copied().unwrap_or_default())
    }
}
