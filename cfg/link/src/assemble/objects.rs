//! The graph's objects: their identity, their kind, and who has one to themselves.

use super::Assembly;
use super::repetition::Scope;
use crate::solve::{Declaration, ThingId, What, Whence};
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_effects::Kind;
use threadchart_ir::IndexVec;
use threadchart_pcfg::{EventKind, Instances, Object, ObjectId, ObjectKind, Origin, ThreadId};
use threadchart_resolve::{FieldId, Member, Source};

/// A walk over more objects than this gives up, and the object is taken as shared.
const MAX_VISITS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Thing(ThingId),
    /// Of an object, or static.
    Field(Option<ThingId>, FieldId),
    Declared(Declaration),
}

/// One thing can be several objects of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Monitor,
    WaitSet,
    Lock,
    Channel,
    Signal,
    Data,
}

#[derive(Default)]
pub(super) struct Objects {
    pub keys: IndexVec<ObjectId, Key>,
    ids: FxHashMap<(Identity, Role), ObjectId>,
}

pub(super) struct Key {
    pub identity: Identity,
    pub kind: ObjectKind,
    pub reentrant: bool,
    pub masks: bool,
    /// What the type of some operand says.
    pub capacity: Option<u32>,
}

impl Objects {
    pub fn find(&self, key: (Identity, Role)) -> Option<ObjectId> {
        self.ids.get(&key).copied()
    }

    pub fn id(&mut self, identity: Identity, role: Role, kind: ObjectKind) -> ObjectId {
        *self.ids.entry((identity, role)).or_insert_with(|| {
            self.keys.push(Key {
                identity,
                kind,
                reentrant: false,
                masks: false,
                capacity: None,
            })
        })
    }
}

impl Identity {
    pub fn thing(self) -> Option<ThingId> {
        match self {
            Self::Thing(thing) => Some(thing),
            Self::Field(owner, _) => owner,
            Self::Declared(_) => None,
        }
    }
}

impl Assembly<'_, '_> {
    pub(super) fn kind_in_role(&self, thing: ThingId, role: Role) -> Option<ObjectKind> {
        let thing = &self.world.things[thing];
        let listed = thing.ty.and_then(|ty| self.world.code.catalog.kind(ty));
        Some(match (role, listed) {
            (Role::Monitor | Role::Lock, _) => ObjectKind::Lock,
            (Role::WaitSet, _) | (Role::Signal, Some(Kind::Condition)) => ObjectKind::Condition,
            (Role::Channel, _) => ObjectKind::Channel,
            (Role::Signal, Some(Kind::Semaphore)) => ObjectKind::Semaphore,
            (Role::Signal, Some(Kind::Latch)) => ObjectKind::Latch,
            (Role::Signal, Some(Kind::Barrier)) => ObjectKind::Barrier,
            (Role::Signal, Some(_)) => ObjectKind::Flag,
            (Role::Data, Some(Kind::Atomic)) => ObjectKind::Atomic,
            (Role::Data, Some(Kind::Collection)) => ObjectKind::Collection,
            (Role::Signal | Role::Data, _) => return None,
        })
    }

    pub(super) fn origin_of(&self, identity: Identity) -> Origin {
        let Some(thing) = identity.thing() else {
            return if matches!(identity, Identity::Declared(_)) {
                Origin::Declared
            } else {
                Origin::Once
            };
        };
        let is_outsider = |it: ThingId| matches!(self.world.things[it].what, What::Outsider { .. });
        // What a stand-in's constructor makes exists once for each of the user's instances.
        let maker = self.world.things[thing]
            .made
            .and_then(|made| self.world.frames[made.frame].receiver);
        match self.world.things[thing].what {
            What::StandIn {
                whence: Whence::Unseen,
                ..
            } => Origin::Declared,
            What::StandIn { .. } | What::Outsider { .. } => Origin::StandIn,
            // One of a table type is a script's `global`.
            What::Constant
                if self.world.things[thing]
                    .ty
                    .is_some_and(|it| self.world.code.catalog.library_id(it).is_some()) =>
            {
                Origin::Once
            }
            What::Constant => Origin::Repeated,
            _ if self.world.things[thing].is_many => Origin::Repeated,
            _ if maker.is_some_and(is_outsider) || self.scope_of_thing(thing).is_some() => {
                Origin::Repeated
            }
            _ => Origin::Once,
        }
    }

    pub(super) fn describe_objects(&self) -> IndexVec<ObjectId, Object> {
        let names = self.names();
        let mut private_to = self.private_objects();
        let (interrupts, handed_out) =
            (self.interrupts_by_thing(), self.heap.handed_out(self.world));
        let describe = |(id, key): (ObjectId, &super::objects::Key)| {
            let thing = key.identity.thing();
            let (name, type_name, created) = names.describe(key.identity);
            Object {
                name,
                type_name,
                size: thing
                    .filter(|_| key.kind != ObjectKind::Lock && key.kind.synchronises())
                    .and_then(|it| self.size_of(it).or(key.capacity)),
                is_handed_out: thing.is_none_or(|it| handed_out.contains(it.index())),
                interrupted_at: thing
                    .and_then(|it| interrupts.get(&it).cloned())
                    .unwrap_or_default(),
                reentrant: key.reentrant,
                masking: key.masks.then(|| self.masking_of(thing)),
                private_to: private_to.remove(&id).unwrap_or_default(),
                locks: if key.kind == ObjectKind::Condition {
                    self.locks_of(key.identity)
                } else {
                    Vec::new()
                },
                ..self.nameless_object(key.identity, key.kind, created)
            }
        };
        self.objects.keys.iter_enumerated().map(describe).collect()
    }

    /// Only what is cheap to know of it.
    pub(super) fn nameless_object(
        &self,
        identity: Identity,
        kind: ObjectKind,
        created: threadchart_ir::Location,
    ) -> Object {
        let thing = identity.thing();
        Object {
            name: String::new(),
            kind,
            type_name: String::new(),
            created,
            origin: self.origin_of(identity),
            size: None,
            escapes: thing.map_or(matches!(identity, Identity::Declared(_)), |it| {
                self.heap.is_exposed(it)
            }),
            confined: thing.is_some_and(|it| self.heap.is_confined(it)),
            stays_in_thread: thing.is_some_and(|it| self.heap.stays_in_thread(it)),
            masking: None,
            reentrant: false,
            private_to: Vec::new(),
            is_handed_out: true,
            interrupted_at: Vec::new(),
            made: thing
                .and_then(|it| self.world.things[it].made)
                .map(|it| (it.frame, it.at)),
            ty: thing.and_then(|it| self.world.things[it].ty),
            locks: Vec::new(),
        }
    }

    /// The monitor that a wait set belongs to, or the locks that a condition was made from.
    fn locks_of(&self, condition: Identity) -> Vec<ObjectId> {
        let world = self.world;
        let cell = condition
            .thing()
            .and_then(|it| world.cells.get(&(it, Member::Named("lock".into()))));
        let makers = cell.into_iter().flat_map(|&node| world.objects_in(node));
        let keys = makers.map(|it| (Identity::Thing(world.things[it].core), Role::Lock));
        let own = self
            .objects
            .ids
            .contains_key(&(condition, Role::WaitSet))
            .then_some((condition, Role::Monitor));
        keys.chain(own)
            .filter_map(|key| self.objects.ids.get(&key).copied())
            .collect()
    }

    /// For each object, the threads of which each instance has its own.
    fn private_objects(&self) -> FxHashMap<ObjectId, Vec<ThreadId>> {
        let mut candidates = Vec::new();
        for (frame, items) in self.items.iter_enumerated() {
            let objects = items.iter().flat_map(|item| match &item.kind {
                EventKind::Operation { objects, .. } => &objects[..],
                _ => &[],
            });
            for &object in objects {
                let Some(thing) = self.objects.keys[object]
                    .identity
                    .thing()
                    .filter(|&it| self.heap.is_confined(it) && !self.heap.stays_in_thread(it))
                else {
                    continue;
                };
                let threads = self.reach.threads(frame).take(64);
                let many = threads.filter(|&it| {
                    self.threads[it].instances != Instances::One && self.threads[it].start.is_some()
                });
                candidates.extend(many.map(|thread| (thread, object, thing)));
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        let mut private: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for same in candidates.chunk_by(|a, b| a.0 == b.0) {
            let (thread, mut shared) = (same[0].0, None);
            for &(_, object, thing) in same.iter().filter(|it| self.is_made_for(it.2, thread)) {
                let shared = shared.get_or_insert_with(|| self.shared_between_instances(thread));
                if shared
                    .as_ref()
                    .is_some_and(|shared| !shared.contains(&thing))
                {
                    private.entry(object).or_default().push(thread);
                }
            }
        }
        private
    }

    /// Whether it is made in the round that starts the thread, or by the thread itself.
    fn is_made_for(&self, thing: ThingId, thread: ThreadId) -> bool {
        let Some(own) = self.thread_scopes[thread] else {
            return false;
        };
        let scopes = std::iter::successors(self.scope_of_thing(thing), |&scope| {
            self.scope_around(scope).ok().flatten()
        });
        scopes.take(32).any(|scope| scope == own)
    }

    /// What an instance of the thread can reach through something that other rounds have too.
    fn shared_between_instances(&self, thread: ThreadId) -> Option<FxHashSet<ThingId>> {
        let (world, entry) = (self.world, self.threads[thread].entries[0]);
        let given = self.summary(entry).variables.iter_enumerated();
        let given =
            given.filter(|(_, it)| matches!(it.source, Source::Parameter(_) | Source::Captured));
        let given = given.flat_map(|(var, _)| world.objects_in(world.node_of(entry, var)));
        let mut pending: Vec<_> = given.map(|thing| (thing, false)).collect();
        if let Some(Scope::Loop(frame, _) | Scope::Frame(frame)) = self.thread_scopes[thread] {
            // A variable that outlives the round, or a collection that does, hands objects to later rounds.
            for (var, variable) in self.summary(frame).variables.iter_enumerated() {
                let carries_over = match variable.source {
                    Source::Several => true,
                    Source::Content(base) | Source::Member(base, Member::Named(_)) => {
                        self.is_read_in(self.thread_scopes[thread], var)
                            && world
                                .objects_in(world.node_of(frame, base))
                                .any(|it| !self.is_made_for(it, thread))
                    }
                    _ => false,
                };
                if carries_over && frame != entry {
                    pending.extend(
                        world
                            .objects_in(world.node_of(frame, var))
                            .map(|thing| (thing, true)),
                    );
                }
            }
        }
        let mut seen = FxHashSet::default();
        while let Some((thing, is_shared)) = pending.pop() {
            let thing = world.things[thing].core;
            let is_shared = is_shared || !self.is_made_for(thing, thread);
            if seen.insert((thing, is_shared)) && self.heap.is_confined(thing) {
                self.heap
                    .contents(world, thing, |inner| pending.push((inner, is_shared)));
            }
            if seen.len() > MAX_VISITS {
                return None;
            }
        }
        Some(
            seen.into_iter()
                .filter(|&(_, is_shared)| is_shared)
                .map(|(thing, _)| thing)
                .collect(),
        )
    }

    fn is_read_in(&self, scope: Option<Scope>, var: threadchart_resolve::Var) -> bool {
        use threadchart_resolve::Flow;
        let Some(scope) = scope else { return false };
        self.summary(scope.frame())
            .statements
            .iter()
            .any(|statement| {
                let dest = match &statement.flow {
                    Flow::Load { dest, .. } => *dest,
                    Flow::Call(call) => call.dest,
                    _ => None,
                };
                dest == Some(var)
                    && self.scope_at(crate::solve::Place {
                        frame: scope.frame(),
                        at: statement.at,
                    }) == Some(scope)
            })
    }
}
