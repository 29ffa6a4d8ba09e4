//! What one instruction does, and what it works on.

use crate::{FunctionId, ItemPath, LocalId, Name, Span, TextId, TypeRefId};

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

impl Operand {
    /// What a literal counts as in a test: `null` and zero are false.
    pub fn truth(self) -> Option<bool> {
        match self {
            Self::Boolean(truth) => Some(truth),
            Self::Null | Self::Integer(0) => Some(false),
            _ => None,
        }
    }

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

    pub fn uses(&self, local: LocalId) -> bool {
        self.uses_any(|it| it == local)
    }

    pub fn uses_any(&self, is_wanted: impl Fn(LocalId) -> bool) -> bool {
        let mut found = false;
        self.for_each_use(|it| found |= is_wanted(it));
        found
    }

    /// The name of the method or the function that it calls.
    pub fn called_name(&self) -> Option<Name> {
        match *self {
            Self::Call {
                callee: Callee::Method { name, .. } | Callee::SuperMethod(name),
                ..
            } => Some(name),
            Self::Call {
                callee: Callee::Named(path),
                ..
            } => Some(path.name),
            _ => None,
        }
    }

    pub fn receiver(&self) -> Option<LocalId> {
        self.method().map(|(receiver, _)| receiver)
    }

    /// Those of a call or a `new`, without the receiver.
    pub fn arguments(&self) -> &[Operand] {
        match self {
            Self::Call { arguments, .. } | Self::New { arguments, .. } => arguments,
            _ => &[],
        }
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
