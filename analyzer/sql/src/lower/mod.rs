//! From syntax to a [`Program`]: names are resolved, views and calls expanded, and gaps named.

mod calls;
mod expressions;
mod names;
mod queries;
mod statements;
mod tables;
mod writes;

pub(crate) use names::Proposing;

use crate::program::{
    Action, Expr, FileId, Form, Gap, GapId, Node, NodeId, Place, Program, Query, Role, SYSTEM,
    SourceId, TableId, VarId, Variable,
};
use crate::syntax::{self, Span};
use crate::values::{Type, Value};
use crate::workspace::{RoutineId, Workspace};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Builder<'a> {
    pub workspace: &'a Workspace,
    pub program: Program,
    pub frame: Frame,
    /// Of the text that is being lowered, which may be a view's or a table's.
    file: FileId,
    /// Of the statement.
    span: Span,
    handler: Option<NodeId>,
    tables: FxHashMap<String, TableId>,
    /// The columns that an earlier pass has seen in tables with no definition.
    seen: FxHashMap<String, Vec<String>>,
    was_ambiguous: bool,
    scopes: Vec<Vec<SourceId>>,
    commons: Vec<syntax::Common>,
    /// The views and common tables that are being expanded.
    expanding: Vec<String>,
    /// Within a cursor's declaration: each variable, with its copy.
    captured: Option<Vec<(VarId, VarId)>>,
    /// The query that is being lowered has an aggregate.
    aggregates: bool,
    proposing: Option<Proposing>,
}

/// What belongs to one call of a routine. Its keys are in lower case.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub variables: FxHashMap<String, VarId>,
    tables: FxHashMap<String, TableId>,
    cursors: FxHashMap<String, Cursor>,
    stack: Arc<[String]>,
    equates_nulls: bool,
    /// An undeclared variable is a parameter, as in a query that an application sends.
    is_batch: bool,
    labels: FxHashMap<String, NodeId>,
    /// Steps that still lack their target.
    gotos: Vec<(NodeId, String)>,
    returns: Vec<NodeId>,
    /// For each open loop, its test and its breaks.
    loops: Vec<(NodeId, Vec<NodeId>)>,
}

#[derive(Clone)]
struct Cursor {
    rows: TableId,
    /// `None` if it is not known which of several declarations holds.
    query: Option<Query>,
    was_opened: bool,
}

pub(crate) const RETURN_VALUE: &str = "return_value";

pub(crate) fn lower(workspace: &Workspace, routine: RoutineId) -> Builder<'_> {
    let first = Builder::new(workspace, routine, FxHashMap::default());
    if !first.was_ambiguous {
        return first;
    }
    let columns = |id: TableId| {
        first.program.tables[id]
            .columns
            .iter()
            .map(|it| it.name.clone())
            .collect()
    };
    let seen = first
        .tables
        .iter()
        .map(|(key, &id)| (key.clone(), columns(id)));
    Builder::new(workspace, routine, seen.collect())
}

impl<'a> Builder<'a> {
    fn new(
        workspace: &'a Workspace,
        routine: RoutineId,
        seen: FxHashMap<String, Vec<String>>,
    ) -> Self {
        let routine = &workspace.routines[routine];
        let mut builder = Self {
            workspace,
            program: Program::default(),
            frame: Frame::default(),
            file: routine.file,
            span: routine.syntax.span,
            handler: None,
            tables: FxHashMap::default(),
            seen,
            was_ambiguous: false,
            scopes: Vec::new(),
            commons: Vec::new(),
            expanding: Vec::new(),
            captured: None,
            aggregates: false,
            proposing: None,
        };
        for name in SYSTEM {
            builder.hidden(name, Type::INT);
        }
        builder.enter(routine);
        let status = builder.frame.variables[RETURN_VALUE];
        let zero = builder.constant(Value::FALSE);
        builder.step(Action::Assign(vec![(status, zero)], false));
        builder.body(routine);
        builder.step(Action::Pass);
        builder
    }

    fn place(&self, span: Span) -> Place {
        Place {
            file: self.file,
            span,
        }
    }

    fn gap(&mut self, span: Span, what: impl Into<String>) -> GapId {
        let (place, what) = (self.place(span), what.into());
        self.program.gaps.push(Gap { place, what })
    }

    fn spoil(&mut self, span: Span, what: impl Into<String>) {
        let gap = self.gap(span, what);
        self.program.spoiled.get_or_insert(gap);
        self.program.is_broken = true;
    }

    fn here(&self) -> NodeId {
        self.program.nodes.next_idx()
    }

    fn step(&mut self, action: Action) -> NodeId {
        let node = Node {
            action,
            place: self.place(self.span),
            next: self.here() + 1,
            handler: self.handler,
            stack: self.frame.stack.clone(),
            is_statement: false,
            label: None,
            calls: None,
        };
        self.program.nodes.push(node)
    }

    fn emit(&mut self, action: Action) -> NodeId {
        let id = self.step(action);
        self.program.nodes[id].is_statement = true;
        id
    }

    fn hidden(&mut self, name: &str, kind: Type) -> VarId {
        let (name, declared) = (name.to_owned(), NodeId::new(0));
        self.program.variables.push(Variable {
            name,
            kind,
            role: Role::Hidden,
            declared,
        })
    }

    fn made(&mut self, form: Form, kind: Type) -> Expr {
        self.program.sites += 1;
        Expr {
            form,
            kind,
            site: (self.program.sites - 1).into(),
            span: self.span,
        }
    }

    fn constant(&mut self, value: Value) -> Expr {
        let kind = Type::of(&value);
        self.made(Form::Constant(value), kind)
    }

    fn read(&mut self, variable: VarId) -> Expr {
        self.made(
            Form::Variable(variable),
            self.program.variables[variable].kind,
        )
    }

    fn unmodelled(&mut self, span: Span, what: impl Into<String>, operands: Vec<Expr>) -> Expr {
        let gap = self.gap(span, what);
        self.made(
            Form::Unmodelled {
                gap,
                may_be_null: true,
                operands,
            },
            Type::Unknown,
        )
    }

    fn kind_of(&self, name: &syntax::TypeName) -> Type {
        let alias = |it: &syntax::Name| self.workspace.aliases.get(&it.key());
        match name {
            syntax::TypeName::Known(kind) => *kind,
            syntax::TypeName::Alias(it) if let Some(syntax::TypeName::Known(kind)) = alias(it) => {
                *kind
            }
            syntax::TypeName::Alias(_) => Type::Unknown,
        }
    }
}
