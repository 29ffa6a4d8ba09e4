//! Counts or lists what the criteria require.

use crate::identity::{Anchor, requirement_id, successor};
use crate::survey::Detail;
use crate::{Aim, Counts, Criterion, Kind, Request, Requirement, Sentence, Status, Tally, Walk};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::sync::Arc;
use threadchart_ir::Location;
use threadchart_pcfg::{EdgeKind, Objects, ThreadId};

/// All that counting needs to know of a requirement.
#[derive(Clone, Copy)]
pub struct Heading {
    pub criterion: Criterion,
    pub kind: Kind,
    pub status: Status,
    pub unreached: bool,
}

/// The rest of a requirement, which is worked out only for a list.
pub struct Details {
    pub from: Location,
    pub to: Option<Location>,
    pub via: Option<[Location; 2]>,
    pub walk: Option<Walk>,
    pub aim: Option<Aim>,
    /// What the id is made from.
    pub anchors: SmallVec<[Anchor; 4]>,
    pub conflict: bool,
    pub description: Sentence,
    pub objects: Objects,
    pub threads: Arc<[ThreadId]>,
}

pub enum Sink {
    Counts(Counts),
    List(Vec<Requirement>),
}

impl Sink {
    pub fn new(detail: Detail) -> Self {
        match detail {
            Detail::Counts => Self::Counts(Counts::default()),
            Detail::Requirements => Self::List(Vec::new()),
        }
    }

    pub fn add(&mut self, heading: Heading, details: impl FnOnce() -> Details) {
        self.add_many(heading, || 1, || [details()]);
    }

    /// Calls only the closure that its kind needs.
    pub fn add_many<All: IntoIterator<Item = Details>>(
        &mut self,
        heading: Heading,
        count: impl FnOnce() -> usize,
        all: impl FnOnce() -> All,
    ) {
        let Heading {
            criterion,
            kind,
            status,
            unreached,
        } = heading;
        match self {
            Self::Counts(counts) => match count() {
                0 => {}
                count => counts.add(criterion, kind, Tally::of(count, status, unreached)),
            },
            Self::List(list) => {
                list.extend(all().into_iter().map(|details| Requirement {
                    id: requirement_id(criterion, kind, &details.anchors),
                    criterion,
                    kind,
                    from: details.from,
                    to: details.to,
                    via: details.via,
                    walk: details.walk,
                    aim: details.aim.map(Box::new),
                    status,
                    unproved: None,
                    unreached,
                    conflict: details.conflict,
                    description: details.description,
                    objects: details.objects,
                    threads: details.threads,
                }));
            }
        }
    }

    /// Both sinks come from one survey, so they are of one kind.
    pub fn merge(mut self, later: Self) -> Self {
        match (&mut self, later) {
            (Self::Counts(counts), Self::Counts(later)) => counts.absorb(later),
            // The longer list may be most of the memory, and is not copied.
            (Self::List(list), Self::List(mut later)) if list.len() < later.len() => {
                later.splice(..0, list.drain(..));
                *list = later;
            }
            (Self::List(list), Self::List(later)) => list.extend(later),
            _ => {}
        }
        self
    }

    pub fn counts(self, request: &Request) -> Counts {
        let mut all = Counts::of(&request.criteria, &[]);
        if let Self::Counts(counts) = self {
            all.absorb(counts);
        }
        all
    }

    pub fn requirements(self) -> Vec<Requirement> {
        let Self::List(mut list) = self else {
            return Vec::new();
        };
        list.par_sort_by_cached_key(|it| {
            let lock_pair =
                it.criterion == Criterion::AllEdgesS && it.kind == Kind::Sync(EdgeKind::Lock);
            // Pairs come bundle by bundle. All others of one place are in order already.
            let is_pair = matches!(it.criterion, Criterion::AllEdgesS | Criterion::AllCommUses);
            let rest = is_pair.then_some((it.to, it.kind));
            (it.criterion, !it.conflict, lock_pair, it.from, rest)
        });
        // Equal anchors are rare: one macro, say, can put two functions in one place.
        let mut taken = FxHashMap::with_capacity_and_hasher(list.len(), FxBuildHasher);
        for requirement in &mut list {
            let earlier: &mut u64 = taken.entry(requirement.id).or_default();
            if *earlier > 0 {
                requirement.id = successor(requirement.id, *earlier);
            }
            *earlier += 1;
        }
        list
    }
}
