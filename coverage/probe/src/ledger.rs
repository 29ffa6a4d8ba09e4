//! Which probe numbers each file has.
//!
//! A file keeps its numbers while its instrumented text stays the same, so that it is not built
//! again. A changed file gets new ones, so that a stale binary cannot be mistaken for it.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Retired numbers that are tolerated however few are in use.
const SPARE_NUMBERS: u32 = 1 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// The highest number that was ever given. None is 0.
    last: u32,
    files: BTreeMap<String, Entry>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Entry {
    fingerprint: u64,
    first: u32,
    count: u32,
}

impl Ledger {
    /// Every number is below this.
    pub fn limit(&self) -> u32 {
        self.last + 1
    }

    /// Whether so many numbers are retired that it is better to start again, with a clean build.
    pub fn is_wasteful(&self) -> bool {
        let in_use: u32 = self.files.values().map(|it| it.count).sum();
        self.last.saturating_sub(in_use) > in_use.saturating_mul(4).max(SPARE_NUMBERS)
    }

    /// The first of the file's `count` numbers.
    pub(crate) fn assign(&mut self, path: String, fingerprint: u64, count: u32) -> u32 {
        let known = self.files.get(&path);
        if let Some(entry) = known.filter(|it| (it.fingerprint, it.count) == (fingerprint, count)) {
            return entry.first;
        }
        let first = self.last + 1;
        self.last += count;
        let entry = Entry {
            fingerprint,
            first,
            count,
        };
        self.files.insert(path, entry);
        first
    }
}
