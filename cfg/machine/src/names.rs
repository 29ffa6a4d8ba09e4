//! Hands out each name once.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Names {
    /// With the last number that was added to each.
    taken: FxHashMap<String, usize>,
}

impl Names {
    /// The stem, with a number after it if it is taken.
    pub fn fresh(&mut self, stem: &str) -> String {
        let stem = if stem.is_empty() { "_" } else { stem };
        let mut name = stem.to_owned();
        while self.is_taken(&name) {
            let number = self.taken.entry(stem.to_owned()).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains_key(name)
    }
}
