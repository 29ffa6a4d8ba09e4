//! The calls that lead to each frame.

use threadchart_ir::InstructionId;
use threadchart_pcfg::{EventKind, FrameId, Pcfg};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub callee: FrameId,
    pub caller: FrameId,
    pub at: InstructionId,
}

/// Sorted.
pub struct Callers(Vec<Call>);

impl Callers {
    pub fn new(pcfg: &Pcfg) -> Self {
        let mut calls = Vec::new();
        for (caller, frame) in pcfg.frames.iter_enumerated() {
            for event in &frame.events {
                if let EventKind::Call { targets, .. } = &event.kind {
                    let targets = targets.iter().filter(|&&it| pcfg.frames[it].synchronises);
                    calls.extend(targets.map(|&callee| Call {
                        callee,
                        caller,
                        at: event.at,
                    }));
                }
            }
        }
        calls.sort_unstable();
        Self(calls)
    }

    /// None for a frame that does not synchronise.
    pub fn of(&self, callee: FrameId) -> &[Call] {
        let start = self.0.partition_point(|call| call.callee < callee);
        let count = self.0[start..].partition_point(|call| call.callee == callee);
        &self.0[start..start + count]
    }
}
