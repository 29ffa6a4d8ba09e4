//! Decides whether every run of a program satisfies a formula.
//!
//! The loose model comes first: it is small, and what holds there holds for any number of rows.
//! Otherwise tables of one row, then of more, are searched for a run that can be replayed.

mod bounds;
mod claim;
mod graph;
mod plan;
mod script;
mod setup;
mod slice;
mod summary;
mod witness;

pub use bounds::{Bounds, Range};
pub(crate) use claim::{Atom, Meaning, Status};
pub(crate) use plan::{Plan, Sensor};
pub(crate) use setup::Setup;
pub use witness::{Mark, Rows, Step, Witness, evaluate};

use crate::program::{GapId, NodeId, Program};
use crate::run::{Mode, Model, Reliance};
use crate::solve::Domains;
use crate::values::Op;
use crate::workspace::{Gap, RoutineId, Workspace};
use claim::{Claim, MOST_LITERALS};
use graph::{ANYTHING, Graph};
use plan::Extent;
use rustc_hash::FxHashSet;
use threadchart_explore::ctl::{Answer, AtomId, Formula, Operator, Truth};
use threadchart_ir::IndexVec;

const FIRST_STATES: usize = 500;
const GROWTH: usize = 4;
/// How often a loop may turn on the inputs: at first, and if that leaves few states.
const TURNS: [u32; 2] = [3, 50];
const FEW_STATES: usize = 1_500;
/// Tables have up to so many rows alike, where a count is compared with that.
const MOST_COPIES: usize = 50;

#[derive(Clone, Debug)]
pub struct Decision {
    pub truth: Truth,
    pub states: u64,
    pub transitions: u64,
    /// Of a verdict that rests on every run, and not on one.
    pub bounds: Option<Bounds>,
    pub witness: Option<Witness>,
    /// Why it is unknown.
    pub reason: Option<String>,
    pub is_limited: bool,
    /// What is not modelled, and keeps it unknown.
    pub gap: Option<Gap>,
    /// The parts that make no difference, and the conditions that never hold.
    pub needless: Vec<String>,
    pub never: Vec<String>,
    pub is_vacuity_known: bool,
}

/// A routine, and the propositions that formulas about it can use.
#[derive(Clone, Copy)]
pub(crate) struct Inquiry<'a> {
    pub workspace: &'a Workspace,
    pub routine: RoutineId,
    pub program: &'a Program,
    pub atoms: &'a IndexVec<AtomId, Atom>,
    pub most_states: usize,
    /// What is not modelled is taken to return, with as many transactions open as before.
    pub keeps_transactions: bool,
}

struct Search<'a> {
    inquiry: Inquiry<'a>,
    claim: &'a Claim<'a>,
    exact: &'a Plan<'a>,
    domains: &'a Domains<'a>,
    guide: FxHashSet<NodeId>,
}

impl Decision {
    pub(crate) fn of(truth: Truth) -> Self {
        Self {
            truth,
            states: 0,
            transitions: 0,
            bounds: None,
            witness: None,
            reason: None,
            is_limited: false,
            gap: None,
            needless: Vec::new(),
            never: Vec::new(),
            is_vacuity_known: true,
        }
    }

    pub(crate) fn doubted(self, reason: impl Into<String>) -> Self {
        Self {
            states: self.states,
            transitions: self.transitions,
            reason: Some(reason.into()),
            ..Self::of(Truth::Unknown)
        }
    }
}

impl Inquiry<'_> {
    pub fn decide(self, formula: &Formula) -> Decision {
        let claim = &Claim::new(formula, self.atoms);
        if claim.literals.len() > MOST_LITERALS {
            return Decision::of(Truth::Unknown)
                .doubted(format!("it has more than {MOST_LITERALS} propositions"));
        }
        if let Some(gap) = self.program.spoiled {
            return self.hindered(Decision::of(Truth::Unknown), gap);
        }
        let [loose, exact] = [Extent::LooseSlice, Extent::Slice]
            .map(|it| Plan::new(self.program, claim, it, self.keeps_transactions));
        let nodes = || self.program.nodes.iter_enumerated();
        let actions = nodes()
            .filter(|it| exact.bypass(it.0).is_none())
            .map(|it| &it.1.action);
        let mut seen = FxHashSet::default();
        let conditions = nodes()
            .flat_map(|(id, it)| exact.conditions(id, &it.action).0)
            .filter(|it| seen.insert(it.site));
        let domains = &Domains::new(self.program, actions, conditions);
        Search {
            inquiry: self,
            claim,
            exact: &exact,
            domains,
            guide: FxHashSet::default(),
        }
        .run(&loose)
    }

    fn hindered(self, decision: Decision, gap: GapId) -> Decision {
        let gap = self.workspace.gap(&self.program.gaps[gap]);
        let reason = format!(
            "it depends on what is not modelled at {}: {}",
            gap.location, gap.reason
        );
        Decision {
            gap: Some(gap),
            ..decision.doubted(reason)
        }
    }
}

impl Search<'_> {
    fn run(mut self, loose: &Plan) -> Decision {
        let first = self.attempt(loose, Mode::Loose, self.inquiry.most_states);
        if first.truth == Truth::True && !self.claim.relates_rows() {
            return first;
        }
        let count = self.domains.greatest_count();
        let mut sizes = vec![(1, 0), (2, 0)];
        sizes.push(if (3..=MOST_COPIES).contains(&count) {
            (2, count)
        } else {
            (3, 0)
        });
        let (mut last, mut doubt) = (first.clone(), None);
        for (rows, copies) in sizes {
            let is_extra = rows == 3 && count < 2;
            if is_extra && (last.states > FEW_STATES as u64 || doubt.is_some()) {
                break;
            }
            let states = self.inquiry.most_states.min(if is_extra {
                FEW_STATES * GROWTH
            } else {
                usize::MAX
            });
            let decision = self.attempt(self.exact, Mode::Exact { rows, copies }, states);
            match decision.truth {
                Truth::False => return decision,
                Truth::True => last = decision,
                Truth::Unknown if is_extra && decision.is_limited => {}
                Truth::Unknown if decision.is_limited && (rows > 1 || first.is_limited) => {
                    return doubt.unwrap_or(decision);
                }
                Truth::Unknown => drop(doubt.get_or_insert(decision)),
            }
        }
        match doubt {
            Some(doubt) => doubt,
            None if count > MOST_COPIES => last.doubted(format!(
                "it may depend on tables of {count} rows, and no more than {MOST_COPIES} are tried"
            )),
            None => last,
        }
    }

    fn attempt(&mut self, plan: &Plan, mode: Mode, states: usize) -> Decision {
        let [few, many] = TURNS;
        let decision = self.explore(plan, mode, few, states);
        if decision.bounds.as_ref().is_none_or(|it| it.turns.is_none())
            || decision.states > FEW_STATES as u64
        {
            return decision;
        }
        let longer = self.explore(plan, mode, many, states.min(FEW_STATES * GROWTH * GROWTH));
        if longer.is_limited { decision } else { longer }
    }

    fn explore(&mut self, plan: &Plan, mode: Mode, turns: u32, most_states: usize) -> Decision {
        let model = Model {
            program: self.inquiry.program,
            plan,
            domains: self.domains,
            mode,
            turns,
        };
        let (mut graph, mut states) = (
            Graph::new(&model, most_states),
            FIRST_STATES.min(most_states),
        );
        let is_loose = matches!(mode, Mode::Loose);
        loop {
            graph.grow(states, &self.guide);
            let is_last = graph.is_finished() || states == most_states;
            states = states.saturating_mul(GROWTH).min(most_states);
            let answer = graph.check(ANYTHING);
            let counted = Decision {
                states: answer.counts.states,
                transitions: answer.counts.transitions,
                ..Decision::of(answer.truth)
            };
            match answer.truth {
                Truth::True if let Some(op) = graph.irregular => {
                    return counted.doubted(too_few_for(op));
                }
                Truth::True => return self.upheld(counted, &graph, &answer),
                Truth::Unknown if is_last => {
                    return Decision {
                        is_limited: true,
                        ..counted.doubted(
                            "the limit on states, or on the work for them, was reached first",
                        )
                    };
                }
                Truth::Unknown => continue,
                Truth::False => {}
            }
            let mut answers = [Reliance::None, Reliance::Failure]
                .into_iter()
                .map(|it| graph.check(it));
            let real = answers.find(|it| it.truth == Truth::False);
            let labels = real
                .as_ref()
                .unwrap_or(&answer)
                .evidence
                .as_ref()
                .map_or(&[][..], |it| &it.steps);
            let path = graph.follow(labels);
            if is_loose {
                self.guide = path.iter().map(|it| graph.vertices[it.1.to].node).collect();
                return counted.doubted("");
            }
            if real.is_some() {
                return match Setup::of_run(&mut graph, labels).and_then(|it| self.replay(&it)) {
                    Some(witness) => Decision { witness: Some(witness), ..counted },
                    None => counted.doubted("a run of the model goes against it, but no arguments and rows were found that repeat that run"),
                };
            }
            let doubts = path.iter().rev().map(|(_, edge)| {
                edge.effects
                    .gap()
                    .or(plan.watches[graph.vertices[edge.to].node].doubt)
            });
            match doubts.flatten().next() {
                Some(gap) if is_last => return self.inquiry.hindered(counted, gap),
                None if is_last => return counted.doubted("it depends on what is not modelled"),
                _ => {}
            }
        }
    }

    fn upheld(&self, counted: Decision, graph: &Graph, answer: &Answer) -> Decision {
        let shown = |parts: &[Formula]| parts.iter().map(|it| self.claim.show(it)).collect();
        Decision {
            bounds: Some(Bounds::of(graph)),
            needless: shown(&Vec::from_iter(
                answer
                    .vacuity
                    .needless
                    .iter()
                    .filter(|it| !is_condition(it, &self.claim.formula))
                    .cloned(),
            )),
            never: shown(&answer.vacuity.never),
            is_vacuity_known: !answer.vacuity.is_partial,
            ..counted
        }
    }
}

fn too_few_for(op: Op) -> String {
    let what = match op {
        Op::Remainder => "the `%`",
        Op::BitAnd | Op::BitOr | Op::BitXor => "the operator on bits",
        Op::Round | Op::Floor | Op::Ceiling => "the rounding",
        Op::DateAdd(_) | Op::DateDiff(_) | Op::DatePart(_) => "the function on dates",
        Op::Like => "the LIKE",
        _ => "the function on texts",
    };
    format!(
        "no values that were tried go against it, but they are too few for {what} that it depends on"
    )
}

/// A condition that only says where to look is no fault, even if the rest holds elsewhere too.
fn is_condition(part: &Formula, whole: &Formula) -> bool {
    fn has(whole: &Formula, part: &Formula) -> bool {
        whole == part || whole.operands.iter().any(|it| has(it, part))
    }
    whole.operator == Operator::Implies && has(&whole.operands[0], part)
        || whole.operands.iter().any(|it| is_condition(part, it))
}
