//! Synchronisation edges.

use crate::pairs::{Pairing, Relation};
use crate::{EventKind, FrameId, ObjectId, Pcfg, ThreadId, ThreadKind};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::sync::Arc;
use threadchart_ir::{Flags, FunctionRef, InstructionId, InstructionRef, Location};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    Channel,
    Lock,
    Signal,
    Spawn,
    Join,
}

/// One end of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub location: Location,
    pub function: FunctionRef,
    pub point: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Point {
    Entry,
    /// Where `finally` has copied it, the first copy.
    Instruction(InstructionId),
    Exit,
}

/// Two places that different threads can reach on the same object.
#[derive(Clone, Debug)]
pub struct SyncEdge<End = Site> {
    pub kind: EdgeKind,
    pub from: End,
    pub to: End,
    /// Sorted; none for a spawn or a join.
    pub objects: Objects,
    /// The threads that can stand at each end, sorted.
    pub from_threads: Arc<[ThreadId]>,
    pub to_threads: Arc<[ThreadId]>,
    /// Why it cannot happen.
    pub infeasible: Option<&'static str>,
}

/// The edges from each of some sites to each of some others, alike in all but their ends. Each
/// list is sorted, and its sites agree in their standing and in whether they are test code.
///
/// One lock's edges are the square of its sections, but its bundles are usually few.
pub type EdgeBundle = SyncEdge<Arc<[Site]>>;

pub type Objects = SmallVec<[ObjectId; 4]>;

impl<End> SyncEdge<End> {
    pub(crate) fn between<Other>(&self, from: Other, to: Other) -> SyncEdge<Other> {
        SyncEdge {
            kind: self.kind,
            from,
            to,
            objects: self.objects.clone(),
            from_threads: Arc::clone(&self.from_threads),
            to_threads: Arc::clone(&self.to_threads),
            infeasible: self.infeasible,
        }
    }
}

impl EdgeBundle {
    /// Of its edges.
    pub fn count(&self) -> usize {
        self.from.len() * self.to.len()
    }
}

impl EdgeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Channel => "channel",
            Self::Lock => "lock",
            Self::Signal => "signal",
            Self::Spawn => "spawn",
            Self::Join => "join",
        }
    }
}

impl Pcfg {
    /// Each edge is in one of them, whatever the [`crate::Standing`] of its ends. They are sorted by
    /// their first ends.
    pub fn edge_bundles(&self) -> &[EdgeBundle] {
        // Not `get_or_init`: a worker that waits inside it could be handed a job that calls it again.
        if self.bundles.get().is_none() {
            let (mut bundles, of_threads) = rayon::join(
                || Pairing::new(self).bundles(Relation::Synchronises),
                || merged(self.thread_edges()),
            );
            let alone = |edge: &SyncEdge| edge.between([edge.from].into(), [edge.to].into());
            bundles.extend(of_threads.iter().map(alone));
            bundles.sort_by_key(|it| (it.from[0].location, it.to[0].location, it.kind));
            let _ = self.bundles.set(bundles);
        }
        self.bundles.get().map_or(&[], |bundles| bundles)
    }

    /// Each edge once, sorted by its ends. They can be millions: prefer [`Self::edge_bundles`].
    pub fn sync_edges(&self) -> &[SyncEdge] {
        let bundles = self.edge_bundles();
        self.edges.get_or_init(|| {
            let sources =
                (bundles.iter()).flat_map(|it| it.from.iter().map(move |&from| (from, it)));
            let mut sources = Vec::from_iter(sources);
            sources.sort_by_key(|it| it.0.location);
            let mut edges = Vec::with_capacity(bundles.iter().map(EdgeBundle::count).sum());
            for of_place in sources.chunk_by(|a, b| a.0.location == b.0.location) {
                let first = edges.len();
                for &(from, bundle) in of_place {
                    edges.extend(bundle.to.iter().map(|&to| bundle.between(from, to)));
                }
                edges[first..].sort_unstable_by_key(|it| (it.to.location, it.kind));
            }
            edges
        })
    }

    /// Each write of shared data, paired with each read of it in another thread. Their kind is
    /// [`EdgeKind::Channel`]. Plain fields are there only if linking recorded their accesses.
    pub fn communications(&self) -> Vec<EdgeBundle> {
        Pairing::new(self).bundles(Relation::Communicates)
    }

    pub(crate) fn site(&self, frame: FrameId, instruction: InstructionId) -> Site {
        let function = self.frames[frame].function;
        let location = self.workspace.location(InstructionRef {
            function,
            instruction,
        });
        Site {
            location,
            function,
            point: Point::Instruction(instruction),
        }
    }

    fn thread_edges(&self) -> Vec<SyncEdge> {
        let is_generated = |it| self.workspace.function(it).flags.contains(Flags::GENERATED);
        let mut edges = Vec::new();
        for (id, frame) in self
            .frames
            .iter_enumerated()
            .filter(|(_, frame)| frame.synchronises && !is_generated(frame.function))
        {
            let mut runners: Option<Arc<[ThreadId]>> = None;
            for event in &frame.events {
                let (kind, threads) = match &event.kind {
                    EventKind::Spawn { threads } => (EdgeKind::Spawn, threads),
                    EventKind::Join { threads, .. } => (EdgeKind::Join, threads),
                    _ => continue,
                };
                let runners = runners.get_or_insert_with(|| self.threads_of(id).collect());
                for &other in threads
                    .iter()
                    .filter(|&&it| self.threads[it].kind != ThreadKind::Callback)
                {
                    edges.extend(self.thread_edge(kind, (self.site(id, event.at), runners), other));
                }
            }
        }
        edges
    }

    fn thread_edge(
        &self,
        kind: EdgeKind,
        (here, runners): (Site, &Arc<[ThreadId]>),
        other: ThreadId,
    ) -> Option<SyncEdge> {
        let thread = &self.threads[other];
        let function = self.frames[*thread.entries.first()?].function;
        if !runners.iter().any(|&it| self.run_together(it, other)) {
            return None;
        }
        let (here, others) = ((here, Arc::clone(runners)), Arc::from([other]));
        let ((from, from_threads), (to, to_threads)) = match kind {
            EdgeKind::Spawn => (
                here,
                (
                    Site {
                        location: self.workspace.entry(function),
                        function,
                        point: Point::Entry,
                    },
                    others,
                ),
            ),
            _ => (
                (
                    Site {
                        location: self.workspace.exit(function),
                        function,
                        point: Point::Exit,
                    },
                    others,
                ),
                here,
            ),
        };
        let infeasible =
            (kind == EdgeKind::Join && !thread.can_end).then_some("the thread never ends");
        Some(SyncEdge {
            kind,
            from,
            to,
            objects: Objects::new(),
            from_threads,
            to_threads,
            infeasible,
        })
    }
}

/// Makes one of the edges that have the same ends. It is infeasible only if all of them are.
pub(crate) fn merged(mut edges: Vec<SyncEdge>) -> Vec<SyncEdge> {
    let ends = |edge: &SyncEdge| (edge.from.location, edge.to.location, edge.kind);
    edges.par_sort_by_key(|edge| (ends(edge), edge.infeasible, edge.from, edge.to));
    let merge = |same: &[SyncEdge]| {
        let alike = || {
            same.iter()
                .filter(|edge| edge.infeasible.is_some() == same[0].infeasible.is_some())
        };
        let threads = |of: fn(&SyncEdge) -> &Arc<[ThreadId]>| match alike()
            .all(|it| Arc::ptr_eq(of(it), of(&same[0])))
        {
            true => Arc::clone(of(&same[0])),
            false => sorted(alike().flat_map(|edge| of(edge).iter().copied())).into(),
        };
        SyncEdge {
            objects: sorted(alike().flat_map(|edge| edge.objects.iter().copied())).into(),
            from_threads: threads(|edge| &edge.from_threads),
            to_threads: threads(|edge| &edge.to_threads),
            ..same[0]
        }
    };
    edges
        .par_chunk_by(|a, b| ends(a) == ends(b))
        .map(merge)
        .collect()
}

/// And each once.
pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}
