//! Destructors that synchronise, of values whose drop the summaries do not show.
//!
//! Such a value is behind an `Arc` or a trait object, is a closure's capture, or is moved on only some
//! paths. It is still dropped somewhere, so its destructor is taken to run on any thread.

use super::{ThingId, What, World};
use crate::Code;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::FunctionKind;
use threadchart_resolve::{FunctionKey, Target};

/// Functions below a destructor that are searched for an operation.
const MAX_CALLEES: usize = 64;

impl World<'_> {
    pub(super) fn drop_the_rest(&mut self) {
        let first = std::mem::replace(&mut self.checked_things, self.things.len());
        // Firmware never ends, and keeps what it makes.
        if self.roots.iter().any(|root| root.priority.is_some()) {
            return;
        }
        let mut matters = FxHashMap::default();
        let mut owed: Vec<_> = (first..self.checked_things)
            .map(ThingId::new)
            .filter_map(|thing| Some((thing, self.destructor_of(thing)?)))
            .collect();
        owed.retain(|&(_, key)| {
            *matters
                .entry(key)
                .or_insert_with(|| self.code.leads_to_operation(key))
        });
        if owed.is_empty() {
            return;
        }
        let mut dropped = FxHashSet::default();
        for (id, frame) in self.frames.iter_enumerated() {
            if matters.contains_key(&frame.function)
                && let [Some(receiver)] = self.code.summaries[frame.function].parameters[..]
            {
                dropped.extend(self.objects_in(self.node_of(id, receiver)));
            }
        }
        for (thing, destructor) in owed.into_iter().filter(|it| !dropped.contains(&it.0)) {
            if let Some(made) = self.things[thing].made {
                self.call_back(self.caller_at(made), Target::Function(destructor), thing, 0);
            }
        }
    }

    /// `None` for what a static starts with, which is never dropped.
    fn destructor_of(&self, thing: ThingId) -> Option<FunctionKey> {
        let (catalog, thing) = (&self.code.catalog, &self.things[thing]);
        let destructor = catalog.destructor(thing.ty?)?;
        let maker = &catalog.functions[self.frames[thing.made?.frame].function];
        let is_own = matches!(thing.what, What::Instance | What::Blank { .. });
        (is_own && maker.kind != FunctionKind::StaticInitializer).then_some(destructor)
    }
}

impl Code<'_> {
    fn leads_to_operation(&self, key: FunctionKey) -> bool {
        let (mut found, mut next) = (vec![key], 0);
        while let Some(&key) = found.get(next).filter(|_| next < MAX_CALLEES) {
            if self.has_operations(key) {
                return true;
            }
            for callee in self.declared_callees(key) {
                if !found.contains(&callee) {
                    found.push(callee);
                }
            }
            next += 1;
        }
        false
    }
}
