//! Paths and values within one function.

use crate::body::only_definition;
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;
use threadchart_ir::{
    BlockId, Body, InstructionId, LocalId, Op, Operand, Operator, Place, SwitchKind, Terminator,
};
use threadchart_pcfg::all_successors;

const ORDERINGS: [&str; 5] = ["Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"];

/// The locals whose values follow from one instruction's result.
pub(crate) struct Derived {
    /// Each with whether it is true where the result is: neither `false`, zero nor null.
    locals: SmallVec<[(LocalId, Option<bool>); 8]>,
}

/// A branch on a result, of which only some ways lead to an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Gate {
    /// What the result must be to get there.
    pub truth: Option<bool>,
    /// The first block of a way that leads there, and of one that does not.
    pub taken: BlockId,
    pub other: BlockId,
}

/// Whether `to` can come after `from`, with nothing between them that `stops`.
pub(crate) fn leads(
    body: &Body,
    from: InstructionId,
    to: InstructionId,
    stops: impl Fn(InstructionId) -> bool,
) -> bool {
    search(
        body,
        (body.block_of(from), from.raw() + 1),
        |it| it == to,
        stops,
    )
}

/// Every instruction that [`leads`] would say can come after `from`.
pub(crate) fn following(
    body: &Body,
    from: InstructionId,
    stop: Option<InstructionId>,
) -> FixedBitSet {
    let mut found = FixedBitSet::with_capacity(body.instructions.len());
    let note = |it: InstructionId| {
        found.insert(it.index());
        false
    };
    search(body, (body.block_of(from), from.raw() + 1), note, |it| {
        Some(it) == stop
    });
    found
}

/// Whether a path from the start of the block gets to a `wanted` instruction before one that `stops`.
pub(crate) fn block_leads(
    body: &Body,
    from: BlockId,
    wanted: impl Fn(InstructionId) -> bool,
    stops: impl Fn(InstructionId) -> bool,
) -> bool {
    search(body, (from, 0), wanted, stops)
}

fn search(
    body: &Body,
    start: (BlockId, u32),
    mut wanted: impl FnMut(InstructionId) -> bool,
    stops: impl Fn(InstructionId) -> bool,
) -> bool {
    let (mut seen, mut pending) = (vec![false; body.blocks.len()], vec![start]);
    while let Some((block, first)) = pending.pop() {
        let mut own = body.instructions_of(block).map(|it| it.0);
        match own.find(|&at| at.raw() >= first && (wanted(at) || stops(at))) {
            Some(at) if wanted(at) => return true,
            Some(_) => {}
            None => {
                let next = all_successors(body, block);
                let next = next.filter(|it| !std::mem::replace(&mut seen[it.index()], true));
                pending.extend(next.map(|it| (it, 0)));
            }
        }
    }
    false
}

/// What a write stores: its value, or a call's last argument.
pub(crate) fn stored_value(body: &Body, at: InstructionId) -> Option<Operand> {
    match &body.instructions[at].op {
        Op::Write { value, .. } => Some(*value),
        _ => arguments(body, at).last(),
    }
}

/// The arguments of a call, without memory orderings.
pub(crate) fn arguments(body: &Body, at: InstructionId) -> impl Iterator<Item = Operand> {
    let is_ordering = |argument: &Operand| {
        let set = argument.local().and_then(|it| only_definition(body, it));
        set.is_some_and(|it| {
            matches!(it.1, Op::Read { place: Place::Named(path), .. }
                if ORDERINGS.contains(&path.name.as_str()))
        })
    };
    let all = match &body.instructions[at].op {
        Op::Call { arguments, .. } => &arguments[..],
        _ => &[],
    };
    all.iter().copied().filter(move |it| !is_ordering(it))
}

impl Derived {
    /// Follows the result as far as `end`.
    pub fn from(body: &Body, at: InstructionId, end: Option<InstructionId>) -> Self {
        let result = body.instructions[at].op.dest();
        let mut derived = Self {
            locals: result.map(|it| (it, Some(true))).into_iter().collect(),
        };
        let later = body.instructions.iter_enumerated().skip(at.index() + 1);
        for (_, instruction) in later.take_while(|it| Some(it.0) != end) {
            let depends = instruction.op.uses_any(|it| derived.has(it));
            if let Some(dest) = instruction
                .op
                .dest()
                .filter(|&it| depends && !derived.has(it))
            {
                derived.locals.push((dest, derived.sense(&instruction.op)));
            }
        }
        derived
    }

    pub fn has(&self, local: LocalId) -> bool {
        self.locals.iter().any(|it| it.0 == local)
    }

    /// Nothing is computed from the result: it is only passed on.
    pub fn is_plain(&self) -> bool {
        self.locals.iter().all(|it| it.1 == Some(true))
    }

    pub fn is_returned(&self, body: &Body) -> bool {
        body.blocks.iter().any(|it| {
            matches!(it.terminator, Terminator::Return(Operand::Local(local)) if self.has(local))
        })
    }

    /// The blocks that end in a test of it.
    pub fn tests<'b>(&'b self, body: &'b Body) -> impl Iterator<Item = BlockId> + 'b {
        let testing = body.blocks.iter_enumerated().filter(|(_, it)| {
            matches!(
                it.terminator,
                Terminator::Branch { .. }
                    | Terminator::Switch {
                        kind: SwitchKind::Value,
                        ..
                    }
            ) && it.terminator.reads().is_some_and(|it| self.has(it))
        });
        testing.map(|it| it.0)
    }

    /// The first test that decides whether `to` runs before `read` runs again.
    pub fn gate(&self, body: &Body, read: InstructionId, to: InstructionId) -> Option<Gate> {
        self.tests(body).find_map(|block| {
            let leads = |&next: &BlockId| block_leads(body, next, |it| it == to, |it| it == read);
            let (taken, others): (SmallVec<[_; 2]>, SmallVec<[_; 2]>) =
                body.blocks[block].successors().partition(leads);
            let (&taken, &other) = taken.first().zip(others.first())?;
            let truth = match body.blocks[block].terminator {
                Terminator::Branch {
                    condition, then, ..
                } => self.truth(condition).map(|it| it == (taken == then)),
                _ => None,
            };
            Some(Gate {
                truth,
                taken,
                other,
            })
        })
    }

    pub fn truth(&self, value: Operand) -> Option<bool> {
        let local = value.local()?;
        self.locals.iter().find(|it| it.0 == local)?.1
    }

    fn sense(&self, op: &Op) -> Option<bool> {
        match *op {
            Op::Assign { value, .. } | Op::Cast { value, .. } => self.truth(value),
            Op::Compute {
                operator,
                operands: [left, right],
                ..
            } => {
                let own = self.truth(left).or(self.truth(right))?;
                let literal = right.truth().or(left.truth());
                match operator {
                    Operator::Not => Some(!own),
                    Operator::Equal => Some(own == literal?),
                    Operator::NotEqual => Some(own != literal?),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

impl Gate {
    /// The test is a loop's, and the way that it guards goes round again.
    pub fn is_loop_test(&self, body: &Body, read: InstructionId) -> bool {
        let returns = |from| block_leads(body, from, |it| it == read, |_| false);
        returns(self.taken) && !returns(self.other)
    }
}
