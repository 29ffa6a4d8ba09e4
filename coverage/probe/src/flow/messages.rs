//! Follows messages through one function, for the s-use criteria.
//!
//! Before a send, or a call that leads to one, a probe offers the [tag](crate::tags) of its
//! argument. After a receive, or a call that returns its message, a slot takes the message's handle.

use super::Credit;
use super::actions::{Program, Slot, Step, Term};
use super::lanes::{PointId, Points};
use super::segments::{Segments, Stretch, Value};
use super::targets::{GoalId, ON_ENTRY, ReadId, Targets, VariableId};
use crate::tags::{self, Tags};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use threadchart_criteria::{
    Arrival, Consumption, Goal, Landing, Passing, Requirement, RequirementId, Route,
};
use threadchart_ir::{Body, FunctionRef, InstructionRef, Workspace};

/// The definitions of a landing's handle.
const LANDED: u32 = 1;
const OVERWRITTEN: u32 = 2;

pub struct Messages<'a> {
    workspace: &'a Workspace,
    function: FunctionRef,
    /// By the goal of the call.
    offers: BTreeMap<GoalId, Offer>,
    /// The key that each handle is claimed under; none if it comes from a receive.
    handles: BTreeMap<VariableId, Option<u32>>,
    landings: FxHashMap<InstructionRef, VariableId>,
    uses: FxHashMap<GoalId, Vec<(ReadId, Usage)>>,
    /// What each requirement needs of this function.
    needs: Vec<(RequirementId, Need)>,
    placed: FxHashSet<Need>,
}

#[derive(Default)]
struct Offer {
    /// A send finds its tag under 0.
    key: u32,
    /// Each with the definition that a read must see for it to count.
    terms: Vec<(Option<(ReadId, u32)>, Term)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Usage {
    Meets(RequirementId),
    Returns,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Offer(GoalId),
    Use(VariableId, Usage),
    Impossible,
}

impl<'a> Messages<'a> {
    pub fn new(
        workspace: &'a Workspace,
        function: FunctionRef,
        tags: &Tags,
        requirements: &[&Requirement],
        targets: &mut Targets,
    ) -> Self {
        let mut messages = Self {
            workspace,
            function,
            offers: BTreeMap::new(),
            handles: BTreeMap::new(),
            landings: FxHashMap::default(),
            uses: FxHashMap::default(),
            needs: Vec::new(),
            placed: FxHashSet::default(),
        };
        for requirement in requirements {
            let Some(route) = tags::route(requirement) else {
                continue;
            };
            for passing in route.passings().filter(|it| it.call.function == function) {
                let need = messages.add_offer(route, passing, tags, targets);
                (messages.needs).push((requirement.id, need.unwrap_or(Need::Impossible)));
            }
            if let Some(consumption) = &route.consumption {
                messages.add_uses(requirement.id, consumption, targets);
            }
        }
        messages
    }

    fn body(&self) -> &'a Body {
        &self.workspace.function(self.function).body
    }

    fn add_offer(
        &mut self,
        route: &Route,
        passing: &Passing,
        tags: &Tags,
        targets: &mut Targets,
    ) -> Option<Need> {
        let (body, sending) = (self.body(), &*route.sending);
        let bit = tags.bit(sending, route.definition);
        (bit != 0 && !passing.is_blurred).then_some(())?;
        let goal = targets.goal(&Goal {
            spots: vec![body.spot_before(passing.call.instruction)?],
            arrival: Arrival::Expected,
        });
        let offer = self.offers.entry(goal).or_default();
        let mut terms = Vec::new();
        match passing.callee {
            Some(callee) => offer.key = tags::argument_key(self.workspace.function(callee).name),
            None => terms.push((None, Term::bits(tags::signature(sending)))),
        }
        for source in &passing.sources {
            let term = match source.definition {
                Some(definition) if definition == route.definition => Term::bits(bit),
                Some(_) => continue,
                None => Term::given(tags.all_bits(sending)),
            };
            let condition = source
                .condition
                .as_ref()
                .and_then(|(local, set_by, reading)| {
                    targets.read_of(body, (*local, *set_by), reading)
                });
            terms.push((condition, term));
        }
        terms.retain(|it| !offer.terms.contains(it));
        offer.terms.append(&mut terms);
        Some(Need::Offer(goal))
    }

    fn add_uses(&mut self, id: RequirementId, consumption: &Consumption, targets: &mut Targets) {
        for (index, landing) in consumption.landings().enumerate() {
            if landing.at.function != self.function {
                continue;
            }
            let handle = self.handle(consumption, landing, targets);
            let (usage, readings) = match index {
                0 => (Usage::Meets(id), consumption.reading.as_slice()),
                _ => (Usage::Returns, &landing.returns[..]),
            };
            for reading in readings {
                let own = (targets.read(reading.spot, handle), usage);
                let uses = self.uses.entry(targets.goal(&reading.goal)).or_default();
                uses.extend((!uses.contains(&own)).then_some(own));
            }
            self.needs.push((id, Need::Use(handle, usage)));
        }
    }

    fn handle(
        &mut self,
        consumption: &Consumption,
        landing: &Landing,
        targets: &mut Targets,
    ) -> VariableId {
        *self.landings.entry(landing.at).or_insert_with(|| {
            let others = landing.overwritten_by.iter().map(|&it| (it, OVERWRITTEN));
            let handle = targets.handle(others.chain([(landing.at.instruction, LANDED)]).collect());
            let callee = landing.from.map(|it| consumption.landings[it].at.function);
            let key = callee.map(|it| tags::result_key(self.workspace.function(it).name));
            self.handles.insert(handle, key);
            handle
        })
    }

    pub fn observe(
        &mut self,
        points: &Points,
        targets: &Targets,
        segments: &Segments,
        program: &mut Program,
    ) {
        if self.needs.is_empty() {
            return;
        }
        for point in points
            .all
            .indices()
            .filter(|&it| points.all[it].scope.is_some())
        {
            for (&from, stretch) in &segments.behind[point] {
                if let Some(from) = from.filter(|&it| points.can_follow(it, point)) {
                    let reported = segments.ahead[from].as_ref().map(|it| &it.goals);
                    let is_new = |goal: &GoalId| reported.is_none_or(|it| !it.contains(goal));
                    let mut stretch = stretch.clone();
                    stretch.goals.retain(is_new);
                    self.look_back((point, Some(from)), &stretch, targets, program);
                }
            }
            if let Some(ahead) = &segments.ahead[point] {
                self.report((point, None), ahead, Value::Inherited, targets, program);
                self.offer(point, ahead, targets, program);
            }
        }
    }

    fn look_back(
        &mut self,
        at: (PointId, Option<PointId>),
        stretch: &Stretch,
        targets: &Targets,
        program: &mut Program,
    ) {
        self.report(at, stretch, Value::Inherited, targets, program);
        for (&handle, &value) in &stretch.defined {
            if let Some(&key) = self.handles.get(&handle) {
                let slot = program.shadow(handle);
                let step = match value {
                    Value::Defined(LANDED) => Step::Take(slot, key),
                    _ => Step::Set(slot, ON_ENTRY),
                };
                program.push(at.0, at.1, step);
            }
        }
        self.report(at, stretch, Value::Defined(LANDED), targets, program);
    }

    /// Reports the uses of the stretch that saw `value`, which the slots now have.
    fn report(
        &mut self,
        (point, after): (PointId, Option<PointId>),
        stretch: &Stretch,
        value: Value,
        targets: &Targets,
        program: &mut Program,
    ) {
        let mut credits = BTreeMap::<VariableId, Vec<_>>::new();
        let uses = stretch
            .goals
            .iter()
            .filter_map(|it| self.uses.get(it))
            .flatten();
        for &(read, usage) in uses.filter(|it| stretch.reads.get(&it.0) == Some(&value)) {
            let handle = targets.reads[read].1;
            self.placed.insert(Need::Use(handle, usage));
            match usage {
                Usage::Meets(id) => credits
                    .entry(handle)
                    .or_default()
                    .push(Credit::Requirement(id)),
                Usage::Returns => {
                    let key = tags::result_key(self.workspace.function(self.function).name);
                    let slot = program.shadow(handle);
                    program.push(point, after, Step::Return(key, slot));
                }
            }
        }
        for (handle, credits) in credits {
            let slot = program.shadow(handle);
            program.push(point, after, Step::Use(slot, credits));
        }
    }

    /// A thread holds one offer, so of two calls in one statement only one gets its tag.
    fn offer(&mut self, point: PointId, ahead: &Stretch, targets: &Targets, program: &mut Program) {
        let mut offers = ahead
            .goals
            .iter()
            .filter_map(|it| self.offers.get_key_value(it));
        let Some((&goal, offer)) = offers.next() else {
            return;
        };
        let terms = offer.terms.iter().filter_map(|&(condition, term)| {
            let Some((read, number)) = condition else {
                return Some(term);
            };
            match ahead.reads.get(&read).copied().unwrap_or(Value::Inherited) {
                Value::Inherited => {
                    let slot: Slot = program.shadow(targets.reads[read].1);
                    Some(Term {
                        only_if: Some((slot, number)),
                        ..term
                    })
                }
                value => (value == Value::Defined(number)).then_some(term),
            }
        });
        let terms: Vec<_> = terms.collect();
        if terms.iter().any(|it| it.is_given) {
            let name = self.workspace.function(self.function).name;
            program.claims = Some(tags::argument_key(name));
        }
        program.push(point, None, Step::Offer(offer.key, terms));
        self.placed.insert(Need::Offer(goal));
    }

    /// The requirements for which this function lacks a probe.
    pub fn unseen(&self) -> impl Iterator<Item = RequirementId> {
        let unmet = self.needs.iter().filter(|it| !self.placed.contains(&it.1));
        unmet.map(|it| it.0)
    }
}
