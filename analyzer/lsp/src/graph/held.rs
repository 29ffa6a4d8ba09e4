//! The locks that are held at a place, its callers' included.

use super::Relevance;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use threadchart_pcfg::{Basis, FrameId, Held, Hold, HoldSet, LockMode, Moment, Origin, Pcfg};

/// The most callers that one search goes through.
const MAX_FRAMES: usize = 2000;
/// The most locks that are tried for being held on every path.
const MAX_TRIED_LOCKS: usize = 8;

/// The nearest first.
#[derive(Default)]
pub struct HeldLocks<'p> {
    pub always: Vec<Lock<'p>>,
    pub sometimes: Vec<Lock<'p>>,
    /// Some callers were not looked at.
    pub is_partial: bool,
}

/// Each context has an object of its own, and each alias a path of its own; either may say that two
/// holds are of one lock.
pub struct Lock<'p> {
    pub mode: LockMode,
    object: &'p str,
    declared: Option<String>,
    /// It is one object, with one name.
    is_single: bool,
}

/// How a search up the calls ended.
#[derive(PartialEq, Eq)]
enum Ascent {
    /// Every way was stopped.
    Contained,
    ReachedAnEntry,
    OutOfSteps,
}

pub fn held_at<'p>(pcfg: &'p Pcfg, moments: &[Moment]) -> HeldLocks<'p> {
    let relevance = Relevance::at(pcfg, moments);
    let counts = &|frame| Relevance::of(pcfg, frame) >= relevance;
    let (mut met, mut surrendered) = (Vec::<Lock>::new(), Vec::<&Hold>::new());
    let ascent = ascend(pcfg, moments, counts, |frame, held| {
        for lock in locks(pcfg, frame, held.possibly) {
            match met.iter_mut().find(|it| it.is_held_as(&lock)) {
                Some(known) => known.is_single &= known.object == lock.object,
                None => met.push(lock),
            }
        }
        let surrenders = pcfg.frames[frame]
            .sections
            .iter()
            .flat_map(|it| it.surrenders.iter().enumerate());
        surrendered.extend(
            surrenders
                .filter(|it| held.surrendered >> it.0 & 1 == 1)
                .map(|it| it.1),
        );
        true
    });
    let mut held = HeldLocks {
        is_partial: ascent == Ascent::OutOfSteps,
        ..HeldLocks::default()
    };
    for (index, lock) in met.into_iter().enumerate() {
        let lacks_it =
            |frame, held: Held| !locks(pcfg, frame, held.surely).any(|it| it.is_held_as(&lock));
        let is_sure = index < MAX_TRIED_LOCKS
            && !surrendered.iter().any(|it| Lock::of(pcfg, it).is(&lock))
            && ascend(pcfg, moments, counts, lacks_it) == Ascent::Contained;
        match is_sure {
            true => held.always.push(lock),
            false => held.sometimes.push(lock),
        }
    }
    held
}

/// Goes from the moments to their callers, for as long as `goes_on` says.
fn ascend(
    pcfg: &Pcfg,
    moments: &[Moment],
    counts: &dyn Fn(FrameId) -> bool,
    mut goes_on: impl FnMut(FrameId, Held) -> bool,
) -> Ascent {
    let own = moments.iter().filter(|it| counts(it.0));
    let mut pending: VecDeque<_> = own.map(|&it| (it.0, pcfg.held_at(it))).collect();
    let (mut left, mut ascent) = (FxHashSet::default(), Ascent::Contained);
    while let Some((frame, held)) = pending.pop_front() {
        if !held.is_some_and(|held| goes_on(frame, held)) || !left.insert(frame) {
            continue;
        }
        if left.len() > MAX_FRAMES {
            return Ascent::OutOfSteps;
        }
        let calls = pcfg.callers_of(frame);
        // Unseen code that is given a function may call it after the giver's locks are released.
        let (direct, deferred): (Vec<_>, Vec<_>) =
            (calls.iter().copied().filter(|it| counts(it.frame)))
                .partition(|&it| pcfg.event(it).basis < Basis::Callback);
        if direct.is_empty()
            || !deferred.is_empty()
            || pcfg.threads_entering(frame).next().is_some()
        {
            ascent = Ascent::ReachedAnEntry;
        }
        pending.extend(
            direct
                .iter()
                .map(|it| (it.frame, pcfg.held_at_event(it.frame, it.index as usize))),
        );
    }
    ascent
}

fn locks(pcfg: &Pcfg, frame: FrameId, set: HoldSet) -> impl Iterator<Item = Lock<'_>> {
    pcfg.holds(frame, set).map(|it| Lock::of(pcfg, it.hold))
}

impl<'p> Lock<'p> {
    /// As findings name it.
    pub fn name(&self) -> &str {
        self.declared
            .as_deref()
            .filter(|_| !self.is_single)
            .unwrap_or(self.object)
    }

    fn of(pcfg: &'p Pcfg, hold: &Hold) -> Self {
        Self {
            mode: hold.mode(),
            object: hold
                .objects
                .first()
                .map_or("?", |&it| &pcfg.objects[it].name),
            declared: hold.path.as_ref().and_then(|it| pcfg.declared_name(it)),
            is_single: matches!(hold.objects[..], [only] if pcfg.objects[only].origin == Origin::Once),
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.object == other.object || self.declared.is_some() && self.declared == other.declared
    }

    fn is_held_as(&self, other: &Self) -> bool {
        self.is(other) && self.mode == other.mode
    }
}
