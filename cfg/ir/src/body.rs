//! The control-flow graph of one function.

use crate::{
    Anatomy, IndexVec, Instruction, Name, Op, Operand, Pattern, Span, Spot, TypeRefId, ids,
};

ids!(pub LocalId, pub BlockId, pub InstructionId);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub locals: IndexVec<LocalId, Local>,
    /// `this` or `self`. In a Java lambda that may need it, a captured local.
    pub receiver: Option<LocalId>,
    pub parameters: Vec<LocalId>,
    /// Block 0 is the entry. Some blocks may be unreachable.
    pub blocks: IndexVec<BlockId, Block>,
    /// In the order of lowering: a temporary is first set before it is first used.
    pub instructions: IndexVec<InstructionId, Instruction>,
    /// Only if the front end was asked for it.
    pub anatomy: Option<Box<Anatomy>>,
}

/// A variable or a temporary. Each declaration is a new local, so shadowing needs no more thought.
#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    /// `None` for a temporary.
    pub name: Option<Name>,
    pub declared: Option<TypeRefId>,
    /// The local of [`crate::Function::enclosing`] that this one stands for.
    pub captures: Option<LocalId>,
    /// Its name, or the expression that a temporary holds.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub instructions: std::ops::Range<u32>,
    pub terminator: Terminator,
    /// The condition of a branch, the subject of a switch, the statement that jumps or returns.
    /// Empty for a jump that nobody wrote.
    pub terminator_span: Span,
    /// Where an exception from one of its instructions goes; `None` leaves the function.
    pub unwind: Option<BlockId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Terminator {
    Jump(BlockId),
    /// One condition. `a && b` is two branches with the same `decision`, the span of the whole test.
    /// `then` is taken when the text under [`Block::terminator_span`] is true, or matches.
    Branch {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
        decision: Span,
    },
    /// One of several arms.
    Switch {
        kind: SwitchKind,
        subject: Operand,
        arms: Box<[Arm]>,
    },
    Return(Operand),
    /// `throw`, a panic, or an exception that goes on after `finally`. It goes to [`Block::unwind`].
    Throw(Operand),
    /// Control never gets here.
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchKind {
    /// `switch` or `match`. An arm whose guard fails goes on to the arms after it.
    Value,
    /// The `catch` clauses of one `try`; the last arm, with no patterns, passes the exception on.
    Catch,
    /// `select!`: each arm starts with its operation, and one that is ready is taken.
    Select,
    /// `#[cfg]` alternatives.
    Configuration,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    /// The outermost shape of each alternative; none for a default.
    pub patterns: Box<[Pattern]>,
    pub target: BlockId,
    /// The label, pattern or catch parameter. Empty for a default that nobody wrote.
    pub span: Span,
}

impl Body {
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);
    pub const START: Spot = Spot::Step(Self::ENTRY, 0);

    /// It searches the blocks, so many questions about one body are better put to an index.
    pub fn block_of(&self, instruction: InstructionId) -> BlockId {
        self.find_block(instruction).unwrap_or(Self::ENTRY)
    }

    pub fn spot_before(&self, instruction: InstructionId) -> Option<Spot> {
        Some(Spot::Step(self.find_block(instruction)?, instruction.raw()))
    }

    /// The spot before the block's terminator.
    pub fn end_of(&self, block: BlockId) -> Spot {
        Spot::Step(block, self.blocks[block].instructions.end)
    }

    pub fn instructions_of(
        &self,
        block: BlockId,
    ) -> impl DoubleEndedIterator<Item = (InstructionId, &Instruction)> {
        let ids = self.blocks[block]
            .instructions
            .clone()
            .map(InstructionId::from_raw);
        ids.map(|id| (id, &self.instructions[id]))
    }

    /// Whether control can get to each block, with or without an exception.
    pub fn reachable_blocks(&self) -> IndexVec<BlockId, bool> {
        let mut reached: IndexVec<_, _> = self.blocks.iter().map(|_| false).collect();
        let mut pending = Vec::from_iter(self.blocks.indices().next());
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id], true) {
                pending.extend(self.blocks[id].live_successors());
                pending.extend(self.blocks[id].unwind);
            }
        }
        reached
    }

    /// Whether any instruction or terminator reads the local.
    pub fn uses(&self, local: LocalId) -> bool {
        let mut terminators = self.blocks.iter().map(|it| &it.terminator);
        terminators.any(|it| it.reads() == Some(local))
            || self.instructions.iter().any(|it| it.op.uses(local))
    }

    /// Whether an instruction's result goes straight to an `await`.
    pub fn is_awaited(&self, at: InstructionId) -> bool {
        let result = self.instructions[at].op.dest();
        let mut later = self.instructions[at..].iter();
        later.any(|it| matches!(it.op, Op::Await { future, .. } if future.local() == result))
    }

    fn find_block(&self, instruction: InstructionId) -> Option<BlockId> {
        let has_it = |block: &Block| block.instructions.contains(&instruction.raw());
        self.blocks.position(has_it)
    }
}

impl Block {
    /// The blocks that can follow without an exception from an instruction.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        let (direct, arms): (_, &[Arm]) = match &self.terminator {
            Terminator::Jump(target) => ([Some(*target), None], &[]),
            Terminator::Branch {
                then, otherwise, ..
            } => ([Some(*then), Some(*otherwise)], &[]),
            Terminator::Switch { arms, .. } => ([None, None], arms),
            Terminator::Throw(_) => ([self.unwind, None], &[]),
            Terminator::Return(_) | Terminator::Unreachable => ([None, None], &[]),
        };
        direct
            .into_iter()
            .flatten()
            .chain(arms.iter().map(|arm| arm.target))
    }

    /// The same, without the way that a literal condition rules out.
    pub fn live_successors(&self) -> impl Iterator<Item = BlockId> {
        let dead = match self.terminator {
            Terminator::Branch {
                condition: Operand::Boolean(holds),
                then,
                otherwise,
                ..
            } if then != otherwise => Some(if holds { otherwise } else { then }),
            _ => None,
        };
        self.successors().filter(move |&it| Some(it) != dead)
    }
}

impl Terminator {
    /// The local that it tests, returns or throws.
    pub fn reads(&self) -> Option<LocalId> {
        match *self {
            Self::Branch { condition, .. } => condition.local(),
            Self::Switch { subject, .. } => subject.local(),
            Self::Return(value) | Self::Throw(value) => value.local(),
            Self::Jump(_) | Self::Unreachable => None,
        }
    }
}
