//! Seeded property tests of the rules. A failure names its seed, and every run uses the same ones.

mod conversation;
mod inbox;
mod message;
mod notify;
mod paging;
mod search;
mod world;
mod write;

use fastrand::Rng;

fn for_each_seed(seeds: u64, check: impl Fn(&mut Rng) + std::panic::RefUnwindSafe) {
    for seed in 0..seeds {
        assert!(std::panic::catch_unwind(|| check(&mut Rng::with_seed(seed))).is_ok(), "failed with seed {seed}");
    }
}

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}
