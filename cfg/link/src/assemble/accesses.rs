//! Reads and writes of the data that threads share.

use super::Assembly;
use super::objects::{Identity, Role};
use crate::solve::{Place, What};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use threadchart_effects::Verb;
use threadchart_ir::{Flags, FunctionKind};
use threadchart_pcfg::{Action, EventKind, Instances, ObjectKind, ThreadId, ThreadKind};
use threadchart_resolve::{FieldId, Flow, Member};

#[derive(Clone, Copy)]
struct Access {
    place: Place,
    step: u8,
    datum: Identity,
    kind: ObjectKind,
    writes: bool,
}

/// As much of who touches a datum as it takes to tell whether it is shared.
#[derive(Default)]
struct Users {
    first: Option<ThreadId>,
    shared: bool,
    written: bool,
}

impl Assembly<'_, '_> {
    pub(super) fn add_accesses(&mut self) {
        let mut accesses = Vec::new();
        self.collect_table_accesses(&mut accesses);
        self.collect_field_accesses(&mut accesses);
        accesses.retain(|access| self.can_be_shared(access));
        let mut users: FxHashMap<Identity, Users> = FxHashMap::default();
        for access in &accesses {
            let users = users.entry(access.datum).or_default();
            users.written |= access.writes;
            let is_confined = access
                .datum
                .thing()
                .is_some_and(|thing| self.heap.is_confined(thing));
            for thread in self
                .reach
                .threads(access.place.frame)
                .take(if users.shared { 0 } else { 8 })
            {
                let is_entry = |thread: ThreadId| {
                    is_confined
                        && matches!(
                            self.threads[thread].kind,
                            ThreadKind::Main | ThreadKind::Caller
                        )
                };
                let first = *users.first.get_or_insert(thread);
                users.shared |= !(is_entry(first) && is_entry(thread))
                    && (first != thread || self.threads[thread].instances != Instances::One);
            }
        }
        for access in accesses
            .into_iter()
            .filter(|access| users[&access.datum].shared && users[&access.datum].written)
        {
            let objects =
                SmallVec::from_slice(&[self.objects.id(access.datum, Role::Data, access.kind)]);
            let action = if access.writes {
                Action::Write
            } else {
                Action::Read
            };
            self.add_item(
                access.place,
                access.step,
                EventKind::Operation { action, objects },
            );
        }
    }

    /// Where values have one owner, threads change one together only atomically or under a lock.
    fn can_be_shared(&self, access: &Access) -> bool {
        if access
            .datum
            .thing()
            .is_some_and(|thing| self.heap.stays_in_thread(thing))
        {
            return false;
        }
        let file = self.instruction_at(access.place).function.file;
        !self.world.code.catalog.workspace.files[file]
            .language
            .drops_values()
            || access.kind == ObjectKind::Atomic
            || access
                .datum
                .thing()
                .is_none_or(|thing| self.heap.is_guarded(thing))
    }

    fn collect_table_accesses(&self, accesses: &mut Vec<Access>) {
        let world = self.world;
        for act in world
            .acts
            .iter()
            .filter(|act| matches!(act.verb, Verb::Read | Verb::Write))
        {
            let Some(place) = act
                .from
                .place()
                .filter(|place| self.reach.is_reached(place.frame))
            else {
                continue;
            };
            for thing in world
                .objects_in(act.on)
                .map(|thing| world.things[thing].core)
            {
                if let Some(kind) = self.kind_in_role(thing, Role::Data) {
                    let (step, datum) = (act.from.step, Identity::Thing(thing));
                    accesses.push(Access {
                        place,
                        step,
                        datum,
                        kind,
                        writes: act.verb == Verb::Write,
                    });
                }
            }
        }
    }

    fn collect_field_accesses(&self, accesses: &mut Vec<Access>) {
        let (world, catalog) = (self.world, &self.world.code.catalog);
        let kind_of = |field: FieldId| match catalog.fields[field].flags {
            flags if flags.contains(Flags::VOLATILE) => Some(ObjectKind::VolatileField),
            flags if flags.intersects(Flags::FINAL | Flags::THREAD_LOCAL | Flags::CONSTANT) => None,
            _ => world
                .code
                .options
                .plain_accesses
                .then_some(ObjectKind::Field),
        };
        for frame in world
            .frames
            .indices()
            .filter(|&frame| self.reach.is_reached(frame))
        {
            let summary = self.summary(frame);
            if !summary.touches_volatile && !world.code.options.plain_accesses {
                continue;
            }
            let kind = catalog.functions[world.frames[frame].function].kind;
            for statement in &summary.statements {
                let place = Place {
                    frame,
                    at: statement.at,
                };
                let writes = matches!(
                    statement.flow,
                    Flow::Store { .. } | Flow::StoreStatic { .. }
                );
                let mut add = |datum, field| {
                    accesses.extend(kind_of(field).map(|kind| Access {
                        place,
                        step: 0,
                        datum,
                        kind,
                        writes,
                    }))
                };
                match statement.flow {
                    Flow::LoadStatic { field, .. } | Flow::StoreStatic { field, .. }
                        if kind != FunctionKind::StaticInitializer =>
                    {
                        add(Identity::Field(None, field), field);
                    }
                    // Filling a struct literal is making it, not writing to it.
                    Flow::Store { .. }
                        if !matches!(
                            self.body(frame).instructions[statement.at].op,
                            threadchart_ir::Op::Write { .. }
                        ) => {}
                    Flow::Load { base, member, .. } | Flow::Store { base, member, .. } => {
                        if matches!(member, Member::Field(field) if kind_of(field).is_none()) {
                            continue;
                        }
                        for thing in world.objects_in(world.node_of(frame, base)) {
                            let is_object = !matches!(world.things[thing].what, What::Constant);
                            if let Some(Member::Field(field)) =
                                world.member_of(thing, member).filter(|_| is_object)
                            {
                                add(Identity::Field(Some(thing), field), field);
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
    }
}
