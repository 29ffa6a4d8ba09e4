//! Lets an exception leave wherever the program can raise one, for a chart that must have every run.

use super::{Move, PointId, THROWS, Writer, plain};
use crate::translate::step::Memory;
use threadchart_ir::{BlockId, InstructionId, Op, Operator, Place, SwitchKind, Terminator};
use threadchart_pcfg::{Action, Event, EventKind, NodeId, Runs, Waits};

impl Writer<'_> {
    /// `points` are the node's own, each between two of its instructions.
    pub(super) fn throw_anywhere(&mut self, node: NodeId, points: &[PointId], declared: &[Move]) {
        let instructions = self.graph.instructions(node).iter().copied();
        let mut handlers: Vec<_> = instructions
            .filter(|&it| self.may_fail(it))
            .map(|it| self.handler_of(it))
            .collect();
        let ending = self.graph.nodes[node]
            .ends_with
            .map(|it| &self.body.blocks[it].terminator);
        if let Some(Terminator::Switch {
            kind: SwitchKind::Catch,
            arms,
            ..
        }) = ending
        {
            handlers.extend(
                arms.iter()
                    .filter(|it| it.patterns.is_empty())
                    .map(|it| Some(it.target)),
            );
        }
        handlers.sort_unstable();
        handlers.dedup();
        let mut moves = declared.to_vec();
        for handler in handlers {
            let target = match handler {
                Some(handler) if declared.is_empty() => self.cleanup_from(node, handler),
                Some(_) => continue,
                None => THROWS,
            };
            let mut thrown = plain(target);
            if !self.tested.is_empty() {
                thrown.act.memory = Memory::Expect(None);
            }
            moves.push(thrown);
        }
        for &point in points {
            self.points[point].moves.extend_from_slice(&moves);
        }
    }

    /// Whether the instruction can throw other than from within an inlined callee.
    pub(super) fn may_fail(&self, at: InstructionId) -> bool {
        let has_nulls = !self.scope.pcfg.workspace.files[self.function.file]
            .language
            .drops_values();
        match &self.body.instructions[at].op {
            Op::Read { place, .. } | Op::Write { place, .. } | Op::Borrow { place, .. } => {
                match *place {
                    Place::Field { base, .. } => has_nulls && Some(base) != self.body.receiver,
                    Place::Element { .. } => true,
                    _ => false,
                }
            }
            Op::Compute { operator, .. } => *operator == Operator::Other,
            Op::Cast { .. } => has_nulls,
            Op::Opaque { .. } => true,
            op => op.can_throw() && !self.is_reliable(at) && !self.unwraps_guard(at),
        }
    }

    /// It only locks, unlocks, signals, or calls what the chart has inlined.
    fn is_reliable(&self, at: InstructionId) -> bool {
        let events = self.events_at(at);
        !events.is_empty()
            && events.iter().all(|event| match &event.kind {
                EventKind::Operation { action, .. } => {
                    matches!(
                        action,
                        Action::Acquire(..) | Action::Release(_) | Action::Signal(_)
                    )
                }
                EventKind::Call {
                    targets,
                    runs: Runs::Once,
                } => targets.iter().all(|&it| self.scope.inlines(it)),
                _ => false,
            })
    }

    /// That fails only on a lock that a panic has poisoned.
    fn unwraps_guard(&self, at: InstructionId) -> bool {
        let earlier = at.index().checked_sub(1).map(InstructionId::new);
        let acquires = |it: &Event| {
            matches!(
                it.kind,
                EventKind::Operation {
                    action: Action::Acquire(_, Waits::Forever),
                    ..
                }
            )
        };
        let guard = earlier.filter(|&it| self.events_at(it).iter().any(acquires));
        let guard = guard.and_then(|it| self.body.instructions[it].op.dest());
        let method = self.body.instructions[at].op.method();
        method.is_some_and(|(receiver, name)| {
            Some(receiver) == guard && (name == "unwrap" || name == "expect")
        }) && self.scope.envelope.is_some_and(|it| !it.has_panics)
    }

    fn events_at(&self, at: InstructionId) -> &[Event] {
        self.frame
            .map_or(&[], |it| self.scope.pcfg.frames[it].events_at(at))
    }

    /// The way out along `path` lacks runs if the cleanup can also go another way.
    pub(super) fn check_cleanup(&mut self, path: &[BlockId]) {
        let forks = |&it: &BlockId| self.body.blocks[it].successors().count() > 1;
        let returns =
            |&it: &BlockId| matches!(self.body.blocks[it].terminator, Terminator::Return(_));
        self.lacks_runs |= path.iter().any(|it| forks(it) || returns(it));
    }
}
