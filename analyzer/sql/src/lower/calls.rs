//! Routines: the entry, and the calls that are expanded in place.

use super::{Builder, Frame, RETURN_VALUE};
use crate::program::{Action, Expr, Form, Role, VarId, XACT_ABORT};
use crate::syntax::{Argument, Call, Form as Written, RoutineKind};
use crate::values::{Type, Value};
use crate::workspace::Routine;

const MOST_DEPTH: usize = 8;
/// Past so many steps, no more calls are expanded.
const MOST_STEPS: usize = 20_000;

impl Builder<'_> {
    /// Begins its frame, and returns that of the caller.
    pub(super) fn enter(&mut self, routine: &Routine) -> Frame {
        let syntax = &routine.syntax;
        let stack = self
            .frame
            .stack
            .iter()
            .cloned()
            .chain([syntax.name.key()])
            .collect();
        let is_batch = syntax.kind == RoutineKind::Batch;
        let frame = Frame {
            stack,
            is_batch,
            equates_nulls: syntax.equates_nulls,
            ..Frame::default()
        };
        let caller = std::mem::replace(&mut self.frame, frame);
        self.file = routine.file;
        let is_function = syntax.kind == RoutineKind::Function;
        self.declare(
            RETURN_VALUE,
            if is_function {
                Type::Unknown
            } else {
                Type::INT
            },
        );
        for parameter in syntax.parameters.iter().filter(|it| !it.is_table) {
            let id = self.declare(
                &parameter.name,
                self.kind_of(&parameter.type_name).or_length(1),
            );
            if caller.stack.is_empty() {
                self.program.variables[id].role = Role::Parameter {
                    is_output: parameter.is_output,
                };
            }
        }
        caller
    }

    pub(super) fn body(&mut self, routine: &Routine) {
        let whole = routine.syntax.span;
        let faults = &self.workspace.files[routine.file].faults;
        if let Some(fault) = faults
            .iter()
            .find(|it| (whole.start..=whole.end).contains(&it.span.start))
        {
            self.spoil(fault.span, fault.cause.clone());
        }
        routine.syntax.body.iter().for_each(|it| self.statement(it));
        for (id, label) in std::mem::take(&mut self.frame.gotos) {
            match self.frame.labels.get(&label) {
                Some(&target) => self.program.nodes[id].next = target,
                None => self.spoil(
                    self.program.nodes[id].place.span,
                    format!("a GOTO with no label {label}"),
                ),
            }
        }
        let returns = std::mem::take(&mut self.frame.returns);
        self.land(returns);
    }

    pub(super) fn call(&mut self, call: &Call) {
        let (workspace, first) = (self.workspace, self.here());
        let name = call.procedure.shown();
        let callee = workspace
            .procedure(&call.procedure, self.file)
            .map(|it| &workspace.routines[it]);
        let expanded = match callee {
            _ if name.starts_with('@') || name.to_lowercase().ends_with("sp_executesql") => {
                Err("dynamic SQL".to_owned())
            }
            None => Err(format!("a call of {name}, which is not among the files")),
            Some(_) if self.frame.stack.contains(&call.procedure.key()) => {
                Err(format!("a recursive call of {name}"))
            }
            Some(_) if self.frame.stack.len() > MOST_DEPTH || first > MOST_STEPS => {
                Err(format!("a call of {name}, past the limit on calls"))
            }
            Some(callee) => matched(call, callee)
                .map(|it| (callee, it))
                .ok_or(format!("a call whose arguments do not fit {name}")),
        };
        match expanded {
            Ok((callee, arguments)) => self.expand(call, callee, &arguments),
            Err(what) => {
                let (outputs, inputs): (Vec<_>, Vec<_>) =
                    call.arguments.iter().partition(|it| it.is_output);
                let mut variables = Vec::from_iter(outputs.iter().filter_map(|it| self.output(it)));
                variables.extend(call.status.iter().map(|it| self.variable(it)));
                let reads = inputs.iter().filter_map(|it| self.given(it)).collect();
                let gap = self.gap(self.span, what);
                self.emit(Action::Unmodelled {
                    gap,
                    variables,
                    table: None,
                    reads,
                });
            }
        }
        self.program.nodes[first].calls = Some(name);
    }

    fn output(&mut self, argument: &Argument) -> Option<VarId> {
        match &argument.value.form {
            Written::Variable(name) if argument.is_output => Some(self.variable(name)),
            _ => None,
        }
    }

    /// `None` for `DEFAULT`, and for a table.
    fn given(&mut self, argument: &Argument) -> Option<Expr> {
        match &argument.value.form {
            Written::Default => None,
            Written::Variable(name) if self.frame.tables.contains_key(&name.to_lowercase()) => None,
            _ => Some(self.expr(&argument.value)),
        }
    }

    fn expand(&mut self, call: &Call, callee: &Routine, arguments: &[Option<&Argument>]) {
        let values = Vec::from_iter(arguments.iter().map(|it| it.and_then(|it| self.given(it))));
        let outputs = Vec::from_iter(arguments.iter().map(|it| it.and_then(|it| self.output(it))));
        let (file, span, entry) = (self.file, self.span, self.emit(Action::Pass));
        let caller = self.enter(callee);
        let (status, setting) = (
            self.frame.variables[RETURN_VALUE],
            self.hidden("xact_abort", Type::INT),
        );
        let mut passed = vec![
            (status, self.constant(Value::FALSE)),
            (setting, self.read(XACT_ABORT)),
        ];
        let mut returned = vec![(XACT_ABORT, self.read(setting))];
        for ((parameter, value), output) in callee.syntax.parameters.iter().zip(values).zip(outputs)
        {
            let value = value.or_else(|| parameter.initial.as_ref().map(|it| self.expr(it)));
            if let (Some(&own), Some(value)) = (
                self.frame.variables.get(&parameter.name.to_lowercase()),
                value,
            ) {
                passed.push(self.stored(own, value));
                let value = self.read(own);
                returned.extend(output.map(|it| self.stored(it, value)));
            }
        }
        let first_local = self.program.variables.len();
        self.body(callee);
        let mut locals = Vec::from_iter(
            self.frame
                .variables
                .values()
                .copied()
                .filter(|&it| it >= first_local),
        );
        locals.sort();
        passed.extend(
            locals
                .into_iter()
                .map(|it| (it, self.made(Form::Constant(Value::Null), Type::Unknown))),
        );
        self.program.nodes[entry].action = Action::Assign(passed, false);
        (self.frame, self.file, self.span) = (caller, file, span);
        if let Some(name) = &call.status {
            let (variable, value) = (self.variable(name), self.read(status));
            returned.push(self.stored(variable, value));
        }
        self.step(Action::Assign(returned, false));
    }
}

/// For each parameter, its argument.
fn matched<'a>(call: &'a Call, callee: &Routine) -> Option<Vec<Option<&'a Argument>>> {
    let parameters = &callee.syntax.parameters;
    let mut matched = vec![None; parameters.len()];
    for (position, argument) in call.arguments.iter().enumerate() {
        let index = match &argument.name {
            Some(name) => parameters
                .iter()
                .position(|it| it.name.eq_ignore_ascii_case(name))?,
            None => position,
        };
        *matched.get_mut(index)? = Some(argument);
    }
    let mut pairs = parameters.iter().zip(&matched);
    pairs
        .all(|(it, argument)| argument.is_some() || it.initial.is_some() || it.is_table)
        .then_some(matched)
}
