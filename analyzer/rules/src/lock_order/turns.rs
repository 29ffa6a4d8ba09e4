//! Whether one thread has had both its locks before it lets the other begin.

use threadchart_pcfg::{
    Action, Event, EventKind, EventRef, Loops, ObjectId, ObjectKind, Pcfg, Waits,
};

/// Each stack is the calls from a thread's entry down to the lock that it wants.
pub(super) fn comes_first(pcfg: &Pcfg, first: &[EventRef], second: &[EventRef]) -> bool {
    let events = |at: &EventRef| pcfg.frames[at.frame].events.split_at(at.index as usize);
    let gives = |action| matches!(action, Action::Signal(_) | Action::Send(_));
    let takes = |action| {
        matches!(
            action,
            Action::Wait(Waits::Forever) | Action::Receive(Waits::Forever)
        )
    };
    let given = objects_of(pcfg, first.iter().flat_map(|it| &events(it).1[1..]), gives);
    let taken = objects_of(pcfg, second.iter().flat_map(|it| events(it).0), takes);
    let is_handed_over = |it: &ObjectId| {
        taken.contains(it)
            && !matches!(
                pcfg.objects[*it].kind,
                ObjectKind::Condition | ObjectKind::Semaphore
            )
    };
    let repeats = |at: &EventRef| {
        Loops::of(pcfg.body(at.frame))
            .around(pcfg.event(*at).at)
            .is_some()
    };
    given.iter().any(is_handed_over) && !first.iter().any(repeats)
}

/// What the events, and those of their direct callees, act on.
fn objects_of<'p>(
    pcfg: &'p Pcfg,
    events: impl Iterator<Item = &'p Event>,
    is_wanted: fn(Action) -> bool,
) -> Vec<ObjectId> {
    let with_callees = events.flat_map(|event| {
        event
            .targets()
            .iter()
            .flat_map(|&it| &pcfg.frames[it].events)
            .chain([event])
    });
    let objects = with_callees.flat_map(|event| match &event.kind {
        EventKind::Operation { action, objects } if is_wanted(*action) => &objects[..],
        _ => &[],
    });
    objects.copied().collect()
}
