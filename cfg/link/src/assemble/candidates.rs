//! Lists the accesses to the data that threads may race on.

use super::objects::Identity;
use super::parts::{Part, parts_touched};
use super::{Assembly, Item};
use crate::solve::{Act, Declaration, Place, ThingId, What, Whence};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_effects::{Kind, Modifiers, Verb};
use threadchart_ir::{Flags, FunctionKind, IndexVec, Op};
use threadchart_pcfg::{
    Access, AccessMode, Action, Basis, Claim, Datum, DatumKind, EventKind, FrameId, ObjectKind,
    ProgramKind, ThreadKind,
};
use threadchart_resolve::{FieldId, Flow, Member, Source, Statement, Ty, Var};

/// Data is a candidate if it is touched within so many frames of a thread's entry, of a function
/// that is marked as safe, or of one whose type locks.
const NEAR_START: u8 = 10;
const NEAR_MARK: u8 = 4;
const NEAR_LOCK: u8 = 2;
/// A call with more callees than this brings none of them near.
const MAX_CALLEES: usize = 8;

type Key = (Identity, DatumKind);

#[derive(Default)]
struct Lists {
    /// In the order of their first accesses.
    data: Vec<(Key, Option<FieldId>, Vec<Access>)>,
    places: FxHashMap<Key, usize>,
}

impl Assembly<'_, '_> {
    pub(super) fn race_candidates(&self) -> Vec<Datum> {
        let mut programs = self.world.programs.iter();
        if programs.all(|it| it.kind == ProgramKind::Test) {
            return Vec::new();
        }
        let (near, mut lists) = (self.near_frames(), Lists::default());
        self.list_fields(&near, &mut lists);
        self.list_objects(&near, &mut lists);
        let changing = lists.data.into_iter().filter(|(_, field, accesses)| {
            let mut stores = accesses.iter().filter(|it| it.stores());
            stores.any(|it| !self.only_constructs(it.at.0, *field))
        });
        let describe =
            |((identity, kind), field, mut accesses): (Key, Option<FieldId>, Vec<Access>)| {
                // One call can read, and then store.
                accesses.sort_by_key(|it| (it.at, it.mode));
                accesses.dedup_by(|next, kept| {
                    let is_same = next.at == kept.at;
                    if is_same && next.mode != kept.mode {
                        kept.mode = AccessMode::Update;
                    }
                    is_same
                });
                let (catalog, (frame, at)) = (&self.world.code.catalog, accesses[0].at);
                let made = identity.thing().and_then(|it| self.world.things[it].made);
                let made = self.instruction_at(made.unwrap_or(Place { frame, at }));
                let declared = field.map(|it: FieldId| catalog.fields[it].location);
                let created = declared.unwrap_or_else(|| catalog.workspace.location(made));
                Datum {
                    kind,
                    field,
                    object: self.nameless_object(identity, ObjectKind::Field, created),
                    common_to: self.threads_in_common(identity.thing(), &accesses),
                    accesses,
                }
            };
        changing.map(describe).collect()
    }

    /// Works out the order of threads, at the accesses too.
    pub(super) fn order_threads_at(&mut self, data: &[Datum]) {
        let mut marked = FxHashSet::default();
        for &Access { at, .. } in data.iter().flat_map(|it| &it.accesses) {
            if self.synchronises[at.0] {
                let items = &mut self.items[at.0];
                let place = items.partition_point(|it| it.at < at.1);
                if items.get(place).is_none_or(|it| it.at != at.1) {
                    let (action, objects) = (Action::Read, Default::default());
                    let mark = EventKind::Operation { action, objects };
                    items.insert(place, Item::new(at.1, 0, mark));
                    marked.insert(at.0);
                }
            }
        }
        self.order_threads();
        for frame in marked {
            self.items[frame].retain(|it| {
                !matches!(&it.kind, EventKind::Operation { action: Action::Read, objects } if objects.is_empty())
            });
        }
    }

    /// For each frame, how many more frames below it would still be near; 0 if it is not near.
    fn near_frames(&self) -> IndexVec<FrameId, u8> {
        let (world, claims) = (self.world, &self.world.code.claims);
        let own = |frame: &crate::solve::Frame| {
            let owner = world.code.catalog.functions[frame.function].owner;
            match owner.map(|it| claims.of_types[it]) {
                _ if claims.safe_functions.contains(&frame.function) => NEAR_MARK,
                Some(Claim::ThreadSafe) => NEAR_MARK,
                Some(Claim::Locks) => NEAR_LOCK,
                _ => u8::from(world.code.summaries[frame.function].locks) * NEAR_LOCK,
            }
        };
        let mut near: IndexVec<FrameId, u8> = world.frames.iter().map(own).collect();
        for &(frame, thread) in &self.entrances {
            if let ThreadKind::Spawned | ThreadKind::Task | ThreadKind::Handler =
                self.threads[thread].kind
            {
                near[frame] = NEAR_START;
            }
        }
        for left in (2..=NEAR_START).rev() {
            for frame in near.indices() {
                if near[frame] != left {
                    continue;
                }
                for item in self.items[frame]
                    .iter()
                    .filter(|it| it.basis <= Basis::Open)
                {
                    if let EventKind::Call { targets, .. } = &item.kind
                        && targets.len() <= MAX_CALLEES
                    {
                        targets
                            .iter()
                            .for_each(|&it| near[it] = near[it].max(left - 1));
                    }
                }
            }
        }
        near
    }

    fn list_fields(&self, near: &IndexVec<FrameId, u8>, lists: &mut Lists) {
        let (world, catalog) = (self.world, &self.world.code.catalog);
        let reached = || {
            world
                .frames
                .indices()
                .filter(|&it| self.reach.is_reached(it))
        };
        let mut seen = FixedBitSet::with_capacity(catalog.functions.len());
        let mut wanted = FixedBitSet::with_capacity(catalog.fields.len());
        wanted.extend(world.code.claims.guarded_fields.iter().map(|it| it.index()));
        for frame in reached().filter(|&it| near[it] > 0) {
            if !seen.put(world.frames[frame].function.index()) {
                let fields = self.summary(frame).statements.iter().filter_map(field_of);
                wanted.extend(fields.map(|it| it.0.index()));
            }
        }
        let changes = world.acts.iter().filter(|it| it.verb == Verb::Write);
        let changes = changes.filter_map(|it| it.from.place());
        let changes: FxHashSet<_> = changes
            .filter(|&it| self.has_one_owner(it.frame))
            .map(|it| self.instruction_at(it))
            .collect();
        // What a function touches is the same in each of its frames.
        let (mut touched, mut stored) = (FxHashMap::default(), FxHashSet::default());
        for frame in reached() {
            let touches = || {
                let mut touches = Vec::new();
                for statement in &self.summary(frame).statements {
                    let field = field_of(statement).filter(|it| wanted.contains(it.0.index()));
                    let Some((field, base)) = field else { continue };
                    let is_change =
                        |at| changes.contains(&self.instruction_at(Place { frame, at }));
                    let parts = self.parts_of(frame, statement, field, &is_change);
                    touches.extend(parts.into_iter().map(|part| (field, base, part)));
                }
                let stores = touches.iter().filter(|it| it.2.mode != AccessMode::Read);
                let changes = stores.filter(|it| !self.only_constructs(frame, Some(it.0)));
                stored.extend(changes.map(|it| (it.0, it.2.kind)));
                touches
            };
            touched
                .entry(world.frames[frame].function)
                .or_insert_with(touches);
        }
        for frame in reached() {
            for &(field, var, part) in &touched[&world.frames[frame].function] {
                if !stored.contains(&(field, part.kind)) {
                    continue;
                }
                let owners = var.map(|var| world.objects_in(world.node_of(frame, var)));
                let owners: smallvec::SmallVec<[_; 4]> = owners.into_iter().flatten().collect();
                let access = Access {
                    at: (frame, part.at),
                    mode: part.mode,
                    var,
                    is_exact: owners.len() <= 1,
                };
                let shared = owners.into_iter().filter(|&it| {
                    !self.heap.stays_in_thread(it)
                        && world.member_of(it, Member::Field(field)).is_some()
                });
                for owner in shared.map(Some).chain(var.is_none().then_some(None)) {
                    lists.add(
                        (Identity::Field(owner, field), part.kind),
                        Some(field),
                        access,
                    );
                }
            }
        }
    }

    /// What a load or a store of a field does to the field, and to what is in it.
    fn parts_of(
        &self,
        frame: FrameId,
        statement: &Statement,
        field: FieldId,
        is_change: &dyn Fn(threadchart_ir::InstructionId) -> bool,
    ) -> Vec<Part> {
        let (catalog, body) = (&self.world.code.catalog, self.body(frame));
        let (info, at) = (&catalog.fields[field], statement.at);
        let is_store = matches!(
            statement.flow,
            Flow::Store { .. } | Flow::StoreStatic { .. }
        );
        let mode = if is_store {
            AccessMode::Write
        } else {
            AccessMode::Read
        };
        if self.has_one_owner(frame) {
            // Only a `static mut` lets two threads at one value, and all of it counts as one.
            if !info.flags.contains(Flags::MUTABLE) {
                return Vec::new();
            }
            let kind = catalog
                .content(&info.declared.ty)
                .head()
                .and_then(|it| catalog.kind(it));
            let is_safe = matches!(kind, Some(Kind::Atomic | Kind::Channel));
            if is_safe && !is_store {
                return vec![Part {
                    at,
                    kind: DatumKind::Field,
                    mode,
                }];
            }
            let mut elements = Vec::new();
            parts_touched(body, at, None, &mut elements);
            if !elements.is_empty() {
                return elements;
            }
            let changes = |at| is_change(at) || self.borrows_mutably(frame, at);
            let is_changed = super::parts::is_changed_through(body, at, changes);
            let mode = if is_changed { AccessMode::Write } else { mode };
            let kind = DatumKind::Field;
            return vec![Part { at, kind, mode }];
        }
        let kind = match info.flags {
            _ if is_store && !matches!(body.instructions[at].op, Op::Write { .. }) => None,
            flags if flags.contains(Flags::VOLATILE) => Some(DatumKind::Volatile),
            flags if flags.contains(Flags::FINAL) => None,
            _ => Some(DatumKind::Field),
        };
        let mut parts = Vec::from_iter(kind.map(|kind| Part { at, kind, mode }));
        let name = match info.declared.ty {
            Ty::Plain(name) | Ty::Foreign { name, .. } => Some(name),
            Ty::Named(id, _) => Some(catalog.types[id].name),
            _ => None,
        };
        let changers = name.and_then(|it| catalog.library.stateful.get(&it));
        if !is_store && (changers.is_some() || !info.declared.ty.arguments().is_empty()) {
            parts_touched(body, at, changers, &mut parts);
        }
        parts
    }

    fn borrows_mutably(&self, frame: FrameId, at: threadchart_ir::InstructionId) -> bool {
        let mut items = self.items[frame].iter().filter(|it| it.at == at);
        items.any(|item| {
            matches!(&item.kind, EventKind::Call { targets, .. } if targets.iter().any(|&it| {
                let function = self.world.frames[it].function;
                self.world.code.catalog.functions[function].flags.contains(Flags::MUTABLE)
            }))
        })
    }

    fn list_objects(&self, near: &IndexVec<FrameId, u8>, lists: &mut Lists) {
        let world = self.world;
        let accesses = || {
            world.acts.iter().filter_map(|act| {
                let place = act
                    .from
                    .place()
                    .filter(|it| self.reach.is_reached(it.frame));
                Some((act, place?, mode_of(act)?))
            })
        };
        let filled = self.heap.cells().iter().filter_map(|it| match it.2 {
            Member::Field(field) => Some(field),
            _ => None,
        });
        let statics = world
            .statics
            .iter()
            .filter(|it| !world.nodes[*it.1].things.is_empty());
        let assigned: FxHashSet<_> = filled.chain(statics.map(|it| *it.0)).collect();
        let mut kinds = FxHashMap::default();
        for (act, ..) in accesses().filter(|it| near[it.1.frame] > 0) {
            for thing in world.objects_in(act.on).map(|it| world.things[it].core) {
                kinds
                    .entry(thing)
                    .or_insert_with(|| self.datum_kind(thing, &assigned));
            }
        }
        for (act, place, mode) in accesses() {
            let Some(call) = world.sites[act.call].call else {
                continue;
            };
            let var = call.receiver.or_else(|| call.arguments.first()?.var);
            let mut is_exact = None;
            for thing in world.objects_in(act.on).map(|it| world.things[it].core) {
                let kind = kinds.get(&thing).copied().flatten();
                let kind = kind.filter(|it| it.is_atomic() || !self.has_one_owner(place.frame));
                let Some(kind) = kind else { continue };
                let access = Access {
                    at: (place.frame, place.at),
                    mode,
                    var,
                    is_exact: *is_exact.get_or_insert_with(|| {
                        let mut all = world.objects_in(act.on);
                        all.all(|it| world.things[it].core == thing)
                    }),
                };
                let field = var.and_then(|var| self.field_behind(place.frame, var));
                lists.add((Identity::Thing(thing), kind), field, access);
            }
        }
    }

    fn datum_kind(&self, id: ThingId, assigned: &FxHashSet<FieldId>) -> Option<DatumKind> {
        let (world, thing) = (self.world, &self.world.things[id]);
        let ty = thing.ty.filter(|_| !self.heap.stays_in_thread(id))?;
        let is_wrapped = || {
            world
                .cells
                .contains_key(&(id, Member::Named("monitor".into())))
        };
        match (world.code.catalog.kind(ty)?, world.code.is_thread_safe(ty)) {
            (Kind::Atomic, _) => Some(DatumKind::Atomic),
            (Kind::Channel, _) | (_, Some(true)) => Some(DatumKind::ConcurrentCollection),
            (Kind::Collection, _) if is_wrapped() => Some(DatumKind::SynchronizedCollection),
            (Kind::Collection, Some(false)) => Some(DatumKind::Collection),
            (Kind::Collection, None) => match thing.what {
                What::StandIn {
                    declaration: Declaration::Field(field),
                    whence: Whence::Unseen,
                    ..
                } if !assigned.contains(&field) => Some(DatumKind::UnknownCollection),
                _ => None,
            },
            _ => None,
        }
    }

    fn field_behind(&self, frame: FrameId, var: Var) -> Option<FieldId> {
        let variables = &self.summary(frame).variables;
        let sources = std::iter::successors(Some(variables[var].source), |it| match *it {
            Source::Same(same) => Some(variables[same].source),
            _ => None,
        });
        sources.take(8).find_map(|it| match it {
            Source::Member(_, Member::Field(field)) | Source::Static(field) => Some(field),
            _ => None,
        })
    }

    fn has_one_owner(&self, frame: FrameId) -> bool {
        let catalog = &self.world.code.catalog;
        let file = catalog.functions[self.world.frames[frame].function].at.file;
        catalog.workspace.files[file].language.drops_values()
    }

    /// It sets up the new object or class that has the field, and starts no thread that could see it meanwhile.
    fn only_constructs(&self, frame: FrameId, field: Option<FieldId>) -> bool {
        let is_static = |it: FieldId| {
            self.world.code.catalog.fields[it]
                .flags
                .contains(Flags::STATIC)
        };
        let key = self.world.frames[frame].function;
        match self.world.code.catalog.functions[key].kind {
            FunctionKind::StaticInitializer => true,
            FunctionKind::Constructor | FunctionKind::InstanceInitializer => {
                !self.world.code.summaries[key].synchronises && !field.is_some_and(is_static)
            }
            _ => false,
        }
    }
}

impl Lists {
    fn add(&mut self, key: Key, field: Option<FieldId>, access: Access) {
        let place = *self.places.entry(key).or_insert(self.data.len());
        if place == self.data.len() {
            self.data.push((key, None, Vec::new()));
        }
        let (_, known, accesses) = &mut self.data[place];
        *known = known.or(field);
        accesses.push(access);
    }
}

/// The field that a statement loads or stores, with the variable that has it.
fn field_of(statement: &Statement) -> Option<(FieldId, Option<Var>)> {
    match statement.flow {
        Flow::LoadStatic { field, .. } | Flow::StoreStatic { field, .. } => Some((field, None)),
        Flow::Load { base, member, .. } | Flow::Store { base, member, .. } => match member {
            Member::Field(field) => Some((field, Some(base))),
            _ => None,
        },
        _ => None,
    }
}

fn mode_of(act: &Act) -> Option<AccessMode> {
    let has = |modifier| act.modifiers.contains(modifier);
    match act.verb {
        Verb::Read => Some(AccessMode::Read),
        Verb::Write if has(Modifiers::MAYBE) => Some(AccessMode::Update),
        Verb::Write | Verb::Receive if has(Modifiers::TRY) => Some(AccessMode::Take),
        Verb::Write | Verb::Send => Some(AccessMode::Write),
        _ => None,
    }
}
