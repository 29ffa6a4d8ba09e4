//! The synchronisation edges that some run of an envelope may exercise.
//!
//! Where a run could be read in two ways, both count: these edges are what a proof rules out
//! the rest by.

use super::space::{Firing, Note, Space};
use crate::cases::goal::Meeting;
use crate::cases::stage::{Move, Stage};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::Location;
use threadchart_machine::{Deed, EffectKind, RegionId, Resource};
use threadchart_pcfg::EdgeKind;

/// The first end of edges, as one region runs it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    site: Location,
    region: RegionId,
    subject: Subject,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Lock(Resource),
    Channel(Resource),
    Count(Resource),
    Child(RegionId),
    End,
}

/// The firings of one origin: where each leads, and how many messages are ahead, if that is known.
type Seeds = Vec<(usize, Option<u8>)>;

pub fn possible_meetings(stage: &Stage, space: &Space) -> FxHashSet<Meeting> {
    let origins: Vec<_> = (0..stage.moves().end)
        .map(|it| origins_of(stage, it))
        .collect();
    let mut seeds: BTreeMap<Origin, Seeds> = BTreeMap::new();
    for firing in space.firings.iter() {
        let ahead = match firing.note {
            Note::Behind(ahead) => Some(ahead),
            _ => None,
        };
        let own = origins[firing.step as usize].iter();
        for &origin in own.filter(|it| firing.note != Note::Idle || it.subject == Subject::End) {
            let ahead = ahead.filter(|_| matches!(origin.subject, Subject::Channel(_)));
            seeds
                .entry(origin)
                .or_default()
                .push((firing.target as usize, ahead));
        }
    }
    let mut meetings = space.wakings.clone();
    for (origin, seeds) in seeds {
        for step in takers(stage, space, origin, seeds).ones() {
            let region = stage.mover(step);
            let (kind, places) = match origin.subject {
                Subject::Lock(lock) => (EdgeKind::Lock, sections(stage, step, lock)),
                Subject::Channel(_) => (EdgeKind::Channel, Vec::from_iter(stage.trace(step).site)),
                Subject::Count(_) => (EdgeKind::Signal, Vec::from_iter(stage.trace(step).site)),
                Subject::Child(_) => (EdgeKind::Spawn, Vec::from_iter(stage.entry_of(region))),
                Subject::End => (EdgeKind::Join, Vec::from_iter(stage.trace(step).site)),
            };
            if region != origin.region || stage.program.regions[region].restarts {
                let from = origin.site;
                meetings.extend(places.into_iter().map(|to| Meeting { kind, from, to }));
            }
        }
    }
    meetings
}

fn origins_of(stage: &Stage, step: Move) -> Vec<Origin> {
    let (trace, region) = (stage.trace(step), stage.mover(step));
    let origin = |subject, site| Origin {
        site,
        region,
        subject,
    };
    let of_lock = |&lock| {
        sections(stage, step, lock)
            .into_iter()
            .map(move |it| origin(Subject::Lock(lock), it))
    };
    let here = |subject| Vec::from_iter(trace.site.map(|it| origin(subject, it)));
    let mut origins = match &trace.deed {
        Deed::Locks { lock, .. } => here(Subject::Lock(*lock)),
        Deed::Retakes(locks) => locks.iter().flat_map(of_lock).collect(),
        Deed::Sends { channel, .. } => here(Subject::Channel(*channel)),
        Deed::CountsDown { latch: it, .. }
        | Deed::Arrives { barrier: it, .. }
        | Deed::GivesPermit(it) => here(Subject::Count(*it)),
        Deed::Spawns(child) => here(Subject::Child(*child)),
        _ => Vec::new(),
    };
    let exit = stage.exit_of(region).filter(|_| stage.ends_thread(step));
    origins.extend(exit.map(|it| origin(Subject::End, it)));
    origins
}

/// Where the section that the step opens, or goes on with after a wait, can have been opened.
fn sections(stage: &Stage, step: Move, lock: Resource) -> Vec<Location> {
    if !matches!(stage.trace(step).deed, Deed::Retakes(_)) {
        return Vec::from_iter(stage.trace(step).site);
    }
    let (mut sites, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut pending = vec![stage.transition(step).source];
    while let Some(state) = pending.pop() {
        for &earlier in stage
            .moves_into(state)
            .iter()
            .filter(|&&it| seen.insert(it))
        {
            match &stage.trace(earlier).deed {
                Deed::Locks {
                    lock: own,
                    reenters,
                } if *own == lock => {
                    sites.extend(stage.trace(earlier).site);
                    let may_reenter = *reenters != threadchart_machine::Guard::Constant(false);
                    pending.extend(may_reenter.then(|| stage.transition(earlier).source));
                }
                _ => pending.push(stage.transition(earlier).source),
            }
        }
    }
    sites.into_iter().collect()
}

/// The transitions that can be the second end after one of the seeds.
fn takers(stage: &Stage, space: &Space, origin: Origin, mut pending: Seeds) -> FixedBitSet {
    let mut takers = FixedBitSet::with_capacity(stage.moves().end);
    let mut seen: BTreeMap<Option<u8>, FixedBitSet> = BTreeMap::new();
    while let Some((state, ahead)) = pending.pop() {
        let seen = seen
            .entry(ahead)
            .or_insert_with(|| FixedBitSet::with_capacity(space.states()));
        if seen.put(state) {
            continue;
        }
        for firing in space.firings_from(state) {
            let (takes, next) = follow(stage, origin, firing, ahead);
            if takes {
                takers.insert(firing.step as usize);
            }
            pending.extend(next.map(|it| (firing.target as usize, it)));
        }
    }
    takers
}

/// Whether the firing can be the second end; and, if a later one still can, what is then ahead.
fn follow(
    stage: &Stage,
    origin: Origin,
    firing: &Firing,
    ahead: Option<u8>,
) -> (bool, Option<Option<u8>>) {
    let step = firing.step as usize;
    let goes_on = Some(ahead);
    match (origin.subject, &stage.trace(step).deed) {
        (Subject::Lock(own), Deed::Locks { lock, .. })
            if own == *lock && firing.note != Note::Idle =>
        {
            // Readers that hold a lock together have no order.
            (
                true,
                goes_on.filter(|_| stage.effect(step) == Some(EffectKind::AcquireShared)),
            )
        }
        (Subject::Lock(own), Deed::Retakes(locks)) => (locks.contains(&own), goes_on),
        (Subject::Channel(own), Deed::Receives(channel)) if own == *channel => match ahead {
            None => (true, goes_on),
            Some(0) => (true, None),
            Some(more) => (false, Some(Some(more - 1))),
        },
        (Subject::Count(own), Deed::Passes(objects)) => (objects.contains(&own), goes_on),
        (Subject::Child(child), Deed::Starts) => (stage.mover(step) == child, goes_on),
        (Subject::End, Deed::Joins { regions, .. }) => (regions.contains(&origin.region), goes_on),
        _ => (false, goes_on),
    }
}
