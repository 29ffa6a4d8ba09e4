//! Events for the operations on locks, channels and signals.

use super::objects::{Identity, Role};
use super::{Assembly, Item, Outcome};
use crate::solve::{Act, Declaration, Mode, NodeId, Place, What, Whence};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use threadchart_effects::{Modifiers, Verb};
use threadchart_ir::Name;
use threadchart_pcfg::{Action, EventKind, FrameId, LockMode, ObjectKind, Waits, Wakes};
use threadchart_resolve::{Expectation, Flow, Ty, Var};

struct Operation {
    place: Place,
    step: u8,
    verb: Verb,
    modifiers: Modifiers,
    on: NodeId,
    operand: Option<Var>,
}

impl Assembly<'_, '_> {
    pub(super) fn add_operations(&mut self) {
        let world = self.world;
        let handles = world.spawns.iter().filter_map(|spawn| spawn.handle);
        let handles: FxHashSet<_> = handles.flat_map(|node| world.objects_in(node)).collect();
        let mut lacking = Vec::new();
        for operation in self.operations() {
            let operand = operation
                .operand
                .map(|var| world.node_of(operation.place.frame, var));
            if operation.verb != Verb::Release
                && operand.is_some_and(|node| world.nodes[node].things.len() > world.limits.objects)
            {
                let cost = "can act on more objects than are followed, so some of its edges may be missing";
                self.outcomes
                    .bounds
                    .push((self.instruction_at(operation.place), cost));
            }
            let role = role_of(operation.verb, operation.modifiers);
            let (mut objects, mut outcome) = (SmallVec::<[_; 2]>::new(), None);
            for thing in world
                .objects_in(operation.on)
                .map(|thing| world.things[thing].core)
            {
                let what = world.things[thing].what;
                let Some(kind) = self
                    .kind_in_role(thing, role)
                    .filter(|_| !matches!(what, What::Unknown(_)))
                    .filter(|_| self.own_handle(thing).is_none())
                else {
                    continue;
                };
                // Waiting for a task's future is a join, and nothing more.
                let found = if kind == ObjectKind::Flag && handles.contains(&thing) {
                    Outcome::NoOperation
                } else {
                    let object = self.objects.id(Identity::Thing(thing), role, kind);
                    if !objects.contains(&object) {
                        objects.push(object);
                    }
                    match what {
                        What::StandIn {
                            whence: Whence::Unseen,
                            ..
                        } => Outcome::Declared,
                        _ => Outcome::Resolved,
                    }
                };
                outcome = outcome.max(Some(found));
            }
            match outcome {
                Some(outcome) => self.add_operation(&operation, objects, outcome),
                None if operation.modifiers.contains(Modifiers::MONITOR) => lacking.push(operation),
                None if world.objects_in(operation.on).next().is_some() => {
                    self.record(&operation, Outcome::NoOperation)
                }
                None => {}
            }
        }
        self.fall_back_on_declarations(lacking);
        self.record_calls();
    }

    fn operations(&self) -> Vec<Operation> {
        let world = self.world;
        let of_act = |act: &Act| {
            let is_operation = !matches!(
                act.verb,
                Verb::Join | Verb::Interrupt | Verb::Read | Verb::Write
            );
            let place = act
                .from
                .place()
                .filter(|_| is_operation && !matches!(act.from.mode, Mode::Spawns(_)))?;
            let operand = world.sites[act.call].call.and_then(|call| call.receiver);
            Some(Operation {
                place,
                step: act.from.step,
                verb: act.verb,
                modifiers: act.modifiers,
                on: act.on,
                operand,
            })
        };
        let mut operations: Vec<_> = world.acts.iter().filter_map(of_act).collect();
        for frame in world
            .frames
            .indices()
            .filter(|&frame| self.summary(frame).locks)
        {
            for statement in &self.summary(frame).statements {
                if let Flow::Monitor { object, enters } = statement.flow {
                    operations.push(Operation {
                        place: Place {
                            frame,
                            at: statement.at,
                        },
                        step: 0,
                        verb: if enters { Verb::Acquire } else { Verb::Release },
                        modifiers: Modifiers::MONITOR | Modifiers::REENTRANT,
                        on: world.node_of(frame, object),
                        operand: Some(object),
                    });
                }
            }
        }
        operations
    }

    /// Anything has a monitor, so one whose object is not known stands for its declaration.
    fn fall_back_on_declarations(&mut self, lacking: Vec<Operation>) {
        let world = self.world;
        for operation in lacking {
            let Some(operand) = operation.operand else {
                continue;
            };
            let node = world.node_of(operation.place.frame, operand);
            let is_resolved = self
                .outcomes
                .operations
                .get(&self.instruction_at(operation.place))
                == Some(&Outcome::Resolved);
            if is_resolved && world.nodes[node].things.is_empty() {
                continue;
            }
            let role = role_of(operation.verb, operation.modifiers);
            let kind = if role == Role::WaitSet {
                ObjectKind::Condition
            } else {
                ObjectKind::Lock
            };
            let declaration: Declaration = world.nodes[node].declaration;
            let object = self.objects.id(Identity::Declared(declaration), role, kind);
            self.add_operation(
                &operation,
                SmallVec::from_slice(&[object]),
                Outcome::Declared,
            );
        }
    }

    /// Calls that looked like operations, and did not turn out as such.
    fn record_calls(&mut self) {
        for site in &self.world.sites {
            let Some((call, place)) = site.call.zip(site.from.place()) else {
                continue;
            };
            let outcome = match call.expectation {
                Expectation::Operation | Expectation::Suspect if !site.callees.is_empty() => {
                    Outcome::NoOperation
                }
                Expectation::Suspect if site.unseen && self.has_no_type(site.receiver) => {
                    Outcome::Suspect
                }
                _ => continue,
            };
            let known = self
                .outcomes
                .operations
                .entry(self.instruction_at(place))
                .or_insert(outcome);
            *known = outcome.max(*known);
        }
    }

    fn has_no_type(&self, receiver: Option<NodeId>) -> bool {
        let world = self.world;
        receiver.is_none_or(|node| {
            world.nodes[node]
                .things
                .iter()
                .all(|&it| matches!(world.things[it].what, What::Unknown(_)))
        })
    }

    fn add_operation(
        &mut self,
        operation: &Operation,
        objects: SmallVec<[threadchart_pcfg::ObjectId; 2]>,
        outcome: Outcome,
    ) {
        self.record(operation, outcome);
        let &Operation {
            place,
            step,
            verb,
            modifiers,
            operand,
            ..
        } = operation;
        let capacity = operand
            .filter(|_| objects.len() == 1 && role_of(verb, modifiers) == Role::Channel)
            .and_then(|it| self.capacity_in_type(place.frame, it));
        for &object in &objects {
            let key = &mut self.objects.keys[object];
            key.reentrant |= modifiers.contains(Modifiers::REENTRANT);
            key.capacity = key.capacity.or(capacity);
            key.masks |= modifiers.contains(Modifiers::MASKS);
        }
        if !objects.is_empty() {
            let kind = EventKind::Operation {
                action: action_of(verb, modifiers),
                objects,
            };
            self.items[place.frame].push(Item {
                modifiers,
                operand,
                ..Item::new(place.at, step, kind)
            });
        }
    }

    /// The const argument that the table calls `size`: a number, or the name of a constant.
    fn capacity_in_type(&self, frame: FrameId, var: Var) -> Option<u32> {
        let catalog = &self.world.code.catalog;
        let ty = catalog.content(&self.summary(frame).variables[var].declared.ty);
        match *catalog.slot_type(ty, Name::from("size")) {
            Ty::Plain(number) => number.parse().ok(),
            Ty::Foreign { name, .. } => {
                let file = self.function_of(frame).file;
                let statics = catalog.workspace.files[file].ir.statics.iter();
                let mut named = statics.filter(|it| it.field.name == name);
                let only = named.next().filter(|_| named.next().is_none())?;
                u32::try_from(only.field.literal?).ok()
            }
            _ => None,
        }
    }

    fn record(&mut self, operation: &Operation, outcome: Outcome) {
        if !matches!(operation.verb, Verb::Release | Verb::Suspend | Verb::Resume) {
            let known = self
                .outcomes
                .operations
                .entry(self.instruction_at(operation.place))
                .or_insert(outcome);
            *known = outcome.max(*known);
        }
    }
}

pub(super) fn waits_of(modifiers: Modifiers) -> Waits {
    match modifiers {
        it if it.contains(Modifiers::TRY) => Waits::Never,
        it if it.contains(Modifiers::TIMED) => Waits::Timed,
        _ => Waits::Forever,
    }
}

fn role_of(verb: Verb, modifiers: Modifiers) -> Role {
    match (verb, modifiers.contains(Modifiers::MONITOR)) {
        (Verb::Signal | Verb::Wait, true) => Role::WaitSet,
        (_, true) => Role::Monitor,
        (Verb::Signal | Verb::Wait, false) => Role::Signal,
        (Verb::Send | Verb::Receive | Verb::Drain, false) => Role::Channel,
        _ => Role::Lock,
    }
}

fn action_of(verb: Verb, modifiers: Modifiers) -> Action {
    let mode = if modifiers.contains(Modifiers::SHARED) {
        LockMode::Shared
    } else {
        LockMode::Exclusive
    };
    let waits = waits_of(modifiers);
    match verb {
        Verb::Acquire => Action::Acquire(mode, waits),
        Verb::Release => Action::Release(mode),
        Verb::Send => Action::Send(waits),
        Verb::Receive => Action::Receive(waits),
        Verb::Drain => Action::Drain(waits),
        Verb::Signal if modifiers.contains(Modifiers::ALL) => Action::Signal(Wakes::All),
        Verb::Signal => Action::Signal(Wakes::One),
        Verb::Wait | Verb::Join | Verb::Interrupt => Action::Wait(waits),
        Verb::Suspend => Action::Suspend,
        Verb::Resume => Action::Resume,
        Verb::Read => Action::Read,
        Verb::Write => Action::Write,
    }
}
