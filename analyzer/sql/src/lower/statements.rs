//! Statements, as steps with jumps between them.

use super::{Builder, Cursor, RETURN_VALUE};
use crate::program::{Action, ERROR_NUMBER, Expr, NodeId, Table, TableId, VarId, XACT_ABORT};
use crate::syntax::{self, Kind, Statement, Transaction};

const LONGEST_TRANSACTION_NAME: usize = 32;

impl Builder<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        self.span = statement.span;
        match &statement.kind {
            Kind::Block(all) => all.iter().for_each(|it| self.statement(it)),
            Kind::Declare(variables) => self.declare_all(variables),
            Kind::Create(name, layout) => self.create(name, layout),
            Kind::Truncate(name) => self.truncate(name),
            Kind::Set(name, value) => {
                let (variable, value) = (self.variable(name), self.expr(value));
                let pair = self.stored(variable, value);
                self.emit(Action::Assign(vec![pair], true));
            }
            Kind::Options(options, is_on) => self.options(options, *is_on),
            Kind::If(condition, then, otherwise) => {
                self.choice(condition, then, otherwise.as_deref())
            }
            Kind::While(condition, body) => self.repetition(condition, body),
            Kind::Try(body, handler) => self.attempt(body, handler),
            Kind::Break | Kind::Continue | Kind::Label(_) | Kind::Goto(_) => {
                self.jump(&statement.kind)
            }
            Kind::Return(value) => {
                let (status, value) = (
                    self.frame.variables[RETURN_VALUE],
                    value.as_ref().map(|it| self.expr(it)),
                );
                let pair = value.map(|it| self.stored(status, it));
                let id = self.emit(Action::Assign(Vec::from_iter(pair), true));
                self.frame.returns.push(id);
            }
            Kind::Throw(number) => {
                let number = match number {
                    Some(it) => self.expr(it),
                    None => self.read(ERROR_NUMBER),
                };
                self.emit(Action::Throw(number));
            }
            Kind::Raise { severity, operands } => {
                let action = Action::Raise(self.expr(severity), self.exprs(operands));
                self.emit(action);
            }
            Kind::Transaction(what, name) => {
                if *what == Transaction::Save && name.as_ref().is_some_and(|it| it.starts_with('@'))
                {
                    self.spoil(self.span, "a savepoint that a variable names");
                }
                // Letter case counts in these names, whatever the collation.
                let name = name
                    .as_ref()
                    .map(|it| it.chars().take(LONGEST_TRANSACTION_NAME).collect());
                self.emit(Action::Transaction(*what, name));
            }
            Kind::Query(query) => self.query_statement(query),
            Kind::Write(write) => self.write(write),
            Kind::Call(call) => self.call(call),
            Kind::Cursor(name, query) => self.cursor(name, query),
            Kind::Open(name) => self.open(name),
            Kind::Fetch {
                cursor,
                is_next,
                into,
            } => self.fetch(cursor, *is_next, into),
            Kind::Inert(values) => {
                let action = Action::Inert(self.exprs(values));
                self.emit(action);
            }
            Kind::Unmodelled(what, variables, table) => {
                let is_view = |it: &&syntax::Name| self.workspace.views.contains_key(&it.key());
                let table = table
                    .as_ref()
                    .filter(|it| !is_view(it))
                    .map(|it| self.table(it, self.span));
                self.leave_out(what, variables, table);
            }
            Kind::Unread(variables) => {
                self.leave_out("a statement that cannot be read", variables, None)
            }
        }
    }

    pub(super) fn leave_out(&mut self, what: &str, names: &[String], table: Option<TableId>) {
        let variables = names
            .iter()
            .filter_map(|it| self.frame.variables.get(&it.to_lowercase()).copied())
            .collect();
        let gap = self.gap(self.span, what);
        self.emit(Action::Unmodelled {
            gap,
            variables,
            table,
            reads: Vec::new(),
        });
        // A statement that may write any table cannot see a table variable, unless it names that.
        for name in names.iter().filter(|_| table.is_none()) {
            if let Some(&table) = self.frame.tables.get(&name.to_lowercase()) {
                self.step(Action::Unmodelled {
                    gap,
                    variables: Vec::new(),
                    table: Some(table),
                    reads: Vec::new(),
                });
            }
        }
    }

    pub(super) fn stored(&mut self, variable: VarId, value: Expr) -> (VarId, Expr) {
        (
            variable,
            self.cast(value, self.program.variables[variable].kind),
        )
    }

    fn declare_all(&mut self, variables: &[syntax::Variable]) {
        let mut pairs = Vec::new();
        for variable in variables {
            let id = self.declare(
                &variable.name,
                self.kind_of(&variable.type_name).or_length(1),
            );
            if let Some(value) = &variable.initial {
                let value = self.expr(value);
                pairs.push(self.stored(id, value));
            }
        }
        self.emit(if pairs.is_empty() {
            Action::Pass
        } else {
            Action::Assign(pairs, true)
        });
    }

    fn options(&mut self, options: &[String], is_on: bool) {
        let mut action = Action::Inert(Vec::new());
        for option in options {
            match (option.as_str(), is_on) {
                ("XACT_ABORT", _) => {
                    action = Action::Assign(vec![(XACT_ABORT, self.constant(is_on.into()))], false)
                }
                (
                    "ROWCOUNT" | "IMPLICIT_TRANSACTIONS" | "ANSI_DEFAULTS" | "NOEXEC" | "FMTONLY",
                    true,
                )
                | ("CONCAT_NULL_YIELDS_NULL", false) => {
                    let gap = self.gap(self.span, format!("SET {option}"));
                    self.program.spoiled.get_or_insert(gap);
                }
                ("ANSI_NULLS", _) if self.frame.is_batch => self.frame.equates_nulls = !is_on,
                _ => {}
            }
        }
        self.emit(action);
    }

    fn branch(&mut self, condition: &syntax::Expr) -> NodeId {
        let (condition, here) = (self.expr(condition), self.here());
        self.emit(Action::Branch {
            condition,
            otherwise: here,
            end: here,
        })
    }

    fn close(&mut self, branch: NodeId, other: NodeId) {
        let here = self.here();
        if let Action::Branch { otherwise, end, .. } = &mut self.program.nodes[branch].action {
            (*otherwise, *end) = (other, here);
        }
    }

    pub(super) fn land(&mut self, jumps: impl IntoIterator<Item = NodeId>) {
        let here = self.here();
        jumps
            .into_iter()
            .for_each(|it| self.program.nodes[it].next = here);
    }

    fn choice(
        &mut self,
        condition: &syntax::Expr,
        then: &Statement,
        otherwise: Option<&Statement>,
    ) {
        let branch = self.branch(condition);
        self.statement(then);
        let (over, other) = (self.step(Action::Pass), self.here());
        otherwise.into_iter().for_each(|it| self.statement(it));
        self.land([over]);
        self.close(branch, other);
    }

    fn repetition(&mut self, condition: &syntax::Expr, body: &Statement) {
        let test = self.branch(condition);
        self.frame.loops.push((test, Vec::new()));
        self.statement(body);
        let back = self.step(Action::Pass);
        self.program.nodes[back].next = test;
        let breaks = self.frame.loops.pop().map(|it| it.1);
        self.land(breaks.unwrap_or_default());
        self.close(test, self.here());
    }

    fn attempt(&mut self, body: &[Statement], handler: &[Statement]) {
        // The first step stands for the CATCH until its place is known.
        let first = self.step(Action::Pass);
        let outer = self.handler.replace(first);
        body.iter().for_each(|it| self.statement(it));
        self.handler = outer;
        let over = self.step(Action::Pass);
        let catch = self.step(Action::Pass);
        self.program.nodes[catch].label = Some("catch".to_owned());
        let covered = self.program.nodes[first..]
            .iter_mut()
            .filter(|it| it.handler == Some(first));
        covered.for_each(|it| it.handler = Some(catch));
        handler.iter().for_each(|it| self.statement(it));
        self.land([over]);
    }

    fn jump(&mut self, kind: &Kind) {
        let id = self.emit(Action::Pass);
        match (kind, self.frame.loops.last_mut()) {
            (Kind::Label(name), _) => {
                self.frame.labels.insert(name.to_lowercase(), id);
                self.program.nodes[id].label = Some(name.to_lowercase());
            }
            (Kind::Goto(name), _) => self.frame.gotos.push((id, name.to_lowercase())),
            (Kind::Break, Some((_, breaks))) => breaks.push(id),
            (_, Some((test, _))) => self.program.nodes[id].next = *test,
            (_, None) => self.spoil(self.span, "BREAK or CONTINUE outside a loop"),
        }
    }

    /// A cursor takes the values that variables have where it is declared.
    fn cursor(&mut self, name: &str, query: &syntax::Query) {
        self.captured = Some(Vec::new());
        let query = self.query(query);
        let copies = self.captured.take().unwrap_or_default();
        let pairs = copies
            .into_iter()
            .map(|(variable, copy)| (copy, self.read(variable)))
            .collect();
        self.emit(Action::Assign(pairs, false));
        let earlier = self.frame.cursors.get(&name.to_lowercase());
        let query = earlier.is_none_or(|it| it.was_opened).then_some(query);
        let rows = earlier.map(|it| it.rows).unwrap_or_else(|| {
            self.program.tables.push(Table {
                is_local: true,
                is_variable: true,
                ..Table::default()
            })
        });
        self.frame.cursors.insert(
            name.to_lowercase(),
            Cursor {
                rows,
                query,
                was_opened: false,
            },
        );
    }

    fn open(&mut self, name: &str) {
        let Some(cursor) = self.frame.cursors.get_mut(&name.to_lowercase()) else {
            self.emit(Action::Inert(Vec::new()));
            return;
        };
        cursor.was_opened = true;
        match (cursor.rows, cursor.query.clone()) {
            (rows, Some(query)) => drop(self.emit(Action::Open(rows, query))),
            (rows, None) => self.leave_out("a cursor with several declarations", &[], Some(rows)),
        }
    }

    fn fetch(&mut self, name: &str, is_next: bool, into: &[String]) {
        let known = self
            .frame
            .cursors
            .get(&name.to_lowercase())
            .filter(|_| is_next)
            .map(|it| it.rows);
        let rows =
            known.unwrap_or_else(|| self.foreign(self.span, format!("this FETCH from {name}")));
        let variables = into.iter().map(|it| self.variable(it)).collect();
        self.emit(Action::Fetch(rows, variables));
    }
}
