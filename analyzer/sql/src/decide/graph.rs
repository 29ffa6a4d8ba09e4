//! The runs of a program as a graph, which the CTL checker reads.

use super::claim::Claim;
use crate::program::{GapId, NodeId};
use crate::run::{Effects, End, Mode, Model, Reliance, State, Visit};
use crate::solve::{InputId, Terms};
use crate::values::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use threadchart_explore::ctl::{
    self, Actor, Answer, Fairness, Formula, Property, Proposition, Question, Settings, Subject,
    Temporal, Verifiable,
};
use threadchart_explore::{Condition, Label, Limits, Successors, System};
use threadchart_ir::{IndexVec, ids};
use threadchart_machine::VariableId;

/// For each state that a search may have, it may try so many values.
const WORK_FOR_EACH_STATE: usize = 100;

ids!(pub(super) VertexId);

/// Before the first step; the claim holds if it does in each state after this one.
const ROOT: VertexId = VertexId::from_raw_unchecked(0);
/// Where runs go that are not followed. All its literals favour the claim.
const BEYOND: VertexId = VertexId::from_raw_unchecked(1);

#[derive(Default)]
pub(super) struct Vertex {
    pub node: NodeId,
    pub bits: u64,
    /// It is a row of its step, and no state between two steps.
    pub is_row: bool,
    pub edges: Vec<Edge>,
    /// It may have more edges.
    is_open: bool,
}

pub(super) struct Edge {
    pub to: VertexId,
    pub effects: Effects,
}

pub(super) struct Graph<'a> {
    pub model: &'a Model<'a>,
    pub terms: Terms,
    pub vertices: IndexVec<VertexId, Vertex>,
    /// A run went beyond the bound on loops.
    pub is_cut: bool,
    pub irregular: Option<Op>,
    pub asked: BTreeSet<InputId>,
    known: FxHashMap<(Arc<State>, u64), VertexId>,
    waiting: VecDeque<(VertexId, Arc<State>, u32)>,
    /// In a replay, how often each step was run.
    visits: FxHashMap<NodeId, usize>,
}

/// The graph, with only the edges that rest on no more than this.
#[derive(Clone, Copy)]
struct View<'a> {
    vertices: &'a IndexVec<VertexId, Vertex>,
    plan: &'a super::Plan<'a>,
    allowed: Reliance,
    favoured: u64,
}

/// Even what is not modelled counts against the claim.
pub(super) const ANYTHING: Reliance = Reliance::Gap(GapId::from_raw_unchecked(u32::MAX));

impl<'a> Graph<'a> {
    pub fn new(model: &'a Model<'a>, most_states: usize) -> Self {
        let mut terms = Terms::new();
        terms.most_work = most_states.saturating_mul(WORK_FOR_EACH_STATE);
        let start = Arc::new(model.start(&mut terms));
        let beyond = Vertex {
            bits: model.plan.claim.bits(|it| it.favour),
            ..Vertex::default()
        };
        Self {
            model,
            terms,
            vertices: [
                Vertex {
                    is_open: true,
                    ..Vertex::default()
                },
                beyond,
            ]
            .into_iter()
            .collect(),
            is_cut: false,
            irregular: None,
            asked: BTreeSet::new(),
            known: FxHashMap::default(),
            waiting: [(ROOT, start, 0)].into(),
            visits: FxHashMap::default(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Breadth first; but depth first along the steps of a run that is likely to go against the claim.
    pub fn grow(&mut self, states: usize, guide: &FxHashSet<NodeId>) {
        while self.vertices.len() < states
            && self.terms.work < states.saturating_mul(WORK_FOR_EACH_STATE)
        {
            let Some((id, state, turn)) = self.waiting.pop_front() else {
                return;
            };
            let found = self.expand(id, &state, turn);
            let is_guided =
                found.iter().any(|it| guide.contains(&it.1.node)) && guide.contains(&state.node);
            for next in found.into_iter().rev() {
                match !guide.is_empty() && (!is_guided || guide.contains(&next.1.node)) {
                    true => self.waiting.push_front(next),
                    false => self.waiting.push_back(next),
                }
            }
        }
    }

    /// Returns the states that are new.
    fn expand(
        &mut self,
        id: VertexId,
        state: &State,
        turn: u32,
    ) -> Vec<(VertexId, Arc<State>, u32)> {
        let (node, mut found, mut seen) = (state.node, Vec::new(), FxHashSet::default());
        let mut visit = Visit {
            turn,
            bits: self.vertices[id].bits,
            fails: false,
        };
        if let Mode::Replay(setup) = self.model.mode {
            let count = self.visits.entry(node).or_default();
            *count += 1;
            visit.fails = setup.failures.contains(&(node, *count));
        }
        self.vertices[id].is_open = false;
        for (end, mut effects) in self.model.outcomes(&mut self.terms, state, visit) {
            self.irregular = self.irregular.or(effects.irregular);
            self.asked.extend(std::mem::take(&mut effects.asked));
            let mut to = match end {
                End::Spent => {
                    self.vertices[id].is_open = true;
                    continue;
                }
                End::Beyond => {
                    self.is_cut = true;
                    BEYOND
                }
                End::State(next, bits) => *self
                    .known
                    .entry((Arc::new(next), bits))
                    .or_insert_with_key(|(next, _)| {
                        let is_open = next.node != self.model.program.exit();
                        let own = self.vertices.push(Vertex {
                            node: next.node,
                            bits,
                            is_open,
                            ..Vertex::default()
                        });
                        found.extend(
                            is_open
                                .then(|| (own, next.clone(), turn + u32::from(next.node <= node))),
                        );
                        own
                    }),
            };
            if !seen.insert((to, effects.rows.clone(), effects.reliance)) {
                continue;
            }
            for &bits in effects.rows.iter().rev() {
                let edges = vec![Edge {
                    to,
                    effects: Effects::default(),
                }];
                to = self.vertices.push(Vertex {
                    node,
                    bits,
                    is_row: true,
                    edges,
                    is_open: false,
                });
            }
            self.vertices[id].edges.push(Edge { to, effects });
        }
        found
    }

    pub fn check(&self, allowed: Reliance) -> Answer {
        let claim = self.model.plan.claim;
        let view = View {
            vertices: &self.vertices,
            plan: self.model.plan,
            allowed,
            favoured: self.vertices[BEYOND].bits,
        };
        let settings = Settings {
            first_states: usize::MAX,
            ..Settings::new(Limits::of_states(self.vertices.len() + 1))
        };
        let mut answers = ctl::verify(&view, &[question(claim)], settings)
            .expect("a graph has no fault of its own");
        answers.remove(0)
    }

    /// Each vertex of a run but the last, with the edge that leaves it.
    pub fn follow(&self, labels: &[Label]) -> Vec<(&Vertex, &Edge)> {
        let steps = labels.iter().scan(ROOT, |at, label| {
            let vertex = &self.vertices[*at];
            let edge = vertex.edges.get(label.index())?;
            *at = edge.to;
            Some((vertex, edge))
        });
        steps.collect()
    }
}

fn question(claim: &Claim) -> Question {
    let atoms = claim.literals.iter().map(|it| ctl::Atom {
        text: it.atom.text.clone(),
        terms: Vec::new(),
        comparison: None,
    });
    let formula = Formula::all(Temporal::Next, [claim.formula.clone()]);
    Question {
        property: Property {
            name: None,
            text: String::new(),
            formula,
            atoms: atoms.collect(),
            fairness: Fairness::None,
            heading: None,
        },
        propositions: (0..claim.literals.len())
            .map(|it| Proposition::State(Condition::Is(it.into(), 1)))
            .collect(),
    }
}

impl Verifiable for View<'_> {
    fn subject(&self) -> Box<dyn Subject + '_> {
        Box::new(*self)
    }
}

impl System for View<'_> {
    fn initial(&self) -> Vec<u64> {
        vec![ROOT.raw().into()]
    }

    fn successors(&self, state: &[u64], out: &mut Successors) {
        let vertex = &self.vertices[state[0] as usize];
        for (index, edge) in vertex.edges.iter().enumerate() {
            let to = if edge.effects.reliance <= self.allowed {
                edge.to
            } else {
                BEYOND
            };
            out.push(index.into(), &[to.raw().into()]);
        }
        // A state from which no valid rows lead on must not pass for the end of a run.
        if vertex.edges.is_empty()
            && !vertex.is_open
            && state[0] != u64::from(BEYOND.raw())
            && self.plan.watches.last_idx() != vertex.node
        {
            out.push(Label::new(0), &[BEYOND.raw().into()]);
        }
        if vertex.is_open {
            out.cut(VariableId::new(0));
        }
    }

    fn is_proper_end(&self, _state: &[u64]) -> bool {
        true
    }
}

impl Subject for View<'_> {
    fn holds(&self, state: &[u64], condition: &Condition) -> bool {
        let vertex = &self.vertices[state[0] as usize];
        let forgiven = if self.allowed == ANYTHING {
            0
        } else {
            self.plan.watches[vertex.node].doubted
        };
        let bits = vertex.bits & !forgiven | self.favoured & forgiven;
        condition.holds(&|literal| (bits >> literal.index() & 1) as i64)
    }

    fn values(&self, _state: &[u64]) -> IndexVec<VariableId, i64> {
        IndexVec::new()
    }

    fn actor(&self, _label: Label) -> Option<Actor> {
        None
    }
}
