//! Pairs the operations on each object.

use crate::edges::{merged, sorted};
use crate::twins::{Twins, Use, twins};
use crate::{
    Action, EdgeBundle, EdgeKind, LockMode, Moment, Object, ObjectId, ObjectKind, Pcfg, Site,
    SyncEdge, ThreadId, ThreadSetId,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use std::sync::{Arc, Mutex, PoisonError};

/// With more pairs of threads than this, an edge names all the threads at each end, and one pair
/// that can meet is enough.
const MAX_EXACT_PAIRS: usize = 256;
/// After this many pairs of threads, an edge that was not ruled out is taken as feasible.
const MAX_ORDER_CHECKS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Synchronises,
    Communicates,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    Gives,
    Takes,
    Locks(LockMode),
}

pub(crate) struct Pairing<'p> {
    pcfg: &'p Pcfg,
    /// By the sets that they unite, since many places are reached by the same threads.
    runners: Mutex<FxHashMap<Vec<ThreadSetId>, Runners>>,
}

/// The threads that reach a place.
#[derive(Clone)]
struct Runners {
    all: Arc<[ThreadId]>,
    /// Those of them that something starts.
    started: Arc<[ThreadId]>,
}

/// One place's operation on one object.
struct End {
    object: ObjectId,
    site: Site,
    role: Role,
    moments: Vec<Moment>,
    threads: Runners,
    /// The threads at this place, on any object.
    all_threads: Arc<[ThreadId]>,
}

enum Verdict {
    Apart,
    Infeasible(&'static str),
    Feasible,
}

impl<'p> Pairing<'p> {
    pub fn new(pcfg: &'p Pcfg) -> Self {
        Self {
            pcfg,
            runners: Mutex::default(),
        }
    }

    /// Sorted by their first ends.
    pub fn bundles(&self, relation: Relation) -> Vec<EdgeBundle> {
        let twins = twins(self.pcfg, relation);
        let mut ends: Vec<_> = twins.par_iter().flat_map_iter(|it| self.ends(it)).collect();
        ends.par_sort_by_key(|it| it.object);
        let of_objects = ends.par_chunk_by(|a, b| a.object == b.object);
        let edges = of_objects.flat_map_iter(|ends| {
            let pairs = (ends.iter()).flat_map(move |from| ends.iter().map(move |to| (from, to)));
            pairs.filter_map(|(from, to)| self.edge(from, to))
        });
        let sites = |site: Site| {
            let own = twins.partition_point(|it| it.uses[0].site.location < site.location);
            match &twins[own].sites {
                all if all.is_empty() => [site].into(),
                all => Arc::clone(all),
            }
        };
        let edges = merged(edges.collect()).into_par_iter();
        (edges.map(|it| it.between(sites(it.from), sites(it.to)))).collect()
    }

    /// Those of the first place.
    fn ends<'t>(&'t self, twins: &'t Twins) -> impl Iterator<Item = End> {
        let all_threads = self.runners(twins.threads.clone()).all;
        let is_same = |a: &Use, b: &Use| (a.object, a.role) == (b.object, b.role);
        twins.uses.chunk_by(is_same).map(move |same| {
            let sets = same.iter().map(|it| self.pcfg.frames[it.moment.0].threads);
            End {
                object: same[0].object,
                site: same[0].site,
                role: same[0].role,
                moments: same.iter().map(|it| it.moment).collect(),
                threads: self.runners(sorted(sets)),
                all_threads: Arc::clone(&all_threads),
            }
        })
    }

    fn runners(&self, sets: Vec<ThreadSetId>) -> Runners {
        let known = || self.runners.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(runners) = known().get(&sets) {
            return runners.clone();
        }
        let all = self.union(&sets);
        let started = all
            .iter()
            .copied()
            .filter(|&it| self.pcfg.threads[it].start.is_some())
            .collect();
        known()
            .entry(sets)
            .or_insert(Runners {
                all: all.into(),
                started,
            })
            .clone()
    }

    fn union(&self, ids: &[ThreadSetId]) -> Vec<ThreadId> {
        let mut threads = Vec::new();
        // Sets of one world count from the same thread, and the worlds are in order.
        for of_world in
            ids.chunk_by(|&a, &b| self.pcfg.thread_sets[a].first == self.pcfg.thread_sets[b].first)
        {
            let mut all = self.pcfg.thread_sets[of_world[0]].clone();
            of_world[1..]
                .iter()
                .for_each(|&id| all.members.union_with(&self.pcfg.thread_sets[id].members));
            threads.extend(all.iter());
        }
        threads
    }

    fn edge(&self, from: &End, to: &End) -> Option<SyncEdge> {
        let object = &self.pcfg.objects[from.object];
        let kind = match (from.role, to.role) {
            (Role::Locks(LockMode::Shared), Role::Locks(LockMode::Shared)) => return None,
            (Role::Locks(_), Role::Locks(_)) => EdgeKind::Lock,
            (Role::Gives, Role::Takes)
                if object.kind.synchronises() && object.kind != ObjectKind::Channel =>
            {
                EdgeKind::Signal
            }
            (Role::Gives, Role::Takes) => EdgeKind::Channel,
            _ => return None,
        };
        let is_exact = from.threads.all.len() * to.threads.all.len() <= MAX_EXACT_PAIRS;
        let (mut feasible, mut infeasible, mut reason) = (Vec::new(), Vec::new(), None);
        for (first, second) in self.meetings(object, from, to) {
            let verdict = match infeasible.len() < MAX_ORDER_CHECKS {
                true => self.verdict(object, (first, from), (second, to)),
                false => Verdict::Feasible,
            };
            match verdict {
                Verdict::Apart => {}
                Verdict::Infeasible(why) => {
                    reason.get_or_insert(why);
                    infeasible.push((first, second));
                }
                Verdict::Feasible => feasible.push((first, second)),
            }
            if !is_exact && !feasible.is_empty() {
                break;
            }
        }
        let (pairs, infeasible) = if feasible.is_empty() {
            (infeasible, Some(reason?))
        } else {
            (feasible, None)
        };
        let threads = |end: &End, pick: fn(&(ThreadId, ThreadId)) -> ThreadId| match (is_exact
            && end.all_threads.len() <= 32)
            .then(|| sorted(pairs.iter().map(pick)))
        {
            Some(own) if own.len() < end.all_threads.len() => own.into(),
            _ => Arc::clone(&end.all_threads),
        };
        let (from_threads, to_threads) = (threads(from, |pair| pair.0), threads(to, |pair| pair.1));
        Some(SyncEdge {
            kind,
            from: from.site,
            to: to.site,
            objects: smallvec![from.object],
            from_threads,
            to_threads,
            infeasible,
        })
    }

    /// The pairs of threads at the two ends that belong to one program.
    fn meetings<'e>(
        &'e self,
        object: &'e Object,
        from: &'e End,
        to: &'e End,
    ) -> impl Iterator<Item = (ThreadId, ThreadId)> + 'e {
        let threads = &self.pcfg.threads;
        from.threads.all.iter().flat_map(move |&first| {
            // Two entries never share what lives within one run of an entry.
            let partners = if object.confined && threads[first].start.is_none() {
                &to.threads.started
            } else {
                &to.threads.all
            };
            let together = move |second: &ThreadId| self.pcfg.run_together(first, *second);
            partners
                .iter()
                .copied()
                .filter(together)
                .map(move |second| (first, second))
        })
    }

    fn verdict(
        &self,
        object: &Object,
        (first, from): (ThreadId, &End),
        (second, to): (ThreadId, &End),
    ) -> Verdict {
        let pcfg = self.pcfg;
        if pcfg.are_one_on(first, second, object) {
            return Verdict::Apart;
        }
        if first == second {
            return Verdict::Feasible;
        }
        if !pcfg.may_be_ordered(first) && !pcfg.may_be_ordered(second) {
            return Verdict::Feasible;
        }
        let moments = |thread: ThreadId, end: &'_ End| -> Vec<_> {
            let runs =
                |moment: &&Moment| pcfg.thread_sets[pcfg.frames[moment.0].threads].contains(thread);
            end.moments
                .iter()
                .filter(runs)
                .map(|&moment| (thread, moment))
                .collect()
        };
        let (earlier, later) = (moments(first, from), moments(second, to));
        let mut reason = "";
        for (&from, &to) in earlier
            .iter()
            .flat_map(|from| later.iter().map(move |to| (from, to)))
        {
            reason = if pcfg.precedes(to, from, object) {
                "start and join order puts the second before the first"
            } else if object.kind == ObjectKind::Condition && pcfg.precedes(from, to, object) {
                "start and join order puts the signal before the wait, and it does not persist"
            } else {
                return Verdict::Feasible;
            };
        }
        Verdict::Infeasible(reason)
    }
}

impl Role {
    pub fn of(action: Action, relation: Relation) -> Option<Self> {
        match (relation, action) {
            (Relation::Synchronises, Action::Acquire(mode, _)) => Some(Self::Locks(mode)),
            (Relation::Synchronises, Action::Send(_) | Action::Signal(_))
            | (Relation::Communicates, Action::Write) => Some(Self::Gives),
            (Relation::Synchronises, Action::Receive(_) | Action::Drain(_) | Action::Wait(_))
            | (Relation::Communicates, Action::Read) => Some(Self::Takes),
            _ => None,
        }
    }
}
