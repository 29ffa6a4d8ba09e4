//! What the probe at each point does.

use super::Credit;
use super::lanes::{PointId, Points};
use super::segments::{Segments, Stretch, Value};
use super::targets::{Targets, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use threadchart_criteria::{Evaluation, Requirement, RequirementId};
use threadchart_ir::{IndexVec, Spot};

/// One of the integers that a call of the function keeps. Each starts as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub u32);

pub struct Action {
    /// It is done only if this point came last, of those that say so in [`Program::trail`].
    pub after: Option<PointId>,
    pub step: Step,
}

pub enum Step {
    Hit(Vec<Credit>),
    /// The slot chooses what is shown.
    HitOneOf(Slot, Vec<Vec<Credit>>),
    Set(Slot, u32),
    Add(Slot, u32),
    /// Offers a tag under a key.
    Offer(u32, Vec<Term>),
    /// Takes the handle of the message that was just received, or returned under this key.
    Take(Slot, Option<u32>),
    /// The message with that handle is used.
    Use(Slot, Vec<Credit>),
    /// Offers the handle to the caller, under a key.
    Return(u32, Slot),
}

/// Some bits of a tag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Term {
    pub bits: u64,
    /// Only those of them that the caller offered.
    pub is_given: bool,
    pub only_if: Option<(Slot, u32)>,
}

impl Term {
    pub fn bits(bits: u64) -> Self {
        Self {
            bits,
            is_given: false,
            only_if: None,
        }
    }

    pub fn given(bits: u64) -> Self {
        Self {
            is_given: true,
            ..Self::bits(bits)
        }
    }
}

pub struct Program {
    pub actions: IndexVec<PointId, Vec<Action>>,
    pub slots: u32,
    /// Holds the [`mark`] of the last point.
    pub trail: Option<Slot>,
    /// The key of the tag that callers offer, if the function needs it.
    pub claims: Option<u32>,
    shadows: FxHashMap<VariableId, Slot>,
}

/// What a stretch shows, and under which definition that a variable had before it.
type Shown<'a> = (Option<(VariableId, u32)>, &'a Credit);

pub fn mark(point: PointId) -> u32 {
    point.raw() + 1
}

impl Program {
    pub fn new(points: &Points) -> Self {
        Self {
            actions: points.all.iter().map(|_| Vec::new()).collect(),
            slots: 0,
            trail: None,
            claims: None,
            shadows: FxHashMap::default(),
        }
    }

    pub fn new_slot(&mut self) -> Slot {
        self.slots += 1;
        Slot(self.slots - 1)
    }

    pub fn push(&mut self, point: PointId, after: Option<PointId>, step: Step) {
        self.actions[point].push(Action { after, step });
    }

    /// A point reports what lies behind it, notes the definitions made there, and then reports what
    /// lies ahead.
    pub fn observe(&mut self, points: &Points, targets: &Targets, segments: &Segments) {
        let ahead: IndexVec<PointId, _> = (segments.ahead.iter())
            .map(|it| it.as_ref().map_or(Vec::new(), |it| shown(targets, it)))
            .collect();
        for point in points.all.indices() {
            self.look_back(point, points, targets, segments, &ahead);
            self.note_definitions(point, points, targets, segments);
            self.report(point, None, &ahead[point], points, targets);
        }
    }

    /// Has each point say that it came last, if one that can follow it asks.
    pub fn lay_trail(&mut self, points: &Points, segments: &Segments) {
        let is_guarded = |point: &PointId| self.actions[*point].iter().any(|it| it.after.is_some());
        let guarded = points.all.indices().filter(is_guarded);
        let mut leaving: Vec<_> = guarded
            .flat_map(|it| segments.behind[it].keys().flatten())
            .collect();
        if !leaving.is_empty() {
            let trail = self.new_slot();
            self.trail = Some(trail);
            leaving.extend(&segments.jumping);
            leaving.sort_unstable();
            leaving.dedup();
            for &point in leaving
                .into_iter()
                .filter(|&&it| points.all[it].scope.is_some())
            {
                self.push(point, None, Step::Set(trail, mark(point)));
            }
        }
    }

    fn look_back(
        &mut self,
        point: PointId,
        points: &Points,
        targets: &Targets,
        segments: &Segments,
        ahead: &IndexVec<PointId, Vec<Shown>>,
    ) {
        let is_exit = points.exit == Some(point);
        let ways = segments.behind[point].iter();
        let ways: Vec<_> = ways
            .map(|(&from, stretch)| (from, shown(targets, stretch)))
            .collect();
        // A macro can jump to a statement, but not into a condition.
        let is_in_condition =
            (points.all[point].hook).is_some_and(|it| matches!(it.spot, Spot::Edge(..)));
        let knows_all_ways = !is_exit && (segments.jumping.is_empty() || is_in_condition);
        let mut always = Vec::new();
        let mut guarded = Vec::new();
        for (from, own) in &ways {
            let mut rest = Vec::new();
            for it in own
                .iter()
                .filter(|it| from.is_none_or(|from| !ahead[from].contains(it)))
            {
                if (knows_all_ways || from.is_none()) && ways.iter().all(|way| way.1.contains(it)) {
                    always.extend((!always.contains(it)).then_some(*it));
                } else {
                    rest.push(*it);
                }
            }
            guarded.extend(
                from.filter(|&it| points.can_follow(it, point))
                    .map(|it| (it, rest)),
            );
        }
        if !is_exit {
            self.report(point, None, &always, points, targets);
        }
        for (from, rest) in guarded {
            self.report(point, Some(from), &rest, points, targets);
        }
    }

    fn note_definitions(
        &mut self,
        point: PointId,
        points: &Points,
        targets: &Targets,
        segments: &Segments,
    ) {
        if points.all[point].scope.is_none() || points.exit == Some(point) {
            return;
        }
        let ways = &segments.behind[point];
        let mut variables: Vec<_> = ways
            .values()
            .flat_map(|it| it.defined.keys())
            .copied()
            .collect();
        variables.sort_unstable();
        variables.dedup();
        variables.retain(|&it| !targets.variables[it].is_handle);
        for variable in variables {
            let (slot, unknown) = (self.shadow(variable), targets.variables[variable].unknown);
            let numbers = ways.iter().map(|(&from, it)| match it.value_of(variable) {
                Value::Inherited => (from, None),
                Value::Defined(number) => (from, Some(number)),
                Value::Unknown => (from, Some(unknown)),
            });
            let numbers: Vec<_> = numbers.collect();
            let is_known = |from: Option<_>| from.is_some_and(|it| points.can_follow(it, point));
            match numbers[0].1 {
                Some(number) if numbers.iter().all(|it| it.1 == Some(number)) => {
                    self.push(point, None, Step::Set(slot, number));
                }
                _ if numbers.iter().any(|it| it.1.is_some() && !is_known(it.0)) => {
                    self.push(point, None, Step::Set(slot, unknown));
                }
                _ => {
                    for (from, number) in numbers.into_iter().filter_map(|it| Some((it.0, it.1?))) {
                        self.push(point, from, Step::Set(slot, number));
                    }
                }
            }
        }
    }

    fn report(
        &mut self,
        point: PointId,
        after: Option<PointId>,
        shown: &[Shown],
        points: &Points,
        targets: &Targets,
    ) {
        let (mut plain, mut carried) = (Vec::new(), BTreeMap::new());
        for &(condition, credit) in shown {
            match condition {
                None => plain.push(credit.clone()),
                Some((variable, number)) if points.all[point].scope.is_some() => {
                    let count = targets.variables[variable].unknown as usize + 1;
                    let table = carried
                        .entry(variable)
                        .or_insert_with(|| vec![Vec::new(); count]);
                    table[number as usize].push(credit.clone());
                }
                Some(_) => {}
            }
        }
        if !plain.is_empty() {
            let last = self.actions[point]
                .iter_mut()
                .find(|it| it.after == after && matches!(it.step, Step::Hit(_)));
            match last.map(|it| &mut it.step) {
                Some(Step::Hit(credits)) => credits.append(&mut plain),
                _ => self.push(point, after, Step::Hit(plain)),
            }
        }
        for (variable, table) in carried {
            let slot = self.shadow(variable);
            self.push(point, after, Step::HitOneOf(slot, table));
        }
    }

    pub fn shadow(&mut self, variable: VariableId) -> Slot {
        if let Some(&slot) = self.shadows.get(&variable) {
            return slot;
        }
        let slot = self.new_slot();
        self.shadows.insert(variable, slot);
        slot
    }

    /// The requirements that no probe can show to be met.
    pub fn unseen(&self, requirements: &[&Requirement]) -> Vec<RequirementId> {
        let (mut seen, mut evaluations) = (
            FxHashSet::default(),
            FxHashMap::<_, Vec<Evaluation>>::default(),
        );
        let credits = self
            .actions
            .iter()
            .flatten()
            .flat_map(|action| match &action.step {
                Step::Hit(credits) => std::slice::from_ref(credits),
                Step::HitOneOf(_, table) => table,
                _ => &[],
            });
        for credit in credits.flatten() {
            match credit {
                Credit::Requirement(id) => drop(seen.insert(*id)),
                Credit::Evaluation(id, it) => evaluations.entry(*id).or_default().push(it.clone()),
            }
        }
        let is_seen = |requirement: &Requirement| match requirement.condition() {
            Some((logic, condition)) => (evaluations.get(&logic.id))
                .and_then(|all| logic.independence(condition, all))
                .is_some_and(|it| it.is_shown()),
            None => seen.contains(&requirement.id) || crate::tags::route(requirement).is_some(),
        };
        (requirements
            .iter()
            .filter(|it| !is_seen(it))
            .map(|it| it.id))
        .collect()
    }
}

fn shown<'a>(targets: &'a Targets, stretch: &Stretch) -> Vec<Shown<'a>> {
    let mut found = Vec::new();
    for target in stretch.goals.iter().map(|&it| &targets.goals[it]) {
        found.extend(target.credits.iter().map(|it| (None, it)));
        for (read, number, credit) in &target.carried {
            match stretch.reads.get(read) {
                Some(Value::Inherited) => {
                    found.push((Some((targets.reads[*read].1, *number)), credit))
                }
                Some(Value::Defined(own)) if own == number => found.push((None, credit)),
                _ => {}
            }
        }
    }
    found
}
