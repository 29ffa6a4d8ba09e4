//! Which explicit locks are taken in one function and released in another.

use crate::Context;
use rustc_hash::FxHashSet;
use threadchart_ir::Location;
use threadchart_pcfg::{Hold, Leaving, ObjectId, members};

/// By where the locks are made, so that every program and context counts.
pub(crate) struct Wrappers {
    kept: FxHashSet<Location>,
    surrendered: FxHashSet<Location>,
    /// The acquisitions that some caller releases.
    closed_above: FxHashSet<Location>,
}

impl Wrappers {
    pub fn new(cx: &Context) -> Self {
        let pcfg = cx.pcfg;
        let sites = |hold: &'_ Hold| {
            hold.objects
                .iter()
                .map(|&it| pcfg.objects[it].created)
                .collect::<Vec<_>>()
        };
        let mut found = Self {
            kept: FxHashSet::default(),
            surrendered: FxHashSet::default(),
            closed_above: FxHashSet::default(),
        };
        for (frame, sections) in cx.sections() {
            let returns = sections
                .exits
                .iter()
                .filter(|it| it.kind != Leaving::Throws);
            let kept = returns.fold(0, |all, it| all | it.held);
            found
                .kept
                .extend(members(kept).flat_map(|it| sites(&sections.holds[it])));
            found
                .surrendered
                .extend(sections.surrenders.iter().flat_map(sites));
            let from_callees = sections
                .holds
                .iter()
                .enumerate()
                .filter(|it| it.1.taken.0 != frame && it.1.is_explicit());
            let closed = from_callees.filter(|it| kept >> it.0 & 1 == 0);
            found
                .closed_above
                .extend(closed.map(|it| pcfg.location(it.1.taken)));
        }
        found
    }

    /// Whether some function returns holding one of the locks.
    pub fn can_lock(&self, cx: &Context, objects: &[ObjectId]) -> bool {
        objects
            .iter()
            .any(|&it| self.kept.contains(&cx.pcfg.objects[it].created))
    }

    /// Whether something other than the function that takes the lock releases it.
    pub fn can_unlock(&self, cx: &Context, hold: &Hold) -> bool {
        self.closed_above.contains(&cx.pcfg.location(hold.taken))
            || hold
                .objects
                .iter()
                .any(|&it| self.surrendered.contains(&cx.pcfg.objects[it].created))
    }
}
