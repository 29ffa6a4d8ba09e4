//! The control-flow graph of one function.

use crate::{Anatomy, FunctionId, IndexVec, ItemPath, Name, Span, Spot, TextId, TypeRefId, ids};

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
pub struct Instruction {
    pub op: Op,
    /// The whole expression or statement.
    pub span: Span,
    /// The offset to report: a call's method name, `synchronized`, `await`, a loop's `for`.
    pub at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// In Rust, a use by value: a move, unless the type is `Copy`.
    Local(LocalId),
    Integer(i32),
    Boolean(bool),
    Text(TextId),
    Null,
    /// Any other literal, or `()`.
    Other,
}

/// Something that can be read, written or borrowed. The local that it starts from is not moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Local(LocalId),
    /// `base.name`, `base.0`; also a component of a tuple, struct or record pattern.
    Field {
        base: LocalId,
        name: Name,
    },
    /// A component of a pattern that names a path: `Some(x)`, `Request::On { line }`, `Wrapper(x)`.
    Variant {
        base: LocalId,
        variant: ItemPath,
        name: Name,
    },
    /// `base[index]`; also a component of a slice pattern.
    Element {
        base: LocalId,
        index: Operand,
    },
    /// `*base`.
    Deref(LocalId),
    /// A name that is not a local: a field of `this`, a static, a function, a type, a package.
    Named(ItemPath),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// `dest = value`.
    Assign {
        dest: LocalId,
        value: Operand,
    },
    /// `dest = place`, for any place but a plain local.
    Read {
        dest: LocalId,
        place: Place,
    },
    /// `place = value`, for any place but a plain local.
    Write {
        place: Place,
        value: Operand,
    },
    /// `dest = &place` or `&mut place`; also a `ref` binding.
    Borrow {
        dest: LocalId,
        place: Place,
        mutable: bool,
    },
    /// Arithmetic, comparison, concatenation: a value that is no object's identity.
    Compute {
        dest: LocalId,
        operator: Operator,
        operands: [Operand; 2],
    },
    /// `(Type) value`, `value as Type`, and the binding of a type pattern.
    Cast {
        dest: LocalId,
        value: Operand,
        to: TypeRefId,
    },
    /// Whether `value` fits a pattern. It does not move `value`.
    Test {
        dest: LocalId,
        value: LocalId,
        pattern: Pattern,
    },
    Call {
        dest: LocalId,
        callee: Callee,
        arguments: Box<[Operand]>,
    },
    /// Java's `new`: allocates and runs a constructor. `outer` is the `o` of `o.new Inner()`.
    New {
        dest: LocalId,
        class: Class,
        outer: Option<LocalId>,
        arguments: Box<[Operand]>,
    },
    /// `Path { name: value, ..rest }`.
    Struct {
        dest: LocalId,
        path: ItemPath,
        fields: Box<[(Name, Operand)]>,
        rest: Option<LocalId>,
    },
    /// A tuple, an array, `vec![…]` or a range. For `[x; n]`, `x` alone.
    Sequence {
        dest: LocalId,
        kind: SequenceKind,
        items: Box<[Operand]>,
    },
    /// Makes a closure, an async block or a method reference. The function's locals say what it
    /// captures; `moves` is Rust's `move`.
    Closure {
        dest: LocalId,
        function: FunctionId,
        moves: bool,
    },
    /// The head of a for-each loop: `dest` is the next item of `source`, and `more` says if there was
    /// one. It is the last instruction of its block, which branches on `more`.
    Next {
        dest: LocalId,
        more: LocalId,
        source: LocalId,
    },
    Await {
        dest: LocalId,
        future: Operand,
    },
    /// The value that `?` goes on with.
    Unwrap {
        dest: LocalId,
        value: LocalId,
    },
    /// Java's `Type.class`.
    ClassLiteral {
        dest: LocalId,
        class: Class,
    },
    /// Java's `Outer.this`.
    OuterThis {
        dest: LocalId,
        class: TypeRefId,
    },
    /// Enters a `synchronized` block or method.
    MonitorEnter {
        monitor: LocalId,
    },
    /// Leaves it. There is one on each way out, exceptions included.
    MonitorExit {
        monitor: LocalId,
    },
    /// Rust drops the local here, unless it was moved or its type has nothing to drop.
    Drop {
        local: LocalId,
    },
    /// A macro that was neither expanded nor parsed, with the locals named in its arguments.
    Opaque {
        dest: LocalId,
        name: Name,
        mentions: Box<[LocalId]>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Written(TypeRefId),
    /// An anonymous class, an enum constant's class, or the class of a static `synchronized` method.
    Declared(crate::TypeDeclId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// `receiver.name(…)`. In Java the receiver may turn out to be the read of a type's name.
    Method { receiver: LocalId, name: Name },
    /// `name(…)`, `path::name(…)`; in Rust also a tuple struct or variant.
    Named(ItemPath),
    /// `value(…)`.
    Value(LocalId),
    /// `super.name(…)`, `Interface.super.name(…)`.
    SuperMethod(Name),
    /// `super(…)`, written or implied.
    SuperConstructor,
    /// `this(…)`.
    OwnConstructor,
    /// The class's [`crate::FunctionKind::InstanceInitializer`], on `this`.
    Initializer(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SequenceKind {
    Tuple,
    /// With the element type, where `new T[n]` writes it.
    Array(Option<TypeRefId>),
    /// The start and the end, `Other` where one is left out.
    Range {
        inclusive: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Type(TypeRefId),
    /// A variant or a constant.
    Named(ItemPath),
    Literal(Operand),
    /// What `?` asks: `Ok` or `Some`.
    Success,
    /// A range, a slice's length, or another shape.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Its second operand is `Other`, as for every unary operator.
    Not,
    Other,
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

    pub fn spot_before(&self, instruction: InstructionId) -> Option<Spot> {
        let has_it = |block: &Block| block.instructions.contains(&instruction.raw());
        Some(Spot::Step(self.blocks.position(has_it)?, instruction.raw()))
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

impl Operand {
    pub fn local(self) -> Option<LocalId> {
        match self {
            Self::Local(local) => Some(local),
            _ => None,
        }
    }
}

impl Place {
    /// The local that it starts from.
    pub fn base(self) -> Option<LocalId> {
        match self {
            Self::Local(base)
            | Self::Field { base, .. }
            | Self::Variant { base, .. }
            | Self::Element { base, .. }
            | Self::Deref(base) => Some(base),
            Self::Named(_) => None,
        }
    }
}

impl Op {
    /// The local that it sets.
    pub fn dest(&self) -> Option<LocalId> {
        match *self {
            Self::Assign { dest, .. }
            | Self::Read { dest, .. }
            | Self::Borrow { dest, .. }
            | Self::Compute { dest, .. }
            | Self::Cast { dest, .. }
            | Self::Test { dest, .. }
            | Self::Call { dest, .. }
            | Self::New { dest, .. }
            | Self::Struct { dest, .. }
            | Self::Sequence { dest, .. }
            | Self::Closure { dest, .. }
            | Self::Next { dest, .. }
            | Self::Await { dest, .. }
            | Self::Unwrap { dest, .. }
            | Self::ClassLiteral { dest, .. }
            | Self::OuterThis { dest, .. }
            | Self::Opaque { dest, .. } => Some(dest),
            Self::Write { .. }
            | Self::MonitorEnter { .. }
            | Self::MonitorExit { .. }
            | Self::Drop { .. } => None,
        }
    }

    /// Visits each local that it reads. A drop reads nothing, and captures are not listed here.
    pub fn for_each_use(&self, mut visit: impl FnMut(LocalId)) {
        let index = |place: &Place| match place {
            Place::Element { index, .. } => index.local(),
            _ => None,
        };
        let (locals, operands): ([Option<LocalId>; 2], &[Operand]) = match self {
            Self::Assign { value, .. }
            | Self::Cast { value, .. }
            | Self::Await { future: value, .. } => ([value.local(), None], &[]),
            Self::Read { place, .. } | Self::Borrow { place, .. } => {
                ([place.base(), index(place)], &[])
            }
            Self::Write { place, value } => {
                ([place.base(), index(place)], std::slice::from_ref(value))
            }
            Self::Compute { operands, .. } => ([None, None], operands),
            Self::Test { value, .. }
            | Self::Unwrap { value, .. }
            | Self::Next { source: value, .. }
            | Self::MonitorEnter { monitor: value } => ([Some(*value), None], &[]),
            Self::Call {
                callee, arguments, ..
            } => match callee {
                Callee::Method { receiver, .. } | Callee::Value(receiver) => {
                    ([Some(*receiver), None], arguments)
                }
                _ => ([None, None], arguments),
            },
            Self::New {
                outer, arguments, ..
            } => ([*outer, None], arguments),
            Self::Sequence { items, .. } => ([None, None], items),
            Self::Struct { fields, rest, .. } => {
                fields
                    .iter()
                    .filter_map(|(_, value)| value.local())
                    .for_each(&mut visit);
                ([*rest, None], &[])
            }
            Self::Opaque { mentions, .. } => return mentions.iter().copied().for_each(visit),
            Self::Closure { .. }
            | Self::ClassLiteral { .. }
            | Self::OuterThis { .. }
            | Self::MonitorExit { .. }
            | Self::Drop { .. } => return,
        };
        let operands = operands.iter().filter_map(|operand| operand.local());
        locals.into_iter().flatten().chain(operands).for_each(visit);
    }

    /// The receiver and the name of the method that it calls.
    pub fn method(&self) -> Option<(LocalId, Name)> {
        match *self {
            Self::Call {
                callee: Callee::Method { receiver, name },
                ..
            } => Some((receiver, name)),
            _ => None,
        }
    }

    /// Whether it runs other code, and so can throw.
    pub fn can_throw(&self) -> bool {
        matches!(
            self,
            Self::Call { .. } | Self::New { .. } | Self::Next { .. }
        )
    }
}
