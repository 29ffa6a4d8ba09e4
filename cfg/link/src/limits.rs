//! How much context linking can afford. Every limit is a count, so answers never vary.

use threadchart_resolve::Summary;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// Frames of one function that belong to a single call.
    pub call_contexts: u32,
    /// After those, frames that belong to one receiver. Then all callers share a frame.
    pub receiver_contexts: u32,
    /// Objects in one variable or field. Past this it may hold anything of its type.
    pub objects: usize,
    /// Objects of one type that unseen code is taken to hand back.
    pub outside_objects: usize,
    /// Implementations that a value from unseen code is tried as.
    pub implementations: usize,
}

impl Limits {
    /// The limits shrink as the code grows, so that the work stays in proportion to it.
    pub fn for_statements(statements: usize) -> Self {
        let share = |budget: usize, least: usize, most: usize| {
            (budget / statements.max(1)).clamp(least, most)
        };
        Self {
            call_contexts: share(200_000, 0, 200) as u32,
            receiver_contexts: share(600_000, 2, 200) as u32,
            objects: share(2_000_000, 8, 256),
            outside_objects: share(400_000, 2, 32),
            implementations: share(800_000, 2, 16),
        }
    }

    /// Small functions are wrappers, getters and factories: cheap to copy, and costly to confuse.
    pub fn allowance(limit: u32, summary: &Summary) -> u32 {
        match summary.statements.len() {
            _ if summary.synchronises => 4 * limit + 4,
            0..=4 => 4 * limit,
            _ => limit,
        }
    }
}
