//! Which threads of a family have started and ended, as sets of bits.

use threadchart_pcfg::Family;

/// What has happened since the frame was entered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Progress {
    pub started: Family,
    /// Started here, and perhaps still running.
    pub running: Family,
    /// Not joined on every path, if they were running on entry.
    pub kept: Family,
    /// Not even named by a join on every path; such a join in a loop drains them all.
    pub unnamed: Family,
}

/// The state of a thread's family at one of its places.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct State {
    pub started: Family,
    pub running: Family,
    pub later: Family,
}

pub(super) const UNTOUCHED: Progress = Progress {
    started: 0,
    running: 0,
    kept: Family::MAX,
    unnamed: Family::MAX,
};
pub(super) const ANYTHING: Progress = Progress {
    started: Family::MAX,
    running: Family::MAX,
    ..UNTOUCHED
};

impl Progress {
    pub fn or(self, other: Self) -> Self {
        Self {
            started: self.started | other.started,
            running: self.running | other.running,
            kept: self.kept | other.kept,
            unnamed: self.unnamed | other.unnamed,
        }
    }

    /// As if only these members had been started.
    pub fn only(self, members: Family) -> Self {
        Self {
            started: self.started & members,
            running: self.running & members,
            ..UNTOUCHED
        }
    }

    pub fn then(self, next: Self) -> Self {
        Self {
            started: self.started | next.started,
            running: self.running & next.kept | next.running,
            kept: self.kept & next.kept,
            unnamed: self.unnamed & next.unnamed,
        }
    }
}

impl State {
    pub fn or(self, other: Self) -> Self {
        Self {
            started: self.started | other.started,
            running: self.running | other.running,
            later: self.later | other.later,
        }
    }

    pub fn after(self, progress: Progress, later: Family) -> Self {
        Self {
            started: self.started | progress.started,
            running: self.running & progress.kept | progress.running,
            later: self.later | later,
        }
    }
}
