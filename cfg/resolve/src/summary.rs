//! How one function moves objects about, in no particular order.

use crate::{Declared, FieldId, FunctionKey, TypeId};
use threadchart_effects::Method;
use threadchart_ir::{IndexVec, InstructionId, LocalId, Name, TextId, ids};

ids!(pub Var);

#[derive(Debug, Default, PartialEq)]
pub struct Summary {
    /// Only what can hold an object. Copies and borrows share one variable.
    pub variables: IndexVec<Var, Variable>,
    /// The receiver first, if there is one.
    pub parameters: Vec<Option<Var>>,
    pub result: Option<Var>,
    pub captures: Vec<Capture>,
    /// Sorted by instruction.
    pub statements: Vec<Statement>,
    /// It takes a lock, as far as declared types tell.
    pub locks: bool,
    pub touches_volatile: bool,
    /// It is a wrapper that returns with that lock held.
    pub keeps_lock: bool,
    /// How many rounds the loops with these tests or ranges make.
    pub rounds: Vec<(InstructionId, u32)>,
    /// It has some operation on a lock, a channel, a signal or a thread.
    pub synchronises: bool,
}

#[derive(Debug, PartialEq)]
pub struct Variable {
    pub declared: Declared,
    /// A local that it stands for: a named one, if there is any.
    pub local: Option<LocalId>,
    pub source: Source,
}

/// Where a variable's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Parameter(usize),
    Captured,
    Member(Var, Member),
    Static(FieldId),
    /// What a class's static `synchronized` methods lock.
    Class(TypeId),
    /// Whatever the other variable refers to: `clone()`, `unwrap()`, a cast.
    Same(Var),
    /// What a library method of the other variable gave: an item, a guard, a view.
    Content(Var),
    /// Each item of the other variable in turn.
    Each(Var),
    /// It is assigned more than once.
    Several,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capture {
    /// A variable of the enclosing function.
    pub outer: Var,
    pub inner: Var,
    pub written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Field(FieldId),
    /// A library type's slot, a tuple's position, or a field of whatever type the object has.
    Named(Name),
    /// The enclosing instance of an inner class.
    Outer,
}

#[derive(Debug, PartialEq)]
pub struct Statement {
    pub at: InstructionId,
    pub flow: Flow,
}

#[derive(Debug, PartialEq)]
pub enum Flow {
    Copy {
        dest: Var,
        source: Var,
    },
    Make {
        dest: Var,
        what: Making,
    },
    /// With no `dest` or `value`, the field is plain and only the access matters.
    Load {
        dest: Option<Var>,
        base: Var,
        member: Member,
    },
    Store {
        base: Var,
        member: Member,
        value: Option<Var>,
    },
    LoadStatic {
        dest: Option<Var>,
        field: FieldId,
    },
    StoreStatic {
        field: FieldId,
        value: Option<Var>,
    },
    /// `*reference = value`.
    Replace {
        reference: Var,
        value: Var,
    },
    Call(Box<Call>),
    Monitor {
        object: Var,
        enters: bool,
    },
}

#[derive(Debug, PartialEq)]
pub enum Making {
    Instance(TypeId),
    /// An instance whose fields have their default values.
    Blank(TypeId),
    /// The default value of whatever type it is put in.
    Default,
    /// The one object that stands for all data-less values of a type.
    Constant(TypeId),
    /// Java's `Class` object.
    Class(ClassName),
    /// An instance of a class that is neither in the source nor in the table.
    Foreign(Name),
    Closure(FunctionKey),
    /// A function used as a value.
    Function(Box<Target>),
    /// A value that nothing here can follow.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassName {
    Known(TypeId),
    /// Neither in the source nor in the table; without its package.
    Foreign(Name),
}

#[derive(Debug, PartialEq)]
pub struct Call {
    pub dest: Option<Var>,
    pub target: Target,
    pub receiver: Option<Var>,
    pub arguments: Box<[Argument]>,
    /// A method reference's call: the arguments are those that its frame was given.
    pub forwards: Option<Forwarding>,
    pub expectation: Expectation,
    /// It runs for each item of a collection, as their destructor does.
    pub repeats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forwarding {
    Arguments,
    ReceiverAndArguments,
}

/// What declared types say of a call, before any object is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    Nothing,
    /// An operation on a lock, a channel or a signal.
    Operation,
    /// It starts a thread.
    Spawn,
    /// It has the name of an operation, and its receiver's type is not known.
    Suspect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Argument {
    pub var: Option<Var>,
    pub literal: Option<Literal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    Integer(i32),
    Text(TextId),
    /// The function's own plain parameter, counted like [`Summary::parameters`].
    Parameter(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Function(FunctionKey),
    /// A function of the table, with the type that it was called on.
    Script(Method, TypeId),
    /// Depends on the receiver's type.
    Dispatch(Selector),
    /// Calls the receiver itself.
    Invoke,
    /// Makes a tuple struct or a variant: argument `n` goes to the `n`th field from this one.
    Construct(TypeId, FieldId),
    /// Code that is neither in the source nor in the table.
    Unseen,
    /// Unlisted, but known to call its closures at once. If it `keeps` its arguments, they can come
    /// back from anything unknown.
    Immediate {
        keeps: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Selector {
    pub name: Name,
    /// The method that declared types pick; the one that runs overrides or implements it.
    pub declared: Option<FunctionKey>,
    /// On a closure, it calls the closure.
    pub functional: bool,
}

impl Selector {
    pub fn named(name: Name) -> Self {
        Self {
            name,
            declared: None,
            functional: false,
        }
    }
}

impl Summary {
    /// The variable of each `return`.
    pub fn returned(&self) -> impl Iterator<Item = Var> {
        self.statements.iter().filter_map(|it| match it.flow {
            Flow::Copy { dest, source } if Some(dest) == self.result => Some(source),
            _ => None,
        })
    }

    /// Where both pass a number in the same place, makes it the one that `other` passes.
    pub(crate) fn take_numbers(&mut self, other: &Self) {
        for (own, other) in self.statements.iter_mut().zip(&other.statements) {
            let (Flow::Call(own), Flow::Call(other)) = (&mut own.flow, &other.flow) else {
                continue;
            };
            for (own, other) in own.arguments.iter_mut().zip(&other.arguments) {
                if let (Some(Literal::Integer(_)), Some(Literal::Integer(_))) =
                    (own.literal, other.literal)
                {
                    own.literal = other.literal;
                }
            }
        }
    }

    /// The first call whose result a variable is.
    pub fn call_that_sets(&self, var: Var) -> Option<(InstructionId, &Call)> {
        self.statements.iter().find_map(|it| match &it.flow {
            Flow::Call(call) if call.dest == Some(var) => Some((it.at, &**call)),
            _ => None,
        })
    }
}
