//! What unseen code gets hold of, and what it may do with that.

use super::calls::Arguments;
use super::{Caller, Mode, SiteId, Spawn, ThingId, UNSEEN, Use, What, World};
use threadchart_ir::FunctionKind;
use threadchart_pcfg::ThreadKind;
use threadchart_resolve::{Member, Selector, Target};

impl World<'_> {
    /// A library function that is not listed had the object, so it may be what such functions return.
    pub(super) fn mislay(&mut self, thing: ThingId) {
        let (own, catalog) = (&self.things[thing], &self.code.catalog);
        let Some(ty) = own
            .ty
            .filter(|_| matches!(own.what, What::Instance | What::Blank { .. }) && !own.mislaid)
        else {
            return;
        };
        self.things[thing].mislaid = true;
        if self.code.carriers.contains(ty.index()) {
            self.pool_up(thing);
        } else if catalog.library_id(ty).is_some() {
            self.watch_contents(thing, Use::Mislay);
        }
    }

    pub(super) fn watch_contents(&mut self, container: ThingId, usage: Use) {
        let (catalog, positions, usual) = (
            &self.code.catalog,
            self.words.positions,
            [self.words.item, self.words.key],
        );
        let is_tuple = self.things[container].ty.is_some_and(|ty| {
            catalog.library_id(ty)
                == Some(catalog.library.builtins(catalog.types[ty].language).tuple)
        });
        for &slot in if is_tuple { &positions[..] } else { &usual[..] } {
            let cell = self.cell(container, Member::Named(slot));
            cell.into_iter().for_each(|cell| self.watch(cell, usage));
        }
    }

    /// A limit has lost track of the object.
    pub(super) fn lose(&mut self, thing: ThingId) {
        self.escape(thing, None);
    }

    /// Unseen code gets the object: it may hand it back, and may call it on any thread.
    pub(super) fn escape(&mut self, thing: ThingId, through: Option<SiteId>) {
        if std::mem::replace(&mut self.things[thing].escaped, true) {
            return;
        }
        let (catalog, made) = (&self.code.catalog, self.things[thing].made);
        let given_at = through.and_then(|site| self.sites[site].from.place());
        let Some(from) = given_at.or(made).map(|place| self.caller_at(place)) else {
            return;
        };
        match (self.things[thing].what, self.things[thing].ty) {
            (What::Closure(function), _) => {
                let is_async = catalog.functions[function].kind == FunctionKind::AsyncBlock;
                let target = if is_async {
                    Target::Dispatch(Selector::named(self.words.awaits))
                } else {
                    Target::Invoke
                };
                self.call_back(from, target, thing, catalog.parameter_count(function));
            }
            (What::Function(_), _) => self.call_back(from, Target::Invoke, thing, 1),
            (What::Future(_), _) => self.call_back(
                from,
                Target::Dispatch(Selector::named(self.words.awaits)),
                thing,
                0,
            ),
            (What::Instance | What::Blank { .. }, Some(ty)) if catalog.library_id(ty).is_some() => {
                self.pool_up(thing);
                let Some(site) = through else { return };
                self.watch_contents(thing, Use::Escape(site));
                if catalog.functional_method(ty).is_some() {
                    // Whoever gets a thread that was never started may start it.
                    self.call_back(from, Target::Invoke, thing, 0);
                }
            }
            (What::Instance | What::Blank { .. } | What::Constant, Some(ty)) => {
                self.pool_up(thing);
                for callback in catalog.callbacks(ty) {
                    self.call_back(
                        from,
                        Target::Function(callback),
                        thing,
                        catalog.parameter_count(callback),
                    );
                }
            }
            _ => {}
        }
    }

    pub(super) fn call_back(
        &mut self,
        from: Caller,
        target: Target,
        thing: ThingId,
        parameters: usize,
    ) {
        let spawn = self.spawns.push(Spawn {
            from,
            kind: ThreadKind::Callback,
            many: true,
            modifiers: Default::default(),
            handle: None,
            group: None,
            subject: None,
        });
        let (receiver, unknown) = (self.node_with(thing), self.node_with(UNSEEN));
        let arguments = Arguments::from_elem(Some(unknown), parameters);
        let (from, result) = (
            Caller {
                mode: Mode::Spawns(spawn),
                ..from
            },
            self.untyped_node(),
        );
        let site = self.new_site(from, target, Some(receiver), arguments, Some(result));
        self.start(site);
        // What it returns, such as a future, goes to the same unseen code.
        self.watch(result, Use::Escape(site));
    }
}
