//! Turns the steps of one program's threads into guards and actions.

mod channels;
mod locks;
mod priorities;
mod ranges;
mod signals;
mod threads;
mod values;
mod variables;

use super::cast::{Member, Use};
use super::environment::Missing;
use super::scope::Scope;
use super::step::{Memory, Operation, Routine, Step, Verdict};
use super::trace::{Deed, RegionId, Resource};
use super::track::{Arc, SpotId};
use super::wording::{self, Identifiers};
use crate::{Action, Effect, EffectKind, Guard, StateId, Variable, VariableId};
use ranges::Ranges;
use std::cell::RefCell;
use std::collections::BTreeMap;
use threadchart_ir::IndexVec;
use threadchart_pcfg::{ObjectId, Pcfg, ThreadId};
use variables::{Key, Variables};

/// How many messages, and how many permits more than at first, an envelope tells apart.
const SATURATION: i64 = 4;

/// One instance of a thread.
pub(super) struct Region<'a> {
    pub member: &'a Member,
    pub instance: usize,
    /// Those of its XOR state.
    pub name: String,
    pub description: String,
    /// The state of its first spot. The others follow it.
    pub first: StateId,
}

/// One way to take a step.
#[derive(Clone)]
pub(super) struct Alternative {
    pub guard: Guard,
    pub actions: Vec<Action>,
    pub effect: Option<Effect>,
    pub deed: Deed,
    pub description: String,
}

pub(super) struct Encoder<'a> {
    pcfg: &'a Pcfg,
    scope: &'a Scope<'a>,
    ranges: Ranges,
    regions: &'a [Region<'a>],
    missing: &'a Missing,
    instances: BTreeMap<ThreadId, Vec<RegionId>>,
    users: BTreeMap<(Resource, Use), Vec<RegionId>>,
    variables: RefCell<Variables>,
}

impl Region<'_> {
    pub fn state(&self, spot: SpotId) -> StateId {
        self.first + spot.index()
    }
}

impl RegionId {
    /// The value that stands for the region in a variable, where 0 is nobody.
    fn code(self) -> i64 {
        i64::from(self.raw()) + 1
    }
}

impl Alternative {
    pub fn new(description: String) -> Self {
        Self {
            guard: Guard::TRUE,
            actions: Vec::new(),
            effect: None,
            deed: Deed::Quiet,
            description,
        }
    }

    fn with_effect(kind: EffectKind, subjects: Vec<String>, description: String) -> Self {
        Self {
            effect: Some(Effect { kind, subjects }),
            ..Self::new(description)
        }
    }

    fn doing(self, deed: Deed) -> Self {
        Self { deed, ..self }
    }

    fn when(mut self, guard: Guard) -> Self {
        self.guard = Guard::all([self.guard, guard]);
        self
    }

    fn then(mut self, actions: impl IntoIterator<Item = Action>) -> Self {
        self.actions.extend(actions);
        self
    }
}

impl<'a> Encoder<'a> {
    pub fn new(
        scope: &'a Scope<'a>,
        regions: &'a [Region<'a>],
        missing: &'a Missing,
        declared: IndexVec<VariableId, Variable>,
        identifiers: Identifiers,
    ) -> Self {
        let mut encoder = Self {
            pcfg: scope.pcfg,
            scope,
            ranges: Ranges::new(scope.data, regions),
            regions,
            missing,
            instances: BTreeMap::new(),
            users: BTreeMap::new(),
            variables: RefCell::new(Variables::new(declared, identifiers)),
        };
        for (id, region) in encoder.regions() {
            if let Some(thread) = region.member.runner.thread {
                encoder.instances.entry(thread).or_default().push(id);
            }
        }
        for (id, region) in encoder.regions() {
            for &(object, kind) in region.member.uses.keys() {
                for resource in encoder.resources(id, &[object]) {
                    encoder.users.entry((resource, kind)).or_default().push(id);
                }
            }
        }
        encoder
    }

    pub fn regions(&self) -> impl Iterator<Item = (RegionId, &'a Region<'a>)> + use<'a> {
        (0..).map(RegionId::new).zip(self.regions)
    }

    pub fn finish(self) -> (IndexVec<VariableId, Variable>, Identifiers) {
        self.variables.into_inner().finish()
    }

    pub fn alternatives(&self, me: RegionId, arc: &Arc) -> Vec<Alternative> {
        let (test, assignments) = self.data(me, &arc.act);
        let mut alternatives = self.step(me, arc);
        for alternative in &mut alternatives {
            // They read how many messages there are before the step.
            alternative.actions.splice(..0, assignments.iter().cloned());
            alternative.guard = Guard::all([test.clone(), alternative.guard.clone()]);
        }
        alternatives.retain(|it| it.guard != Guard::Constant(false));
        let (guard, mut actions) = self.memory(me, arc.act.memory);
        let guard = Guard::all([guard, self.has_core(me)]);
        actions.extend(self.close_ends(me, arc));
        actions.extend(self.end_thread(me, arc));
        let completed = alternatives.into_iter();
        let completed = completed.map(|it| it.when(guard.clone()).then(actions.clone()));
        completed.collect()
    }

    fn step(&self, me: RegionId, arc: &Arc) -> Vec<Alternative> {
        let callee = |verb, deed, Routine { function, .. }| {
            let name = wording::function_name(&self.pcfg.workspace, function);
            vec![Alternative::new(format!("{verb} {name}")).doing(deed)]
        };
        match &arc.act.step {
            Step::Pass if arc.act.throws() => {
                let kind = EffectKind::Exception;
                vec![Alternative::with_effect(kind, Vec::new(), String::new())]
            }
            Step::Pass => vec![Alternative::new(String::new())],
            Step::Call(routine) => callee("calls", Deed::Calls, *routine),
            Step::Skip(routine) => callee("steps over", Deed::StepsOver, *routine),
            Step::Start => self.start(me, arc.from).into_iter().collect(),
            Step::Spawn(threads) => self.spawn(threads),
            Step::Join {
                threads,
                all,
                outcome,
            } => vec![self.join(me, threads, *all, *outcome)],
            Step::Operation(operation, objects) => {
                self.operation(me, arc.from, operation, &self.resources(me, objects))
            }
        }
    }

    fn operation(
        &self,
        me: RegionId,
        at: SpotId,
        operation: &Operation,
        resources: &[Resource],
    ) -> Vec<Alternative> {
        let each = resources.iter().copied();
        match *operation {
            Operation::Acquire(mode, outcome) => {
                each.map(|it| self.acquire(me, it, mode, outcome)).collect()
            }
            Operation::Release(mode) => self.release(me, at, resources, mode),
            Operation::Send { outcome, hurried } => {
                each.map(|it| self.send(me, it, outcome, hurried)).collect()
            }
            Operation::Handover(outcome) => self.handover(me, resources, outcome),
            Operation::Receive(outcome) => each.flat_map(|it| self.receive(it, outcome)).collect(),
            Operation::Signal { wakes, stays } => each
                .flat_map(|it| self.signal(me, it, wakes, stays))
                .collect(),
            Operation::Enlist { ref locks } => {
                let suspension = self.suspend(me, &self.resources(me, locks));
                self.enlist(me, resources, suspension)
            }
            Operation::Wait(outcome) => self.wait(me, resources, outcome),
            Operation::Resume => vec![self.resume(me, resources)],
        }
    }

    fn memory(&self, me: RegionId, memory: Memory) -> (Guard, Vec<Action>) {
        let code = |verdict| match verdict {
            Verdict::Success => 1,
            Verdict::Failure => 2,
        };
        let variable = || self.variable(Key::Verdict(me));
        match memory {
            Memory::Keep => (Guard::TRUE, Vec::new()),
            Memory::Record(verdict) => (Guard::TRUE, vec![variable().set(code(verdict))]),
            Memory::Expect(verdict) => {
                let guard = verdict.map_or(Guard::TRUE, |it| !variable().is(code(!it)));
                (guard, vec![variable().set(0)])
            }
        }
    }

    /// When an operation gives up. An envelope does not know all reasons, so there it always can.
    fn fails(&self, guard: Guard) -> Guard {
        Guard::any([Guard::Constant(self.scope.is_envelope()), guard])
    }

    /// Adds one to a count that has no bound. In an envelope its greatest value stands for all above.
    fn count_up(&self, key: Key) -> Action {
        let count = self.variable(key);
        match self.saturation(key) {
            Some(most) => Action::when(count.below(most), vec![count.increment()]),
            None => count.increment(),
        }
    }

    /// The ways to take one from a count that is above 0.
    fn count_down(&self, key: Key, taking: Alternative) -> Vec<Alternative> {
        let count = self.variable(key);
        let stays = self
            .saturation(key)
            .map(|most| taking.clone().when(count.is(most)));
        let falls = taking.when(count.above(0)).then([count.decrement()]);
        [falls].into_iter().chain(stays).collect()
    }

    fn saturation(&self, key: Key) -> Option<i64> {
        let most = match key {
            Key::Messages(channel) => self
                .size(channel)
                .is_none_or(|it| it > SATURATION)
                .then_some(SATURATION),
            Key::Permits(semaphore) => Some(self.size(semaphore)? + SATURATION),
            _ => None,
        };
        most.filter(|_| self.scope.is_envelope())
    }

    fn region(&self, id: RegionId) -> &'a Region<'a> {
        &self.regions[id.index()]
    }

    /// A region has its own copy of what is private to its thread. Any other can act on any copy.
    fn resources(&self, me: RegionId, objects: &[ObjectId]) -> Vec<Resource> {
        let region = self.region(me);
        let copies = objects.iter().flat_map(|&object| {
            let owners = &self.pcfg.objects[object].private_to;
            let copies = match region.member.runner.thread {
                Some(thread) if owners.contains(&thread) => region.instance..region.instance + 1,
                _ => 0..self.copies(object),
            };
            copies.map(move |copy| Resource { object, copy })
        });
        copies.collect()
    }

    fn copies(&self, object: ObjectId) -> usize {
        let owners = self.pcfg.objects[object].private_to.iter();
        let counts = owners.filter_map(|it| self.instances.get(it).map(Vec::len));
        counts.max().unwrap_or(1)
    }

    fn users(&self, resource: Resource, kind: Use) -> &[RegionId] {
        self.users.get(&(resource, kind)).map_or(&[], Vec::as_slice)
    }

    fn size(&self, resource: Resource) -> Option<i64> {
        self.pcfg.objects[resource.object].size.map(i64::from)
    }

    /// An alternative that reads as the verb followed by the objects' names.
    fn act(&self, kind: EffectKind, verb: &str, resources: &[Resource]) -> Alternative {
        let names: Vec<_> = resources.iter().map(|&it| self.name(it)).collect();
        let subjects = resources.iter().map(|&it| self.identifier(it)).collect();
        Alternative::with_effect(kind, subjects, format!("{verb} {}", names.join(" or ")))
    }

    fn name(&self, resource: Resource) -> String {
        let name = wording::brief(&self.pcfg.objects[resource.object].name);
        match self.copies(resource.object) {
            1 => name,
            _ => format!("{name} #{}", resource.copy + 1),
        }
    }
}
