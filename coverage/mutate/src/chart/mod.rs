//! Mutation of statecharts: LES, SCXML, PcML, and the chart of a program.

mod anatomy;
mod conflict;
mod edit;
mod influence;
mod inputs;
mod label;
mod liveness;
mod mutant;
mod operators;
mod original;
mod pursuit;
mod sight;
mod strategy;
mod term;
mod walks;
mod words;

pub use inputs::Step;
pub use original::Standing;
pub use sight::{Look, Moments, Reach, Response};
pub use strategy::Strategy;

use crate::test_file::unknown_input;
use crate::{Behaviour, Notation, Operator};
use anatomy::Anatomy;
use edit::{Edit, Patch};
use mutant::Mutant;
use original::Original;
use std::collections::BTreeMap;
use std::sync::Arc;
use threadchart_machine::{Interpreter, StateId, StateKind, Statechart};

/// The group of the mutants in which only priority chooses between two transitions.
pub const NEW_CONFLICT: &str = "new conflict";

/// The group that a level's mutants are counted in.
pub fn level_group(level: usize) -> String {
    format!("level {level}")
}

/// What is mutated, and what a tester sees.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// With none, all of the chart is mutated.
    pub strategy: Option<Strategy>,
    /// If there are any, only these levels of the strategy.
    pub levels: Vec<usize>,
    /// If there are any, only these components.
    pub components: Vec<StateId>,
    pub is_top_down: bool,
    pub reach: Reach,
    pub moments: Moments,
}

pub struct Chart<'a> {
    original: Arc<Original<'a>>,
    /// The original's own, unless this is the base of second-order mutants.
    anatomy: Arc<Anatomy>,
}

#[derive(Clone, Debug)]
pub struct Change {
    /// The state that the plan selected.
    component: StateId,
    edit: Edit,
}

impl Plan {
    /// The components of each level that is asked for, in the order in which they are taken.
    pub fn stages(&self, chart: &Statechart) -> Vec<(usize, Vec<StateId>)> {
        let mut table = self
            .strategy
            .map_or_else(BTreeMap::new, |it| it.by_level(chart));
        table.retain(|level, _| self.levels.is_empty() || self.levels.contains(level));
        table
            .values_mut()
            .for_each(|states| states.retain(|&it| self.names(it)));
        let mut stages = Vec::from_iter(table);
        if self.is_top_down {
            stages.reverse();
        }
        stages
    }

    /// The state of this name, which the plan must select. The error is a cause.
    pub fn component(&self, chart: &Statechart, name: &str) -> Result<StateId, String> {
        let composites = chart
            .states
            .indices()
            .filter(|&it| !chart.states[it].children.is_empty());
        let (selected, noun) = match self.strategy {
            Some(_) => (
                self.stages(chart).into_iter().flat_map(|it| it.1).collect(),
                "state that the strategy selects",
            ),
            None => (Vec::from_iter(composites), "state with children"),
        };
        let names = selected.iter().map(|&it| &chart.states[it].name);
        let found = names.clone().position(|it| it == name);
        found
            .map(|it| selected[it])
            .ok_or_else(|| unknown_input(name, noun, names))
    }

    fn names(&self, component: StateId) -> bool {
        self.components.is_empty() || self.components.contains(&component)
    }

    /// Each OR state that is mutated, after the selected state that it is counted under.
    fn owners(&self, anatomy: &Anatomy) -> Vec<(StateId, StateId)> {
        let chart = &anatomy.chart;
        let owners = anatomy.components.keys().copied();
        let Some(strategy) = self.strategy else {
            let named = |owner| {
                let regions = chart
                    .ancestors(owner)
                    .take_while(|&it| chart.states[it].kind == StateKind::And);
                [owner]
                    .into_iter()
                    .chain(regions)
                    .find(|&it| self.names(it))
            };
            return owners.filter_map(|it| Some((named(it)?, it))).collect();
        };
        let selected = self.stages(chart).into_iter().flat_map(|it| it.1);
        let ranks = BTreeMap::from_iter(selected.zip(0..));
        let pairs = owners.filter_map(|it| Some((strategy.selection_for(chart, it)?, it)));
        let mut pairs = Vec::from_iter(pairs.filter(|it| ranks.contains_key(&it.0)));
        pairs.sort_by_key(|it| ranks[&it.0]);
        pairs
    }
}

impl<'a> Chart<'a> {
    pub fn new(chart: &'a Statechart, plan: Plan) -> Self {
        let original = Original::new(chart, plan);
        Self {
            anatomy: original.anatomy.clone(),
            original: Arc::new(original),
        }
    }

    pub fn statechart(&self) -> &Statechart {
        &self.anatomy.chart
    }

    /// Whether the chart gives outputs that no test is asked to look at.
    pub fn ignores_outputs(&self) -> bool {
        let Original {
            plan,
            anatomy,
            interpreter,
            ..
        } = &*self.original;
        plan.moments == Moments::End && !anatomy.is_program && !interpreter.outputs().is_empty()
    }

    fn is_original(&self) -> bool {
        Arc::ptr_eq(&self.anatomy, &self.original.anatomy)
    }

    /// A mutant keeps the original's inputs, whichever transitions it loses.
    fn whole(&self, patch: Patch) -> Statechart {
        Statechart {
            declared_inputs: Some(self.original.interpreter.inputs().to_vec()),
            ..patch.into_chart()
        }
    }
}

impl Notation for Chart<'_> {
    type Change = Change;
    type Input = Step;
    type State = Standing;
    type Output = Response;
    type Look = Look;

    const OPERATORS: &'static [Operator] = &operators::OPERATORS;

    fn changes(&self, operator: usize) -> impl Iterator<Item = Change> {
        let owners = self.original.plan.owners(&self.anatomy).into_iter();
        owners.flat_map(move |(component, owner)| {
            operators::edits(&self.anatomy, operator, owner)
                .map(move |edit| Change { component, edit })
        })
    }

    fn words(&self, change: &Change) -> String {
        self.anatomy.words(&change.edit)
    }

    fn groups(&self, change: &Change) -> Vec<String> {
        let Original { plan, levels, .. } = &*self.original;
        let level = plan.strategy.map(|_| level_group(levels[change.component]));
        let conflict = self
            .anatomy
            .has_new_conflict(&change.edit)
            .then(|| NEW_CONFLICT.to_owned());
        level.into_iter().chain(conflict).collect()
    }

    fn with_behaviour<R>(
        &self,
        change: Option<&Change>,
        visit: impl FnOnce(&dyn Behaviour<Self>) -> R,
    ) -> R {
        let original = &*self.original;
        let Some(Change { component, edit }) = change else {
            return match self.is_original() {
                true => visit(&Mutant::none(original)),
                false => visit(&Mutant::anew(
                    original,
                    Interpreter::new(&self.anatomy.chart),
                )),
            };
        };
        let patch = Patch::new(&self.anatomy, edit);
        let is_inert = self.is_original() && original.influence.is_inert(&self.anatomy, edit);
        if self.is_original() && patch.keeps_states() {
            let replacements = patch.replacements();
            return visit(
                &Mutant::patched(original, &patch, &replacements).of(*component, is_inert),
            );
        }
        let chart = self.whole(patch);
        visit(&Mutant::anew(original, Interpreter::new(&chart)).of(*component, is_inert))
    }

    fn mutated(&self, change: &Change) -> Self {
        let chart = self.whole(Patch::new(&self.anatomy, &change.edit));
        Self {
            original: self.original.clone(),
            anatomy: Arc::new(Anatomy::new(chart)),
        }
    }

    fn fitting_bound(&self, mutants: usize) -> usize {
        self.original.fitting_bound(mutants, crate::MOST_STATES)
    }

    /// `generate` ends the labels of a program's further charts in their number: `i17_2`.
    fn is_input_elsewhere(&self, text: &str) -> bool {
        let is_number = |it: &str| it.parse::<u32>().is_ok();
        let parts = text.strip_prefix('i').and_then(|it| it.split_once('_'));
        self.anatomy.is_program
            && parts.is_some_and(|(label, chart)| is_number(label) && is_number(chart))
            && self.read_input(text).is_err()
    }

    fn read_input(&self, text: &str) -> Result<Step, String> {
        self.original.alphabet.read(&self.anatomy, text)
    }

    fn input_name(&self, input: &Step) -> String {
        input.name(&self.anatomy.chart)
    }

    fn output_names(&self, output: &Response) -> Vec<String> {
        output
            .events
            .iter()
            .map(|&it| self.anatomy.chart.events[it].clone())
            .collect()
    }

    fn output_in_words(&self, output: &Response) -> String {
        let gives = match self.output_names(output) {
            names if names.is_empty() => "gives nothing".to_owned(),
            names => format!("gives {}", names.join(", ")),
        };
        match &output.look {
            Some(look) => format!("{gives} and is in {}", self.anatomy.names(&look.leaves)),
            None => gives,
        }
    }

    fn look_among(&self, look: &Look, both: [&Look; 2]) -> String {
        let mut own = look.clone();
        own.leaves
            .retain(|state| !both.iter().all(|it| it.leaves.contains(state)));
        self.look_in_words(if own.leaves.is_empty() { look } else { &own })
    }

    fn look_in_words(&self, look: &Look) -> String {
        format!("ends in {}", self.anatomy.names(&look.leaves))
    }
}
