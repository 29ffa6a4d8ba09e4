//! Which local a name means, and the captures that carry it into closures.

use super::Lowering;
use super::kinds::{Kind, Syntax};
use crate::scan::Hygiene;
use rustc_hash::FxHashMap;
use threadchart_ir::{Local, LocalId, Operand, Span, TypeRef, TypeRefId};
use threadchart_syntax::Node;

/// What the syntax proves about the value of a local.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// A primitive or a reference: neither it nor anything taken from it has anything to drop.
    Plain,
    Anything,
}

/// A name as hygiene sees it.
pub type Spelling<'t> = (&'t str, Hygiene);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable {
    /// The number of frames around the one that declares it.
    frame: usize,
    local: LocalId,
}

#[derive(Default)]
pub struct Variables<'t> {
    /// Each with its index in `hidden`.
    visible: FxHashMap<Spelling<'t>, (Variable, usize)>,
    /// What each declaration hid, in order.
    hidden: Vec<(Spelling<'t>, Option<(Variable, usize)>)>,
}

impl<'t> Variables<'t> {
    /// A point to which [`Self::forget`] goes back.
    pub fn mark(&self) -> usize {
        self.hidden.len()
    }

    pub fn forget(&mut self, mark: usize) {
        for (spelling, before) in self.hidden.drain(mark..).rev() {
            match before {
                Some(variable) => self.visible.insert(spelling, variable),
                None => self.visible.remove(&spelling),
            };
        }
    }

    /// The local that `spelling` was given since `mark`, within one function.
    pub fn declared_since(&self, mark: usize, spelling: Spelling<'t>) -> Option<LocalId> {
        let (variable, _) = self
            .visible
            .get(&spelling)
            .filter(|(_, index)| *index >= mark)?;
        Some(variable.local)
    }
}

impl<'t> Lowering<'t> {
    pub(super) fn spelling(&self, name: Node<'t>) -> Spelling<'t> {
        let hygiene = self.notes.hygiene.get(&name.range().start);
        (name.word(), hygiene.copied().unwrap_or_default())
    }

    pub(super) fn temporary(&mut self, holds: Holds, span: Span) -> LocalId {
        self.frame.holds.push(holds);
        self.frame.builder.temporary(span)
    }

    /// A new variable, which is not visible yet.
    pub(super) fn variable(&mut self, name: Node<'t>, holds: Holds) -> LocalId {
        self.frame.holds.push(holds);
        self.frame.builder.variable(name.name(), None, name.span())
    }

    pub(super) fn make_visible(&mut self, spelling: Spelling<'t>, local: LocalId) {
        let frame = self.outer_frames.len();
        let entry = (Variable { frame, local }, self.variables.mark());
        let before = self.variables.visible.insert(spelling, entry);
        self.variables.hidden.push((spelling, before));
    }

    pub(super) fn declare_type(&mut self, local: LocalId, declared: Option<TypeRefId>) {
        if let Some(declared) = declared {
            self.frame.builder.body.locals[local].declared = Some(declared);
            if self.holds_of_type(declared) == Holds::Plain {
                self.frame.holds[local] = Holds::Plain;
            }
        }
    }

    pub(super) fn holds_of_type(&self, written: TypeRefId) -> Holds {
        match self.ir.type_refs[written] {
            TypeRef::Primitive(_) | TypeRef::Reference(_) => Holds::Plain,
            _ => Holds::Anything,
        }
    }

    pub(super) fn holds(&self, value: Operand) -> Holds {
        value
            .local()
            .map_or(Holds::Plain, |local| self.frame.holds[local])
    }

    pub(super) fn is_variable(&self, local: LocalId) -> bool {
        self.frame.builder.body.locals[local].name.is_some()
    }

    /// The local that an expression is the name of.
    pub(super) fn local_named_by(&mut self, node: Node<'t>) -> Option<LocalId> {
        let is_name = matches!(node.form(), Kind::Identifier | Kind::SelfValue);
        is_name.then(|| self.local_spelled(self.spelling(node)))?
    }

    /// A macro's body also sees the variables that were there when the macro was defined.
    pub(super) fn local_spelled(&mut self, spelling: Spelling<'t>) -> Option<LocalId> {
        let visible = &self.variables.visible;
        let of_file = || visible.get(&(spelling.0, Hygiene::FILE));
        let &(variable, _) = visible.get(&spelling).or_else(of_file)?;
        if variable.frame == self.outer_frames.len() {
            return Some(variable.local);
        }
        (variable.frame >= self.frame.outermost_visible).then(|| self.capture(variable))
    }

    /// Captures the variable in each closure, from the one that declares it down to this one.
    fn capture(&mut self, variable: Variable) -> LocalId {
        if let Some(&local) = self.frame.captures.get(&variable) {
            return local;
        }
        let frames = &mut self.outer_frames;
        let mut between = (variable.frame + 1..frames.len()).rev();
        let known = between.find_map(|at| Some((at, *frames[at].captures.get(&variable)?)));
        let (first, mut local) = known.unwrap_or((variable.frame, variable.local));
        let original = frames[first].builder.body.locals[local].clone();
        let holds = frames[first].holds[local];
        for frame in frames[first + 1..].iter_mut().chain([&mut self.frame]) {
            frame.holds.push(holds);
            local = frame.builder.body.locals.push(Local {
                captures: Some(local),
                ..original
            });
            frame.captures.insert(variable, local);
        }
        local
    }
}
