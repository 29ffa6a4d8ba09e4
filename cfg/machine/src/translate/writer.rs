//! Adds the states and labelled transitions of each program to the chart.

use super::cast::Member;
use super::encode::{Alternative, Encoder, Region};
use super::environment::Missing;
use super::runner::Life;
use super::scope::Scope;
use super::step::Step;
use super::trace::{ChartedProgram, ChartedRegion, Deed, Passage, Trace, TracedChart};
use super::track::{Arc, Spot, SpotKind};
use super::wording::{self, Identifiers};
use crate::program::ENDS_PROCESS;
use crate::{Approximation, State, StateId, StateKind, Statechart, Transition};
use threadchart_ir::InstructionRef;
use threadchart_pcfg::{Pcfg, ProgramId};

pub(super) struct Writer<'a> {
    pcfg: &'a Pcfg,
    scope: &'a Scope<'a>,
    chart: Statechart,
    traces: Vec<Trace>,
    programs: Vec<ChartedProgram>,
    identifiers: Identifiers,
    /// Where there are several programs, the XOR state around them.
    alternatives: Option<StateId>,
    regions: usize,
    nodes: usize,
}

impl<'a> Writer<'a> {
    pub fn new(scope: &'a Scope<'a>, programs: usize) -> Self {
        let mut chart = Statechart::default();
        let alternatives = (programs > 1).then(|| {
            let all = State::new("PROGRAMS".into(), StateKind::Xor, String::new());
            let all = chart.add_state(Statechart::ROOT, all);
            let choice = State::new("CHOICE".into(), StateKind::Basic, "no program runs".into());
            chart.add_state(all, choice);
            all
        });
        Self {
            pcfg: scope.pcfg,
            scope,
            chart,
            traces: Vec::new(),
            programs: Vec::new(),
            identifiers: Identifiers::default(),
            alternatives,
            regions: 0,
            nodes: 0,
        }
    }

    pub fn note(&mut self, approximation: Approximation) {
        *self.chart.approximations.entry(approximation).or_default() += 1;
    }

    pub fn program(&mut self, id: Option<ProgramId>, members: &[Member], missing: &Missing) {
        let name = id.map_or("", |it| &self.pcfg.programs[it].name);
        let parent = self.program_state(wording::brief(name));
        let instances = |member| (0..Member::instances(member)).map(move |it| (member, it));
        let regions = members.iter().flat_map(instances);
        let regions = regions.map(|(member, instance)| self.region(parent, member, instance));
        let regions: Vec<_> = regions.collect();
        let variables = std::mem::take(&mut self.chart.variables);
        let identifiers = std::mem::take(&mut self.identifiers);
        let encoder = Encoder::new(self.scope, &regions, missing, variables, identifiers);
        for (id, region) in encoder.regions() {
            for arc in &region.member.track.arcs {
                for alternative in encoder.alternatives(id, arc) {
                    self.step(region, arc, alternative);
                }
            }
        }
        if id.is_some_and(|it| self.pcfg.is_firmware(it)) {
            self.note(Approximation::FreeSchedule);
        }
        for _ in 0..encoder.unknown_counts() {
            self.note(Approximation::UnknownCount);
        }
        self.programs.push(ChartedProgram {
            id,
            // The transitions that choose a program all leave the first state that has any.
            opening: self.alternatives.map(|_| self.programs.len()),
            regions: regions.iter().map(charted).collect(),
            is_whole: missing.is_nothing() && !missing.returns,
            gauges: encoder.gauges(),
        });
        (self.chart.variables, self.identifiers) = encoder.finish();
    }

    pub fn finish(mut self) -> TracedChart {
        let transitions = std::mem::take(&mut self.chart.transitions);
        let mut both: Vec<_> = transitions.into_iter().zip(self.traces).collect();
        both.sort_by_key(|it| it.0.source);
        (self.chart.transitions, self.traces) = both.into_iter().unzip();
        TracedChart {
            chart: self.chart,
            traces: self.traces,
            programs: self.programs,
        }
    }

    fn program_state(&mut self, name: String) -> StateId {
        let Some(all) = self.alternatives else {
            self.chart.states[Statechart::ROOT].description = name;
            return Statechart::ROOT;
        };
        let siblings = &self.chart.states[all].children;
        let (choice, number) = (siblings[0], siblings.len());
        let runs = Alternative::new(format!("runs {name}"));
        let state = State::new(format!("PROGRAM{number}"), StateKind::And, name);
        let state = self.chart.add_state(all, state);
        self.traces.push(Trace::default());
        self.transition(choice, state, runs);
        state
    }

    fn region<'m>(&mut self, parent: StateId, member: &'m Member, instance: usize) -> Region<'m> {
        let workspace = &self.pcfg.workspace;
        self.regions += 1;
        let name = format!("THREAD{}", self.regions);
        let mut description = wording::brief(&member.runner.name);
        if member.instances() > 1 {
            description = format!("{description} #{}", instance + 1);
        }
        let state = State::new(name.clone(), StateKind::Xor, description.clone());
        let region = self.chart.add_state(parent, state);
        for &spot in &member.track.spots {
            let own = match spot.kind {
                SpotKind::Idle => format!("{name}_IDLE"),
                SpotKind::Choosing => format!("{name}_CHOICE"),
                SpotKind::Failed => format!("{name}_FAILED"),
                SpotKind::End => format!("{name}_END"),
                SpotKind::Environment => format!("{name}_ENVIRONMENT"),
                SpotKind::Code(_) | SpotKind::Leaving(_) => {
                    self.nodes += 1;
                    format!("S{}", self.nodes - 1)
                }
            };
            let description = match spot.kind {
                SpotKind::End if member.runner.ends_process => ENDS_PROCESS.to_owned(),
                _ => wording::describe_spot(workspace, spot),
            };
            let state = State {
                source: wording::source(workspace, spot),
                ..State::new(own, StateKind::Basic, description)
            };
            self.chart.add_state(region, state);
        }
        Region {
            member,
            instance,
            name,
            description,
            first: region + 1,
        }
    }

    fn step(&mut self, region: &Region, arc: &Arc, mut alternative: Alternative) {
        let spot = region.member.track.spots[arc.from];
        let trace = self.trace(spot, arc, &mut alternative);
        self.traces.push(trace);
        let passages = arc.act.passages.iter();
        let branches =
            passages.filter_map(|&it| wording::describe_branch(&self.pcfg.workspace, it));
        let mut parts: Vec<_> = branches.map(|it| it.0).collect();
        if !alternative.description.is_empty() {
            parts.insert(0, alternative.description);
        }
        alternative.description = parts.join("; ");
        self.transition(region.state(arc.from), region.state(arc.to), alternative);
    }

    fn trace(&self, spot: Spot, arc: &Arc, alternative: &mut Alternative) -> Trace {
        let mut passages = arc.act.passages.clone();
        let is_abandoned = matches!(arc.act.step, Step::Pass) && arc.act.throws();
        if let (SpotKind::Code(place), Some(function), false) =
            (spot.kind, spot.function, is_abandoned)
        {
            passages.insert(0, Passage::Node(function, place.node));
        }
        let site = spot.function.zip(arc.act.site);
        Trace {
            deed: match spot.kind {
                SpotKind::Leaving(_) => Deed::Strays,
                _ => std::mem::take(&mut alternative.deed),
            },
            site: site.map(|(function, instruction)| {
                self.pcfg.workspace.location(InstructionRef {
                    function,
                    instruction,
                })
            }),
            passages,
            told: alternative.description.len(),
        }
    }

    fn transition(&mut self, source: StateId, target: StateId, alternative: Alternative) {
        let number = self.chart.transitions.len() + 1;
        let input = self.chart.events.push(format!("i{number}"));
        self.chart.transitions.push(Transition {
            guard: alternative.guard,
            actions: alternative.actions,
            output: Some(self.chart.events.push(format!("o{number}"))),
            effect: alternative.effect,
            description: alternative.description,
            ..Transition::new(source, input, target)
        });
    }
}

fn charted(region: &Region) -> ChartedRegion {
    let Member { runner, track, .. } = region.member;
    ChartedRegion {
        name: region.description.clone(),
        thread: runner.thread,
        states: region.first..region.first + track.spots.len(),
        is_environment: region.member.is_environment(),
        restarts: runner.life == Life::StartedOften,
        executor: runner.executor,
    }
}
