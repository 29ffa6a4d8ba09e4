//! The part of the graph that `--thread` and `--object` ask for.

use crate::{
    EventKind, Frame, ObjectId, Pcfg, ProgramKind, SyncEdge, ThreadGroup, ThreadGroups, ThreadId,
    ThreadSetId,
};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use std::fmt;
use threadchart_ir::{FunctionRef, IndexVec, Location};

/// Several threads, or several objects, are alternatives. Threads and objects together select what
/// those threads do with those objects.
#[derive(Clone, Debug, Default)]
pub struct Selection(Option<Narrowed>);

#[derive(Clone, Debug)]
struct Narrowed {
    threads: FixedBitSet,
    objects: FixedBitSet,
    functions: FxHashSet<FunctionRef>,
    names_threads: bool,
    names_objects: bool,
}

/// A name that matches no thread, or no object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    /// `thread` or `object`.
    pub what: &'static str,
    pub name: String,
    /// The most similar names that do exist.
    pub near: Vec<String>,
}

impl Selection {
    pub fn all() -> Self {
        Self(None)
    }

    /// Each name selects what has exactly that name; or else what is made, started or entered at
    /// that `file:line`; or else everything whose name contains it. The leader of a
    /// [`ThreadGroup`] brings its group.
    pub fn new(pcfg: &Pcfg, threads: &[String], objects: &[String]) -> Result<Self, UnknownName> {
        if threads.is_empty() && objects.is_empty() {
            return Ok(Self::all());
        }
        let thread_names: Vec<_> = pcfg.threads.iter().map(|it| it.name.as_str()).collect();
        let object_names: Vec<_> = pcfg.objects.iter().map(|it| it.name.as_str()).collect();
        let mut named_threads = find("thread", threads, &thread_names, |index, place| {
            let thread = &pcfg.threads[index];
            let start = thread.start.map(|start| pcfg.workspace.location(start));
            let entries = thread
                .entries
                .iter()
                .map(|&frame| pcfg.frames[frame].function);
            let mut places = start
                .into_iter()
                .chain(entries.map(|it| pcfg.workspace.entry(it)));
            places.any(|at| is_at(pcfg, at, place))
        })?;
        if let Some(named) = &mut named_threads {
            let groups = ThreadGroups::new(pcfg);
            for group in groups.iter() {
                if named[group.leader().index()] {
                    named.extend(group.threads.iter().map(|it| it.index()));
                }
            }
        }
        let named_objects = find("object", objects, &object_names, |index, place| {
            is_at(pcfg, pcfg.objects[index].created, place)
        })?;
        Ok(Self(Some(Narrowed::new(
            pcfg,
            named_threads,
            named_objects,
        ))))
    }

    pub fn is_all(&self) -> bool {
        self.0.is_none()
    }

    /// Whether `--thread` was given.
    pub fn names_threads(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.names_threads)
    }

    /// Whether `--object` was given.
    pub fn names_objects(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.names_objects)
    }

    /// It was named; or, where only objects were, it acts on one of them.
    pub fn has_thread(&self, thread: ThreadId) -> bool {
        self.0.as_ref().is_none_or(|it| it.threads[thread.index()])
    }

    pub fn has_group(&self, group: &ThreadGroup) -> bool {
        group.threads.iter().any(|&it| self.has_thread(it))
    }

    /// It was named; or, where only threads were, one of them acts on it.
    pub fn has_object(&self, object: ObjectId) -> bool {
        self.0.as_ref().is_none_or(|it| it.objects[object.index()])
    }

    /// A named thread runs it, and it acts on a named object.
    pub fn has_function(&self, function: FunctionRef) -> bool {
        self.0
            .as_ref()
            .is_none_or(|it| it.functions.contains(&function))
    }

    /// A named thread is at either end, and it is on a named object.
    pub fn has_edge<End>(&self, edge: &SyncEdge<End>) -> bool {
        self.has_place(&edge.from_threads, &edge.objects)
            || self.has_place(&edge.to_threads, &edge.objects)
    }

    /// Whether something that these threads do with these objects is selected.
    pub fn has_place(&self, threads: &[ThreadId], objects: &[ObjectId]) -> bool {
        self.0.as_ref().is_none_or(|it| {
            (!it.names_threads || threads.iter().any(|&thread| self.has_thread(thread)))
                && (!it.names_objects || objects.iter().any(|&object| self.has_object(object)))
        })
    }

    /// The threads for a picture or a chart, sorted. Those that only tests start are left out, unless
    /// they were named or there are no others.
    pub fn shown_threads(&self, pcfg: &Pcfg) -> Vec<ThreadId> {
        let selected = pcfg.threads.indices().filter(|&it| self.has_thread(it));
        if self.names_threads() {
            return selected.collect();
        }
        let (tests, others): (Vec<_>, Vec<_>) = selected.partition(|&it| pcfg.is_test_thread(it));
        if others.is_empty() { tests } else { others }
    }

    /// The threads worth naming at any place: those that are shown, and all that are not tests'.
    pub fn listed_threads(&self, pcfg: &Pcfg) -> FixedBitSet {
        let mut listed = FixedBitSet::with_capacity(pcfg.threads.len());
        let others = pcfg
            .threads
            .indices()
            .filter(|&it| !pcfg.is_test_thread(it));
        listed.extend(others.chain(self.shown_threads(pcfg)).map(ThreadId::index));
        listed
    }
}

impl Pcfg {
    /// Whether it runs only in tests.
    pub fn is_test_thread(&self, thread: ThreadId) -> bool {
        let programs = &self.threads[thread].programs;
        let mut kinds = programs.iter().map(|&it| self.programs[it].kind);
        !programs.is_empty() && kinds.all(|kind| kind == ProgramKind::Test)
    }

    /// Whether each thread set has a member that `wanted` accepts.
    pub fn sets_with(&self, wanted: impl Fn(ThreadId) -> bool) -> IndexVec<ThreadSetId, bool> {
        self.thread_sets
            .iter()
            .map(|set| set.iter().any(&wanted))
            .collect()
    }
}

impl Narrowed {
    fn new(pcfg: &Pcfg, threads: Option<FixedBitSet>, objects: Option<FixedBitSet>) -> Self {
        let runs = threads
            .as_ref()
            .map(|named| pcfg.sets_with(|it| named[it.index()]));
        let mut touched = FixedBitSet::with_capacity(pcfg.objects.len());
        let mut functions = FxHashSet::default();
        let mut sets = Vec::new();
        for frame in &pcfg.frames {
            if runs.as_ref().is_some_and(|runs| !runs[frame.threads]) {
                continue;
            }
            touched.extend(objects_of(frame));
            if objects
                .as_ref()
                .is_none_or(|named| objects_of(frame).any(|it| named[it]))
            {
                functions.insert(frame.function);
                sets.push(frame.threads);
            }
        }
        let mut touching = FixedBitSet::with_capacity(pcfg.threads.len());
        touching.extend(pcfg.threads_in(sets).into_iter().map(ThreadId::index));
        Self {
            names_threads: threads.is_some(),
            names_objects: objects.is_some(),
            threads: threads.unwrap_or(touching),
            objects: objects.unwrap_or(touched),
            functions,
        }
    }
}

fn objects_of(frame: &Frame) -> impl Iterator<Item = usize> {
    let objects = frame.events.iter().flat_map(|event| match &event.kind {
        EventKind::Operation { objects, .. } => objects.as_slice(),
        _ => &[],
    });
    objects.map(|object| object.index())
}

/// The indices of the `known` names that any of `wanted` selects; `None` if nothing is wanted.
fn find(
    what: &'static str,
    wanted: &[String],
    known: &[&str],
    is_placed: impl Fn(usize, (&str, u32)) -> bool,
) -> Result<Option<FixedBitSet>, UnknownName> {
    let mut found = FixedBitSet::with_capacity(known.len());
    for name in wanted {
        let place = name.rsplit_once(':');
        let place = place.and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let tests: [&dyn Fn(usize) -> bool; 4] = [
            &|index| known[index] == name,
            // A channel is named after both its ends.
            &|index| known[index].split('/').any(|end| end == name),
            &|index| place.is_some_and(|place| is_placed(index, place)),
            &|index| !name.is_empty() && known[index].contains(name.as_str()),
        ];
        let Some(test) = tests.iter().find(|test| (0..known.len()).any(test)) else {
            return Err(UnknownName::new(what, name, known));
        };
        found.extend((0..known.len()).filter(|&index| test(index)));
    }
    Ok((!wanted.is_empty()).then_some(found))
}

fn is_at(pcfg: &Pcfg, at: Location, (path, line): (&str, u32)) -> bool {
    let file = &pcfg.workspace.files[at.file];
    (file.shown_path == path || file.path.ends_with(path.trim_start_matches("./")))
        && file.position(at.offset).line == line
}

impl UnknownName {
    fn new(what: &'static str, name: &str, known: &[&str]) -> Self {
        let wanted = name.to_lowercase();
        let likeness = |other: &str| strsim::jaro_winkler(&wanted, &other.to_lowercase());
        let mut ranked: Vec<_> = known.iter().map(|&it| (likeness(it), it)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        ranked.dedup();
        Self {
            what,
            name: name.to_owned(),
            near: ranked.iter().take(5).map(|it| it.1.to_owned()).collect(),
        }
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "no {} is named `{}`", self.what, self.name)?;
        match self.near.as_slice() {
            [] => write!(out, "; the source has no {}s", self.what),
            near => write!(out, "; the nearest names are `{}`", near.join("`, `")),
        }
    }
}

impl std::error::Error for UnknownName {}
