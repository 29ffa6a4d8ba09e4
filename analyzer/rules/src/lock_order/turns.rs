//! Whether one thread has had both its locks before it lets the other begin.

use threadchart_pcfg::{
    Action, Event, EventKind, EventRef, Loops, ObjectId, ObjectKind, Pcfg, Waits,
};

/// What a thread gives once it has both its locks, and what it waits for before.
#[derive(Clone)]
pub(super) struct Turn {
    given: Vec<ObjectId>,
    taken: Vec<ObjectId>,
}

impl Turn {
    /// The stack is the calls from the thread's entry down to the lock that it wants.
    pub fn of(pcfg: &Pcfg, stack: &[EventRef]) -> Self {
        let events = |at: &EventRef| pcfg.frames[at.frame].events.split_at(at.index as usize);
        let gives = |action| matches!(action, Action::Signal(_) | Action::Send(_));
        let takes = |action| {
            matches!(
                action,
                Action::Wait(Waits::Forever) | Action::Receive(Waits::Forever)
            )
        };
        let repeats = |at: &EventRef| {
            Loops::of(pcfg.body(at.frame))
                .around(pcfg.event(*at).at)
                .is_some()
        };
        let mut given = objects_of(pcfg, stack.iter().flat_map(|it| &events(it).1[1..]), gives);
        given.retain(|&it| {
            !matches!(
                pcfg.objects[it].kind,
                ObjectKind::Condition | ObjectKind::Semaphore
            )
        });
        if !given.is_empty() && stack.iter().any(repeats) {
            given.clear();
        }
        let taken = objects_of(pcfg, stack.iter().flat_map(|it| events(it).0), takes);
        Self { given, taken }
    }

    pub fn comes_before(&self, other: &Self) -> bool {
        self.given.iter().any(|it| other.taken.contains(it))
    }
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
