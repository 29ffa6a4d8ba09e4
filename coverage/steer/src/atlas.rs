//! What the graph says of each place at which a thread can stand.

use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::{FileId, FunctionRef, InstructionRef, Location};
use threadchart_pcfg::{Action, EventKind, LockMode, ObjectId, Pcfg};

pub struct Atlas<'a> {
    pub pcfg: &'a Pcfg,
    operations: BTreeMap<Location, Operation>,
    by_object: FxHashMap<(ObjectId, Role), BTreeSet<Location>>,
    /// From the call of a wrapper that returns holding a lock, to where the lock is taken.
    takings: FxHashMap<Location, BTreeSet<Location>>,
}

struct Operation {
    instruction: InstructionRef,
    roles: BTreeSet<Role>,
    objects: BTreeSet<ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    Lock,
    /// Beside [`Self::Lock`], unless it is for reading.
    LockAlone,
    Send,
    Receive,
    Signal,
    Wait,
    Start,
    Join,
    Read,
    Write,
}

impl<'a> Atlas<'a> {
    pub fn new(pcfg: &'a Pcfg) -> Self {
        let mut atlas = Self {
            pcfg,
            operations: BTreeMap::new(),
            by_object: FxHashMap::default(),
            takings: FxHashMap::default(),
        };
        for (id, frame) in pcfg.frames.iter_enumerated() {
            for event in &frame.events {
                if let Some((role, objects)) = role_of(&event.kind) {
                    let instruction = pcfg.instruction_ref((id, event.at));
                    atlas.add(instruction, role, objects);
                    if role == Role::LockAlone {
                        atlas.add(instruction, Role::Lock, objects);
                    }
                }
            }
            for hold in frame.sections.iter().flat_map(|it| &it.holds) {
                let takings = atlas.takings.entry(pcfg.location((id, hold.opened)));
                takings.or_default().insert(pcfg.location(hold.taken));
            }
        }
        atlas
    }

    fn add(&mut self, instruction: InstructionRef, role: Role, objects: &[ObjectId]) {
        let place = self.pcfg.workspace.location(instruction);
        let operation = self.operations.entry(place).or_insert(Operation {
            instruction,
            roles: BTreeSet::new(),
            objects: BTreeSet::new(),
        });
        operation.roles.insert(role);
        operation.objects.extend(objects);
        for &object in objects {
            let places = self.by_object.entry((object, role)).or_default();
            places.insert(place);
        }
    }

    pub(crate) fn has(&self, place: Location, role: Role) -> bool {
        (self.operations.get(&place)).is_some_and(|it| it.roles.contains(&role))
    }

    pub(crate) fn objects(&self, place: Location) -> impl Iterator<Item = ObjectId> {
        let operation = self.operations.get(&place);
        operation.into_iter().flat_map(|it| &it.objects).copied()
    }

    pub(crate) fn function(&self, place: Location) -> Option<FunctionRef> {
        Some(self.operations.get(&place)?.instruction.function)
    }

    /// The places that have this role on one of the objects.
    pub(crate) fn users(
        &self,
        objects: impl IntoIterator<Item = ObjectId>,
        role: Role,
    ) -> BTreeSet<Location> {
        let users = (objects.into_iter()).filter_map(|it| self.by_object.get(&(it, role)));
        users.flatten().copied().collect()
    }

    /// Where the lock of a section that opens here is taken.
    pub(crate) fn takings(&self, opened: Location) -> Vec<Location> {
        let known = self.takings.get(&opened);
        known.map_or(vec![opened], |it| it.iter().copied().collect())
    }

    pub(crate) fn on_line(&self, file: FileId, line: u32) -> impl Iterator<Item = Location> {
        let [first, last] = [0, u32::MAX].map(|offset| Location { file, offset });
        let places = self.operations.range(first..=last).map(|it| *it.0);
        places.filter(move |&it| self.line(it) == line)
    }

    pub(crate) fn line(&self, place: Location) -> u32 {
        self.pcfg.show(place).line
    }

    /// Whether code that synchronises runs between the gate of an access and the access itself, as
    /// in `total = queue.take()`.
    pub(crate) fn has_synchronising_operand(&self, place: Location) -> bool {
        let (pcfg, Some(function)) = (self.pcfg, self.pcfg.function_at(place)) else {
            return false;
        };
        let instructions = &pcfg.workspace.function(function).body.instructions;
        let own = instructions.iter().filter(|it| it.at == place.offset);
        let operands = place.offset + 1..own.map(|it| it.span.end).max().unwrap_or(0);
        let frames = pcfg.frames_of(function).iter();
        let events = frames.flat_map(|&it| &pcfg.frames[it].events);
        let mut inner = events.filter(|it| operands.contains(&instructions[it.at].at));
        inner.any(|event| match role_of(&event.kind) {
            Some((role, _)) => !matches!(role, Role::Read | Role::Write),
            None => (event.targets().iter()).any(|&it| pcfg.frames[it].synchronises),
        })
    }
}

fn role_of(event: &EventKind) -> Option<(Role, &[ObjectId])> {
    let (action, objects) = match event {
        EventKind::Operation { action, objects } => (action, objects),
        EventKind::Spawn { .. } => return Some((Role::Start, &[])),
        EventKind::Join { .. } => return Some((Role::Join, &[])),
        EventKind::Call { .. } => return None,
    };
    let role = match action {
        Action::Acquire(LockMode::Exclusive, _) => Role::LockAlone,
        Action::Acquire(..) => Role::Lock,
        Action::Send(_) => Role::Send,
        Action::Receive(_) | Action::Drain(_) => Role::Receive,
        Action::Signal(_) => Role::Signal,
        Action::Wait(_) => Role::Wait,
        Action::Read => Role::Read,
        Action::Write => Role::Write,
        _ => return None,
    };
    Some((role, objects))
}
