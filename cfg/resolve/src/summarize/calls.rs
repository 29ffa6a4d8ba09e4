//! Calls, in either language.

use super::{Holds, Summarizer, Value};
use crate::overloads::Candidates;
use crate::{
    Call, Dispatch, Expectation, Flow, Forwarding, FunctionKey, Selector, Source, Target, Ty,
    TypeId, Var,
};
use smallvec::SmallVec;
use threadchart_ir::{Callee, Flags, FunctionKind, Language, Name, Operand};

impl Summarizer<'_, '_> {
    pub(super) fn call(&mut self, callee: Callee, operands: &[Operand]) -> Value {
        let arguments = self.operands(operands);
        match (callee, self.language) {
            (Callee::Method { receiver, name }, _) => {
                if self.language == Language::Java && self.is_monitor_method(name, arguments.len())
                {
                    self.monitor_var(receiver);
                }
                let receiver = self.values[receiver].clone();
                match receiver.holds {
                    Holds::Class(class) => self.static_call(class, name, &arguments),
                    _ => self.method_call(receiver, name, &arguments),
                }
            }
            (Callee::Value(callee), _) => {
                let callee = self.values[callee].clone();
                let receiver = self.var_of(&callee);
                self.emit_call(&[Target::Invoke], receiver, &arguments, Ty::Unknown)
            }
            (Callee::Named(path), Language::Rust) => self.path_call(path, &arguments),
            (Callee::Named(path), Language::Java) => self.unqualified_call(path.name, &arguments),
            (Callee::SuperMethod(name), _) => self.super_call(name, &arguments),
            (Callee::SuperConstructor, _) => self.super_constructor(&arguments),
            (Callee::OwnConstructor, _) => match self.info.owner {
                Some(owner) => self.construct(owner, self.this().var(), &arguments),
                None => Value::plain(),
            },
            (Callee::Initializer(function), _) => {
                let target = Target::Function(self.catalog.function_in(self.file, function));
                self.emit_call(&[target], self.this().var(), &[], Ty::plain())
            }
        }
    }

    pub(super) fn method_call(
        &mut self,
        receiver: Value,
        name: Name,
        arguments: &[Value],
    ) -> Value {
        let (catalog, count) = (self.catalog, arguments.len());
        // The methods of a pointer or an option come before those of its content.
        let mut ty = &receiver.ty;
        while let Some(id) = ty.head().filter(|&id| catalog.is_transparent(id)) {
            let listed = catalog
                .library_id(id)
                .and_then(|id| catalog.library.method(id, name, count));
            if let Some(method) = listed {
                return self.script_call(
                    method,
                    &Value {
                        ty: ty.clone(),
                        ..receiver.clone()
                    },
                    arguments,
                );
            }
            ty = ty.arguments().first().unwrap_or(&Ty::Unknown);
        }
        let Some(var) = receiver.var() else {
            return self.call_without_object(&receiver, name, arguments);
        };

        let candidates = self.declared_methods(ty, name, arguments);
        let functional = self.language == Language::Java;
        if let Some(&first) = candidates.first() {
            let target = |&key: &FunctionKey| {
                let function = &catalog.functions[key];
                let is_exact = !function.has_receiver
                    || self.is_told_apart(key, ty)
                    || functional && function.flags.contains(Flags::PRIVATE);
                let functional = functional && function.flags.contains(Flags::ABSTRACT);
                let selector = Selector {
                    name,
                    declared: Some(key),
                    functional,
                };
                if is_exact {
                    Target::Function(key)
                } else {
                    Target::Dispatch(selector)
                }
            };
            let targets: SmallVec<[_; 2]> = candidates.iter().map(target).collect();
            let result = catalog.result_type(first, ty, &types_of(arguments));
            return self.emit_call(&targets, Some(var), arguments, result);
        }

        let selector = Selector {
            name,
            declared: None,
            functional,
        };
        let mut expectation = Expectation::Nothing;
        let mut source = Source::Content(var);
        let result = match catalog.dispatch(ty.head(), self.language, selector, count) {
            Dispatch::Script(method) => {
                let script = &catalog.library.scripts[method.script];
                if script.steps.is_empty()
                    && ty
                        .head()
                        .is_some_and(|id| catalog.types[id].descendants.is_empty())
                {
                    return Value::plain();
                }
                expectation = self.expectation(method);
                if catalog.library.is_transparent(method.owner)
                    || catalog.library.gives_live_view(method)
                {
                    source = Source::Same(var);
                }
                let seen = catalog.as_ancestor(ty, catalog.type_of_library(method.owner));
                match ty.head() {
                    Some(_) => self.script_result(method, seen.as_ref().unwrap_or(ty), arguments),
                    None => Ty::Unknown,
                }
            }
            _ if ty.head().and_then(|id| catalog.functional_method(id)) == Some(name) => {
                catalog.slot_type(ty, Name::from("result")).clone()
            }
            _ => Ty::Unknown,
        };
        if expectation == Expectation::Nothing && self.is_suspect(ty, name) {
            expectation = Expectation::Suspect;
        }
        let value = self.fresh(result, source);
        self.emit_one(
            Target::Dispatch(selector),
            Some(var),
            arguments,
            value.var(),
            expectation,
        );
        value
    }

    /// An `async fn` has the type of its output here, and the table's async methods act when called.
    pub(super) fn await_value(&mut self, future: Value) -> Value {
        let catalog = self.catalog;
        let Some(var) = future.var() else {
            return future;
        };
        let selector = Selector::named(self.words.awaits);
        let listed = future.ty.head().and_then(|id| catalog.library_id(id));
        let method = listed.and_then(|id| catalog.library.method(id, selector.name, 0));
        let expectation = method.map_or(Expectation::Nothing, |method| self.expectation(method));
        let ty = self.awaited_type(var).unwrap_or_default();
        let value = self.fresh(ty, Source::Same(var));
        self.emit_one(
            Target::Dispatch(selector),
            Some(var),
            &[],
            value.var(),
            expectation,
        );
        value
    }

    pub(super) fn function_call(
        &mut self,
        keys: &[FunctionKey],
        receiver: Option<&Value>,
        arguments: &[Value],
    ) -> Value {
        let Some(&first) = keys.first() else {
            return self.unseen_call(Target::Unseen, arguments);
        };
        let through = receiver.map_or(&Ty::Unknown, |receiver| &receiver.ty);
        let result = self
            .catalog
            .result_type(first, through, &types_of(arguments));
        let targets: SmallVec<[_; 2]> = keys.iter().map(|&key| Target::Function(key)).collect();
        self.emit_call(&targets, receiver.and_then(Value::var), arguments, result)
    }

    pub(super) fn unseen_call(&mut self, target: Target, arguments: &[Value]) -> Value {
        if arguments.iter().any(|argument| argument.var().is_some()) {
            self.emit_one(target, None, arguments, None, Expectation::Nothing);
        }
        Value::unknown()
    }

    pub(super) fn emit_call(
        &mut self,
        targets: &[Target],
        receiver: Option<Var>,
        arguments: &[Value],
        result: Ty,
    ) -> Value {
        let is_async = |target: &Target| match *target {
            Target::Function(key)
            | Target::Dispatch(Selector {
                declared: Some(key),
                ..
            }) => self.catalog.functions[key].flags.contains(Flags::ASYNC),
            _ => false,
        };
        let value = match targets.iter().any(is_async) {
            true => {
                let var = self.variable(Ty::Closure, Source::Other);
                self.outputs.push((var, result));
                Value {
                    ty: Ty::Closure,
                    holds: Holds::Var(var),
                }
            }
            false => self.fresh(result, Source::Other),
        };
        for &target in targets {
            let is_static = matches!(target, Target::Function(key) if !self.catalog.functions[key].has_receiver);
            self.emit_one(
                target,
                receiver.filter(|_| !is_static),
                arguments,
                value.var(),
                Expectation::Nothing,
            );
        }
        value
    }

    pub(super) fn emit_one(
        &mut self,
        target: Target,
        receiver: Option<Var>,
        arguments: &[Value],
        dest: Option<Var>,
        expectation: Expectation,
    ) {
        let arguments = arguments
            .iter()
            .map(|argument| self.argument(argument))
            .collect();
        let forwards = self.is_reference().then_some(match (target, receiver) {
            (Target::Dispatch(_), None) => Forwarding::ReceiverAndArguments,
            _ => Forwarding::Arguments,
        });
        self.emit(Flow::Call(Box::new(Call {
            dest,
            target,
            receiver,
            arguments,
            forwards,
            expectation,
            repeats: false,
        })));
    }

    pub(super) fn operands(&self, operands: &[Operand]) -> SmallVec<[Value; 4]> {
        operands
            .iter()
            .map(|&operand| self.operand(operand))
            .collect()
    }

    /// In a method reference, the number of arguments is known only when it is called.
    pub(super) fn is_reference(&self) -> bool {
        self.function.kind == FunctionKind::MethodReference
    }

    pub(super) fn overloads(&self, candidates: Candidates, arguments: &[Value]) -> Candidates {
        match self.is_reference() {
            true => candidates,
            false => self
                .catalog
                .best_overloads(candidates, &types_of(arguments)),
        }
    }

    /// Whether the receiver's type arguments choose this method among impls for one type.
    fn is_told_apart(&self, key: FunctionKey, receiver: &Ty) -> bool {
        let (catalog, function) = (self.catalog, &self.catalog.functions[key]);
        let Some(owner) = function.owner.filter(|_| self.language == Language::Rust) else {
            return false;
        };
        let namesakes = catalog.own_methods(owner, function.name);
        let fitting = namesakes.iter().filter(|&&it| {
            catalog
                .content(&catalog.functions[it].subject)
                .may_be(receiver)
        });
        namesakes.len() > 1 && fitting.count() == 1
    }

    fn declared_methods(&self, ty: &Ty, name: Name, arguments: &[Value]) -> Candidates {
        let catalog = self.catalog;
        let of = |id: TypeId| {
            let listed = catalog
                .library_id(id)
                .and_then(|id| catalog.library.method(id, name, arguments.len()));
            let mut found = if listed.is_some() {
                Candidates::new()
            } else {
                catalog.visible_methods(id, name)
            };
            if self.language == Language::Rust {
                found.retain(|key| {
                    catalog.functions[*key].has_receiver
                        && catalog.content(&catalog.functions[*key].subject).may_be(ty)
                });
                if let Some(&inherent) = found
                    .iter()
                    .find(|&&key| catalog.functions[key].of_trait.is_none())
                {
                    found.retain(|key| {
                        *key == inherent || catalog.functions[inherent].owner != Some(id)
                    });
                }
                found.truncate(1);
            }
            self.overloads(found, arguments)
        };
        match ty {
            Ty::Named(id, _) => of(*id),
            Ty::Parameter(_, bounds) | Ty::Bounds(bounds) => bounds
                .iter()
                .filter_map(Ty::head)
                .map(of)
                .find(|found| !found.is_empty())
                .unwrap_or_default(),
            _ => Candidates::new(),
        }
    }

    /// The receiver is plain, null or unknown.
    fn call_without_object(&mut self, receiver: &Value, name: Name, arguments: &[Value]) -> Value {
        let is_plain = self.catalog.is_plain(&receiver.ty);
        // `"name".to_string()` is still that name.
        if matches!(receiver.holds, Holds::Literal(_))
            && (name.starts_with("to_") || name == "into")
        {
            return receiver.clone();
        }
        match self
            .catalog
            .dispatch(None, self.language, Selector::named(name), arguments.len())
        {
            Dispatch::Script(method) if self.language == Language::Rust => {
                let is_unknown = matches!(receiver.holds, Holds::Unknown);
                if arguments.iter().all(|it| it.var().is_none())
                    && (is_unknown || name == self.words.each)
                {
                    let item = self
                        .catalog
                        .slot_type(self.catalog.content(&receiver.ty), self.words.item);
                    return if is_plain {
                        Value::plain()
                    } else {
                        self.retype(Value::unknown(), item.clone())
                    };
                }
                self.script_call(
                    method,
                    &Value {
                        ty: Ty::Unknown,
                        holds: receiver.holds.clone(),
                    },
                    arguments,
                )
            }
            Dispatch::Script(_) if is_plain && name == self.words.each => Value {
                ty: receiver.ty.argument(0),
                holds: Holds::Nothing,
            },
            Dispatch::Functions(keys) => {
                let all: Vec<_> = std::iter::once(receiver)
                    .chain(arguments)
                    .cloned()
                    .collect();
                self.function_call(&keys, None, &all)
            }
            // What the standard library returns is its own too, as far as its name goes.
            _ if matches!(receiver.ty, Ty::Foreign { standard: true, .. }) => Value {
                ty: receiver.ty.clone(),
                ..self.unseen_call(Target::Immediate { keeps: true }, arguments)
            },
            _ if is_plain => self.unseen_call(Target::Immediate { keeps: false }, arguments),
            _ if self.is_suspect(&receiver.ty, name)
                && matches!(receiver.holds, Holds::Unknown) =>
            {
                self.emit_one(Target::Unseen, None, arguments, None, Expectation::Suspect);
                Value::unknown()
            }
            _ => {
                let has_closure = arguments.iter().any(|it| it.ty == Ty::Closure);
                let target =
                    if has_closure && self.catalog.runs_closures_at_once(self.language, name) {
                        Target::Immediate { keeps: true }
                    } else {
                        Target::Unseen
                    };
                self.unseen_call(target, arguments)
            }
        }
    }

    fn awaited_type(&self, future: Var) -> Option<Ty> {
        self.outputs
            .iter()
            .rev()
            .take(16)
            .find(|(var, _)| *var == future)
            .map(|(_, ty)| ty.clone())
    }

    fn is_suspect(&self, ty: &Ty, name: Name) -> bool {
        matches!(ty, Ty::Unknown) && self.catalog.library.suspects.contains(&name)
    }
}

pub(super) fn types_of(values: &[Value]) -> SmallVec<[Ty; 4]> {
    values.iter().map(|value| value.ty.clone()).collect()
}
