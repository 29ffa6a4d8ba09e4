//! The threads of one program, and what each does with the objects that they share.

use super::holding::{Holding, holdings};
use super::runner::{Life, Runner};
use super::step::{Operation, Outcome, Step};
use super::track::{Arc, SpotId, SpotKind, Track};
use fixedbitset::FixedBitSet;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_pcfg::{Action, LockMode, ObjectId, ThreadId};

/// A thread of the chart. All its instances have the same track.
pub(super) struct Member {
    pub runner: Runner,
    pub track: Track,
    pub holdings: BTreeMap<ObjectId, Holding>,
    /// The spots from which it uses each object in each way.
    pub uses: BTreeMap<(ObjectId, Use), Vec<SpotId>>,
    /// Whether a member of the cast starts it. If it idles and none does, the environment starts it.
    pub is_spawned: bool,
    /// For the channel ends whose closing matters, the spots from which it can still use that end,
    /// itself or through a thread that it has yet to start.
    pub open_ends: BTreeMap<(ObjectId, Use), FixedBitSet>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Use {
    Lock(LockMode),
    Send,
    Receive,
    Signal,
    Wait,
}

impl Use {
    pub fn of_action(action: Action) -> Option<Self> {
        match action {
            Action::Acquire(mode, _) => Some(Self::Lock(mode)),
            Action::Send(_) => Some(Self::Send),
            Action::Receive(_) | Action::Drain(_) => Some(Self::Receive),
            Action::Signal(_) => Some(Self::Signal),
            Action::Wait(_) => Some(Self::Wait),
            _ => None,
        }
    }

    fn of_operation(operation: &Operation) -> Option<Self> {
        match *operation {
            Operation::Acquire(mode, Outcome::Done) => Some(Self::Lock(mode)),
            Operation::Send {
                outcome: Outcome::Done,
                ..
            }
            | Operation::Handover(Outcome::Done) => Some(Self::Send),
            Operation::Receive(Outcome::Done) => Some(Self::Receive),
            Operation::Signal { .. } => Some(Self::Signal),
            Operation::Wait(Outcome::Done) => Some(Self::Wait),
            _ => None,
        }
    }

    /// The end that has to be closed for the operation to go this way.
    fn closed_for(operation: &Operation) -> Option<Self> {
        match operation {
            Operation::Receive(Outcome::Closed) => Some(Self::Send),
            Operation::Send {
                outcome: Outcome::Closed,
                ..
            } => Some(Self::Receive),
            _ => None,
        }
    }
}

impl Member {
    pub fn new(runner: Runner, track: Track) -> Self {
        let mut uses: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (arc, key) in objects_by(&track, Use::of_operation) {
            uses.entry(key).or_default().push(arc.from);
        }
        Self {
            runner,
            holdings: holdings(&track),
            track,
            uses,
            is_spawned: false,
            open_ends: BTreeMap::new(),
        }
    }

    pub fn instances(&self) -> usize {
        self.runner.instances
    }

    pub fn is_environment(&self) -> bool {
        matches!(self.track.spots[Track::FIRST].kind, SpotKind::Environment)
    }
}

/// Works out who starts whom, and who keeps which channel open.
pub(super) fn connect(members: &mut [Member]) {
    let mut spawns: BTreeMap<ThreadId, Vec<(usize, SpotId)>> = BTreeMap::new();
    let mut ends = BTreeSet::new();
    for (index, member) in members.iter().enumerate() {
        ends.extend(objects_by(&member.track, Use::closed_for).map(|(_, end)| end));
        for arc in &member.track.arcs {
            if let Step::Spawn(threads) = &arc.act.step {
                for &thread in threads {
                    spawns.entry(thread).or_default().push((index, arc.from));
                }
            }
        }
    }
    let spawns_of = |member: &Member| {
        let thread = member.runner.thread?;
        let idles = member.runner.life != Life::FromTheOutset;
        spawns.get(&thread).filter(|_| idles)
    };
    for member in &mut *members {
        member.is_spawned = spawns_of(member).is_some();
    }
    for end in ends {
        let users = members.iter().enumerate();
        let users = users.filter_map(|(index, it)| Some((index, it.uses.get(&end)?.clone())));
        let mut seeds: BTreeMap<usize, Vec<SpotId>> = users.collect();
        let mut pending: Vec<_> = seeds.keys().copied().collect();
        while let Some(user) = pending.pop() {
            for &(spawner, spot) in spawns_of(&members[user]).into_iter().flatten() {
                pending.extend((!seeds.contains_key(&spawner)).then_some(spawner));
                seeds.entry(spawner).or_default().push(spot);
            }
        }
        for (index, seeds) in seeds {
            let member = &mut members[index];
            // Until a thread is spawned, it is its spawner that keeps the end open.
            let follows = |arc: &Arc| {
                let starts = matches!(arc.act.step, Step::Start);
                !starts || !member.is_spawned && arc.from == Track::FIRST
            };
            let spots = member.track.before(&seeds, follows);
            member.open_ends.insert(end, spots);
        }
    }
}

fn objects_by(
    track: &Track,
    classify: fn(&Operation) -> Option<Use>,
) -> impl Iterator<Item = (&Arc, (ObjectId, Use))> {
    let classified = track
        .arcs
        .iter()
        .filter_map(move |arc| match &arc.act.step {
            Step::Operation(operation, objects) => Some((arc, classify(operation)?, objects)),
            _ => None,
        });
    classified.flat_map(|(arc, kind, objects)| objects.iter().map(move |&it| (arc, (it, kind))))
}
