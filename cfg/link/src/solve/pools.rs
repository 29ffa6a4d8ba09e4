//! The instances of each type that unseen code has, or is taken to have made.

use super::{Caller, Fit, Mode, NodeId, Pool, Singleton, ThingId, Use, What, World};
use threadchart_effects::Kind;
use threadchart_ir::{Flags, TypeKind};
use threadchart_pcfg::Runs;
use threadchart_resolve::{Target, TypeId};

impl<'a> World<'a> {
    pub(super) fn apply_to_pool(&mut self, usage: Use, placeholder: ThingId) {
        let from = match usage {
            Use::Load(access) | Use::Store(access) => self.caller_at(self.accesses[access].by),
            Use::Want(by) => self.caller_at(by),
            Use::Receive(site) => self.sites[site].from,
            _ => return,
        };
        let Some(ty) = self.things[placeholder].ty else {
            return;
        };
        let pool = self.wanted_pool(ty, Fit::OrSubtype, from);
        // One use is enough to show that the pool is drawn from.
        if !matches!(usage, Use::Want(_)) || !self.nodes[pool].is_used() {
            self.watch(pool, usage);
        }
    }

    pub(super) fn pool_up(&mut self, thing: ThingId) {
        let catalog = &self.code.catalog;
        let Some(ty) = self.things[thing].ty else {
            return;
        };
        let is_outsider = matches!(self.things[thing].what, What::Outsider { .. });
        let supertypes = catalog
            .lineage(ty)
            .filter(|&id| catalog.library_id(id).is_none() || synchronises(catalog.kind(id)));
        let exactly = catalog
            .library_id(ty)
            .is_none()
            .then_some((ty, Fit::Exactly));
        for key in supertypes.map(|id| (id, Fit::OrSubtype)).chain(exactly) {
            let node = self.pool(key).node;
            let things = &self.nodes[node].things;
            if (things.len() < self.limits.outside_objects
                || is_outsider && key.0 == ty
                || self.adds_variety(node, thing))
                && !things.contains(&thing)
            {
                self.insert(node, thing);
            }
        }
    }

    pub(super) fn wanted_pool(&mut self, ty: TypeId, fit: Fit, by: Caller) -> NodeId {
        let pool = self.pool((ty, fit));
        let node = pool.node;
        if pool.wanted_by.is_none() {
            pool.wanted_by = Some(by);
            self.wanted_pools.push_back((ty, fit));
        }
        node
    }

    pub(super) fn pool(&mut self, key: (TypeId, Fit)) -> &mut Pool {
        if !self.pools.contains_key(&key) {
            let node = self.untyped_node();
            self.pools.insert(
                key,
                Pool {
                    node,
                    wanted_by: None,
                },
            );
        }
        self.pools.get_mut(&key).expect("just inserted")
    }

    /// Unseen code has an instance of the type, and got none from the source: so it made one.
    pub(super) fn fill_pool(&mut self, ty: TypeId, fit: Fit) {
        let Pool {
            node,
            wanted_by: Some(from),
        } = *self.pool((ty, fit))
        else {
            return;
        };
        let descendants = &self.code.catalog.types[ty].descendants;
        let is_usable = |&id: &TypeId| self.is_concrete(id) && self.can_be_made_outside(id, from);
        let concrete: Vec<_> = descendants
            .iter()
            .copied()
            .filter(is_usable)
            .take(self.limits.implementations + 1)
            .collect();
        let is_empty = self.nodes[node].things.is_empty();
        if self.is_concrete(ty) || !(1..=self.limits.implementations).contains(&concrete.len()) {
            if is_empty {
                self.make_outsider(ty, from);
            }
            return;
        }
        for id in concrete {
            let exact = self.pool((id, Fit::Exactly)).node;
            if self.nodes[exact].things.is_empty() {
                self.make_outsider(id, from);
            }
        }
    }

    fn can_be_made_outside(&self, id: TypeId, from: Caller) -> bool {
        let catalog = &self.code.catalog;
        let in_tests = from.place().is_some_and(|place| {
            catalog.functions[self.frames[place.frame].function]
                .flags
                .contains(Flags::TEST_CODE)
        });
        !catalog.types[id].name.is_empty()
            && (in_tests || !catalog.type_flags(id).contains(Flags::TEST_CODE))
    }

    pub(super) fn make_outsider(&mut self, ty: TypeId, from: Caller) {
        let catalog = &self.code.catalog;
        let all = catalog.constructors(ty);
        let open: Vec<_> = all
            .iter()
            .copied()
            .filter(|&key| !catalog.functions[key].flags.contains(Flags::PRIVATE))
            .collect();
        let constructors = if open.is_empty() { all } else { &open };
        let next = self.things.next_idx();
        let what = What::Outsider {
            constructed: !constructors.is_empty(),
        };
        if self.singleton(Singleton::Outsider(ty), what, Some(ty), None) != next {
            return;
        }
        self.things[next].escaped = true;
        self.pool_up(next);
        let receiver = self.node_with(next);
        let from = Caller {
            mode: Mode::Initializes,
            runs: Runs::Once,
            depth: 0,
            ..from
        };
        for &constructor in constructors {
            let arguments = self.arguments_from_caller(constructor);
            self.call(
                from,
                Target::Function(constructor),
                Some(receiver),
                arguments,
                None,
            );
        }
    }

    pub(super) fn is_concrete(&self, ty: TypeId) -> bool {
        let declared = self.code.catalog.declaration(ty);
        declared
            .is_some_and(|it| it.kind != TypeKind::Interface && !it.flags.contains(Flags::ABSTRACT))
    }
}

pub(super) fn synchronises(kind: Option<Kind>) -> bool {
    matches!(
        kind,
        Some(
            Kind::Lock
                | Kind::Channel
                | Kind::Condition
                | Kind::Semaphore
                | Kind::Latch
                | Kind::Barrier
        )
    )
}
