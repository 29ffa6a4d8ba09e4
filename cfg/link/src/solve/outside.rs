//! What comes from code that is not in the source.

use super::calls::Arguments;
use super::{
    Caller, Declaration, FROM_CALLER, Fit, Mode, NodeId, Pool, Singleton, SiteId, ThingId, UNSEEN,
    Use, What, Whence, World,
};
use rustc_hash::FxHashSet;
use threadchart_effects::Kind;
use threadchart_ir::{Flags, TypeKind};
use threadchart_pcfg::Runs;
use threadchart_resolve::{Expectation, Flow, Member, Source, Target, Ty, TypeId};

impl<'a> World<'a> {
    /// Propagates, and makes up for what unseen code would have supplied, until nothing is lacking.
    pub fn settle(&mut self) {
        loop {
            self.propagate();
            if !self.wanted_pools.is_empty() {
                for (ty, fit) in std::mem::take(&mut self.wanted_pools) {
                    self.fill_pool(ty, fit);
                    self.propagate();
                }
            } else if self.checked_sites < self.sites.len() {
                self.answer_silent_calls();
            } else if self.checked_frames < self.frames.len() {
                self.fill_injected_fields();
            } else if self.checked_things < self.things.len() {
                self.drop_the_rest();
            } else {
                return;
            }
        }
    }

    /// What a node makes of an object: an unknown one takes the node's declared type, and one of
    /// the wrong type is refused.
    pub(super) fn admit(&mut self, node: NodeId, thing: ThingId) -> Option<ThingId> {
        let catalog = &self.code.catalog;
        let (entry, own) = (&self.nodes[node], &self.things[thing]);
        let declared = || {
            entry
                .ty
                .map(|ty| catalog.content(ty))
                .and_then(|ty| Some((ty, ty.head()?)))
        };
        match own.what {
            What::Unknown(whence) => match declared() {
                Some((ty, id)) => {
                    let stand_in = self.stand_in(ty, id, entry.declaration, whence);
                    // It may also be a lock or a channel that went out of sight.
                    if whence == Whence::Unseen
                        && catalog.library_id(id).is_some()
                        && synchronises(catalog.kind(id))
                        && !self.nodes[node].things.contains(&stand_in)
                    {
                        let pool = self.pool((id, Fit::OrSubtype)).node;
                        self.copy(pool, node);
                    }
                    Some(stand_in)
                }
                None => Some(thing),
            },
            What::Placeholder => match (own.ty, entry.bound()) {
                (Some(own), Some(bound)) if !catalog.is_subtype(own, bound) => {
                    let open = |id| {
                        catalog
                            .declaration(id)
                            .is_some_and(|it| it.kind == TypeKind::Interface)
                    };
                    (catalog.is_subtype(bound, own) || open(own) || open(bound))
                        .then(|| self.placeholder(bound))
                }
                _ => Some(thing),
            },
            // An `Object` or a `Runnable` from outside may turn out to be anything.
            What::StandIn { whence, .. } if own.ty.is_some_and(|ty| catalog.kind(ty).is_none()) => {
                match declared() {
                    Some((ty, id))
                        if catalog.library_id(id).is_none() || catalog.kind(id).is_some() =>
                    {
                        Some(self.stand_in(ty, id, entry.declaration, whence))
                    }
                    _ => Some(thing),
                }
            }
            What::Default { owner } => {
                let mut wrappers = std::iter::successors(entry.ty, |ty| ty.arguments().first())
                    .map_while(Ty::head)
                    .take_while(|&id| catalog.is_transparent(id));
                if wrappers.any(|id| catalog.kind(id) == Some(Kind::Optional)) {
                    return None;
                }
                let Some((ty @ Ty::Named(..), id)) = declared() else {
                    return Some(thing);
                };
                let made = own.made;
                if let Some((written, place)) = catalog.default_function(id).zip(made) {
                    // A `default` that is written in terms of other defaults can lead back to itself.
                    if self.frames[place.frame].function != written
                        && self.defaulted.insert((thing, node))
                    {
                        self.call(
                            self.caller_at(place),
                            Target::Function(written),
                            None,
                            Arguments::new(),
                            Some(node),
                        );
                    }
                    return None;
                }
                Some(self.singleton(
                    Singleton::Typed(thing, id),
                    What::Blank {
                        ty: Some(ty),
                        owner,
                    },
                    Some(id),
                    made,
                ))
            }
            What::Foreign(_) | What::Class(_) => entry.bound().is_none().then_some(thing),
            _ => match (own.ty, entry.bound()) {
                (Some(own), Some(bound)) => catalog.is_subtype(own, bound).then_some(thing),
                _ => Some(thing),
            },
        }
    }

    /// Each default value, with an object that a declaration made of it.
    pub fn typed_defaults(&self) -> impl Iterator<Item = (ThingId, ThingId)> {
        self.singletons
            .iter()
            .filter_map(|(key, &typed)| match *key {
                Singleton::Typed(default, _) => Some((default, typed)),
                _ => None,
            })
    }

    pub(super) fn fill_new_cell(&mut self, of: ThingId, member: Member, cell: NodeId) {
        let catalog = &self.code.catalog;
        let content = match (self.things[of].what, member) {
            (
                What::StandIn {
                    whence: Whence::Caller,
                    ..
                }
                | What::Outsider { constructed: false },
                _,
            ) => FROM_CALLER,
            (What::StandIn { .. }, _) => UNSEEN,
            (What::Outsider { .. }, Member::Outer) => {
                let outer = self.things[of].ty.and_then(|ty| catalog.types[ty].outer);
                outer.map_or(UNSEEN, |outer| self.placeholder(outer))
            }
            (What::Blank { .. }, _) => {
                let kind = self.things[of]
                    .ty
                    .and_then(|ty| catalog.library_id(ty).map(|_| catalog.kind(ty)));
                let nesting = std::iter::successors(Some(of), |&it| match self.things[it].what {
                    What::Blank { owner, .. } => owner.map(|(owner, _)| owner),
                    _ => None,
                });
                // A default collection is empty, but a default lock or tuple has default content.
                if !matches!(kind, None | Some(None | Some(Kind::Lock))) || nesting.count() > 8 {
                    return;
                }
                self.new_thing(
                    What::Default {
                        owner: Some((of, member)),
                    },
                    None,
                    self.things[of].made,
                )
            }
            _ => return,
        };
        self.add(cell, content);
    }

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

    fn stand_in(
        &mut self,
        ty: &'a Ty,
        id: TypeId,
        declaration: Declaration,
        whence: Whence,
    ) -> ThingId {
        let catalog = &self.code.catalog;
        if catalog.library_id(id).is_none() {
            return self.placeholder(id);
        }
        let what = What::StandIn {
            ty,
            declaration,
            whence,
        };
        // Users make a channel to pass both its ends, and a lock to share what it guards.
        let carried = ty
            .arguments()
            .first()
            .filter(|item| !item.is_generic() && **item != Ty::Unknown);
        let is_channel = match (catalog.kind(id), carried) {
            (Some(Kind::Channel), Some(_)) if whence == Whence::Caller => true,
            (Some(Kind::Lock), Some(Ty::Named(..))) if whence == Whence::Caller => false,
            _ => {
                return self.singleton(
                    Singleton::Declared(declaration, id, whence),
                    what,
                    Some(id),
                    None,
                );
            }
        };
        let core = self.singleton(
            Singleton::Carrying(ty.arguments(), is_channel),
            what,
            Some(id),
            None,
        );
        self.view(core, id)
    }

    fn placeholder(&mut self, ty: TypeId) -> ThingId {
        self.singleton(
            Singleton::Placeholder(ty),
            What::Placeholder,
            Some(ty),
            None,
        )
    }

    fn pool(&mut self, key: (TypeId, Fit)) -> &mut Pool {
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

    pub(super) fn wanted_pool(&mut self, ty: TypeId, fit: Fit, by: Caller) -> NodeId {
        let pool = self.pool((ty, fit));
        let node = pool.node;
        if pool.wanted_by.is_none() {
            pool.wanted_by = Some(by);
            self.wanted_pools.push_back((ty, fit));
        }
        node
    }

    /// Unseen code has an instance of the type, and got none from the source: so it made one.
    fn fill_pool(&mut self, ty: TypeId, fit: Fit) {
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

    /// A call that has a receiver in none of its frames gets it by reflection, by injection, or
    /// along a path that was not followed.
    fn answer_silent_calls(&mut self) {
        let new_sites =
            std::mem::replace(&mut self.checked_sites, self.sites.len())..self.sites.len();
        let sites = || new_sites.clone().map(SiteId::new);
        let answered =
            sites().filter_map(|site| self.sites[site].call.filter(|_| self.sites[site].answered));
        self.answered_calls.extend(
            answered
                .map(|call| std::ptr::from_ref(call).addr())
                .collect::<Vec<_>>(),
        );
        let mut assumed = FxHashSet::default();
        for site in sites() {
            let entry = &self.sites[site];
            let (Some(call), Some(receiver), false) = (entry.call, entry.receiver, entry.answered)
            else {
                continue;
            };
            let Target::Dispatch(selector) = entry.target else {
                if !self
                    .answered_calls
                    .contains(&std::ptr::from_ref(call).addr())
                {
                    self.assume_receiver(receiver);
                }
                continue;
            };
            // An option of a number holds no object, yet its `map` calls the closure.
            let catalog = &self.code.catalog;
            let any = catalog.library.builtins(entry.from.language).any;
            let universal = catalog
                .library
                .method(any, selector.name, entry.arguments.len())
                .filter(|_| selector.declared.is_none());
            if let Some(method) = universal.filter(|_| catalog.library.is_transparent(any)) {
                self.sites[site].answered = true;
                self.run_script(site, method, catalog.type_of_library(any), None);
                self.propagate();
            } else if !self
                .answered_calls
                .contains(&std::ptr::from_ref(call).addr())
            {
                let matters = selector.declared.is_some()
                    || call.expectation != Expectation::Nothing
                    || self.is_in_safe_type(receiver)
                    || self.nodes[receiver]
                        .ty
                        .and_then(Ty::head)
                        .is_some_and(|it| catalog.kind(it) == Some(Kind::Lock))
                    || entry.arguments.iter().any(Option::is_some);
                if matters && assumed.insert(receiver) {
                    self.assume_receiver(receiver);
                }
            }
        }
    }

    /// What is injected into a type that is marked as thread-safe can be raced on.
    fn is_in_safe_type(&self, node: NodeId) -> bool {
        let (catalog, claims) = (&self.code.catalog, &self.code.claims);
        matches!(self.nodes[node].declaration, Declaration::Field(field)
            if catalog.fields[field].owner.is_some_and(|it| claims.of_types[it] == threadchart_pcfg::Claim::ThreadSafe))
    }

    /// A type that is marked as thread-safe writes through a field that nothing sets: it is injected.
    fn fill_injected_fields(&mut self) {
        let (code, first) = (
            self.code,
            std::mem::replace(&mut self.checked_frames, self.frames.len()),
        );
        for frame in (first..self.checked_frames).map(threadchart_pcfg::FrameId::new) {
            let key = self.frames[frame].function;
            if code.catalog.functions[key]
                .owner
                .is_none_or(|it| code.claims.of_types[it] != threadchart_pcfg::Claim::ThreadSafe)
            {
                continue;
            }
            for statement in &code.summaries[key].statements {
                if let Flow::Store { base, .. } = statement.flow
                    && matches!(
                        code.summaries[key].variables[base].source,
                        Source::Static(_) | Source::Member(..) | Source::Several
                    )
                {
                    self.assume_receiver(self.node_of(frame, base));
                    self.watch(
                        self.node_of(frame, base),
                        Use::Want(super::Place {
                            frame,
                            at: statement.at,
                        }),
                    );
                }
            }
        }
    }

    fn assume_receiver(&mut self, receiver: NodeId) {
        // A variant that nothing makes is just not used.
        let catalog = &self.code.catalog;
        let in_variant = matches!(self.nodes[receiver].declaration, Declaration::Field(field)
            if catalog.fields[field].owner.and_then(|it| catalog.declaration(it)).is_some_and(|it| !it.variants.is_empty()));
        if self.nodes[receiver].things.is_empty() && !in_variant {
            self.add(receiver, UNSEEN);
            self.propagate();
        }
    }

    pub(super) fn is_concrete(&self, ty: TypeId) -> bool {
        let declared = self.code.catalog.declaration(ty);
        declared
            .is_some_and(|it| it.kind != TypeKind::Interface && !it.flags.contains(Flags::ABSTRACT))
    }
}

fn synchronises(kind: Option<Kind>) -> bool {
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
