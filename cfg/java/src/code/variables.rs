//! Which local a name means, and how a function captures the locals of those around it.

use crate::lowerer::Lowerer;
use crate::node::Node;
use rustc_hash::FxHashMap;
use threadchart_ir::*;

/// The variables in scope.
#[derive(Default)]
pub struct Bindings {
    visible: FxHashMap<Name, Variable>,
    /// What each name meant before it was bound, to be put back when its scope ends.
    replaced: Vec<(Name, Option<Variable>)>,
}

#[derive(Clone, Copy)]
struct Variable {
    frame: usize,
    local: LocalId,
}

impl Bindings {
    /// A field of a local class hides a variable of the code around the class.
    pub fn hide(&mut self, name: Name) {
        self.replaced.push((name, self.visible.remove(&name)));
    }

    pub fn has(&self, name: Name) -> bool {
        self.visible.contains_key(&name)
    }

    fn restore(&mut self, mark: usize) {
        for (name, before) in self.replaced.drain(mark..).rev() {
            match before {
                Some(variable) => self.visible.insert(name, variable),
                None => self.visible.remove(&name),
            };
        }
    }
}

pub fn named_place(name: Name) -> Place {
    Place::Named(ItemPath {
        qualifier: None,
        name,
    })
}

impl<'t> Lowerer<'t> {
    /// Forgets the variables that `lower` brings into scope.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.bindings.replaced.len();
        let result = lower(self);
        self.bindings.restore(mark);
        result
    }

    /// Makes a variable and brings it into scope.
    pub fn declare(&mut self, name: Node<'t>, declared: Option<TypeRefId>) -> LocalId {
        let local = self.variable(name, declared);
        self.bind(&[local]);
        local
    }

    pub(super) fn variable(&mut self, name: Node<'t>, declared: Option<TypeRefId>) -> LocalId {
        self.once(
            name,
            |copies| &mut copies.locals,
            |this| this.code().variable(name.name(), declared, name.span()),
        )
    }

    /// Brings variables of the current function into scope.
    pub(super) fn bind(&mut self, locals: &[LocalId]) {
        let frame = self.frames.len() - 1;
        for &local in locals {
            if let Some(name) = self.frames[frame].code.body.locals[local].name {
                let before = self
                    .bindings
                    .visible
                    .insert(name, Variable { frame, local });
                self.bindings.replaced.push((name, before));
            }
        }
    }

    pub(super) fn place_of_name(&mut self, name: Name) -> Place {
        match self.bindings.visible.get(&name) {
            Some(&Variable { frame, local }) => Place::Local(self.capture(frame, local)),
            None => named_place(name),
        }
    }

    /// The current function's local for a local of `owner`, captured by each function between.
    pub(super) fn capture(&mut self, owner: usize, original: LocalId) -> LocalId {
        let key = (owner, original);
        let (nearest, mut local) = (owner + 1..self.frames.len())
            .rev()
            .find_map(|frame| Some((frame, *self.frames[frame].captured.get(&key)?)))
            .unwrap_or(key);
        for frame in nearest + 1..self.frames.len() {
            let inner = Local {
                captures: Some(local),
                ..self.frames[owner].code.body.locals[original]
            };
            local = self.frames[frame].code.body.locals.push(inner);
            self.frames[frame].captured.insert(key, local);
        }
        local
    }
}
