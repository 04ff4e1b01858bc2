//! The seeds of the tests that follow random histories.

use std::ops::Range;

/// `usual` many, or more if `DENGON_TEST_SEEDS` asks for more. Every run starts with the same ones.
pub fn seeds(usual: u64) -> Range<u64> {
    let asked = std::env::var("DENGON_TEST_SEEDS").map(|count| count.parse().expect("DENGON_TEST_SEEDS is no number"));
    0..usual.max(asked.unwrap_or(0))
}
