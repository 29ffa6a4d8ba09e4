//! The threads that no path lets end.

use super::Assembly;
use rustc_hash::FxHashMap;
use threadchart_ir::{Body, Terminator};
use threadchart_pcfg::{EventKind, FrameId, Runs, ThreadKind, all_successors};

impl Assembly<'_, '_> {
    /// Marks the threads that no path lets end. The events must be in order.
    pub(super) fn find_endless_threads(&mut self) {
        let mut known = FxHashMap::default();
        for id in self.threads.indices() {
            if let (&[entry], ThreadKind::Spawned | ThreadKind::Task | ThreadKind::Handler) =
                (&self.threads[id].entries[..], self.threads[id].kind)
            {
                self.threads[id].can_end = self.can_return(entry, 6, &mut known);
            }
        }
    }

    fn can_return(
        &self,
        frame: FrameId,
        depth: usize,
        known: &mut FxHashMap<FrameId, bool>,
    ) -> bool {
        if depth == 0 {
            return true;
        }
        if let Some(&answer) = known.get(&frame) {
            return answer;
        }
        known.insert(frame, true);
        let body = self.body(frame);
        let (mut seen, mut pending) = (vec![false; body.blocks.len()], vec![Body::ENTRY]);
        while let Some(block) = pending.pop() {
            if seen
                .get_mut(block.index())
                .is_none_or(|seen| std::mem::replace(seen, true))
            {
                continue;
            }
            let is_stuck = self.items[frame][self.items_in(frame, block)]
                .iter()
                .any(|item| match &item.kind {
                    EventKind::Call {
                        targets,
                        runs: Runs::Once,
                    } => targets
                        .iter()
                        .all(|&it| !self.can_return(it, depth - 1, known)),
                    _ => false,
                });
            match (&body.blocks[block].terminator, body.blocks[block].unwind) {
                _ if is_stuck => pending.extend(body.blocks[block].unwind),
                (Terminator::Return(_), _) | (Terminator::Throw(_), None) => return true,
                _ => pending.extend(all_successors(body, block)),
            }
        }
        known.insert(frame, false);
        false
    }
}
