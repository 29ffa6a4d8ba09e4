//! Answers that are worked out once.

use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::hash::Hash;

pub(super) struct Memo<Key, Answer>(RefCell<FxHashMap<Key, Answer>>);

impl<Key: Eq + Hash, Answer: Clone> Memo<Key, Answer> {
    /// `find` may ask this memo about other keys.
    pub fn get_or(&self, key: Key, find: impl FnOnce() -> Answer) -> Answer {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let found = find();
        self.0.borrow_mut().insert(key, found.clone());
        found
    }
}

impl<Key, Answer> Default for Memo<Key, Answer> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}
