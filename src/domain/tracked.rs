//! Rows that remember how they were loaded, so that a commit can save exactly those that changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

#[derive(Clone, Debug)]
pub struct Tracked<K, V> {
    rows: HashMap<K, V>,
    /// Each row that may have changed, as it was loaded. `None` for a new one. Boxed, since this map sets room aside
    /// for a dozen at a time, and a conversation is large.
    originals: BTreeMap<K, Option<Box<V>>>,
}

impl<K, V> Default for Tracked<K, V> {
    fn default() -> Self {
        Self { rows: HashMap::new(), originals: BTreeMap::new() }
    }
}

impl<K: Hash + Ord + Clone, V: Clone> Tracked<K, V> {
    /// Takes in rows as they are stored. One that is here already stays as it is, since it may have been changed.
    pub fn load(&mut self, rows: impl IntoIterator<Item = (K, V)>) {
        let rows = rows.into_iter();
        self.rows.reserve(rows.size_hint().0);
        for (key, row) in rows {
            self.rows.entry(key).or_insert(row);
        }
    }

    /// Those of `keys` that are not here, each once.
    pub fn missing<'a>(&self, keys: impl IntoIterator<Item = &'a K>) -> Vec<K>
    where
        K: 'a,
    {
        let missing: BTreeSet<&K> = keys.into_iter().filter(|key| !self.rows.contains_key(key)).collect();
        missing.into_iter().cloned().collect()
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.rows.get(key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> + Clone {
        self.rows.values()
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let row = self.rows.get_mut(key)?;
        self.originals.entry(key.clone()).or_insert_with(|| Some(Box::new(row.clone())));
        Some(row)
    }

    /// Adds a row, or replaces one.
    pub fn put(&mut self, key: K, row: V) {
        let replaced = self.rows.insert(key.clone(), row);
        self.originals.entry(key).or_insert(replaced.map(Box::new));
    }

    /// The row as it is stored, whatever has been done to it since.
    pub fn as_loaded(&self, key: &K) -> Option<&V> {
        self.originals.get(key).map_or_else(|| self.get(key), Option::as_deref)
    }

    /// Each row that is new or differs, as it was loaded and as it is now, in order of key.
    pub fn changes(&self) -> impl Iterator<Item = (Option<&V>, &V)>
    where
        V: PartialEq,
    {
        let touched = self.originals.iter().filter_map(|(key, before)| Some((before.as_deref(), self.get(key)?)));
        touched.filter(|(before, after)| *before != Some(after))
    }
}
