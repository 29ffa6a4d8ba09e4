//! One program of a chart, indexed for running and searching.

use super::goal::Mark;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;
use threadchart_criteria::Stop;
use threadchart_ir::{FunctionRef, Location};
use threadchart_machine::{
    ChartedProgram, Deed, EffectKind, Passage, RegionId, Resource, StateId, Trace, TracedChart,
    Transition,
};
use threadchart_pcfg::Pcfg;

/// A transition's place in its chart.
pub type Move = usize;

pub struct Stage<'a> {
    pub pcfg: &'a Pcfg,
    pub traced: &'a TracedChart,
    pub program: &'a ChartedProgram,
    /// The states of its regions, with the regions' own between them.
    states: Range<usize>,
    /// Where each state's transitions begin; then where those of the last end.
    starts: Vec<Move>,
    /// One of each for each state.
    regions: Vec<RegionId>,
    incoming: Vec<SmallVec<[Move; 2]>>,
    by_mark: FxHashMap<Mark, Vec<Move>>,
}

impl<'a> Stage<'a> {
    pub fn new(pcfg: &'a Pcfg, traced: &'a TracedChart, program: &'a ChartedProgram) -> Self {
        let first = program
            .regions
            .first()
            .map_or(0, |it| it.states.start.index());
        let end = program.regions.last().map_or(0, |it| it.states.end.index());
        let transitions = &traced.chart.transitions;
        let start_of = |state| transitions.partition_point(|it| it.source.index() < state);
        let region_of = |state| {
            program
                .regions
                .raw
                .partition_point(|it| it.states.end.index() <= state)
        };
        let mut stage = Self {
            pcfg,
            traced,
            program,
            states: first..end,
            starts: (first..=end).map(start_of).collect(),
            regions: (first..end)
                .map(|it| RegionId::new(region_of(it)))
                .collect(),
            incoming: vec![SmallVec::new(); end - first],
            by_mark: FxHashMap::default(),
        };
        for step in stage.moves() {
            stage.incoming[transitions[step].target().index() - first].push(step);
            for mark in stage.marks(step) {
                stage.by_mark.entry(mark).or_default().push(step);
            }
        }
        stage
    }

    pub fn moves(&self) -> Range<Move> {
        self.starts[0]..self.starts[self.states.len()]
    }

    pub fn moves_from(&self, state: StateId) -> Range<Move> {
        let slot = self.slot(state);
        self.starts[slot]..self.starts[slot + 1]
    }

    pub fn moves_into(&self, state: StateId) -> &[Move] {
        &self.incoming[self.slot(state)]
    }

    /// Sorted, and so grouped by region.
    pub fn marked(&self, mark: Mark) -> &[Move] {
        self.by_mark.get(&mark).map_or(&[], |it| it)
    }

    pub fn slots(&self) -> usize {
        self.states.len()
    }

    /// A number for each of the program's states, below [`Self::slots`].
    pub fn slot(&self, state: StateId) -> usize {
        state.index() - self.states.start
    }

    pub fn region_of(&self, state: StateId) -> RegionId {
        self.regions[self.slot(state)]
    }

    pub fn mover(&self, step: Move) -> RegionId {
        self.region_of(self.transition(step).source)
    }

    pub fn transition(&self, step: Move) -> &'a Transition {
        &self.traced.chart.transitions[step]
    }

    pub fn trace(&self, step: Move) -> &'a Trace {
        &self.traced.traces[step]
    }

    pub fn effect(&self, step: Move) -> Option<EffectKind> {
        self.transition(step).effect.as_ref().map(|it| it.kind)
    }

    pub fn ends_thread(&self, step: Move) -> bool {
        let region = &self.program.regions[self.mover(step)];
        self.transition(step).target() == region.end() && !region.is_environment
    }

    /// Whether a thread may run that the chart has no region for, or does not see start.
    pub fn loses_thread(&self, step: Move) -> bool {
        matches!(self.trace(step).deed, Deed::Overflows | Deed::StartsUnasked)
    }

    /// Whether they are two threads. The tasks of a single-thread executor are one.
    pub fn are_two(&self, first: RegionId, second: RegionId) -> bool {
        let [one, other] = [first, second].map(|it| self.program.regions[it].executor);
        first != second && (one.is_none() || one != other)
    }

    pub fn entry_of(&self, region: RegionId) -> Option<Location> {
        Some(self.pcfg.workspace.entry(self.function_of(region)?))
    }

    pub fn exit_of(&self, region: RegionId) -> Option<Location> {
        Some(self.pcfg.workspace.exit(self.function_of(region)?))
    }

    fn function_of(&self, region: RegionId) -> Option<FunctionRef> {
        let thread = &self.pcfg.threads[self.program.regions[region].thread?];
        Some(self.pcfg.frames[*thread.entries.first()?].function)
    }

    /// The objects on which it can be an end of a synchronisation edge.
    pub fn resources(&self, step: Move) -> &'a [Resource] {
        self.trace(step).deed.resources()
    }

    pub fn marks(&self, step: Move) -> SmallVec<[Mark; 4]> {
        let (trace, region) = (self.trace(step), self.mover(step));
        let mut marks: SmallVec<_> = trace
            .passages
            .iter()
            .filter_map(|&it| stop_of(it))
            .collect();
        let (gives, takes) = match trace.deed {
            Deed::Locks { .. } => (trace.site, trace.site),
            Deed::Receives(_) | Deed::Passes(_) | Deed::Joins { .. } => (None, trace.site),
            Deed::Starts | Deed::StartsUnasked => (None, self.entry_of(region)),
            Deed::Spawns(_) | Deed::Overflows => (trace.site, None),
            _ if !self.resources(step).is_empty() => (trace.site, None),
            _ if self.effect(step) == Some(EffectKind::Lost) => (trace.site, None),
            _ => (None, None),
        };
        let exit = self
            .ends_thread(step)
            .then(|| self.exit_of(region))
            .flatten();
        marks.extend(gives.into_iter().chain(exit).map(Mark::Gives));
        marks.extend(takes.map(Mark::Takes));
        marks.dedup();
        marks
    }
}

pub fn stop_of(passage: Passage) -> Option<Mark> {
    match passage {
        Passage::Entry(_) => None,
        Passage::Node(function, node) => Some(Mark::Stop(function, Stop::Node(node))),
        Passage::Edge(function, index, _) => Some(Mark::Stop(function, Stop::Edge(index))),
    }
}
