//! Whether two threads can be at work on one object at the same time.

use crate::{Instances, Moment, Object, Pcfg, ThreadId};

impl Pcfg {
    /// Whether some program has both.
    pub fn run_together(&self, first: ThreadId, second: ThreadId) -> bool {
        let programs = &self.threads[first].programs;
        let mut others = self.threads[second].programs.iter();
        others.any(|it| programs.binary_search(it).is_ok())
    }

    /// Whether, as far as the object goes, they are a single thread.
    pub fn are_one_on(&self, first: ThreadId, second: ThreadId, object: &Object) -> bool {
        let (one, other) = (&self.threads[first], &self.threads[second]);
        one.executor.is_some() && one.executor == other.executor
            || first == second
                && (one.instances == Instances::One || object.private_to.contains(&first))
    }

    /// Whether they are two threads of one program that can both have the object.
    pub fn can_share(&self, first: ThreadId, second: ThreadId, object: &Object) -> bool {
        let are_entries = [first, second]
            .iter()
            .all(|&it| self.threads[it].start.is_none());
        !(object.stays_in_thread
            || object.confined && are_entries
            || self.are_one_on(first, second, object))
            && self.run_together(first, second)
    }

    /// Whether, besides, starts, joins and the stages of futures let them stand at these places at
    /// once. The places are those of operations, not of calls.
    pub fn can_overlap(
        &self,
        first: (ThreadId, Moment),
        second: (ThreadId, Moment),
        object: &Object,
    ) -> bool {
        let follows = |later: ThreadId, earlier: ThreadId| {
            self.threads[earlier].instances == Instances::One
                && self.threads[later].schedule.follows.contains(&earlier)
        };
        self.can_share(first.0, second.0, object)
            && !follows(first.0, second.0)
            && !follows(second.0, first.0)
            && (first.0 == second.0
                || !self.precedes(first, second, object) && !self.precedes(second, first, object))
    }
}
