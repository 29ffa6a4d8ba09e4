//! A routine with its names resolved and its calls expanded: a list of steps over variables and tables.

use crate::syntax::{Join, SetOp, Span, Transaction, Verb};
use crate::values::{Aggregate, Op, Type, Value};
use threadchart_ir::IndexVec;

pub(crate) use crate::ids::*;

/// What the server keeps for a session, as the first variables of each program.
pub(crate) const SYSTEM: [&str; 9] = [
    "@@rowcount",
    "@@error",
    "@@fetch_status",
    "@@trancount",
    "@@identity",
    "error_number()",
    "xact_abort",
    "doomed",
    "failed",
];
pub(crate) const ROW_COUNT: VarId = VarId::from_raw_unchecked(0);
pub(crate) const ERROR: VarId = VarId::from_raw_unchecked(1);
pub(crate) const FETCH_STATUS: VarId = VarId::from_raw_unchecked(2);
pub(crate) const TRAN_COUNT: VarId = VarId::from_raw_unchecked(3);
pub(crate) const IDENTITY: VarId = VarId::from_raw_unchecked(4);
pub(crate) const ERROR_NUMBER: VarId = VarId::from_raw_unchecked(5);
pub(crate) const XACT_ABORT: VarId = VarId::from_raw_unchecked(6);
/// The transaction can only be rolled back.
pub(crate) const DOOMED: VarId = VarId::from_raw_unchecked(7);
/// There was an error that nothing caught.
pub(crate) const FAILED: VarId = VarId::from_raw_unchecked(8);

#[derive(Clone, Default)]
pub(crate) struct Program {
    /// The first is the entry and the last the exit.
    pub nodes: IndexVec<NodeId, Node>,
    pub variables: IndexVec<VarId, Variable>,
    pub tables: IndexVec<TableId, Table>,
    pub sources: IndexVec<SourceId, Source>,
    pub blocks: IndexVec<BlockId, Block>,
    pub gaps: IndexVec<GapId, Gap>,
    pub sites: usize,
    /// A gap after which nothing can be said, such as a fault of syntax.
    pub spoiled: Option<GapId>,
    /// Not even its control flow is known.
    pub is_broken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: FileId,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) struct Gap {
    pub place: Place,
    pub what: String,
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub name: String,
    pub kind: Type,
    pub role: Role,
    /// The step that declares it.
    pub declared: NodeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Parameter {
        is_output: bool,
    },
    /// Of the entry itself.
    Local,
    Hidden,
}

#[derive(Clone, Default)]
pub(crate) struct Table {
    pub name: String,
    /// As a script must write it.
    pub quoted: String,
    pub columns: Vec<Column>,
    /// With no definition, it has whatever columns are asked of it.
    pub is_open: bool,
    /// A table variable, a temporary table or a cursor of this program: it starts empty.
    pub is_local: bool,
    /// A rollback leaves it as it is.
    pub is_variable: bool,
    /// No script can set its rows.
    pub foreign: Option<GapId>,
    pub has_trigger: bool,
    /// The primary one, if any, is the first.
    pub keys: Vec<Vec<usize>>,
    /// Over the row of `source`.
    pub checks: Vec<Expr>,
    /// Each is a key of the rows that pass its condition.
    pub filtered_keys: Vec<(Vec<usize>, Expr)>,
    pub source: Option<SourceId>,
    pub references: Vec<Reference>,
}

#[derive(Clone, Default)]
pub(crate) struct Column {
    pub name: String,
    pub kind: Type,
    pub is_required: bool,
    pub is_identity: bool,
    /// Its collation tells letter case apart, which comparisons here do not.
    pub heeds_case: bool,
    pub default: Option<Expr>,
    pub formula: Option<Expr>,
}

#[derive(Clone)]
pub(crate) struct Reference {
    pub parent: TableId,
    /// Each column, with that of the parent.
    pub columns: Vec<(usize, usize)>,
    pub cascades: Option<GapId>,
}

#[derive(Clone, Default)]
pub(crate) struct Source {
    pub alias: String,
    pub table: Option<TableId>,
    /// Of a derived table or a view.
    pub outputs: Vec<Output>,
    /// The name of its table or view.
    pub name: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Output {
    pub name: String,
    pub kind: Type,
}

#[derive(Clone, Default)]
pub(crate) struct Block {
    /// What its names can mean, from the outermost query to its own.
    pub scopes: Vec<Vec<SourceId>>,
    /// Of a write: the row as it is written, and as it was.
    pub new: Option<SourceId>,
    pub old: Option<SourceId>,
    /// It is a row that a query returns.
    pub is_result: bool,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub action: Action,
    pub place: Place,
    pub next: NodeId,
    /// The CATCH that covers it.
    pub handler: Option<NodeId>,
    /// The routines that it is within, from the entry on, by their keys.
    pub stack: std::sync::Arc<[String]>,
    /// It is a statement of the source, and not a step between two.
    pub is_statement: bool,
    pub label: Option<String>,
    pub calls: Option<String>,
}

#[derive(Clone)]
pub(crate) enum Action {
    Pass,
    /// It reads these values, and counts no rows.
    Inert(Vec<Expr>),
    /// The flag says that it is a statement that counts a row.
    Assign(Vec<(VarId, Expr)>, bool),
    /// `end` follows the whole IF or WHILE.
    Branch {
        condition: Expr,
        otherwise: NodeId,
        end: NodeId,
    },
    Query {
        query: Query,
        into: Vec<VarId>,
        result: Option<BlockId>,
    },
    Write(Box<Write>),
    Clear(TableId),
    Open(TableId, Query),
    Fetch(TableId, Vec<VarId>),
    Transaction(Transaction, Option<String>),
    Raise(Expr, Vec<Expr>),
    Throw(Expr),
    /// It may give these variables any value, and write that table or, with none, any.
    Unmodelled {
        gap: GapId,
        variables: Vec<VarId>,
        table: Option<TableId>,
        reads: Vec<Expr>,
    },
}

#[derive(Clone)]
pub(crate) struct Write {
    pub verb: Verb,
    pub table: TableId,
    pub columns: Vec<usize>,
    /// Gives a value for each column. Of an UPDATE or a DELETE it is a plain select, which has `target`.
    pub query: Query,
    pub target: Option<SourceId>,
    pub block: BlockId,
    pub output: Option<Box<OutputInto>>,
}

/// An insertion into a table variable, for each row that a write changes.
#[derive(Clone)]
pub(crate) struct OutputInto {
    pub write: Write,
    pub inserted: SourceId,
    pub deleted: SourceId,
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub form: Form,
    pub kind: Type,
    pub site: SiteId,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) enum Form {
    Constant(Value),
    Variable(VarId),
    Column(SourceId, usize),
    Apply(Op, Vec<Expr>),
    Aggregate(Aggregate, bool, Box<Expr>),
    Scalar(Box<Query>),
    Exists(Box<Query>),
    Quantified(Op, bool, Box<Expr>, Box<Query>),
    /// Assigns the variable for each row, as in `SELECT @sum += amount`.
    Store(VarId, Box<Expr>),
    Clock,
    Unmodelled {
        gap: GapId,
        may_be_null: bool,
        operands: Vec<Expr>,
    },
}

#[derive(Clone)]
pub(crate) struct Query {
    pub body: Body,
    /// Its rows may have further columns, which only order them.
    pub outputs: Vec<Output>,
    /// Columns; the flag says descending.
    pub order: Vec<(usize, bool)>,
    pub top: Option<Expr>,
}

#[derive(Clone)]
pub(crate) enum Body {
    Select(Box<Select>),
    Set(SetOp, Box<Query>, Box<Query>),
    Values(Vec<Vec<Expr>>),
    /// Any rows, which are those of this foreign table, in place of the query.
    Unmodelled(TableId, Box<Query>),
}

#[derive(Clone)]
pub(crate) struct Select {
    pub block: BlockId,
    pub from: Option<From>,
    pub filter: Option<Expr>,
    /// Empty within, if all the rows are one group.
    pub groups: Option<Vec<Expr>>,
    pub having: Option<Expr>,
    pub values: Vec<Expr>,
    pub is_distinct: bool,
}

#[derive(Clone)]
pub(crate) enum From {
    /// With the values that a function is given.
    Table(SourceId, TableId, Vec<Expr>),
    Derived(SourceId, Box<Query>),
    Join(Join, Box<From>, Box<From>, Option<Expr>),
}

impl Program {
    pub fn exit(&self) -> NodeId {
        self.nodes.last_idx()
    }

    /// The tables that refer to this one, each with its reference.
    pub fn children(&self, parent: TableId) -> impl Iterator<Item = (TableId, &Reference)> + Clone {
        let all = self
            .tables
            .iter_enumerated()
            .flat_map(|(id, table)| table.references.iter().map(move |it| (id, it)));
        all.filter(move |it| it.1.parent == parent)
    }
}

impl Write {
    pub fn insertion(table: TableId, columns: Vec<usize>, query: Query, block: BlockId) -> Self {
        Self {
            verb: Verb::Insert,
            table,
            columns,
            query,
            target: None,
            block,
            output: None,
        }
    }

    /// Itself, and that of its OUTPUT.
    pub fn both(&self) -> impl Iterator<Item = &Self> {
        [self]
            .into_iter()
            .chain(self.output.iter().map(|it| &it.write))
    }
}

impl Table {
    /// Those that an INSERT fills if it names none.
    pub fn given_columns(&self) -> Vec<usize> {
        let is_given =
            |&it: &usize| !self.columns[it].is_identity && self.columns[it].formula.is_none();
        (0..self.columns.len()).filter(is_given).collect()
    }

    pub fn is_cursor(&self) -> bool {
        self.is_local && self.name.is_empty()
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns
            .iter()
            .position(|it| is_same_name(&it.name, name))
    }
}

pub(crate) fn is_same_name(left: &str, right: &str) -> bool {
    left.eq_ignore_ascii_case(right)
        || !left.is_ascii() && left.to_lowercase() == right.to_lowercase()
}
