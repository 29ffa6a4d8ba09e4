//! The requirements: one index to filter and sort them by, and their texts in parts.

use super::part::Part;
use super::records::{Context, Credited, Place, status};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::sync::Arc;
use threadchart_criteria::{Criterion, Kind, RequirementId};
use threadchart_evidence::Item;
use threadchart_pcfg::{Standing, SyncEdge, ThreadId};

pub const ROWS_PER_PART: usize = 500;

/// A column for each property, since there may be a million rows.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Index {
    /// The criterion and the kind that each of `sort` stands for.
    sorts: Vec<[&'static str; 2]>,
    sort: Vec<usize>,
    status: Vec<u8>,
    /// The three numbers of each place, one after the other.
    from: Vec<u32>,
    thread_sets: Vec<Vec<usize>>,
    threads: Vec<usize>,
    /// For the requirements that have an object or reach into another thread.
    joint: Vec<Joint>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct Joint {
    number: usize,
    to: Option<Place>,
    objects: Vec<usize>,
    conflict: bool,
}

/// A synchronisation edge, whether it is required or not.
#[derive(Serialize)]
struct Edge {
    kind: &'static str,
    /// The sets of threads at its two ends.
    threads: [usize; 2],
    objects: Vec<usize>,
    infeasible: bool,
    requirements: Vec<usize>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: RequirementId,
    text: &'a threadchart_criteria::Sentence,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    credit: Option<Credited>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unreached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<Place>,
}

/// Numbers the distinct sets of threads.
#[derive(Default)]
struct ThreadSets {
    /// Many requirements share one list, which need not be read again.
    by_address: FxHashMap<*const ThreadId, usize>,
    by_members: FxHashMap<Vec<usize>, usize>,
}

pub fn parts(context: &Context) -> Vec<Part> {
    let chunks = context.coverage.items.par_chunks(ROWS_PER_PART).enumerate();
    let rows = chunks.map(|(number, items)| {
        let rows = items.iter().map(|item| Row::new(context, item));
        Part::new(format!("rows-{number}"), &Vec::from_iter(rows))
    });
    let index = rayon::iter::once(()).map(|()| Part::new("index", &Index::new(context)));
    index.chain(rows).collect()
}

impl<'a> Row<'a> {
    fn new(context: &Context, item: &'a Item) -> Self {
        Self {
            id: item.requirement.id,
            text: &item.requirement.description,
            reason: item.outcome.shown().reason,
            credit: Credited::of(&item.credit),
            unreached: item.requirement.unreached,
            to: item.requirement.to.map(|at| context.place(at)),
        }
    }
}

impl Index {
    fn new(context: &Context) -> Self {
        let (mut index, mut sets) = (Self::default(), ThreadSets::default());
        let mut sorts = FxHashMap::default();
        for (number, item) in context.coverage.items.iter().enumerate() {
            let it = item.requirement;
            let sort = sorts.entry((it.criterion, it.kind)).or_insert_with(|| {
                index.sorts.push([it.criterion.name(), it.kind.name()]);
                index.sorts.len() - 1
            });
            let Place(file, line, column) = context.place(it.from);
            index.sort.push(*sort);
            index.status.push(status(&item.outcome) as u8);
            index.from.extend([file as u32, line, column]);
            index.threads.push(sets.number(context, &it.threads));
            if !it.criterion.is_local() {
                index.joint.push(Joint {
                    number,
                    to: it.to.map(|at| context.place(at)),
                    objects: context.object_numbers(&it.objects),
                    conflict: it.conflict,
                });
            }
        }
        index.edges = edges(context, &mut sets);
        index.thread_sets = vec![Vec::new(); sets.by_members.len()];
        for (members, number) in sets.by_members {
            index.thread_sets[number] = members;
        }
        index
    }
}

fn edges(context: &Context, sets: &mut ThreadSets) -> Vec<Edge> {
    let (pcfg, listing) = (context.pcfg, context.coverage.listing);
    let mut required = FxHashMap::<_, Vec<_>>::default();
    for (number, it) in listing.requirements.iter().enumerate() {
        if it.criterion == Criterion::AllEdgesS {
            let numbers = required.entry((it.kind, it.from, it.to)).or_default();
            numbers.push(number);
        }
    }
    let is_shown = |edge: &&SyncEdge| {
        let is_required = |function| pcfg.standing(function) == Standing::Required;
        context.selection.has_edge(edge)
            && (is_required(edge.from.function) || is_required(edge.to.function))
    };
    let edges = pcfg.sync_edges().iter().filter(is_shown).map(|edge| {
        let key = (
            Kind::Sync(edge.kind),
            edge.from.location,
            Some(edge.to.location),
        );
        Edge {
            kind: edge.kind.name(),
            threads: [&edge.from_threads, &edge.to_threads].map(|it| sets.number(context, it)),
            objects: context.object_numbers(&edge.objects),
            infeasible: edge.infeasible.is_some(),
            requirements: required.remove(&key).unwrap_or_default(),
        }
    });
    edges.collect()
}

impl ThreadSets {
    fn number(&mut self, context: &Context, threads: &Arc<[ThreadId]>) -> usize {
        *self.by_address.entry(threads.as_ptr()).or_insert_with(|| {
            let next = self.by_members.len();
            let members = context.thread_numbers(threads);
            *self.by_members.entry(members).or_insert(next)
        })
    }
}
