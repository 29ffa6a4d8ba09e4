//! Transact-SQL as it is written: batches, statements, queries and definitions.
//!
//! A statement that cannot be read becomes [`Kind::Unread`], and reading goes on after it.

mod commands;
mod definitions;
mod expressions;
mod lexer;
mod parser;
mod queries;
mod statements;
mod tables;
mod writes;

pub(crate) use parser::{parse_condition, parse_script};

use crate::values::{Op, Type, Value};

/// In bytes; the line, of the start, counts from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub span: Span,
    pub cause: String,
    /// The text is past a limit, and may well be valid.
    pub is_limit: bool,
}

/// The parts of `db.dbo.[Order Details]`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name(pub Vec<String>);

#[derive(Default)]
pub(crate) struct Script {
    pub routines: Vec<Routine>,
    pub definitions: Vec<Definition>,
    pub faults: Vec<Fault>,
}

pub(crate) struct Routine {
    pub kind: RoutineKind,
    pub name: Name,
    pub span: Span,
    pub parameters: Vec<Variable>,
    pub body: Vec<Statement>,
    /// `SET ANSI_NULLS OFF` was in force, so that `= NULL` can be true.
    pub equates_nulls: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RoutineKind {
    Procedure,
    Function,
    Trigger,
    View,
    Batch,
}

pub(crate) enum Definition {
    Table(Name, Layout),
    /// What `ALTER TABLE` or a unique index does to a table.
    Alteration(Name, Alteration, Span),
    View(Name, Vec<String>, Query),
    Alias(Name, TypeName),
    /// On this table.
    Trigger(Name),
}

pub(crate) enum Alteration {
    Add(Layout),
    Column(Column),
    DropColumn(String),
    DropConstraint(String),
    DropIndex(String),
    /// Checks and foreign keys are turned on or off; with no name, all of them.
    Enforce(Option<String>, bool),
    Unknown,
}

#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub columns: Vec<Column>,
    pub constraints: Vec<NamedConstraint>,
}

#[derive(Clone)]
pub(crate) struct NamedConstraint {
    pub name: Option<String>,
    pub rule: Constraint,
    pub is_enforced: bool,
}

#[derive(Clone)]
pub(crate) struct Column {
    pub name: String,
    pub type_name: TypeName,
    pub is_nullable: bool,
    pub is_identity: bool,
    /// Its collation is case-sensitive or binary.
    pub heeds_case: bool,
    pub formula: Option<Expr>,
}

#[derive(Clone)]
pub(crate) enum Constraint {
    Key {
        columns: Vec<String>,
        is_primary: bool,
    },
    /// A unique index with a WHERE.
    FilteredKey(Vec<String>, Expr),
    Check(Expr),
    Default(String, Expr),
    Reference {
        columns: Vec<String>,
        parent: Name,
        keys: Vec<String>,
        cascades: bool,
    },
}

#[derive(Clone)]
pub(crate) enum TypeName {
    Known(Type),
    Alias(Name),
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub name: String,
    pub type_name: TypeName,
    pub initial: Option<Expr>,
    pub is_output: bool,
    /// A table-valued parameter.
    pub is_table: bool,
}

pub(crate) struct Statement {
    pub kind: Kind,
    /// Of an IF or a WHILE, up to the end of its condition.
    pub span: Span,
}

pub(crate) enum Kind {
    Block(Vec<Statement>),
    Declare(Vec<Variable>),
    /// A table variable or a temporary table begins, empty.
    Create(Name, Layout),
    Truncate(Name),
    Set(String, Expr),
    /// `SET XACT_ABORT ON`, in upper case.
    Options(Vec<String>, bool),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    While(Expr, Box<Statement>),
    Break,
    Continue,
    Label(String),
    Goto(String),
    Return(Option<Expr>),
    Try(Vec<Statement>, Vec<Statement>),
    /// With the error's number, unless it is thrown again.
    Throw(Option<Expr>),
    Raise {
        severity: Expr,
        operands: Vec<Expr>,
    },
    Transaction(Transaction, Option<String>),
    Query(Query),
    Write(Box<Write>),
    Call(Call),
    Cursor(String, Query),
    Open(String),
    Fetch {
        cursor: String,
        is_next: bool,
        into: Vec<String>,
    },
    /// It reads these, and changes nothing that is modelled.
    Inert(Vec<Expr>),
    /// What it is, the variables that it names, and the only table that it writes, if that is known.
    Unmodelled(String, Vec<String>, Option<Name>),
    Unread(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transaction {
    Begin,
    Commit,
    Rollback,
    Save,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Verb {
    Insert,
    Update,
    Delete,
}

pub(crate) struct Write {
    pub verb: Verb,
    pub with: Vec<Common>,
    pub target: Name,
    pub top: Option<Expr>,
    pub columns: Vec<String>,
    /// Of an UPDATE, one for each column.
    pub values: Vec<Expr>,
    /// Of an INSERT; `None` for `DEFAULT VALUES`.
    pub rows: Option<Query>,
    pub from: Option<From>,
    pub filter: Option<Expr>,
    pub output_into: Option<OutputInto>,
}

pub(crate) struct OutputInto {
    pub items: Vec<Item>,
    pub table: Name,
    pub columns: Vec<String>,
}

pub(crate) struct Call {
    pub procedure: Name,
    pub status: Option<String>,
    pub arguments: Vec<Argument>,
}

pub(crate) struct Argument {
    pub name: Option<String>,
    pub value: Expr,
    pub is_output: bool,
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) enum Form {
    Literal(Value),
    Variable(String),
    Column(Name),
    Apply(Op, Vec<Expr>),
    Function {
        name: String,
        arguments: Vec<Expr>,
        is_distinct: bool,
    },
    Cast(Box<Expr>, TypeName),
    Scalar(Box<Query>),
    Exists(Box<Query>),
    /// `x > ANY (…)`; the flag says `ALL`.
    Quantified(Op, bool, Box<Expr>, Box<Query>),
    Unmodelled(String, Vec<Expr>),
    Default,
}

#[derive(Clone)]
pub(crate) struct Query {
    pub with: Vec<Common>,
    pub body: Body,
    /// The flag says descending.
    pub order: Vec<(Expr, bool)>,
    /// A clause that changes its rows, such as `FOR XML`.
    pub unmodelled: Option<&'static str>,
    pub span: Span,
}

/// A common table expression.
#[derive(Clone)]
pub(crate) struct Common {
    pub name: String,
    pub columns: Vec<String>,
    pub query: Query,
}

#[derive(Clone)]
pub(crate) enum Body {
    Select(Box<Select>),
    Set(SetOp, Box<Query>, Box<Query>),
    Values(Vec<Vec<Expr>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SetOp {
    UnionAll,
    Union,
    Except,
    Intersect,
}

#[derive(Clone, Default)]
pub(crate) struct Select {
    pub is_distinct: bool,
    pub top: Option<Expr>,
    pub items: Vec<Item>,
    pub into: Option<Name>,
    pub from: Option<From>,
    pub filter: Option<Expr>,
    pub groups: Vec<Expr>,
    pub having: Option<Expr>,
}

#[derive(Clone)]
pub(crate) enum Item {
    /// `*`, or `alias.*`.
    All(Option<String>),
    Value(Expr, Option<String>),
    Assign(String, Expr),
}

#[derive(Clone)]
pub(crate) enum From {
    Table(Name, Option<String>, Span),
    Derived(Box<Query>, String, Vec<String>),
    /// What it is, its alias, and the values that it is given.
    Unmodelled(String, Option<String>, Vec<Expr>, Span),
    Join(Join, Box<From>, Box<From>, Option<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Join {
    Inner,
    Left,
    Right,
    Full,
}

impl Name {
    pub fn of(part: &str) -> Self {
        Self(vec![part.to_owned()])
    }

    pub fn last(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// The same for each spelling of one object: `DBO.[Orders]` and `orders`.
    pub fn key(&self) -> String {
        self.shown().to_lowercase()
    }

    pub fn shown(&self) -> String {
        let is_said = |(index, part): &(usize, &String)| {
            index + 2 != self.0.len() || !(part.is_empty() || part.eq_ignore_ascii_case("dbo"))
        };
        let parts = self.0.iter().enumerate().filter(is_said);
        Vec::from_iter(parts.map(|it| it.1.as_str())).join(".")
    }

    pub fn is_temporary(&self) -> bool {
        self.last().starts_with(['#', '@'])
    }
}

impl Expr {
    pub fn apply(op: Op, operands: Vec<Self>, span: Span) -> Self {
        let form = Form::Apply(op, operands);
        Self { form, span }
    }
}
