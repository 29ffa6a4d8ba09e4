//! What must happen between one point and the next.

use super::lanes::{Item, LaneId, Lanes, PointId, Points, Risk, lane_of};
use super::targets::{GoalId, ReadId, Targets, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_criteria::Arrival;
use threadchart_ir::{Body, IndexVec};

pub struct Segments {
    /// What follows each point for certain, with no branch or other point on the way.
    pub ahead: IndexVec<PointId, Option<Stretch>>,
    /// For each point, what has happened since each that can come before it. `None` is the entry.
    pub behind: IndexVec<PointId, BTreeMap<Option<PointId>, Stretch>>,
    /// Control can go from these to any other, through a macro.
    pub jumping: FxHashSet<PointId>,
}

/// What all the ways between two places have in common.
#[derive(Clone, Default, PartialEq)]
pub struct Stretch {
    pub goals: BTreeSet<GoalId>,
    pub reads: BTreeMap<ReadId, Value>,
    /// The variables that some way defines.
    pub defined: BTreeMap<VariableId, Value>,
}

/// Which definition a variable has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// The one that it had when the stretch began.
    Inherited,
    Defined(u32),
    Unknown,
}

impl Stretch {
    pub fn value_of(&self, variable: VariableId) -> Value {
        self.defined
            .get(&variable)
            .copied()
            .unwrap_or(Value::Inherited)
    }

    /// Keeps what also holds for `other`, and says if that changed anything.
    fn meet(&mut self, other: &Self) -> bool {
        let before = self.clone();
        self.goals.retain(|it| other.goals.contains(it));
        self.reads
            .retain(|it, value| other.reads.get(it) == Some(value));
        for &variable in before.defined.keys().chain(other.defined.keys()) {
            if before.value_of(variable) != other.value_of(variable) {
                self.defined.insert(variable, Value::Unknown);
            }
        }
        *self != before
    }

    fn pass(&mut self, item: Item, targets: &Targets) {
        match item {
            Item::Goal(goal) => drop(self.goals.insert(goal)),
            Item::Read(read) => drop(
                self.reads
                    .insert(read, self.value_of(targets.reads[read].1)),
            ),
            Item::Define(variable, number) => {
                _ = self.defined.insert(variable, Value::Defined(number))
            }
            Item::Risk(_) | Item::Point(_) => {}
        }
    }
}

impl Segments {
    pub fn new(lanes: &Lanes, points: &Points, targets: &Targets) -> Self {
        let mut segments = Self {
            ahead: points.all.iter().map(|_| None).collect(),
            behind: points.all.iter().map(|_| BTreeMap::new()).collect(),
            jumping: FxHashSet::default(),
        };
        let mut search = Search {
            lanes,
            targets,
            exit: points.exit,
            segments: &mut segments,
        };
        search.from(None, lane_of(Body::ENTRY), 0);
        for (lane, contents) in lanes.all.iter_enumerated() {
            for (index, item) in contents.items.iter().enumerate() {
                if let &Item::Point(point) = item {
                    search.from(Some(point), lane, index + 1);
                    let own = search.straight_on(lane, index + 1);
                    match &mut search.segments.ahead[point] {
                        Some(of_copies) => drop(of_copies.meet(&own)),
                        first => *first = Some(own),
                    }
                }
            }
        }
        segments
    }
}

struct Search<'a> {
    lanes: &'a Lanes,
    targets: &'a Targets,
    exit: Option<PointId>,
    segments: &'a mut Segments,
}

impl Search<'_> {
    fn straight_on(&self, mut lane: LaneId, mut first: usize) -> Stretch {
        let (mut stretch, mut worst) = (Stretch::default(), None);
        let mut seen = FxHashSet::default();
        while seen.insert(lane) {
            for &item in &self.lanes.all[lane].items[first..] {
                let is_doubtful = |goal: GoalId| match self.targets.goals[goal].goal.arrival {
                    Arrival::Exact => worst.is_some(),
                    Arrival::Begun => worst > Some(Risk::Fault),
                    Arrival::Expected => false,
                };
                match item {
                    Item::Point(_) => return stretch,
                    Item::Risk(risk) => worst = worst.max(Some(risk)),
                    Item::Goal(goal) if is_doubtful(goal) => {}
                    _ => stretch.pass(item, self.targets),
                }
            }
            match self.lanes.all[lane].successors[..] {
                [next] => (lane, first) = (next, 0),
                _ => break,
            }
        }
        stretch
    }

    fn from(&mut self, origin: Option<PointId>, lane: LaneId, first: usize) {
        let mut entered = FxHashMap::<LaneId, Stretch>::default();
        let mut pending = BTreeSet::new();
        let mut next = Some((lane, first, Stretch::default()));
        while let Some((lane, first, stretch)) = next {
            self.follow(origin, (lane, first), stretch, |lane, stretch| {
                let has_changed = match entered.get_mut(&lane) {
                    Some(known) => known.meet(stretch),
                    None => entered.insert(lane, stretch.clone()).is_none(),
                };
                pending.extend(has_changed.then_some(lane));
            });
            next = pending.pop_first().map(|it| (it, 0, entered[&it].clone()));
        }
    }

    /// Goes on to the end of a lane, or to a point in it.
    fn follow(
        &mut self,
        origin: Option<PointId>,
        (lane, first): (LaneId, usize),
        mut stretch: Stretch,
        mut enter: impl FnMut(LaneId, &Stretch),
    ) {
        let lane = &self.lanes.all[lane];
        for &item in &lane.items[first..] {
            match item {
                Item::Point(point) => return self.arrive(origin, point, stretch),
                Item::Risk(risk) => {
                    lane.handler.into_iter().for_each(|it| enter(it, &stretch));
                    (self.segments.jumping).extend(origin.filter(|_| risk == Risk::Opaque));
                    if let Some(exit) = self.exit.filter(|_| risk >= Risk::Await) {
                        self.arrive(origin, exit, stretch.clone());
                    }
                }
                _ => {}
            }
            stretch.pass(item, self.targets);
        }
        lane.successors.iter().for_each(|&it| enter(it, &stretch));
        if let Some(exit) = self.exit.filter(|_| lane.returns) {
            self.arrive(origin, exit, stretch);
        }
    }

    fn arrive(&mut self, origin: Option<PointId>, point: PointId, stretch: Stretch) {
        let known = self.segments.behind[point].entry(origin);
        known
            .and_modify(|it| _ = it.meet(&stretch))
            .or_insert(stretch);
    }
}
