//! The model's runs, with each state labelled by the phase that it is in.
//!
//! Each edge of the region is here, and not only those of some search, so nothing that is derived
//! from it depends on the order of the search.

use super::behaviour::{Behaviour, KindId, Step};
use super::phases::{PhaseKind, Phases};
use super::{Fate, Listed};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_LISTED: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Stage {
    Phase(usize),
    Over(Fate),
}

/// Node 0 is the start.
#[derive(Default)]
pub(super) struct Paths {
    pub nodes: Vec<Node>,
    /// The phases that are one step.
    pub single_steps: FxHashSet<Stage>,
    ids: FxHashMap<(usize, Stage), usize>,
}

pub(super) struct Node {
    state: usize,
    pub stage: Stage,
    pub edges: Vec<(KindId, usize)>,
    /// The edge by which it was first reached.
    pub from: Option<(KindId, usize)>,
}

struct Monitor<'a> {
    behaviour: &'a Behaviour,
    phases: &'a Phases,
    /// As [`Phases::formulas`] lists them.
    sets: &'a [FixedBitSet],
}

impl Paths {
    pub fn new(behaviour: &Behaviour, phases: &Phases, sets: &[FixedBitSet]) -> Self {
        let monitor = Monitor {
            behaviour,
            phases,
            sets,
        };
        let single = (0..phases.0.len()).filter(|&it| phases.0[it].kind == PhaseKind::Next);
        let mut paths = Self {
            single_steps: single.map(Stage::Phase).collect(),
            ..Self::default()
        };
        paths.node(0, monitor.enter(0, 0), None);
        let mut expanded = FxHashSet::default();
        for id in 0.. {
            let Some(&Node { state, stage, .. }) = paths.nodes.get(id) else {
                break;
            };
            match stage {
                Stage::Over(_) => {}
                Stage::Phase(phase) if phases.0[phase].kind == PhaseKind::Globally => {
                    paths.close_cycles(&monitor, id, phase, &mut expanded)
                }
                Stage::Phase(phase) => {
                    for step in &behaviour.steps[state] {
                        paths.edge(id, step, monitor.after(phase, step));
                    }
                }
            }
        }
        paths
    }

    /// The one run of a behaviour that has no other.
    pub fn along(behaviour: &Behaviour) -> Self {
        let last = behaviour.steps.len() - 1;
        let stage = |state| {
            if state == last {
                Stage::Over(Fate::Accept)
            } else {
                Stage::Phase(0)
            }
        };
        let mut paths = Self::default();
        paths.node(0, stage(0), None);
        for (id, step) in behaviour.steps.iter().flatten().enumerate() {
            paths.edge(id, step, stage(step.target));
        }
        paths
    }

    /// The first path to each end, and further ones only if they end in another action.
    pub fn listed(&self, behaviour: &Behaviour, fate: Fate) -> Listed {
        let is_end = |id: usize| self.nodes[id].stage == Stage::Over(fate);
        let mut seen = FxHashSet::default();
        let edges = (0..self.nodes.len())
            .flat_map(|id| self.nodes[id].edges.iter().map(move |&it| (id, it)));
        let ends: Vec<_> = edges
            .filter(|&(_, edge)| is_end(edge.1) && seen.insert(edge))
            .collect();
        let paths = ends.iter().take(MOST_LISTED).map(|&(source, (kind, _))| {
            let kinds = [kind]
                .into_iter()
                .chain(self.back_from(source).map(|it| it.0));
            let labels: Vec<_> = kinds.map(|it| behaviour.kinds[it].label.clone()).collect();
            labels.into_iter().rev().collect()
        });
        let at_once = is_end(0).then(Vec::new);
        Listed {
            count: ends.len() + at_once.iter().len(),
            paths: at_once.into_iter().chain(paths).collect(),
        }
    }

    /// The edges that first led to the node, the last first: each its kind and its source.
    pub fn back_from(&self, id: usize) -> impl Iterator<Item = (KindId, usize)> {
        std::iter::successors(self.nodes[id].from, |it| self.nodes[it.1].from)
    }

    /// Depth first, so that an edge to a state of the path closes a cycle. An edge to any other known
    /// state is not followed: the purpose only samples the property.
    fn close_cycles(
        &mut self,
        monitor: &Monitor,
        root: usize,
        phase: usize,
        expanded: &mut FxHashSet<usize>,
    ) {
        let own = Stage::Phase(phase);
        let mut path = Vec::from_iter(expanded.insert(root).then_some((root, 0)));
        let mut on_path = FxHashSet::from_iter([self.nodes[root].state]);
        while let Some((id, next)) = path.last_mut() {
            let (id, state) = (*id, self.nodes[*id].state);
            let Some(step) = monitor.behaviour.steps[state].get(*next) else {
                on_path.remove(&state);
                path.pop();
                continue;
            };
            *next += 1;
            let is_known = self.ids.contains_key(&(step.target, own));
            let stage = match monitor.after(phase, step) {
                stage if stage != own => stage,
                _ if on_path.contains(&step.target) => Stage::Over(Fate::Accept),
                _ if is_known => Stage::Over(Fate::Refuse),
                stage => stage,
            };
            let target = self.edge(id, step, stage);
            if stage == own && expanded.insert(target) {
                on_path.insert(step.target);
                path.push((target, 0));
            }
        }
    }

    fn edge(&mut self, source: usize, step: &Step, stage: Stage) -> usize {
        let target = self.node(step.target, stage, Some((step.kind, source)));
        self.nodes[source].edges.push((step.kind, target));
        target
    }

    fn node(&mut self, state: usize, stage: Stage, from: Option<(KindId, usize)>) -> usize {
        *self.ids.entry((state, stage)).or_insert_with(|| {
            let edges = Vec::new();
            self.nodes.push(Node {
                state,
                stage,
                edges,
                from,
            });
            self.nodes.len() - 1
        })
    }
}

impl Monitor<'_> {
    /// The stage of a run that comes to the state in that phase, or to begin it.
    fn enter(&self, phase: usize, state: usize) -> Stage {
        let Some(own) = self.phases.0.get(phase) else {
            return Stage::Over(Fate::Accept);
        };
        // A dead state is its own next one.
        let is_dead = self.behaviour.is_dead(state);
        match own.kind {
            PhaseKind::Next if is_dead => self.leave(phase, state),
            PhaseKind::Next => Stage::Phase(phase),
            _ if self.sets[2 * phase + 1][state] => self.enter(phase + 1, state),
            _ if !self.sets[2 * phase][state] => Stage::Over(Fate::Refuse),
            PhaseKind::Globally if is_dead => Stage::Over(Fate::Accept),
            _ => Stage::Phase(phase),
        }
    }

    fn leave(&self, phase: usize, state: usize) -> Stage {
        match self.sets[2 * phase + 1][state] {
            true => self.enter(phase + 1, state),
            false => Stage::Over(Fate::Refuse),
        }
    }

    fn after(&self, phase: usize, step: &Step) -> Stage {
        let arrive = |phase: usize, state| match self.phases.0[phase].kind {
            PhaseKind::Next => self.leave(phase, state),
            _ => self.enter(phase, state),
        };
        match arrive(phase, step.via) {
            Stage::Phase(phase) if step.via != step.target => arrive(phase, step.target),
            stage => stage,
        }
    }
}
