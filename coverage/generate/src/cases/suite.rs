//! The cases that are kept, and how much of their charts they visit.

use super::position::Position;
use super::run::Run;
use super::stage::{Move, Stage};
use super::story::{Reliance, Step, tell};
use serde::Serialize;
use std::collections::BTreeSet;
use threadchart_machine::{Charter, EventId, Focus, StateId, StateKind, TracedChart};
use threadchart_pcfg::{ProgramId, Selection};

pub struct Suite {
    pub cases: Vec<Case>,
    /// The charts that the cases run on. `None` is the statechart that `export` writes.
    pub charts: Vec<Option<Focus>>,
    /// Of the basic states and the transitions of those charts.
    pub visits: Visits,
}

/// A run of a chart from its start.
pub struct Case {
    /// Its place in [`Suite::charts`].
    pub chart: usize,
    /// `None` if it calls functions directly.
    pub program: Option<ProgramId>,
    /// One of each for each transition.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub steps: Vec<Step>,
    /// Places in the list of requirements, sorted.
    pub covers: Vec<usize>,
    pub(super) path: Vec<Move>,
    states: BTreeSet<StateId>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Visits {
    pub states: Share,
    pub transitions: Share,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Share {
    pub visited: u64,
    pub total: u64,
}

/// The cases of one chart.
pub(super) struct Harvest {
    focus: Option<Focus>,
    states: usize,
    transitions: usize,
    cases: Vec<Case>,
}

impl Harvest {
    pub fn new(traced: &TracedChart, focus: Option<&Focus>) -> Self {
        let states = traced.chart.states.iter();
        Self {
            focus: focus.cloned(),
            states: states.filter(|it| it.kind == StateKind::Basic).count(),
            transitions: traced.chart.transitions.len(),
            cases: Vec::new(),
        }
    }

    pub fn add(&mut self, stage: &Stage, run: &Run) {
        let path: Vec<_> = stage
            .program
            .opening
            .into_iter()
            .chain(run.path.iter().copied())
            .collect();
        let transitions = || path.iter().map(|&it| stage.transition(it));
        let name = |event: EventId| stage.traced.chart.events[event].clone();
        let entered = run.path.iter().map(|&it| stage.transition(it).target());
        let left = transitions().map(|it| it.source);
        self.cases.push(Case {
            chart: 0,
            program: stage.program.id,
            inputs: transitions()
                .filter_map(|it| it.input())
                .map(name)
                .collect(),
            outputs: transitions().filter_map(|it| it.output).map(name).collect(),
            steps: tell(stage, run),
            covers: run.met.keys().copied().collect(),
            states: entered
                .chain(left)
                .chain(Position::initial(stage).states)
                .collect(),
            path,
        });
    }

    pub fn covered(&self) -> impl Iterator<Item = usize> {
        self.cases.iter().flat_map(|it| &it.covers).copied()
    }
}

impl Suite {
    /// Drops each case whose requirements the others cover.
    pub(super) fn new(mut harvests: Vec<Harvest>, requirements: usize) -> Self {
        // A case with an exception stands in for none without.
        let mut counts = vec![0_usize; requirements];
        for throws in [false, true] {
            let cases = harvests
                .iter()
                .flat_map(|it| &it.cases)
                .filter(|it| it.throws() == throws);
            cases
                .flat_map(|it| &it.covers)
                .for_each(|&it| counts[it] += 1);
            for harvest in &mut harvests {
                harvest.cases.retain(|case| {
                    let is_kept =
                        case.throws() != throws || case.covers.iter().any(|&it| counts[it] == 1);
                    case.covers
                        .iter()
                        .filter(|_| !is_kept)
                        .for_each(|&it| counts[it] -= 1);
                    is_kept
                });
            }
        }
        let mut suite = Self {
            cases: Vec::new(),
            charts: Vec::new(),
            visits: Visits::default(),
        };
        harvests
            .into_iter()
            .filter(|it| !it.cases.is_empty())
            .for_each(|it| suite.add(it));
        suite
    }

    fn add(&mut self, harvest: Harvest) {
        let states: BTreeSet<_> = harvest.cases.iter().flat_map(|it| &it.states).collect();
        let moves: BTreeSet<_> = harvest.cases.iter().flat_map(|it| &it.path).collect();
        self.visits.states.add(states.len(), harvest.states as u64);
        self.visits
            .transitions
            .add(moves.len(), harvest.transitions as u64);
        let chart = self.charts.len();
        self.charts.push(harvest.focus);
        for mut case in harvest.cases {
            case.chart = chart;
            self.label(chart, case.inputs.iter_mut().chain(&mut case.outputs));
            self.cases.push(case);
        }
    }

    /// Draws one of the charts again, with the labels that the cases use.
    pub fn chart(&self, index: usize, charter: &Charter) -> TracedChart {
        let mut traced = match &self.charts[index] {
            Some(focus) => charter.focused(focus),
            None => charter.whole(&Selection::all()),
        };
        self.label(index, traced.chart.events.iter_mut());
        traced
    }

    /// No two charts share a label: each but the statechart adds its number.
    fn label<'l>(&self, chart: usize, labels: impl Iterator<Item = &'l mut String>) {
        if self.charts[chart].is_some() {
            labels.for_each(|it| *it += &format!("_{}", chart + 1));
        }
    }

    /// Places in the list of requirements.
    pub fn covered(&self) -> BTreeSet<usize> {
        self.cases
            .iter()
            .flat_map(|it| &it.covers)
            .copied()
            .collect()
    }
}

impl Case {
    fn throws(&self) -> bool {
        self.steps
            .iter()
            .any(|it| it.reliance == Some(Reliance::Exception))
    }

    /// With the number of steps that rely on each.
    pub fn reliances(&self) -> Vec<(Reliance, usize)> {
        let mut all: Vec<_> = self.steps.iter().filter_map(|it| it.reliance).collect();
        all.sort_unstable();
        all.chunk_by(|a, b| a == b)
            .map(|it| (it[0], it.len()))
            .collect()
    }
}

impl Share {
    pub(super) fn add(&mut self, visited: usize, total: u64) {
        self.visited += visited as u64;
        self.total += total;
    }
}
