//! Finds cycles in the order of locks, and threads that can close each.

use super::legs::{Leg, Pairing};
use super::{Edge, edges};
use crate::Context;
use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::sync::OnceLock;
use threadchart_pcfg::{AccessPath, ObjectId, Origin, Pcfg};
use threadchart_resolve::TypeId;

/// Locks in one cycle. In a tangle of more locks than `MAX_TANGLE`, only two.
const MAX_LENGTH: usize = 8;
const MAX_TANGLE: usize = 12;
/// Places that are tried for each pair of locks.
const MAX_EDGES: usize = 8;
/// Contexts that are tried for two places that take locks of one kind.
const MAX_CONTEXTS: usize = 256;
/// Choices of legs that are tried for each cycle.
const MAX_TRIALS: usize = 2000;

/// Each leg wants what the next one holds.
pub(crate) struct Cycle<'c> {
    pub legs: Vec<Leg<'c>>,
    /// What each leg holds, with its key if it is an item.
    pub locks: Vec<(ObjectId, Option<String>)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Lock {
    Object(ObjectId),
    /// Any object of a library type that users pass to an entry.
    Given(Option<TypeId>),
    Item(ObjectId, String),
}

/// An edge, with its legs once they are asked for.
struct Candidate<'c> {
    edge: Edge<'c>,
    legs: OnceLock<Vec<Leg<'c>>>,
}

struct Graph<'c> {
    pcfg: &'c Pcfg,
    candidates: Vec<Candidate<'c>>,
    /// Each node has one object that it stands for; each arc, its candidates.
    order: DiGraph<(ObjectId, Option<String>), Vec<usize>>,
    nodes: FxHashMap<Lock, NodeIndex>,
    arcs: FxHashMap<(NodeIndex, NodeIndex), petgraph::graph::EdgeIndex>,
}

pub(crate) fn cycles<'c>(cx: &'c Context) -> Vec<Cycle<'c>> {
    let pcfg = cx.pcfg;
    let mut edges = edges(cx);
    edges.sort_by_key(|it| it.nesting.chain.len());
    let (ambiguous, plain): (Vec<_>, Vec<_>) =
        edges.into_iter().partition(|it| it.is_ambiguous(pcfg));
    let mut graph = Graph {
        pcfg,
        candidates: Vec::new(),
        order: DiGraph::new(),
        nodes: FxHashMap::default(),
        arcs: FxHashMap::default(),
    };
    plain.into_iter().for_each(|edge| graph.add_plain(edge));
    let paired = pairable(pcfg, ambiguous)
        .into_par_iter()
        .flat_map_iter(|edge| edge.legs(pcfg))
        .filter_map(|leg| Some((leg.pairing(pcfg)?, leg)));
    let mut interchangeable = Vec::new();
    for (pairing, leg) in paired.collect::<Vec<_>>() {
        match pairing {
            Pairing::Interchangeable => interchangeable.push(leg),
            Pairing::Keyed(held, wanted) if held != wanted => graph.add_keyed(leg, held, wanted),
            _ => {}
        }
    }
    let mut found: Vec<_> = graph
        .rings()
        .into_par_iter()
        .filter_map(|ring| graph.close(&ring))
        .collect();
    found.extend(swaps(pcfg, interchangeable));
    found
}

/// Recursion over a tree can give two places tens of thousands of contexts.
fn pairable<'c>(pcfg: &Pcfg, edges: Vec<Edge<'c>>) -> Vec<Edge<'c>> {
    let edges = edges.into_par_iter().filter(|it| it.is_of_siblings(pcfg));
    let mut edges: Vec<_> = edges.collect();
    let mut contexts = FxHashMap::default();
    edges.retain(|edge| {
        let places = edge.moments(pcfg).map(|it| pcfg.instruction_ref(it));
        let count = contexts.entry(places).or_insert(0);
        *count += 1;
        *count <= MAX_CONTEXTS
    });
    edges
}

/// Cycles of two runs that take two locks of one kind, each the other's first.
fn swaps<'c>(pcfg: &Pcfg, mut legs: Vec<Leg<'c>>) -> Vec<Cycle<'c>> {
    legs.sort_by_key(|leg| leg.edge.held.objects[0]);
    let groups = legs.chunk_by(|a, b| a.edge.held.objects[0] == b.edge.held.objects[0]);
    let close = |leg: &Leg<'c>, group: &[Leg<'c>]| {
        let object = *leg
            .edge
            .wanted
            .iter()
            .find(|it| !pcfg.objects[**it].stays_in_thread)?;
        let mut others = std::iter::once(leg).chain(group).take(MAX_EDGES);
        let other = others.find(|it| {
            leg.waits_for(it, pcfg) && it.waits_for(leg, pcfg) && leg.can_meet(it, pcfg, object)
        })?;
        Some(Cycle {
            legs: vec![leg.clone(), other.clone()],
            locks: vec![(object, None); 2],
        })
    };
    groups
        .flat_map(|group| group.iter().filter_map(|leg| close(leg, group)))
        .collect()
}

impl Edge<'_> {
    /// False where one lock is reached from the other, as a list's next node or a tree's child is.
    fn is_of_siblings(&self, pcfg: &Pcfg) -> bool {
        let paths = self.held.path.clone().zip(self.nesting.operand_path(pcfg));
        paths.is_some_and(|(held, wanted)| {
            held != wanted && held.members.len() == wanted.members.len()
        })
    }
}

impl<'c> Graph<'c> {
    fn add_plain(&mut self, edge: Edge<'c>) {
        let pcfg = self.pcfg;
        let lock = |object: ObjectId, path: &dyn Fn() -> Option<AccessPath>| {
            let own = &pcfg.objects[object];
            let is_listed = own.ty.is_some_and(|it| {
                matches!(
                    pcfg.declarations.types[it].home,
                    threadchart_resolve::Home::Library(_)
                ) && pcfg.declarations.types[it].kind.is_none()
            });
            let is_parameter = |path: AccessPath| {
                path.members.is_empty()
                    && pcfg
                        .parameter_under(&path)
                        .is_some_and(|it| pcfg.threads_entering(it.0).next().is_some())
            };
            match own.origin == Origin::StandIn && is_listed && path().is_some_and(is_parameter) {
                true => Lock::Given(own.ty),
                false => Lock::Object(object),
            }
        };
        for &held in &edge.held.objects {
            for &wanted in edge.wanted {
                let from = lock(held, &|| edge.held.path.clone());
                let to = lock(wanted, &|| edge.nesting.operand_path(pcfg));
                self.add_arc((from, held), (to, wanted), edge);
            }
        }
        self.candidates.push(Candidate {
            edge,
            legs: OnceLock::new(),
        });
    }

    fn add_keyed(&mut self, leg: Leg<'c>, held: String, wanted: String) {
        let (edge, object) = (
            leg.edge,
            leg.edge
                .held
                .objects
                .iter()
                .copied()
                .min()
                .unwrap_or(leg.edge.wanted[0]),
        );
        self.add_arc(
            (Lock::Item(object, held), object),
            (Lock::Item(object, wanted), object),
            edge,
        );
        self.candidates.push(Candidate {
            edge,
            legs: OnceLock::from(vec![leg]),
        });
    }

    /// For the candidate that is added next.
    fn add_arc(&mut self, from: (Lock, ObjectId), to: (Lock, ObjectId), edge: Edge) {
        let [from, to] = [from, to].map(|(lock, object)| {
            let key = match &lock {
                Lock::Item(_, key) => Some(key.clone()),
                _ => None,
            };
            *self
                .nodes
                .entry(lock)
                .or_insert_with(|| self.order.add_node((object, key)))
        });
        let arc = *self
            .arcs
            .entry((from, to))
            .or_insert_with(|| self.order.add_edge(from, to, Vec::new()));
        let known = &mut self.order[arc];
        // Contexts of one place crowd out other places, once there are a few.
        let place = |edge: Edge| self.pcfg.frames[edge.nesting.holder()].key;
        let is_common = known
            .iter()
            .filter(|&&it| {
                self.candidates
                    .get(it)
                    .is_some_and(|it| place(it.edge) == place(edge))
            })
            .count()
            >= MAX_EDGES / 2;
        if known.len() < 2 * MAX_EDGES && !is_common {
            known.push(self.candidates.len());
        }
    }

    /// A shortest ring through each arc that lies on one.
    fn rings(&self) -> Vec<Vec<NodeIndex>> {
        let mut rings = Vec::new();
        let components = stacker::maybe_grow(
            self.order.node_count() << 10,
            (self.order.node_count() + 1000) << 10,
            || tarjan_scc(&self.order),
        );
        for component in components.into_iter().filter(|it| it.len() > 1) {
            let is_exact =
                |it: &NodeIndex| self.pcfg.objects[self.order[*it].0].origin == Origin::Once;
            let is_small = component.len() <= MAX_TANGLE;
            let long: FxHashSet<_> = component
                .iter()
                .copied()
                .filter(|it| is_small || is_exact(it))
                .collect();
            for &from in &component {
                for to in self.order.neighbors(from).filter(|&to| to != from) {
                    if self.arcs.contains_key(&(to, from)) {
                        rings.push(vec![from, to]);
                    } else if long.contains(&from) && long.contains(&to) {
                        rings.extend(self.way_back(to, from, &long));
                    }
                }
            }
        }
        for ring in &mut rings {
            let least = (0..ring.len()).min_by_key(|&it| ring[it]);
            ring.rotate_left(least.unwrap_or(0));
        }
        rings.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        rings.dedup();
        rings
    }

    fn way_back(
        &self,
        start: NodeIndex,
        end: NodeIndex,
        among: &FxHashSet<NodeIndex>,
    ) -> Option<Vec<NodeIndex>> {
        let (mut seen, mut pending) =
            (FxHashSet::from_iter([start]), VecDeque::from([vec![start]]));
        while let Some(way) = pending.pop_front().filter(|_| seen.len() < MAX_TRIALS) {
            let last = *way.last()?;
            if last == end {
                return Some(way);
            }
            for next in self
                .order
                .neighbors(last)
                .filter(|it| among.contains(it) && way.len() < MAX_LENGTH)
            {
                if seen.insert(next) {
                    pending.push_back([&way[..], &[next]].concat());
                }
            }
        }
        None
    }

    fn close(&self, ring: &[NodeIndex]) -> Option<Cycle<'c>> {
        let mut legs = Vec::new();
        self.extend(ring, &mut legs, &mut { MAX_TRIALS })
            .then(|| Cycle {
                legs: legs.into_iter().cloned().collect(),
                locks: ring.iter().map(|&it| self.order[it].clone()).collect(),
            })
    }

    /// Chooses the ring's remaining legs so that all can meet.
    fn extend<'g>(
        &'g self,
        ring: &[NodeIndex],
        legs: &mut Vec<&'g Leg<'c>>,
        trials: &mut usize,
    ) -> bool {
        let (pcfg, position) = (self.pcfg, legs.len());
        let Some(&from) = ring.get(position) else {
            return legs[position - 1].waits_for(legs[0], pcfg);
        };
        let to = ring[(position + 1) % ring.len()];
        for &candidate in &self.order[self.arcs[&(from, to)]] {
            for leg in self.legs_of(candidate) {
                let Some(left) = trials.checked_sub(1) else {
                    return false;
                };
                *trials = left;
                let meets = |other: &&Leg| {
                    [from, to]
                        .iter()
                        .all(|&it| other.can_meet(leg, pcfg, self.order[it].0))
                };
                let is_direct =
                    ring.len() == 2 || !pcfg.is_coarse || leg.edge.nesting.calls().len() <= 1;
                if is_direct
                    && legs.last().is_none_or(|last| last.waits_for(leg, pcfg))
                    && legs.iter().all(meets)
                {
                    legs.push(leg);
                    if self.extend(ring, legs, trials) {
                        return true;
                    }
                    legs.pop();
                }
            }
        }
        false
    }

    fn legs_of(&self, candidate: usize) -> &[Leg<'c>] {
        let (pcfg, Candidate { edge, legs }) = (self.pcfg, &self.candidates[candidate]);
        legs.get_or_init(|| {
            let ty = |objects: &[ObjectId]| objects.first().map(|&it| pcfg.objects[it].ty);
            let mut legs = edge.legs(pcfg);
            legs.retain(|leg| ty(&edge.held.objects) != ty(edge.wanted) || !leg.is_sorted(pcfg));
            legs
        })
    }
}
