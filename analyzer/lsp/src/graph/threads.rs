//! Where threads start, begin and are joined.

use super::sorted;
use threadchart_ir::{FileId, FunctionKind, FunctionRef, Location};
use threadchart_pcfg::{EventKind, FrameId, Instances, Moment, Pcfg, ThreadId, ThreadKind};

/// Callers and callbacks rest on an assumption, and a test has a lens of its own.
pub fn begins_a_thread(pcfg: &Pcfg, thread: ThreadId) -> bool {
    match pcfg.threads[thread].kind {
        ThreadKind::Spawned | ThreadKind::Task | ThreadKind::Handler => true,
        ThreadKind::Main => !pcfg.is_test_thread(thread),
        ThreadKind::Caller | ThreadKind::Callback => false,
    }
}

/// Those of tests stay only if there are no others.
pub fn without_tests(pcfg: &Pcfg, threads: Vec<ThreadId>) -> Vec<ThreadId> {
    let (tests, others): (Vec<_>, Vec<_>) =
        threads.into_iter().partition(|&it| pcfg.is_test_thread(it));
    if others.is_empty() { tests } else { others }
}

/// Tests count only where nothing else leads, and code that no thread reaches only where nothing does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relevance {
    Unreached,
    Tests,
    Program,
}

impl Relevance {
    pub fn of(pcfg: &Pcfg, frame: FrameId) -> Self {
        match pcfg.threads_of(frame).next() {
            None => Self::Unreached,
            Some(_) if pcfg.threads_of(frame).all(|it| pcfg.is_test_thread(it)) => Self::Tests,
            Some(_) => Self::Program,
        }
    }

    pub fn at(pcfg: &Pcfg, moments: &[Moment]) -> Self {
        moments
            .iter()
            .map(|it| Self::of(pcfg, it.0))
            .max()
            .unwrap_or(Self::Unreached)
    }

    pub fn keep_greatest<T>(pcfg: &Pcfg, items: &mut Vec<T>, frame: fn(&T) -> FrameId) {
        let greatest = items.iter().map(|it| Self::of(pcfg, frame(it))).max();
        items.retain(|it| Some(Self::of(pcfg, frame(it))) == greatest);
    }
}

pub fn threads_at(pcfg: &Pcfg, moments: &[Moment]) -> Vec<ThreadId> {
    pcfg.threads_in(moments.iter().map(|it| pcfg.frames[it.0].threads))
}

/// What follows their name, if all have it in common: " (3 instances)", " (priority 2)".
pub fn traits(pcfg: &Pcfg, threads: &[ThreadId]) -> String {
    let of_one = |&id: &ThreadId| {
        let thread = &pcfg.threads[id];
        let instances = match thread.instances {
            Instances::One => None,
            Instances::Many(Some(count)) => Some(format!("{count} instances")),
            Instances::Many(None) => Some("many instances".to_owned()),
        };
        let priority = thread.schedule.placement.map(|it| it.priority.to_string());
        Vec::from_iter(instances.into_iter().chain(priority)).join(", ")
    };
    match &sorted(threads.iter().map(of_one))[..] {
        [common] if !common.is_empty() => format!(" ({common})"),
        _ => String::new(),
    }
}

/// The threads that one of `parents` starts.
pub fn children(pcfg: &Pcfg, parents: &[ThreadId]) -> Vec<ThreadId> {
    let is_child = |&it: &ThreadId| {
        pcfg.threads[it]
            .parent
            .is_some_and(|parent| parents.contains(&parent.0))
    };
    pcfg.threads
        .indices()
        .filter(is_child)
        .filter(|&it| begins_a_thread(pcfg, it))
        .collect()
}

pub fn starts(pcfg: &Pcfg, threads: &[ThreadId]) -> Vec<Location> {
    let starts = threads.iter().filter_map(|&it| pcfg.threads[it].start);
    sorted(starts.map(|it| pcfg.workspace.location(it)))
}

pub fn entries(pcfg: &Pcfg, threads: &[ThreadId]) -> Vec<Location> {
    let frames = threads.iter().flat_map(|&it| &pcfg.threads[it].entries);
    let functions = frames.flat_map(|&it| entered_functions(pcfg, it));
    sorted(functions.map(|it| pcfg.workspace.entry(it)))
}

/// Each function of a file in which threads begin, with one of them.
pub fn entrances_in(pcfg: &Pcfg, file: FileId) -> impl Iterator<Item = (FunctionRef, ThreadId)> {
    let begun = pcfg
        .entrances
        .iter()
        .filter(|it| begins_a_thread(pcfg, it.1));
    begun.flat_map(move |&(frame, thread)| {
        let own = entered_functions(pcfg, frame).into_iter();
        own.filter(move |it| it.file == file)
            .map(move |it| (it, thread))
    })
}

/// What a reader takes for the entry of a thread that begins in this frame: the method that a
/// reference names, and not the initialisers that run before a `main`.
fn entered_functions(pcfg: &Pcfg, frame: FrameId) -> Vec<FunctionRef> {
    let own = pcfg.frames[frame].function;
    match pcfg.workspace.function(own).kind {
        FunctionKind::StaticInitializer => Vec::new(),
        FunctionKind::MethodReference => {
            let targets = pcfg.frames[frame].events.iter().flat_map(|it| it.targets());
            let functions = targets.map(|&it| pcfg.frames[it].function);
            let named =
                functions.filter(|&it| pcfg.workspace.function(it).kind == FunctionKind::Named);
            Some(sorted(named))
                .filter(|it| !it.is_empty())
                .unwrap_or(vec![own])
        }
        _ => vec![own],
    }
}

/// `threads` is sorted.
pub fn joins(pcfg: &Pcfg, threads: &[ThreadId]) -> Vec<Location> {
    let frames = pcfg
        .frames
        .indices()
        .filter(|&it| pcfg.frames[it].synchronises);
    let joins = frames
        .flat_map(|it| pcfg.events_of(it))
        .filter(|(_, event)| {
            matches!(&event.kind, EventKind::Join { threads: joined, .. }
            if joined.iter().any(|it| threads.binary_search(it).is_ok()))
        });
    sorted(joins.map(|(at, _)| pcfg.location(pcfg.moment(at))))
}
