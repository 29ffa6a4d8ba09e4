//! Calls of the table's methods: their results, and what they lead us to expect.

use super::calls::types_of;
use super::{Holds, Summarizer, Value};
use crate::script_types::ScriptCall;
use crate::{Expectation, Source, Target, Ty};
use threadchart_effects::{self as effects, Method, Step, Verb};
use threadchart_ir::Name;

impl Summarizer<'_, '_> {
    /// A table method or function that declared types have settled.
    pub(super) fn script_call(
        &mut self,
        method: Method,
        subject: &Value,
        arguments: &[Value],
    ) -> Value {
        let catalog = self.catalog;
        let script = &catalog.library.scripts[method.script];
        let ty = self.script_result(method, &subject.ty, arguments);
        let on_wrapper = catalog.library.is_transparent(method.owner);
        let same = |value: &Value| match value.holds {
            Holds::Class(_) => Value::unknown(),
            _ => Value {
                ty: ty.clone(),
                holds: value.holds.clone(),
            },
        };
        // Much of Rust only wraps and unwraps; that needs no statement.
        match (script.steps.as_slice(), arguments) {
            ([], _) => return Value::plain(),
            ([Step::Return(effects::Value::This)], _) => return same(subject),
            ([Step::Return(effects::Value::Slot(base, _))], _)
                if on_wrapper && matches!(**base, effects::Value::This) =>
            {
                return same(subject);
            }
            ([Step::Return(effects::Value::Argument(0))], [first, ..]) => return same(first),
            (
                [
                    Step::Bind(_, effects::Value::New(_)),
                    Step::Store {
                        value: effects::Value::Argument(0),
                        ..
                    },
                    Step::Return(_),
                ],
                [first],
            ) if ty.head().is_some_and(|id| catalog.is_transparent(id)) => {
                return same(first);
            }
            _ => {}
        }
        let owner = subject
            .ty
            .head()
            .unwrap_or(catalog.type_of_library(method.owner));
        let receiver = self.var_of(subject);
        let value = self.fresh(
            ty,
            receiver
                .filter(|_| on_wrapper)
                .map_or(Source::Other, Source::Same),
        );
        let expectation = self.expectation(method);
        self.emit_one(
            Target::Script(method, owner),
            receiver,
            arguments,
            value.var(),
            expectation,
        );
        value
    }

    pub(super) fn listed_function(
        &mut self,
        of: &Ty,
        name: Name,
        arguments: &[Value],
    ) -> Option<Value> {
        let catalog = self.catalog;
        let method = catalog.lineage(of.head()?).find_map(|id| {
            catalog
                .library
                .function(catalog.library_id(id)?, name, arguments.len())
        })?;
        Some(self.script_call(
            method,
            &Value {
                ty: of.clone(),
                holds: Holds::Nothing,
            },
            arguments,
        ))
    }

    pub(super) fn script_result(&self, method: Method, subject: &Ty, arguments: &[Value]) -> Ty {
        ScriptCall {
            catalog: self.catalog,
            method,
            subject,
            arguments: &types_of(arguments),
        }
        .result()
    }

    pub(super) fn expectation(&mut self, method: Method) -> Expectation {
        let script = &self.catalog.library.scripts[method.script];
        let acquires = script.operations().any(|(verb, _)| verb == Verb::Acquire);
        self.summary.locks |= acquires;
        self.summary.keeps_lock |= acquires;
        self.unlocks |= script.operations().any(|(verb, _)| verb == Verb::Release);
        let expectation = match script.operations().find(|&(verb, _)| verb != Verb::Release) {
            _ if script.spawns => Expectation::Spawn,
            Some(_) => Expectation::Operation,
            None => return Expectation::Nothing,
        };
        self.summary.synchronises = true;
        expectation
    }

    pub(super) fn is_monitor_method(&self, name: Name, arguments: usize) -> bool {
        let library = self.catalog.library;
        let method = library.method(self.builtins.any, name, arguments);
        method.is_some_and(|method| library.scripts[method.script].operations().next().is_some())
    }
}
