//! What stands for the values that come from code that is not in the source.

use super::calls::Arguments;
use super::pools::synchronises;
use super::{
    Declaration, FROM_CALLER, Fit, NodeId, Singleton, ThingId, UNSEEN, What, Whence, World,
};
use threadchart_effects::Kind;
use threadchart_ir::TypeKind;
use threadchart_resolve::{Member, Target, Ty, TypeId};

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
}
