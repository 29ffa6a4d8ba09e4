//! Groups the places that no edge can tell apart, so that one of each group is paired for all.

use crate::edges::sorted;
use crate::pairs::{Relation, Role};
use crate::{EventKind, Moment, ObjectId, Pcfg, Site, Standing, ThreadId, ThreadSetId, Timing};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Places that the same threads reach, on the same objects, between the same starts and joins.
pub(crate) struct Twins {
    /// Sorted. Empty for a place of several sites, such as the copies of a `finally`: it has no twin.
    pub sites: Arc<[Site]>,
    /// Those of the first place, sorted.
    pub uses: Vec<Use>,
    /// The threads at each place, on any object.
    pub threads: Vec<ThreadSetId>,
}

/// An operation on one object, in one context.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Use {
    pub object: ObjectId,
    pub role: Role,
    pub site: Site,
    pub moment: Moment,
}

type Timings = Vec<(ThreadId, Timing)>;

/// All that pairing, and the scope of a criterion, can see of a place.
#[derive(PartialEq, Eq, Hash)]
struct Likeness<'a> {
    standing: Standing,
    is_test_code: bool,
    threads: &'a [ThreadSetId],
    uses: Vec<(ObjectId, Role, ThreadSetId, &'a Timings)>,
}

struct Place {
    uses: Vec<Use>,
    threads: Vec<ThreadSetId>,
}

pub(crate) fn twins(pcfg: &Pcfg, relation: Relation) -> Vec<Twins> {
    let places = places(pcfg, relation);
    let timings = timings(pcfg, &places);
    let likenesses = places.par_iter().map(|it| it.likeness(pcfg, &timings));
    let (mut firsts, mut sites) = (FxHashMap::default(), vec![Vec::new(); places.len()]);
    let mut is_first = vec![true; places.len()];
    for (index, likeness) in likenesses.collect::<Vec<_>>().into_iter().enumerate() {
        if let Some(likeness) = likeness {
            let first = *firsts.entry(likeness).or_insert(index);
            sites[first].push(places[index].uses[0].site);
            is_first[index] = first == index;
        }
    }
    let all = places.into_iter().zip(sites).zip(is_first);
    let firsts = all.filter_map(|((Place { uses, threads }, sites), is_first)| {
        is_first.then(|| Twins {
            sites: sites.into(),
            uses,
            threads,
        })
    });
    firsts.collect()
}

/// Those that act on an object which may be shared, in order.
fn places(pcfg: &Pcfg, relation: Relation) -> Vec<Place> {
    let mut operations = Vec::new();
    for (id, frame) in pcfg.frames.iter_enumerated() {
        for event in &frame.events {
            if let EventKind::Operation { action, objects } = &event.kind
                && let Some(role) = Role::of(*action, relation)
                && pcfg.threads_of(id).next().is_some()
            {
                operations.push((pcfg.site(id, event.at), role, (id, event.at), objects));
            }
        }
    }
    operations.par_sort_unstable_by_key(|it| it.0.location);
    let places = operations.par_chunk_by(|a, b| a.0.location == b.0.location);
    let places = places.map(|operations| {
        let uses = operations
            .iter()
            .flat_map(|&(site, role, moment, objects)| {
                let objects = objects.iter().copied();
                let shared = objects.filter(|&it| !pcfg.objects[it].stays_in_thread);
                shared.map(move |object| Use {
                    object,
                    role,
                    site,
                    moment,
                })
            });
        Place {
            uses: sorted(uses),
            threads: sorted(operations.iter().map(|it| pcfg.frames[it.2.0].threads)),
        }
    });
    places.filter(|it| !it.uses.is_empty()).collect()
}

fn timings(pcfg: &Pcfg, places: &[Place]) -> FxHashMap<Moment, Timings> {
    let moments = places.iter().flat_map(|it| &it.uses).map(|it| it.moment);
    let mut timings: FxHashMap<_, _> = moments.map(|it| (it, Timings::new())).collect();
    for (id, thread) in pcfg.threads.iter_enumerated() {
        for (moment, &timing) in thread.order.iter().flat_map(|it| &it.timings) {
            if let Some(known) = timings.get_mut(moment) {
                known.push((id, timing));
            }
        }
    }
    timings
}

impl Place {
    fn likeness<'a>(
        &'a self,
        pcfg: &Pcfg,
        timings: &'a FxHashMap<Moment, Timings>,
    ) -> Option<Likeness<'a>> {
        let site = self.uses[0].site;
        if self.uses.iter().any(|it| it.site != site) {
            return None;
        }
        let mut uses = Vec::from_iter(self.uses.iter().map(|it| {
            let threads = pcfg.frames[it.moment.0].threads;
            (it.object, it.role, threads, &timings[&it.moment])
        }));
        uses.dedup();
        Some(Likeness {
            standing: pcfg.standing(site.function),
            is_test_code: pcfg.is_test_code(site.function),
            threads: &self.threads,
            uses,
        })
    }
}
