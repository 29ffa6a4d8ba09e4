//! Whether code tests a wait's condition again before it relies on it.

use crate::body::{definitions, only_definition, reached_from};
use threadchart_ir::{
    BlockId, Body, InstructionId, LocalId, Name, Op, Operand, Pattern, Place, SwitchKind,
    Terminator,
};
use threadchart_pcfg::{Action, Event, EventKind, FrameId, Loops, Moment, Pcfg};

/// Blocks between a test and the wait that it guards.
const MAX_DISTANCE: usize = 8;
/// Values that a condition is followed through.
const MAX_SOURCES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sequel {
    Retests,
    /// The caller decides.
    Returns,
    Relies,
}

/// A wait, or the call of a function that waits.
pub(crate) struct Wait<'p> {
    pcfg: &'p Pcfg,
    frame: FrameId,
    body: &'p Body,
    loops: Loops,
    at: InstructionId,
    /// The test that leads to it, and where that goes instead.
    guard: Option<(BlockId, BlockId)>,
    /// The fields and variables that the test reads.
    subjects: Vec<Name>,
}

impl<'p> Wait<'p> {
    pub fn new(pcfg: &'p Pcfg, (frame, at): Moment) -> Self {
        let body = pcfg.body(frame);
        let mut wait = Self {
            pcfg,
            frame,
            body,
            loops: Loops::of(body),
            at,
            guard: None,
            subjects: Vec::new(),
        };
        wait.guard = wait.find_guard();
        let parts = body.blocks.indices().filter(|&it| wait.is_guard(it));
        wait.subjects = parts
            .filter_map(|it| body.blocks[it].terminator.reads())
            .flat_map(|it| wait.sources(it))
            .collect();
        wait
    }

    /// Where the test is written.
    pub fn guard_offset(&self) -> Option<u32> {
        let (block, _) = self.guard?;
        let locks = |at| {
            self.pcfg
                .held_at((self.frame, at))
                .unwrap_or_default()
                .possibly
        };
        // A test outside the critical section is of something else.
        let is_inside = self
            .body
            .instructions_of(block)
            .next_back()
            .is_none_or(|it| locks(it.0) == locks(self.at));
        is_inside.then_some(self.body.blocks[block].terminator_span.start)
    }

    pub fn sequel(&self) -> Sequel {
        let (body, start) = (self.body, self.loops.block_of(self.at));
        // What only follows the wait is its own bookkeeping.
        let shared = self
            .guard
            .map(|it| reached_from(body, [it.1], |block| !self.is_guard(block)));
        let mut sequel = Sequel::Retests;
        let (mut comes_round, mut leaves_early) = (false, false);
        reached_from(body, [start], |block| {
            let is_shared = shared.as_ref().is_none_or(|it| it.contains(block.index()))
                && (block != start || self.guard.is_none());
            if block != start && (self.starts_round(block) || self.retests(block))
                || block == start && self.guard.is_none() && self.retests(block)
            {
                comes_round |= self.starts_round(block);
                return false;
            }
            let mut own = body
                .instructions_of(block)
                .filter(|it| block != start || it.0 > self.at);
            if own.any(|(at, it)| self.is_recursion(at, &it.op)) {
                return false;
            }
            let mut own = body
                .instructions_of(block)
                .filter(|it| block != start || it.0 > self.at);
            if is_shared
                && (own.any(|(at, it)| self.is_work(at, &it.op)) || self.reports_success(block))
                && !self.leads_to_test(block)
            {
                sequel = Sequel::Relies;
            } else if let Terminator::Return(value) = body.blocks[block].terminator {
                let is_verdict = self.is_constant(value) && !is_shared
                    || value.local().is_some_and(|it| self.is_verdict(it));
                match (is_verdict, is_shared) {
                    (true, _) => {}
                    (false, true) => sequel = sequel.max(Sequel::Returns),
                    (false, false) => leaves_early = true,
                }
            }
            !matches!(body.blocks[block].terminator, Terminator::Throw(_))
        });
        // A return of its own from a loop that otherwise waits on gives up, and relies on nothing.
        if leaves_early && !comes_round {
            sequel = sequel.max(Sequel::Returns);
        }
        sequel
    }

    /// The nearest test; but one that only gives up, as `if (closed) return` does, yields to one
    /// that skips the wait.
    fn find_guard(&self) -> Option<(BlockId, BlockId)> {
        let own = self.loops.block_of(self.at);
        let nearest = self.test_before(own)?;
        let later = reached_from(self.body, [own], |_| true);
        let tests = std::iter::successors(Some(nearest), |it| self.test_before(it.0));
        let mut tests = tests.take(MAX_DISTANCE);
        tests
            .find(|it| later.contains(it.1.index()))
            .or(Some(nearest))
    }

    /// With where it goes instead.
    fn test_before(&self, mut block: BlockId) -> Option<(BlockId, BlockId)> {
        for _ in 0..MAX_DISTANCE {
            let mut before = self.body.blocks.iter_enumerated().filter(|it| {
                it.1.successors().any(|next| next == block) && !self.loops.is_back_edge(it.0, block)
            });
            let (previous, own) = before.next_back()?;
            if self
                .loops
                .around(self.at)
                .is_some_and(|it| !self.loops.contains(it, previous))
            {
                return None;
            }
            // A test that only chooses between two kinds of wait guards neither.
            match own.successors().find(|&it| it != block) {
                _ if matches!(
                    own.terminator,
                    Terminator::Switch {
                        kind: SwitchKind::Catch,
                        ..
                    }
                ) =>
                {
                    return None;
                }
                Some(other) if !self.waits_too(other) => return Some((previous, other)),
                _ => block = previous,
            }
        }
        None
    }

    fn waits_too(&self, start: BlockId) -> bool {
        let own = self.loops.block_of(self.at);
        let near = std::iter::once(start)
            .chain(self.body.blocks[start].successors())
            .filter(|&it| it != own);
        let events = near
            .flat_map(|it| self.body.instructions_of(it))
            .flat_map(|it| self.pcfg.frames[self.frame].events_at(it.0));
        let inner = |event: &'p Event| {
            event
                .targets()
                .iter()
                .flat_map(|&it| &self.pcfg.frames[it].events)
                .chain([event])
        };
        events.flat_map(inner).any(|it| {
            matches!(
                it.kind,
                EventKind::Operation {
                    action: Action::Wait(threadchart_pcfg::Waits::Timed),
                    ..
                }
            )
        })
    }

    /// The guard, or another part of its `&&` or `||`.
    fn is_guard(&self, block: BlockId) -> bool {
        let decision = |block: BlockId| match self.body.blocks[block].terminator {
            Terminator::Branch { decision, .. } => Some(decision),
            _ => None,
        };
        self.guard.is_some_and(|(guard, _)| {
            guard == block || decision(guard).is_some() && decision(guard) == decision(block)
        })
    }

    fn starts_round(&self, block: BlockId) -> bool {
        let around =
            std::iter::successors(self.loops.around(self.at), |&it| self.loops.loops[it].outer);
        // The test of a `do` loop comes last.
        let is_last_test = |header| matches!(self.body.blocks[block].terminator, Terminator::Branch { then, .. } if then == header);
        around
            .map(|it| self.loops.loops[it].header)
            .any(|header| header == block || is_last_test(header))
    }

    fn retests(&self, block: BlockId) -> bool {
        let terminator = &self.body.blocks[block].terminator;
        let is_test = matches!(
            terminator,
            Terminator::Branch { .. }
                | Terminator::Switch {
                    kind: SwitchKind::Value,
                    ..
                }
        );
        let is_next = self
            .body
            .instructions_of(block)
            .any(|it| matches!(it.1.op, Op::Next { .. }));
        self.is_guard(block)
            || is_test
                && terminator
                    .reads()
                    .is_some_and(|it| self.guard.is_none() || is_next || self.is_verdict(it))
    }

    /// With no test before the wait, any later one of the same round will do.
    fn leads_to_test(&self, block: BlockId) -> bool {
        let later = || {
            reached_from(self.body, [block], |it| {
                it == block || !self.starts_round(it)
            })
        };
        self.guard.is_none() && later().ones().any(|it| self.retests(it.into()))
    }

    /// Whether a value is the condition again, or says whether there was something to take.
    fn is_verdict(&self, local: LocalId) -> bool {
        let last = |local| definitions(self.body, local).last().map(|it| it.1);
        let copies = std::iter::successors(last(local), |op| match op {
            Op::Assign { value, .. } => last(value.local()?),
            _ => None,
        });
        let defined = copies.take(MAX_DISTANCE).last();
        let asks_presence = matches!(
            defined,
            Some(
                Op::Compute {
                    operands: [_, Operand::Null],
                    ..
                } | Op::Test {
                    pattern: Pattern::Named(_) | Pattern::Success,
                    ..
                }
            )
        );
        let repeats_call = |name: Name| {
            self.body
                .blocks
                .indices()
                .filter(|&it| self.is_guard(it))
                .flat_map(|it| self.body.instructions_of(it))
                .any(|it| it.1.op.called_name() == Some(name))
        };
        let is_other_call = defined
            .and_then(Op::called_name)
            .is_some_and(|name| !repeats_call(name));
        let is_plain_read = matches!(defined, Some(Op::Read { .. })) && !self.body.blocks.iter().any(|it| matches!(it.terminator, Terminator::Branch { condition, .. } if condition.local() == Some(local)));
        let is_flag = || {
            self.guard
                .and_then(|it| self.body.blocks[it.0].terminator.reads())
                .and_then(|it| definitions(self.body, it).next())
                .is_some_and(|it| matches!(it.1, Op::Read { .. }))
        };
        asks_presence
            || !is_other_call
                && (!is_plain_read || is_flag())
                && self
                    .sources(local)
                    .iter()
                    .any(|it| self.subjects.contains(it))
    }

    /// It returns `true` as if the condition held, from a function that can also say `false`.
    fn reports_success(&self, block: BlockId) -> bool {
        let blocks = &self.body.blocks;
        let is_result = |local| {
            let returned = Terminator::Return(Operand::Local(local));
            blocks.iter().any(|it| it.terminator == returned)
        };
        let returns = |block: BlockId, truth| {
            let value = Operand::Boolean(truth);
            blocks[block].terminator == Terminator::Return(value)
                || self.body.instructions_of(block).any(|it| {
                    matches!(it.1.op, Op::Assign { dest, value: own } if own == value && is_result(dest))
                })
        };
        self.guard.is_some()
            && returns(block, true)
            && blocks.indices().any(|it| returns(it, false))
    }

    fn is_constant(&self, value: Operand) -> bool {
        let source = value.local().and_then(|it| only_definition(self.body, it));
        matches!(
            (value, source),
            (Operand::Boolean(_), _)
                | (
                    _,
                    Some((
                        _,
                        Op::Assign {
                            value: Operand::Boolean(_),
                            ..
                        }
                    ))
                )
        )
    }

    fn sources(&self, local: LocalId) -> Vec<Name> {
        let (mut locals, mut names, mut next) = (vec![local], Vec::new(), 0);
        while let Some(&local) = locals.get(next).filter(|_| next < MAX_SOURCES) {
            next += 1;
            let declared = &self.body.locals[local];
            names.extend(
                self.pcfg
                    .local_name(self.frame, local)
                    .filter(|_| Some(local) != self.body.receiver),
            );
            for (_, op) in definitions(self.body, local).filter(|_| declared.name.is_none()) {
                op.for_each_use(|used| locals.push(used));
                names.extend(match *op {
                    Op::Read {
                        place: Place::Field { name, .. },
                        ..
                    } => Some(name),
                    Op::Read {
                        place: Place::Named(path),
                        ..
                    }
                    | Op::Call {
                        callee: threadchart_ir::Callee::Named(path),
                        ..
                    } => Some(path.name),
                    _ => None,
                });
            }
        }
        names
    }

    fn is_recursion(&self, at: InstructionId, op: &Op) -> bool {
        let own = self.pcfg.frames[self.frame].key;
        let mut callees = self.pcfg.frames[self.frame]
            .events_at(at)
            .iter()
            .flat_map(|it| it.targets());
        op.can_throw() && callees.any(|&it| self.pcfg.frames[it].key == own)
    }

    /// Releasing the lock and unwrapping the wait's own result are no work.
    fn is_work(&self, at: InstructionId, op: &Op) -> bool {
        let events = self.pcfg.frames[self.frame].events_at(at);
        let releases = events.iter().any(|it| {
            matches!(
                it.kind,
                EventKind::Operation {
                    action: Action::Release(_) | Action::Leave,
                    ..
                }
            )
        });
        let unwraps = matches!(op, Op::Call { arguments, .. } if op.called_name().is_some_and(|name| {
            self.pcfg.library.carries(threadchart_ir::Language::Rust, name, arguments.len()).is_some()
        })) && self.loops.block_of(at) == self.loops.block_of(self.at);
        matches!(op, Op::Call { .. } | Op::New { .. } | Op::Write { .. }) && !releases && !unwraps
    }
}
