//! Which locks each frame holds where.
//!
//! Each frame is walked path by path. One that returns holding a lock, or releases its caller's,
//! has an [`Effect`], and its callers are walked again; so wrappers need no special case.

mod facts;
mod reentry;
mod walk;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_effects::Modifiers;
use threadchart_ir::FunctionRef;
use threadchart_pcfg::{
    Action, Event, EventKind, FrameId, Hold, HoldSet, Leaving, Pcfg, Sections, WayOut, members,
};

/// Wrappers nested deeper than this have no effect on their callers.
const MAX_WRAPPERS: usize = 6;

/// What a call does to its caller's locks.
#[derive(Debug, Default, PartialEq)]
struct Effect {
    releases: Vec<Hold>,
    takes: Vec<Hold>,
}

type Effects = FxHashMap<FrameId, Effect>;

pub(crate) fn add_sections(pcfg: &mut Pcfg, guard_makers: &FxHashSet<FunctionRef>) {
    let locking = pcfg.frames.iter_enumerated();
    let locking = locking.filter(|(_, it)| {
        pcfg.declarations.summaries[it.key].locks
            || it.synchronises && it.events.iter().any(is_locking)
    });
    let mut pending: Vec<_> = locking.map(|(id, _)| id).collect();
    let mut effects = Effects::default();
    for _ in 0..=MAX_WRAPPERS {
        let walk = |frame| (frame, walk::sections(pcfg, &effects, frame));
        let walked: Vec<_> = pending.par_drain(..).map(walk).collect();
        for (frame, sections) in walked {
            let effect = sections
                .as_deref()
                .map(|it| Effect::of(it, guard_makers.contains(&pcfg.frames[frame].function)));
            let effect = effect.filter(|it| *it != Effect::default());
            pcfg.frames[frame].sections = sections;
            if effect.as_ref() != effects.get(&frame) {
                pending.extend(pcfg.callers_of(frame).iter().map(|call| call.frame));
                effects.remove(&frame);
                effects.extend(effect.map(|it| (frame, it)));
            }
        }
        pending.sort_unstable();
        pending.dedup();
    }
    reentry::mark(pcfg);
}

fn is_locking(event: &Event) -> bool {
    matches!(
        event.kind,
        EventKind::Operation {
            action: Action::Acquire(..) | Action::Release(_),
            ..
        }
    )
}

/// The caller's locks that only some paths release, each of which takes them back. The call as a
/// whole then changes nothing.
#[derive(Default)]
struct Lent {
    surrenders: HoldSet,
    holds: HoldSet,
}

impl Lent {
    fn of<'a>(sections: &Sections, returns: impl Iterator<Item = &'a WayOut> + Clone) -> Self {
        let mut lent = Self::default();
        for (index, given) in sections
            .surrenders
            .iter()
            .enumerate()
            .take(HoldSet::BITS as usize)
        {
            let is_like = |it: &Hold| it.may_be_one_of(&given.objects) && it.mode() == given.mode();
            let retaken = sections.holds.iter().enumerate().filter(|it| is_like(it.1));
            let retaken = retaken.fold(0, |set: HoldSet, it| set | 1 << it.0);
            let gives = |exit: &WayOut| exit.surrendered >> index & 1 == 1;
            if returns
                .clone()
                .all(|it| gives(it) == (it.held & retaken != 0))
                && !returns.clone().all(gives)
            {
                lent.surrenders |= 1 << index;
                lent.holds |= retaken;
            }
        }
        lent
    }
}

impl Effect {
    fn of(sections: &Sections, returns_guard: bool) -> Self {
        let returns = || {
            sections.exits.iter().filter_map(|exit| match exit.kind {
                Leaving::Returns(result) => Some((exit, result)),
                Leaving::Throws => None,
            })
        };
        let lent = Lent::of(sections, returns().map(|it| it.0));
        let released = returns().fold(0, |all, it| all | it.0.surrendered) & !lent.surrenders;
        let release = |index: usize| {
            let mut hold = sections.surrenders[index].clone();
            hold.modifiers.set(
                Modifiers::MAYBE,
                returns().any(|it| it.0.surrendered >> index & 1 == 0),
            );
            hold
        };
        let mut effect = Self {
            releases: members(released).map(release).collect(),
            takes: Vec::new(),
        };
        let kept = returns().fold(0, |all, it| all | it.0.held) & !sections.piled & !lent.holds;
        for hold in members(kept).map(|index| &sections.holds[index]) {
            // Different paths may take the one lock in different places.
            let is_like =
                |other: &Hold| other.objects == hold.objects && other.mode() == hold.mode();
            let has = |held: HoldSet| members(held).any(|index| is_like(&sections.holds[index]));
            let is_guard = hold.modifiers.contains(Modifiers::GUARD);
            let is_always = returns().all(|it| has(it.0.held));
            let is_told = is_guard || returns().all(|it| has(it.0.held) == (it.1 != Some(false)));
            // One that also releases it, and does not say when, has a leak rather than an effect.
            let is_wrapper = is_always || is_told || !sections.releases.iter().any(|it| has(it.1));
            if is_wrapper && (returns_guard || !is_guard) && !effect.takes.iter().any(is_like) {
                let mut hold = hold.clone();
                hold.modifiers.set(Modifiers::MAYBE, !is_always);
                hold.is_silent = !is_always && !is_told;
                effect.takes.push(hold);
            }
        }
        effect
    }
}
