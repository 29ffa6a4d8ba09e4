//! The chart that is mutated, with what all its mutants share.

use super::anatomy::Anatomy;
use super::influence::Influence;
use super::inputs::{Alphabet, Step};
use super::mutant::Mutant;
use super::term::Kind;
use super::walks::Walks;
use super::{Plan, strategy};
use crate::Halt;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use threadchart_ir::IndexVec;
use threadchart_machine::{
    Configuration, EventId, Fault, Interpreter, Macrostep, StateId, Statechart,
};

/// About what the remembered steps may take, in bytes.
const MEMORY: usize = 64 << 20;
/// About how many steps the searches of all mutants may take, if no bound is given.
const WORK: usize = 100_000_000;
/// A chart with more steps than these is taken to be too large to prove anything of.
const MOST_SURVEYED: usize = 200_000;
/// In such a chart, the search serves only to find shortest tests.
const BOUNDS_WITHOUT_PROOF: (usize, usize) = (50, 1000);

type Remembered = (Standing, Step, Arc<Move>);

pub struct Original<'a> {
    pub anatomy: Arc<Anatomy>,
    pub interpreter: Interpreter<'a>,
    pub plan: Plan,
    pub levels: IndexVec<StateId, usize>,
    pub alphabet: Alphabet,
    pub influence: Influence,
    /// Away from its change, a mutant takes the original's steps, also from configurations that
    /// the original never reaches. Each slot keeps the last step that hashed to it.
    steps: Box<[Mutex<Option<Remembered>>]>,
    walks: OnceLock<Walks>,
    scopes: IndexVec<StateId, OnceLock<Arc<[StateId]>>>,
}

/// A configuration that is cheap to copy, hash and compare.
#[derive(Clone, Debug, Eq)]
pub struct Standing {
    hash: u64,
    pub(super) configuration: Arc<Configuration>,
}

struct Survey {
    /// `None` if not all were visited.
    states: Option<usize>,
    steps_per_state: usize,
}

/// What one step does.
pub struct Move {
    /// `None` if nothing fires.
    pub target: Result<Option<Standing>, Halt>,
    pub outputs: SmallVec<[EventId; 2]>,
    /// The events that it looked for in vain.
    pub missed: Vec<EventId>,
}

impl<'a> Original<'a> {
    pub fn new(chart: &'a Statechart, plan: Plan) -> Self {
        let (anatomy, interpreter) = (Anatomy::new(chart.clone()), Interpreter::new(chart));
        let step_bytes = 600 + 8 * chart.variables.len() + chart.states.len() / 8;
        Self {
            levels: strategy::levels(chart),
            alphabet: Alphabet::new(&anatomy, &interpreter),
            influence: Influence::new(&anatomy, plan.moments),
            steps: (0..=MEMORY / step_bytes)
                .map(|_| Mutex::default())
                .collect(),
            walks: OnceLock::new(),
            scopes: chart.states.iter().map(|_| OnceLock::new()).collect(),
            anatomy: Arc::new(anatomy),
            interpreter,
            plan,
        }
    }

    pub fn step(&self, from: &Standing, step: &Step) -> Arc<Move> {
        let slot = &self.steps[FxBuildHasher.hash_one((from, step)) as usize % self.steps.len()];
        let lock = || slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, _, known)) = lock().as_ref().filter(|it| it.0 == *from && it.1 == *step) {
            return known.clone();
        }
        let found = Arc::new(Move::new(&self.anatomy, &self.interpreter, from, step));
        *lock() = Some((from.clone(), step.clone(), found.clone()));
        found
    }

    pub fn walks(&self) -> &Walks {
        self.walks.get_or_init(|| Walks::new(self))
    }

    /// The states within a component, sorted.
    pub fn scope(&self, component: StateId) -> Arc<[StateId]> {
        let states = self.anatomy.chart.states.indices();
        let within = || {
            states
                .filter(|&it| self.anatomy.is_within(it, component))
                .collect()
        };
        self.scopes[component].get_or_init(within).clone()
    }

    pub fn fitting_bound(&self, mutants: usize, most: usize) -> usize {
        let share = WORK / mutants.max(1);
        let survey = self.survey(share.min(MOST_SURVEYED));
        let affordable = share / survey.steps_per_state;
        let (least, most_without_proof) = BOUNDS_WITHOUT_PROOF;
        let bound = match survey.states {
            // A mutant's counter may grow without end where the model's does not.
            Some(states) => affordable
                .min(20 * states)
                .max(most_without_proof)
                .max(states),
            None => (affordable / 10).clamp(least, most_without_proof),
        };
        bound.min(most)
    }

    /// Depth first, so that a counter with no bound soon shows.
    fn survey(&self, most_steps: usize) -> Survey {
        let constants = self.anatomy.constants.iter().filter_map(|it| match it {
            Kind::Number(value) => Some(value.abs()),
            _ => None,
        });
        let firsts = self
            .anatomy
            .chart
            .variables
            .iter()
            .filter_map(|it| it.initial.checked_abs());
        let ceiling = constants
            .chain(firsts)
            .fold(10, i64::max)
            .saturating_mul(10);
        let is_tame = |state: &Standing| {
            let mut values = state.configuration.values.iter();
            values.all(|it| it.checked_abs().is_none_or(|it| it <= ceiling))
        };
        let model = Mutant::none(self);
        let mut open = Vec::from_iter(model.first());
        let (mut seen, mut steps, mut visited) = (FxHashSet::from_iter(open.clone()), 1, 1);
        while steps <= most_steps
            && let Some(from) = open.pop_if(|it| is_tame(it))
        {
            let inputs = model.joint_inputs(&from, &from).list;
            (steps, visited) = (steps + inputs.len(), visited + 1);
            let targets = inputs
                .iter()
                .filter_map(|it| self.step(&from, it).target.clone().ok()?);
            open.extend(targets.filter(|it| seen.insert(it.clone())));
        }
        Survey {
            states: open.is_empty().then_some(seen.len()),
            steps_per_state: steps.div_ceil(visited),
        }
    }
}

impl Move {
    pub fn new(anatomy: &Anatomy, interpreter: &Interpreter, from: &Standing, step: &Step) -> Self {
        let events = match step.0[..] {
            [only] if !anatomy.is_les() => interpreter.matching(only),
            _ => &step.0,
        };
        let mut missed = Vec::new();
        let result = interpreter.step_on(&from.configuration, events, &mut missed);
        let outputs = result
            .iter()
            .flatten()
            .flat_map(|it| &it.outputs)
            .copied()
            .collect();
        let target = result.map(|it| it.map(Standing::after)).map_err(halt);
        Self {
            target,
            outputs,
            missed,
        }
    }
}

pub fn halt(fault: Fault) -> Halt {
    match (fault.outgrown, fault.line) {
        (Some(_), _) => Halt::Limit,
        (None, Some(line)) => Halt::Fault(format!("{} (line {line} of the model)", fault.cause)),
        (None, None) => Halt::Fault(fault.cause),
    }
}

impl Standing {
    pub(super) fn after(step: Macrostep) -> Self {
        Self {
            hash: FxBuildHasher.hash_one(&step.configuration),
            configuration: Arc::new(step.configuration),
        }
    }
}

impl PartialEq for Standing {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.configuration == other.configuration
    }
}

impl Hash for Standing {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}
