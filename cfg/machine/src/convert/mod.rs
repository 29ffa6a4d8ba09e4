//! One kind of model as another with the same behaviour.

mod flat;
mod regions;

/// Why a model has no exact counterpart of another kind.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Inexact(String);

/// Hands out each name once.
#[derive(Default)]
struct Names {
    /// With the last number that was added to each.
    taken: rustc_hash::FxHashMap<String, usize>,
}

impl Names {
    fn fresh(&mut self, stem: &str) -> String {
        let stem = if stem.is_empty() { "_" } else { stem };
        let mut name = stem.to_owned();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(stem.to_owned()).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}
