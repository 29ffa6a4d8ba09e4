//! A function as it is written: its statements and decisions, and where code can be put into it.
//!
//! The front ends note all this while they lower, on request, so text and blocks cannot disagree.

use crate::{BlockId, Span};

/// A place in a function's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Spot {
    /// Before the instruction with this number, or at the block's end, before its terminator.
    Step(BlockId, u32),
    /// On the way from one block to another.
    Edge(BlockId, BlockId),
}

impl Spot {
    /// The block that control is in, or is leaving.
    pub fn block(self) -> BlockId {
        match self {
            Self::Step(block, _) | Self::Edge(block, _) => block,
        }
    }
}

/// Whatever lowering repeats, as it does a `finally`, is here once for each copy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Anatomy {
    pub statements: Vec<Statement>,
    pub decisions: Vec<Decision>,
    /// Those at one spot run in this order.
    pub hooks: Vec<Hook>,
    /// What must be put around a lone statement or expression before a hook can stand beside it.
    pub braces: Vec<(Span, Braces)>,
    /// Runs of statements that can have variables declared before them and be enclosed as a whole.
    /// A function with a body has one; an initialiser has one for each of its blocks.
    pub scopes: Vec<Span>,
    /// Each `finally`, with the most copies of it that a compiler makes.
    pub repeated: Vec<(Span, u32)>,
    /// Why it has no hook at its entry, and few or none elsewhere.
    pub obstacle: Option<Obstacle>,
    /// Its scopes are the blocks of an initialiser, and not one body.
    pub is_scattered: bool,
}

impl Anatomy {
    pub fn has_one_body(&self) -> bool {
        self.scopes.len() == 1 && !self.is_scattered
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statement {
    pub span: Span,
    pub spot: Spot,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The whole test, or the subject of a `switch` or `match`.
    pub span: Span,
    pub shape: DecisionShape,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DecisionShape {
    /// In the order in which they are written. The first is evaluated first.
    Conditions(Vec<Condition>),
    Arms(Vec<Choice>),
}

/// A part of a decision that has no `&&` or `||` at its top.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub span: Span,
    /// When it is false, and when it is true.
    pub outcomes: [Outcome; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub sequel: Sequel,
    /// Control passes one of them.
    pub spots: Vec<Spot>,
}

/// What follows an outcome of a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequel {
    /// The condition with this index is evaluated.
    Condition(usize),
    /// The decision has this value.
    Verdict(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// Empty for a default that nobody wrote.
    pub label: Span,
    pub spot: Spot,
}

/// Code put into the text at `span`, in `form`, runs whenever control passes `spot`.
#[derive(Clone, Debug, PartialEq)]
pub struct Hook {
    pub spot: Spot,
    pub span: Span,
    pub form: HookForm,
    /// The `cfg` attributes that the code needs, to be in the same builds as its statement.
    pub attributes: Box<[Span]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HookForm {
    /// A statement before the span.
    Before,
    /// A statement after it.
    After,
    /// An initialiser block after the declaration of a field.
    AfterField,
    /// An initialiser block after the last constant of an enum, which may still lack its `;`.
    AfterConstants { has_semicolon: bool },
    /// The span is a condition, which has just had this value.
    Outcome(bool),
    /// The span is a pattern test that binds variables, and has just held.
    Matched,
    /// The span is the operand of a `?`, which goes on or returns.
    Tried { goes_on: bool },
    /// The span is the second operand of an `assert_eq!` or its like, which holds or panics.
    Compared { holds: bool },
    /// The span gives a value and is evaluated first, so it can be passed through a function.
    BeforeValue,
    /// The span is `this` or a literal that is evaluated first, and can be written twice.
    BeforeArgument,
    /// The span is a lambda's body and one call. What can be put there depends on whether the
    /// method gives a value.
    BeforeCall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Braces {
    /// `{ statement }`.
    Plain,
    /// `{ (expression) }`.
    Value,
    /// `{ return expression; }`.
    Return,
    /// `{ yield expression; }`, where the span has its `;`.
    Yield,
    /// No braces, but the message that an `assert!` of the span would have made by itself.
    Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    ConstContext,
    MacroBody,
    SyntaxError,
}

impl Obstacle {
    pub fn reason(self) -> &'static str {
        match self {
            Self::ConstContext => "it can be evaluated at compile time, where no probe can run",
            Self::MacroBody => "a macro writes it",
            Self::SyntaxError => "its function has syntax that was not understood",
        }
    }
}
