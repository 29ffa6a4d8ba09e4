//! The operations on an object.

use super::sorted;
use threadchart_ir::Location;
use threadchart_pcfg::{Action, EventKind, FrameId, Hold, Moment, ObjectId, Pcfg, ThreadId, Usage};

/// One place that uses it in one way.
pub struct Use {
    pub usage: Usage,
    pub location: Location,
    pub moments: Vec<Moment>,
}

impl Use {
    /// Sorted by usage and place.
    pub fn gathered(pcfg: &Pcfg, all: impl IntoIterator<Item = (Usage, Moment)>) -> Vec<Self> {
        let placed = sorted(
            all.into_iter()
                .map(|(usage, moment)| (usage, pcfg.location(moment), moment)),
        );
        let alike = placed.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        let uses = alike.map(|same| Self {
            usage: same[0].0,
            location: same[0].1,
            moments: same.iter().map(|it| it.2).collect(),
        });
        uses.collect()
    }
}

/// What the other end of an action does.
pub fn counterpart(action: Action) -> Usage {
    match Usage::of(action) {
        Some(Usage::Send) => Usage::Receive,
        Some(Usage::Receive) => Usage::Send,
        Some(Usage::Signal) => Usage::Wait,
        Some(Usage::Wait) => Usage::Signal,
        Some(Usage::Write) => Usage::Read,
        Some(Usage::Read) => Usage::Write,
        Some(Usage::Acquire) | None => Usage::Acquire,
    }
}

/// `objects` is sorted.
pub fn uses_of(pcfg: &Pcfg, objects: &[ObjectId]) -> Vec<Use> {
    let all = pcfg.frames.indices().flat_map(|it| operations(pcfg, it));
    let own = all.filter(|it| it.2.iter().any(|it| objects.binary_search(it).is_ok()));
    Use::gathered(pcfg, own.map(|(usage, moment, _)| (usage, moment)))
}

/// What the threads do with locks, channels and signals that others can get. `threads` is sorted.
pub fn used_by(pcfg: &Pcfg, threads: &[ThreadId]) -> Vec<(Usage, ObjectId)> {
    let runs = pcfg.sets_with(|it| threads.binary_search(&it).is_ok());
    let frames = pcfg
        .frames
        .iter_enumerated()
        .filter(|it| it.1.synchronises && runs[it.1.threads]);
    let all = frames.flat_map(|it| operations(pcfg, it.0));
    let used = all.flat_map(|(usage, _, objects)| objects.iter().map(move |&it| (usage, it)));
    sorted(
        used.filter(|it| {
            pcfg.objects[it.1].kind.synchronises() && !pcfg.objects[it.1].stays_in_thread
        }),
    )
}

/// The sections that a frame opens by calling a function that returns with the lock held.
pub fn wrapped_holds(pcfg: &Pcfg, frame: FrameId) -> impl Iterator<Item = &Hold> {
    let holds = pcfg.frames[frame].sections.iter().flat_map(|it| &it.holds);
    holds.filter(move |it| it.taken != (frame, it.opened))
}

/// A section belongs to the caller of a wrapper, and not to the wrapper.
fn operations(pcfg: &Pcfg, frame: FrameId) -> impl Iterator<Item = (Usage, Moment, &[ObjectId])> {
    let own = pcfg.frames[frame]
        .events
        .iter()
        .filter_map(move |event| match &event.kind {
            EventKind::Operation { action, objects } => {
                Some((Usage::of(*action)?, event.at, &objects[..]))
            }
            _ => None,
        });
    let wrapped = wrapped_holds(pcfg, frame).map(|it| (Usage::Acquire, it.opened, &it.objects[..]));
    let all = own
        .chain(wrapped)
        .map(move |(usage, at, objects)| (usage, (frame, at), objects));
    all.filter(move |it| it.0 != Usage::Acquire || !is_for_a_caller(pcfg, it.1))
}

fn is_for_a_caller(pcfg: &Pcfg, (frame, at): Moment) -> bool {
    let holds = pcfg.frames[frame].sections.iter().flat_map(|it| &it.holds);
    holds.filter(|it| it.opened == at).any(|own| {
        pcfg.callers_of(frame).iter().any(|&call| {
            wrapped_holds(pcfg, call.frame)
                .any(|it| it.taken == own.taken && it.opened == pcfg.event(call).at)
        })
    })
}
