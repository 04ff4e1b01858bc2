//! Something for each caller, which lasts while anything of theirs holds it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

pub struct PerKey<K, T>(Mutex<HashMap<K, Weak<T>>>);

impl<K, T> Default for PerKey<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash + Clone, T> PerKey<K, T> {
    pub fn get_or(&self, key: &K, new: impl FnOnce() -> T) -> Arc<T> {
        let mut all = self.0.lock();
        if let Some(held) = all.get(key).and_then(Weak::upgrade) {
            return held;
        }
        // Only when the map would have to grow, and with room to spare afterwards, so that this is seldom.
        if all.len() == all.capacity() {
            all.retain(|_, held| held.strong_count() > 0);
            let room = all.len().max(64);
            all.reserve(room);
        }
        let made = Arc::new(new());
        all.insert(key.clone(), Arc::downgrade(&made));
        made
    }
}
