//! Holds threads so that open edges happen. It learns from one run to the next.

use super::lures::lures;
use super::{Decision, Policy};
use crate::atlas::Role;
use crate::scene::Held;
use crate::{Atlas, Hold, Made, Scene, Until, Whose};
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::{Duration, Instant};
use threadchart_criteria::{Kind, Requirement};
use threadchart_ir::{FunctionRef, Location};
use threadchart_pcfg::EdgeKind;
use threadchart_probe::Visits;
use threadchart_probe::messages::{Arrival, Instance, Message, Process, Who};

type Edge = [Location; 2];
type Test = Option<FunctionRef>;

/// The longest wait for a partner, by how many runs in a row have gained nothing.
const LONGEST_MILLIS: [u64; 4] = [30, 60, 120, 250];
/// How long two threads that are both at their gates get to take a lock in turn.
const HAND_OVER: Duration = Duration::from_millis(100);

pub struct Pursuit {
    open: FxHashSet<Edge>,
    /// For each section, the open lock edges that it is an end of.
    lock_edges: FxHashMap<Location, Vec<Edge>>,
    /// For each place, what a thread can wait for there, and for the sake of which edge.
    lures: FxHashMap<Location, Vec<(Location, Edge)>>,
    places: FxHashSet<Location>,
    unsteered: Visits,
    /// Who has come to each gate in each test; `Any` for several.
    visitors: FxHashMap<(Test, Location), Whose>,
    /// The tests of earlier runs, of which `visitors` is taken to be whole.
    known: FxHashSet<Test>,
    spared: FxHashSet<Test>,
    random: fastrand::Rng,
    run: Run,
}

#[derive(Default)]
struct Run {
    longest: Duration,
    /// The chance that a first visit is held.
    eagerness: f32,
    /// The first thread of each test, until it is seen to have more.
    lone_threads: FxHashMap<Test, Option<Who>>,
    in_vain: FxHashMap<(Test, Location), u32>,
    /// The locks that are promised to a section, and until when.
    claims: FxHashMap<(Process, Instance), (Location, Instant)>,
}

impl Pursuit {
    pub fn new(seed: u64, unsteered: Visits) -> Self {
        Self {
            open: FxHashSet::default(),
            lock_edges: FxHashMap::default(),
            lures: FxHashMap::default(),
            places: FxHashSet::default(),
            unsteered,
            visitors: FxHashMap::default(),
            known: FxHashSet::default(),
            spared: FxHashSet::default(),
            random: fastrand::Rng::with_seed(seed),
            run: Run::default(),
        }
    }

    /// Whether timing can bring it about.
    pub fn can_pursue(requirement: &Requirement) -> bool {
        use EdgeKind::{Channel, Lock, Signal};
        let kind = requirement.kind;
        matches!(kind, Kind::Sync(Channel | Lock | Signal) | Kind::Memory)
            && requirement.to.is_some()
    }

    /// Prepares for a run, after `barren` that have gained nothing.
    pub fn aim(&mut self, atlas: &Atlas, open: &[&Requirement], barren: usize) {
        self.known.extend(self.run.lone_threads.keys());
        self.run = Run {
            longest: Duration::from_millis(LONGEST_MILLIS[barren % LONGEST_MILLIS.len()]),
            eagerness: [1.0, 0.6, 0.3][self.random.usize(..3)],
            ..Run::default()
        };
        (self.open, self.lock_edges, self.lures, self.places) = Default::default();
        for requirement in open {
            let edge = [requirement.from, requirement.to.unwrap_or(requirement.from)];
            if !self.open.insert(edge) {
                continue;
            }
            self.places.extend(edge);
            if requirement.kind == Kind::Sync(EdgeKind::Lock) {
                for end in edge {
                    self.lock_edges.entry(end).or_default().push(edge);
                }
                continue;
            }
            for (at, awaited) in lures(atlas, edge) {
                self.lures.entry(at).or_default().push((awaited, edge));
            }
        }
        // Any other section of those locks can come between two.
        let locks = self.lock_edges.keys().flat_map(|&it| atlas.objects(it));
        self.places.extend(atlas.users(locks, Role::Lock));
        self.places.extend(self.lures.keys());
    }

    /// No thread of this test is held from now on.
    pub fn spare(&mut self, test: FunctionRef) {
        self.spared.insert(Some(test));
    }

    /// For a thread that wants a lock: completes an edge with those that are there already.
    fn pair(&mut self, arrival: &Arrival, scene: &mut Scene) -> Option<Decision> {
        let (lock, at, now) = ((arrival.process, arrival.object?), arrival.at, scene.now);
        let until_passed = |section| {
            let until = Until::Passed(section, Whose::Any);
            Decision::Hold(Hold::new(at, until, HAND_OVER), HAND_OVER)
        };
        if let Some(&(claimant, _)) = self.run.claims.get(&lock).filter(|it| it.1 > now) {
            return Some(until_passed(claimant));
        }
        let latest = scene.latest_section(arrival);
        let is_open = |edge: Edge| self.open.contains(&edge);
        let is_there = |it: &Held| {
            !it.is_met && (it.arrival.process, it.arrival.object) == (lock.0, Some(lock.1))
        };
        let find = |edge: &dyn Fn(Location) -> Edge| {
            (scene.held.iter()).position(|it| is_there(it) && is_open(edge(it.arrival.at)))
        };
        let (claimant, decision) = match (find(&|it| [at, it]), find(&|it| [it, at])) {
            _ if latest.is_some_and(|it| it.1 != arrival.who && is_open([it.0, at])) => {
                (at, Decision::GoAndReport)
            }
            (Some(second), _) => {
                let second = &mut scene.held[second];
                second.hold.until = Until::Passed(at, Whose::Any);
                second.deadline = now + HAND_OVER;
                (second.arrival.at, Decision::GoAndReport)
            }
            (_, Some(first)) => {
                let first = &mut scene.held[first];
                first.hold.until = Until::Reached(at);
                first.meet(now);
                (at, until_passed(first.arrival.at))
            }
            _ => return None,
        };
        self.run.claims.insert(lock, (claimant, now + HAND_OVER));
        Some(decision)
    }

    /// What it would be of use to wait for here.
    fn hopes(&self, arrival: &Arrival, scene: &Scene) -> Vec<Until> {
        let whose = scene.whose(arrival.process, arrival.who);
        let came_unsteered = |place: Location| {
            self.unsteered.get(&place).is_some_and(|tests| {
                arrival.test.is_none() || tests.contains(&arrival.test) || tests.contains(&None)
            })
        };
        let may_come = |place: Location| match self.visitors.get(&(arrival.test, place)) {
            Some(&visitor) if visitor != whose => true,
            _ => !self.known.contains(&arrival.test) && came_unsteered(place),
        };
        let edges_at = |section| {
            let edges = self.lock_edges.get(&section).into_iter().flatten();
            edges.filter(|it| self.open.contains(*it))
        };
        let mut hopes = Vec::new();
        for &[from, to] in edges_at(arrival.at) {
            hopes.extend(
                (to == arrival.at && may_come(from)).then_some(Until::Passed(from, Whose::Any)),
            );
            hopes.extend((from == arrival.at && may_come(to)).then_some(Until::Reached(to)));
        }
        // By going on it would come between the latest section and one that is yet to follow that.
        if let Some((latest, _)) = scene.latest_section(arrival) {
            let sequels = edges_at(latest).filter(|it| it[0] == latest && may_come(it[1]));
            hopes.extend(sequels.map(|it| Until::Passed(it[1], Whose::Any)));
        }
        for (awaited, edge) in self.lures.get(&arrival.at).into_iter().flatten() {
            if self.open.contains(edge) && may_come(*awaited) {
                hopes.push(Until::Passed(*awaited, Whose::Any));
            }
        }
        hopes
    }
}

impl Policy for Pursuit {
    fn cares_for(&self, place: Location) -> bool {
        self.places.contains(&place)
    }

    fn decide(&mut self, arrival: &Arrival, _: u32, scene: &mut Scene) -> Decision {
        let (gate, whose) = (
            (arrival.test, arrival.at),
            scene.whose(arrival.process, arrival.who),
        );
        let visitor = self.visitors.entry(gate).or_insert(whose);
        *visitor = if *visitor == whose { whose } else { Whose::Any };
        let lone = (self.run.lone_threads.entry(arrival.test)).or_insert(Some(arrival.who));
        *lone = lone.filter(|&it| it == arrival.who);
        let seems_alone = lone.is_some() && !self.known.contains(&arrival.test);
        if seems_alone || self.spared.contains(&arrival.test) {
            return Decision::Go;
        }
        if scene.atlas.has(arrival.at, Role::Lock)
            && let Some(decision) = self.pair(arrival, scene)
        {
            return decision;
        }
        let in_vain = self.run.in_vain.get(&gate).copied().unwrap_or(0) as f32;
        if self.random.f32() * (1.0 + in_vain * in_vain) >= self.run.eagerness {
            return Decision::Go;
        }
        let hopes = self.hopes(arrival, scene);
        let Some(until) = self.random.choice(hopes) else {
            return Decision::Go;
        };
        let limit = self.run.longest.mul_f32(0.1 + 0.9 * self.random.f32());
        Decision::Hold(Hold::new(arrival.at, until, limit), limit)
    }

    fn observe(&mut self, process: Process, message: &Message, _: &mut Scene) {
        match *message {
            Message::Edge(edge) => drop(self.open.remove(&edge)),
            Message::Starts { test, .. } => drop(self.run.lone_threads.insert(test, None)),
            Message::Took(_, at, lock) => {
                let claims = &mut self.run.claims;
                if claims.get(&(process, lock)).is_some_and(|it| it.0 == at) {
                    claims.remove(&(process, lock));
                }
            }
            _ => {}
        }
    }

    fn released(&mut self, made: &Made) {
        let is_for_open_edge = match made.hold.until {
            Until::Passed(other, _) | Until::Reached(other) => {
                let edges = [[other, made.hold.at], [made.hold.at, other]];
                made.is_met && edges.iter().any(|it| self.open.contains(it))
            }
            _ => false,
        };
        // A hand-over that keeps failing must tire it too.
        let weight = u32::from(!is_for_open_edge || self.random.bool());
        *self
            .run
            .in_vain
            .entry((made.test, made.hold.at))
            .or_default() += weight;
    }
}
