//! Runs the table's scripts in the place of library code.

use super::calls::Arguments;
use super::{
    Act, Caller, Mode, NodeId, Note, Property, Singleton, SiteId, Spawn, ThingId, UNSEEN, Use,
    What, World,
};
use smallvec::SmallVec;
use threadchart_effects::{Method, Modifiers, Step, Value};
use threadchart_ir::Name;
use threadchart_pcfg::{Runs, ThreadKind};
use threadchart_resolve::{Literal, Member, Selector, Target, TypeId};

/// One run of a script.
struct Run {
    site: SiteId,
    method: Method,
    /// What `new(Self)` makes.
    subject: TypeId,
    this: Option<NodeId>,
    /// Each with whether it is a wrapper, which stands for its content.
    variables: SmallVec<[(Option<NodeId>, bool); 3]>,
    from: Caller,
}

impl<'a> World<'a> {
    /// All receivers of one call share a run, unless it starts threads.
    pub(super) fn run_script_on(
        &mut self,
        site: SiteId,
        method: Method,
        ty: TypeId,
        thing: ThingId,
    ) {
        let catalog = &self.code.catalog;
        let script = &catalog.library.scripts[method.script];
        match (script.steps.as_slice(), self.sites[site].dest) {
            ([], _) | ([Step::Return(Value::This)], None) => return,
            ([Step::Return(Value::This)], Some(dest)) => return self.add(dest, thing),
            _ => {}
        }
        if catalog.library_id(ty).is_none() && !catalog.library.is_transparent(method.owner) {
            self.adapt(site, method, ty, thing);
        }
        if let Some(&this) = self.script_runs.get(&(site, method)) {
            return self.add(this, thing);
        }
        let this = self.node_with(thing);
        if !script.spawns {
            self.script_runs.insert((site, method), this);
        }
        self.run_script(site, method, ty, Some(this));
    }

    pub(super) fn run_script(
        &mut self,
        site: SiteId,
        method: Method,
        subject: TypeId,
        this: Option<NodeId>,
    ) {
        let from = self.sites[site].from;
        let mut run = Run {
            site,
            method,
            subject,
            this,
            variables: SmallVec::new(),
            from: Caller {
                depth: from.depth + 1,
                ..from
            },
        };
        for (index, step) in self.code.catalog.library.scripts[method.script]
            .steps
            .iter()
            .enumerate()
        {
            if from.depth == 0 {
                run.from.step = index as u8;
            }
            self.step(&mut run, step);
        }
    }

    /// A source type that inherits a table type's methods keeps its items its own way.
    fn adapt(&mut self, site: SiteId, method: Method, ty: TypeId, thing: ThingId) {
        let adapter = self
            .code
            .catalog
            .library
            .method(method.owner, self.words.inherited, 0);
        if let Some(adapter) = adapter.filter(|_| self.sites[site].from.depth <= 1) {
            let this = self.node_with(thing);
            self.run_script(site, adapter, ty, Some(this));
        }
    }

    fn step(&mut self, run: &mut Run, step: &'a Step) {
        match step {
            Step::Return(value) => {
                let dest = self.sites[run.site].dest;
                if let Some((source, dest)) = self.value(run, value).zip(dest) {
                    self.copy(source, dest);
                }
            }
            Step::Bind(_, value) => {
                let is_wrapper =
                    matches!(value, Value::New(name) if self.made_by(run, *name).is_none());
                let node = self.value(run, value);
                run.variables.push((node, is_wrapper));
            }
            Step::Store { base, slot, value } => {
                let Some((source, target)) = self.value(run, value).zip(self.value(run, base))
                else {
                    return;
                };
                match run.from.place() {
                    _ if self.is_wrapper(run, base) => self.copy(source, target),
                    Some(by) => self.store(target, Member::Named(*slot), source, by),
                    None => {}
                }
            }
            Step::Replace { reference, value } => {
                let call = self.sites[run.site].call;
                let reference = call.and_then(|call| match reference {
                    Value::Argument(index) => call.arguments.get(*index)?.var,
                    _ => call.receiver,
                });
                if let (Some(source), Some(reference), Some(by)) =
                    (self.value(run, value), reference, run.from.place())
                {
                    self.replace(by, reference, source);
                }
            }
            &Step::Act {
                verb,
                ref on,
                modifiers,
            } => {
                if let Some((on, by)) = self.value(run, on).zip(run.from.place()) {
                    self.watch(on, Use::Want(by));
                    self.acts.push(Act {
                        from: run.from,
                        subject: run.subject,
                        verb,
                        modifiers,
                        on,
                        call: run.site,
                    });
                }
            }
            Step::Size { of, size } => self.note(run, of, size, Property::Size),
            Step::Label { of, name } => self.note(run, of, name, Property::Name),
            Step::Priority { of, level } => self.note(run, of, level, Property::Priority),
            Step::Evaluate(value) => drop(self.value(run, value)),
        }
    }

    fn note(&mut self, run: &mut Run, of: &'a Value, value: &Value, property: Property) {
        let arguments = self.sites[run.site]
            .call
            .map_or(&[][..], |call| &call.arguments);
        let literal = match *value {
            Value::Number(number) => i32::try_from(number).ok().map(Literal::Integer),
            Value::Argument(index) => arguments.get(index).and_then(|argument| argument.literal),
            Value::LastArgument => arguments.last().and_then(|argument| argument.literal),
            Value::Unknown => None,
            _ => arguments.iter().find_map(|argument| argument.literal),
        };
        if (literal.is_some() || property == Property::Priority)
            && let Some(place) = run.from.place()
            && let Some(of) = self.value(run, of)
        {
            self.notes.push(Note {
                of,
                frame: place.frame,
                literal,
                property,
            });
        }
    }

    fn value(&mut self, run: &mut Run, value: &'a Value) -> Option<NodeId> {
        let arguments = &self.sites[run.site].arguments;
        match value {
            Value::This => run.this,
            Value::Argument(index) => arguments.get(*index).copied().flatten(),
            Value::LastArgument => arguments.last().copied().flatten(),
            Value::AnyArgument => self.union(arguments.clone()),
            Value::Variable(index) => run.variables.get(*index).and_then(|variable| variable.0),
            Value::Number(_) => None,
            Value::Unknown => Some(self.node_with(UNSEEN)),
            Value::Default => {
                let default = self.new_thing(What::Default { owner: None }, None, run.from.place());
                Some(self.node_with(default))
            }
            Value::Slot(base, _) if self.is_wrapper(run, base) => self.value(run, base),
            Value::Slot(base, slot) => {
                let (base, by, dest) = (
                    self.value(run, base)?,
                    run.from.place()?,
                    self.untyped_node(),
                );
                self.load(base, Member::Named(*slot), dest, by);
                let script = &self.code.catalog.library.scripts[run.method.script];
                if script.calls
                    && script
                        .operations()
                        .any(|it| it.1.contains(Modifiers::MASKS))
                {
                    self.loans.insert(dest, (base, Member::Named(*slot)));
                }
                Some(dest)
            }
            Value::New(name) => Some(match self.made_by(run, *name) {
                Some(ty) => {
                    let made = self.new_thing(What::Instance, Some(ty), run.from.place());
                    self.things[made].is_many = run.from.runs == Runs::Repeatedly;
                    self.node_with(made)
                }
                None => self.untyped_node(),
            }),
            Value::Global(name) => {
                let ty = self.made_by(run, Some(*name))?;
                let key = Singleton::Constant(ty);
                let only = self.singleton(key, What::Constant, Some(ty), run.from.place());
                Some(self.node_with(only))
            }
            Value::View(of, name) => {
                let (of, ty, dest) = (
                    self.value(run, of)?,
                    self.made_by(run, Some(*name))?,
                    self.untyped_node(),
                );
                self.watch(of, Use::View { ty, dest });
                Some(dest)
            }
            Value::Tuple(items) => {
                let catalog = &self.code.catalog;
                let ty = catalog.type_of_library(catalog.library.builtins(run.from.language).tuple);
                let tuple = self.new_thing(What::Instance, Some(ty), run.from.place());
                for (item, position) in items.iter().zip(self.words.positions) {
                    if let Some((source, cell)) = self
                        .value(run, item)
                        .zip(self.cell(tuple, Member::Named(position)))
                    {
                        self.copy(source, cell);
                    }
                }
                Some(self.node_with(tuple))
            }
            Value::Either(values) => {
                let nodes = self.values(run, values);
                self.union(nodes)
            }
            Value::Call {
                callee,
                arguments,
                modifiers,
            } => {
                let runs = match *modifiers {
                    it if it.contains(Modifiers::MANY) => Runs::Repeatedly,
                    it if it.contains(Modifiers::MAYBE) => Runs::AtMostOnce,
                    _ => Runs::Once,
                };
                self.call_from_script(run, Target::Invoke, callee, arguments, runs)
            }
            Value::Method {
                receiver,
                name,
                arguments,
            } => self.call_from_script(
                run,
                Target::Dispatch(Selector::named(*name)),
                receiver,
                arguments,
                Runs::Once,
            ),
            Value::Spawn {
                handle,
                body,
                group,
                modifiers,
            } => {
                let spawn = Spawn {
                    from: run.from,
                    kind: match *modifiers {
                        it if it.contains(Modifiers::HANDLER) => ThreadKind::Handler,
                        it if it.contains(Modifiers::TASK) => ThreadKind::Task,
                        _ => ThreadKind::Spawned,
                    },
                    modifiers: *modifiers,
                    many: modifiers.contains(Modifiers::MANY),
                    handle: self.value(run, handle),
                    group: group.as_ref().and_then(|group| self.value(run, group)),
                    subject: Some(run.subject),
                };
                let outside = run.from;
                run.from = Caller {
                    mode: Mode::Spawns(self.spawns.push(spawn)),
                    runs: Runs::Once,
                    ..outside
                };
                let result = self.value(run, body);
                run.from = outside;
                result
            }
        }
    }

    fn call_from_script(
        &mut self,
        run: &mut Run,
        target: Target,
        receiver: &'a Value,
        arguments: &'a [Value],
        runs: Runs,
    ) -> Option<NodeId> {
        let (receiver, arguments) = (self.value(run, receiver)?, self.values(run, arguments));
        let dest = self.untyped_node();
        self.call(
            Caller {
                runs: run.from.runs.max(runs),
                ..run.from
            },
            target,
            Some(receiver),
            arguments,
            Some(dest),
        );
        Some(dest)
    }

    fn values(&mut self, run: &mut Run, values: &'a [Value]) -> Arguments {
        values.iter().map(|value| self.value(run, value)).collect()
    }

    fn union(&mut self, mut nodes: Arguments) -> Option<NodeId> {
        nodes.retain(|node| node.is_some());
        if nodes.len() <= 1 {
            return nodes.first().copied().flatten();
        }
        let all = self.untyped_node();
        nodes
            .into_iter()
            .flatten()
            .for_each(|node| self.copy(node, all));
        Some(all)
    }

    /// The type that `new(name)` makes; none for a wrapper, which is no object of its own.
    fn made_by(&self, run: &Run, name: Option<Name>) -> Option<TypeId> {
        let catalog = &self.code.catalog;
        let ty = match name {
            Some(name) => {
                catalog.type_of_library(catalog.library.type_near(run.method.owner, name)?)
            }
            None => run.subject,
        };
        (!catalog.is_transparent(ty)).then_some(ty)
    }

    fn is_wrapper(&self, run: &Run, value: &Value) -> bool {
        let on_wrapper = self.code.catalog.library.is_transparent(run.method.owner);
        match value {
            Value::This | Value::Argument(_) => on_wrapper,
            Value::Variable(index) => run.variables.get(*index).is_some_and(|variable| variable.1),
            _ => false,
        }
    }
}
