//! The synchronisation edges, by their places, objects and threads.

use super::SharedId;
use crate::Statuses;
use crate::status::Blend;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use threadchart_ir::{IndexVec, Location};
use threadchart_pcfg::{EdgeKind, ObjectId, Pcfg, Selection, Site, SyncEdge, ThreadId};

/// A selected edge that has threads worth naming at both ends.
pub struct Tie<'a> {
    pub edge: &'a SyncEdge,
    /// The threads at its source and at its target, sorted. Many edges share each list.
    pub crews: [Arc<[ThreadId]>; 2],
    pub blend: Blend,
}

#[derive(Default)]
pub struct Ties<'a> {
    all: Vec<Tie<'a>>,
    /// With the end that is there: 0 for the source, 1 for the target.
    by_place: FxHashMap<Location, Vec<(usize, usize)>>,
    by_object: FxHashMap<SharedId, Vec<usize>>,
    /// For each object, each distinct crew at each end, with the blend of its edges.
    crews: FxHashMap<SharedId, Vec<Crew>>,
    /// Spawns by the thread that starts, and by the one that is started.
    starts: FxHashMap<ThreadId, [Vec<usize>; 2]>,
}

struct Crew {
    threads: Arc<[ThreadId]>,
    end: usize,
    blend: Blend,
}

impl Tie<'_> {
    pub fn site(&self, end: usize) -> Site {
        [self.edge.from, self.edge.to][end]
    }

    pub fn has(&self, end: usize, thread: ThreadId) -> bool {
        self.crews[end].binary_search(&thread).is_ok()
    }
}

/// The leaders of the threads, sorted.
pub fn led(
    leaders: &IndexVec<ThreadId, Option<ThreadId>>,
    threads: impl Iterator<Item = ThreadId>,
) -> Vec<ThreadId> {
    let mut found: Vec<_> = threads.filter_map(|it| leaders[it]).collect();
    found.sort_unstable();
    found.dedup();
    found
}

impl<'a> Ties<'a> {
    pub fn new(
        pcfg: &'a Pcfg,
        selection: &Selection,
        statuses: &Statuses,
        leaders: &IndexVec<ThreadId, Option<ThreadId>>,
        shared_ids: &FxHashMap<ObjectId, SharedId>,
    ) -> Self {
        let mut ties = Self::default();
        let mut known = FxHashMap::<&[ThreadId], Arc<[ThreadId]>>::default();
        for edge in pcfg.sync_edges().iter().filter(|it| selection.has_edge(it)) {
            let crews = [&edge.from_threads, &edge.to_threads].map(|threads| {
                let crew = || led(leaders, threads.iter().copied()).into();
                Arc::clone(known.entry(threads).or_insert_with(crew))
            });
            if crews.iter().all(|it| !it.is_empty()) {
                let objects = edge.objects.iter().filter_map(|it| shared_ids.get(it));
                let blend = statuses.of_edge(edge);
                ties.add(Tie { edge, crews, blend }, objects.copied().collect());
            }
        }
        ties
    }

    fn add(&mut self, tie: Tie<'a>, mut objects: Vec<SharedId>) {
        let index = self.all.len();
        objects.sort_unstable();
        objects.dedup();
        for end in [0, 1] {
            let place = tie.site(end).location;
            self.by_place.entry(place).or_default().push((index, end));
            let threads = &tie.crews[end];
            if tie.edge.kind == EdgeKind::Spawn {
                (threads.iter())
                    .for_each(|&it| self.starts.entry(it).or_default()[end].push(index));
            }
            for &object in &objects {
                let crews = self.crews.entry(object).or_default();
                let is_same = |it: &&mut Crew| it.end == end && Arc::ptr_eq(&it.threads, threads);
                match crews.iter_mut().find(is_same) {
                    Some(crew) => crew.blend |= tie.blend,
                    None => crews.push(Crew {
                        threads: Arc::clone(threads),
                        end,
                        blend: tie.blend,
                    }),
                }
            }
        }
        (objects.iter()).for_each(|&it| self.by_object.entry(it).or_default().push(index));
        self.all.push(tie);
    }

    /// With the end that is there.
    pub fn at(&self, place: Location) -> impl Iterator<Item = (&Tie<'a>, usize)> {
        let found = self.by_place.get(&place).into_iter().flatten();
        found.map(|&(index, end)| (&self.all[index], end))
    }

    pub fn on(&self, object: SharedId) -> impl Iterator<Item = &Tie<'a>> {
        let found = self.by_object.get(&object).into_iter().flatten();
        found.map(|&index| &self.all[index])
    }

    /// The spawns that have the thread at this end.
    pub fn starts(&self, thread: ThreadId, end: usize) -> impl Iterator<Item = &Tie<'a>> {
        let found = self.starts.get(&thread).into_iter();
        found.flat_map(move |it| &it[end]).map(|&it| &self.all[it])
    }

    /// Of the object's edges that have, at one of `ends`, threads which `wanted` accepts.
    pub fn blend(
        &self,
        object: SharedId,
        ends: [bool; 2],
        wanted: impl Fn(&[ThreadId]) -> bool,
    ) -> Blend {
        let crews = self.crews.get(&object).into_iter().flatten();
        let own = crews.filter(|it| ends[it.end] && wanted(&it.threads));
        own.map(|it| it.blend).collect()
    }
}
