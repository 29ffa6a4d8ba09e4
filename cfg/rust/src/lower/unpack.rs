//! Tests values against patterns, binds their variables, and lowers `let`.

use super::Lowering;
use super::block::{Presence, Sink};
use super::drops::Lifetime;
use super::expression::{Access, is_place};
use super::kinds::{Kind, Role, Syntax};
use super::pattern::{Form, Mode, PartId, Step};
use super::variables::{Holds, Spelling};
use crate::deeper;
use threadchart_ir::{BlockId, LocalId, Op, Operand, Pattern, Place, Span, Terminator};
use threadchart_syntax::Node;

/// A value that patterns are matched against.
#[derive(Clone, Copy)]
pub struct Subject {
    pub place: Place,
    /// The place itself, or a borrow of it.
    pub local: LocalId,
}

/// The variables of one pattern, in order. Alternatives share them.
pub type Bindings<'t> = Vec<(Spelling<'t>, LocalId)>;

/// Where a failed test goes, and the decision that it is part of.
#[derive(Clone, Copy)]
pub struct Failure {
    pub block: BlockId,
    pub decision: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    AsWritten,
    /// As a guard sees the variables: nothing is moved yet.
    Borrowed,
}

impl Subject {
    pub fn of(local: LocalId) -> Self {
        Self {
            place: Place::Local(local),
            local,
        }
    }
}

impl<'t> Lowering<'t> {
    pub(super) fn subject(&mut self, node: Node<'t>) -> Subject {
        let place = self.place(node, Access::Shared);
        let local = self.local_for(place, Access::Shared, node.span());
        Subject { place, local }
    }

    /// Goes on if the value fits the pattern.
    pub(super) fn test(&mut self, id: PartId, value: LocalId, failure: Failure) {
        let part = &self.patterns[id];
        if !part.tests {
            return;
        }
        if let Form::Alternatives = part.form {
            return self.each_alternative(id, value, failure.decision, |this, last, is_tested| {
                if !is_tested {
                    this.test(last, value, failure);
                }
            });
        }
        if let Some(shape) = part.shape {
            self.test_shape(shape.pattern, value, part.span, failure);
        }
        self.test_components(id, value, failure);
    }

    pub(super) fn test_components(&mut self, id: PartId, value: LocalId, failure: Failure) {
        for index in 0..self.patterns[id].components.len() {
            let (step, component) = self.patterns[id].components[index];
            if self.patterns[component].tests {
                let inner = self.local_for(
                    step.from(value),
                    Access::Shared,
                    self.patterns[component].span,
                );
                deeper(|| self.test(component, inner, failure));
            }
        }
    }

    pub(super) fn test_shape(
        &mut self,
        pattern: Pattern,
        value: LocalId,
        span: Span,
        failure: Failure,
    ) {
        let fits = self.set(Holds::Plain, span, |dest| Op::Test {
            dest,
            value,
            pattern,
        });
        let then = self.new_block();
        let branch = Terminator::Branch {
            condition: Operand::Local(fits),
            then,
            otherwise: failure.block,
            decision: failure.decision,
        };
        self.terminate(branch, span);
        self.start(then);
    }

    /// Runs `chosen` where each alternative is the first that fits. The last one is not tested.
    fn each_alternative(
        &mut self,
        id: PartId,
        value: LocalId,
        decision: Span,
        mut chosen: impl FnMut(&mut Self, PartId, bool),
    ) {
        let (alternatives, mut join) = (self.alternatives_of(id), None);
        for (index, &alternative) in alternatives.iter().enumerate() {
            let next = (index + 1 < alternatives.len()).then(|| self.new_block());
            deeper(|| {
                if let Some(block) = next {
                    self.test(alternative, value, Failure { block, decision });
                }
                chosen(self, alternative, next.is_some());
            });
            self.jump_to_join(&mut join);
            self.resume(next);
        }
        self.resume(join);
    }

    /// Sets the variables of a pattern that is known to fit.
    pub(super) fn bind(
        &mut self,
        id: PartId,
        subject: Subject,
        how: Binding,
        bindings: &mut Bindings<'t>,
    ) {
        match self.patterns[id].form {
            Form::Binding { .. } => self.bind_place(id, subject.place, how, bindings),
            _ => self.bind_place(id, Place::Local(subject.local), how, bindings),
        }
    }

    fn bind_place(&mut self, id: PartId, place: Place, how: Binding, bindings: &mut Bindings<'t>) {
        let part = &self.patterns[id];
        let (form, span) = (part.form, part.span);
        let binds_inside = part
            .components
            .iter()
            .any(|&(_, it)| self.patterns[it].binds);
        if binds_inside {
            let is_moved = part.moves && !part.borrows && how == Binding::AsWritten;
            let value = match (place, form) {
                (Place::Local(value), _) => value,
                (_, Form::Structure | Form::Alternatives) if is_moved => self.read(place, span),
                _ => self.local_for(place, Access::Shared, span),
            };
            if let Form::Alternatives = form {
                return self.each_alternative(id, value, span, |this, alternative, _| {
                    this.bind_place(alternative, Place::Local(value), how, bindings);
                });
            }
            for index in 0..self.patterns[id].components.len() {
                let (step, component) = self.patterns[id].components[index];
                deeper(|| self.bind_place(component, step.from(value), how, bindings));
            }
        }
        if let Form::Binding { name, mode } = form {
            let is_behind_pattern = matches!(place, Place::Deref(_)) && span != name.span();
            let holds = match mode {
                Mode::Value if !is_behind_pattern => self.holds_of_place(place),
                _ => Holds::Plain,
            };
            let dest = self.bound_local(name, holds, bindings);
            let op = match (mode, how, place) {
                (Mode::Reference { mutable }, ..) => Op::Borrow {
                    dest,
                    place,
                    mutable,
                },
                (_, Binding::Borrowed, _) => Op::Borrow {
                    dest,
                    place,
                    mutable: false,
                },
                (_, _, Place::Local(value)) => Op::Assign {
                    dest,
                    value: Operand::Local(value),
                },
                _ => Op::Read { dest, place },
            };
            self.emit(op, name.span());
        }
    }

    fn bound_local(
        &mut self,
        name: Node<'t>,
        holds: Holds,
        bindings: &mut Bindings<'t>,
    ) -> LocalId {
        let spelling = self.spelling(name);
        if let Some(&(_, local)) = bindings.iter().find(|(known, _)| *known == spelling) {
            return local;
        }
        let local = self.variable(name, holds);
        bindings.push((spelling, local));
        local
    }

    /// Makes the variables visible, and has them dropped with the innermost region.
    pub(super) fn declare(&mut self, bindings: &Bindings<'t>) {
        for &(spelling, local) in bindings {
            self.make_visible(spelling, local);
            self.drop_variable(local);
        }
    }

    pub(super) fn bind_and_declare(&mut self, id: PartId, subject: Subject) {
        let mut bindings = Vec::new();
        self.bind(id, subject, Binding::AsWritten, &mut bindings);
        self.declare(&bindings);
    }

    /// The name of a pattern that is one variable, bound by value.
    fn lone_name(&self, id: PartId) -> Option<Node<'t>> {
        let part = &self.patterns[id];
        match part.form {
            Form::Binding {
                name,
                mode: Mode::Value,
            } if part.components.is_empty() => Some(name),
            _ => None,
        }
    }

    /// The local in which a parameter or a loop's item arrives, before [`Self::receive`].
    pub(super) fn receiving_local(&mut self, id: PartId, holds: Holds, span: Span) -> LocalId {
        match self.lone_name(id) {
            Some(name) => self.variable(name, holds),
            None => self.temporary(holds, span),
        }
    }

    pub(super) fn receive(&mut self, id: PartId, local: LocalId) {
        if let Some(name) = self.lone_name(id) {
            return self.declare(&vec![(self.spelling(name), local)]);
        }
        let part = &self.patterns[id];
        if matches!(part.components.as_slice(), [(Step::Deref, _)]) {
            self.frame.holds[local] = Holds::Plain;
        } else if !part.consumes {
            self.drop_variable(local);
        }
        self.bind_and_declare(id, Subject::of(local));
    }

    pub(super) fn let_statement(&mut self, node: Node<'t>, presence: Presence) {
        let id = self.pattern(node.child(Role::Pattern));
        let block = self.frame.regions.depth() - 1;
        let mut bindings = match presence {
            Presence::Always => Vec::new(),
            Presence::Alternative => self.shared_with_alternatives(id, block),
        };
        let shared = bindings.len();
        match node.child(Role::Value) {
            Some(value) => self.initialize(node, id, value, &mut bindings),
            None => {
                for name in self.names_in(id) {
                    let local = self.bound_local(name, Holds::Anything, &mut bindings);
                    if node.child_of(Kind::Mutable).is_none()
                        && name.span() == self.patterns[id].span
                    {
                        self.frame.set_once.insert(local);
                    }
                }
            }
        }
        if let (Some(_), [(_, local)]) = (self.lone_name(id), bindings.as_slice()) {
            let declared = self.type_in(node, Role::Type);
            self.declare_type(*local, declared);
        }
        self.declare(&bindings.split_off(shared));
    }

    /// A `let` that only some builds have sets the variable that the other builds use.
    fn shared_with_alternatives(&self, id: PartId, block: usize) -> Bindings<'t> {
        // The region around a function's own block holds its parameters.
        let mark = self
            .frame
            .regions
            .variables_of(if block == 1 { 0 } else { block });
        let spellings = self
            .names_in(id)
            .into_iter()
            .map(|name| self.spelling(name));
        let shared = |spelling| Some((spelling, self.variables.declared_since(mark, spelling)?));
        spellings.filter_map(shared).collect()
    }

    fn names_in(&self, id: PartId) -> Vec<Node<'t>> {
        let (mut names, mut pending) = (Vec::new(), vec![id]);
        while let Some(part) = pending.pop().map(|id| &self.patterns[id]) {
            if let Form::Binding { name, .. } = part.form {
                names.push(name);
            }
            pending.extend(
                part.components
                    .iter()
                    .rev()
                    .map(|&(_, component)| component),
            );
        }
        names
    }

    fn initialize(
        &mut self,
        node: Node<'t>,
        id: PartId,
        value: Node<'t>,
        bindings: &mut Bindings<'t>,
    ) {
        let (span, block) = (node.span(), self.frame.regions.depth() - 1);
        self.extend_temporaries(value, block);
        if self.patterns[id].borrows {
            self.extend_root(value, block);
        }
        let otherwise = node
            .child(Role::Alternative)
            .map(|it| (it, self.new_destination()));
        self.region(Lifetime::Temporaries, span, |this| {
            if let Some(name) = this.lone_name(id) {
                let value = this.value(value);
                let dest = this.bound_local(name, this.holds(value), bindings);
                return this
                    .frame
                    .builder
                    .emit(Op::Assign { dest, value }, span, name.start());
            }
            let is_consumed = this.patterns[id].consumes && otherwise.is_none();
            let subject = match is_consumed && !is_place(value) {
                true => Subject::of(this.value_in_local(value)),
                false => this.subject(value),
            };
            if !is_place(value) {
                let declared = this.type_in(node, Role::Type);
                this.declare_type(subject.local, declared);
            }
            if let Some((_, (_, destination))) = otherwise {
                let decision = this.patterns[id].span.to(value.span());
                let block = this.way_to(destination);
                let since = this.frame.builder.progress();
                this.test(id, subject.local, Failure { block, decision });
                this.note_let_else(node, decision, block, since);
            }
            this.bind(id, subject, Binding::AsWritten, bindings);
        });
        if let Some((diverging, (start, _))) = otherwise {
            let mut join = None;
            self.jump_to_join(&mut join);
            self.start(start);
            self.scoped_flow(Some(diverging), Sink::Unit);
            self.terminate(Terminator::Unreachable, Span::default());
            self.resume(join);
        }
    }
}
