//! The seeds of the tests that follow random histories.

use std::ops::Range;

/// `usual` many, or as many as `DENGON_TEST_SEEDS` asks for. Every run starts with the same ones.
pub fn seeds(usual: u64) -> Range<u64> {
    0..std::env::var("DENGON_TEST_SEEDS")
        .map_or(usual, |count| count.parse().expect("DENGON_TEST_SEEDS must be a number"))
}
